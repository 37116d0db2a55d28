"""The rules on simulated scores."""

import numpy as np
import pytest

from calib.sheets.roles.precedence import LABEL, STANDARD, SUMMARY, Clues, give_roles
from tests import intruders

FORMULAS = {
    "mean": lambda lines: lines.mean(axis=0).round(1),
    "sum": lambda lines: lines.sum(axis=0),
    "SD": lambda lines: lines.std(axis=0, ddof=1).round(2),
    "median": lambda lines: np.median(lines, axis=0),
    "least": lambda lines: lines.min(axis=0),
    "greatest": lambda lines: lines.max(axis=0),
    "difference": lambda lines: lines[0] - lines[-1],
}


def room(trainees, seed=0, cases=30):
    rng = np.random.default_rng(seed)
    standard = rng.integers(5, 50, cases).astype(float)
    return np.vstack([standard, standard + rng.normal(0, 3, (trainees, cases)).round()])


def cast(values, **options):
    clues = [Clues(known=STANDARD)] + [Clues()] * (len(values) - 1)
    return give_roles(values, clues, "trainee", **options)


@pytest.mark.parametrize("trainees", [3, 12, 30])
@pytest.mark.parametrize("first", [0, 1])
def test_every_summary_is_found_beside_all_the_others(trainees, first):
    scores = room(trainees)
    table = np.vstack([scores, *(formula(scores[first:]) for formula in FORMULAS.values())])
    roles = [(one.role, one.doubtful) for one in cast(table)]
    assert roles[: trainees + 1] == [(STANDARD, False)] + [("trainee", False)] * trainees
    for name, role in zip(FORMULAS, roles[trainees + 1 :], strict=True):
        # A large room's median is so like the standard that a gifted trainee might have written it.
        assert role == (SUMMARY, False) or (name, trainees, role) == ("median", 30, ("trainee", True))


def test_the_mean_of_a_run_of_neighbours_with_blanks_is_found_in_a_large_room():
    scores = room(300)
    scores[3, 4] = scores[7, 0] = np.nan
    table = np.insert(scores, 151, np.nanmean(scores[1:151], axis=0).round(1), axis=0)
    assert [at for at, one in enumerate(cast(table)) if one.role == SUMMARY] == [151]


def test_of_a_rater_and_their_difference_it_is_the_difference_that_goes():
    scores = room(3)
    table = np.vstack([scores[0], scores[1:] - scores[0], scores[1:]])
    assert [one.role for one in cast(table)[1:]] == [SUMMARY] * 3 + ["trainee"] * 3


def test_good_raters_on_a_short_scale_are_never_dropped_as_the_median():
    rng = np.random.default_rng(1)
    asked = 0
    for _ in range(200):
        standard = rng.integers(1, 5, 12).astype(float)
        errors = rng.choice([-1, 0, 1], (3, 12), p=[0.08, 0.84, 0.08])
        roles = cast(np.vstack([standard, np.clip(standard + errors, 1, 4)]))
        assert all(one.role == "trainee" for one in roles[1:])
        asked += any(one.doubtful for one in roles)
    assert asked <= 4


def test_bookkeeping_is_no_rater_and_noise_or_a_copy_is_asked_about():
    scores, rng = room(3), np.random.default_rng(5)
    extra = [
        np.arange(1, 31),
        np.full(30, 99),
        rng.permutation(30) * 7 + 100,
        rng.integers(5, 50, 30),
        scores[0],
    ]
    roles = cast(np.vstack([scores, *extra]), measured=True)[4:]
    assert [one.role for one in roles[:3]] == [LABEL] * 3
    assert [(one.rule, one.doubtful) for one in roles[3:]] == [("unrelated", True), ("near copy", True)]


def test_a_declaration_and_the_roster_come_before_the_numbers_and_the_words_after():
    scores = room(3)
    table = np.vstack([scores, scores[1:].sum(axis=0), scores[1:].max(axis=0), scores[1:].std(axis=0)])
    clues = [Clues()] * 4 + [Clues(declared="trainee"), Clues(known="trainee"), Clues(worded=STANDARD)]
    assert [one.role for one in give_roles(table, clues, "trainee")[4:]] == ["trainee", "trainee", SUMMARY]


@pytest.mark.parametrize("seed", [801, 1299, 3930])
def test_summaries_of_summaries_and_their_copies_neither_hide_nor_take_a_rater(seed):
    room = intruders.clean_room(seed)
    messy, added = intruders.intruded(room, seed, standard=False)
    values = np.array(
        [[messy.scores["PAR", who, case] for case in room.cases] for who in messy.trainees], float
    )
    cast = dict(zip(messy.trainees, give_roles(values, [Clues()] * len(values), "rater"), strict=True))
    assert {cast[who].role for who in room.trainees} == {"rater"}
    summaries = [cast[who] for who, kind in added.items() if kind != "copy of a trainee"]
    assert all(one.doubtful or one.role != "rater" for one in summaries)


@pytest.mark.parametrize("middle", [lambda x: x.mean(axis=0).round(), lambda x: np.median(x, axis=0)])
@pytest.mark.parametrize("members", [3, 7, 13, 21])
def test_the_middle_of_a_group_is_noticed_wherever_its_members_stand(middle, members):
    scores, rng = room(30, members), np.random.default_rng(members)
    group = scores[1 + rng.choice(30, members, replace=False)]
    roles = cast(np.insert(scores, 11, middle(group), axis=0), measured=True)
    assert [at for at, one in enumerate(roles) if one.doubtful or one.role == SUMMARY] == [11]


def test_a_flawless_trainee_is_not_dropped_as_the_difference_of_two_sums():
    scores = room(4)
    table = np.vstack([scores, scores[0], scores[:4].sum(axis=0), scores[1:4].sum(axis=0)])
    assert [one.role for one in cast(table)[1:6]] == ["trainee"] * 5


def test_a_poor_rater_with_one_wild_slip_is_not_asked_about():
    scores = room(3)
    scores[1] = scores[0] + 2 * (scores[1] - scores[0])
    scores[1, scores[0].argmin()] = 120
    assert not any(one.doubtful for one in cast(scores, measured=True))


def test_the_harshest_rater_on_borderline_grades_is_seldom_doubted_as_the_least_of_all():
    rng, asked = np.random.default_rng(2), 0
    for _ in range(60):
        standard, borderline = rng.integers(1, 6, 30).astype(float), rng.uniform(-0.5, 0.5, 30)
        seen = standard + borderline + rng.normal(0, 0.25, (20, 1)) + rng.normal(0, 0.25, (20, 30))
        asked += any(one.doubtful for one in cast(np.vstack([standard, np.clip(seen.round(), 1, 5)])))
    assert asked <= 2


def test_a_gifted_trainee_whose_name_could_head_a_summary_is_never_dropped():
    for seed in range(10):
        scores = room(29, seed)
        gifted = scores[0] + np.random.default_rng(seed).choice([-1, 0, 1], 30, p=[0.1, 0.8, 0.1])
        clues = [Clues(known=STANDARD), *[Clues()] * 29, Clues(suspect=True)]
        assert give_roles(np.vstack([scores, gifted]), clues, "trainee")[-1].role == "trainee"


def test_a_good_trainee_called_max_stays_and_the_rooms_greatest_under_that_heading_goes():
    rng, clues = np.random.default_rng(4), [Clues(known=STANDARD), *[Clues()] * 4, Clues(suspect=True)]
    for _ in range(40):
        standard = rng.integers(2, 5, 20).astype(float)
        others = standard + rng.choice([-1, 0, 1], (4, 20), p=[0.15, 0.7, 0.15])
        good = np.median(others[:3], axis=0)
        for last, role in ((good, "trainee"), (others.max(axis=0), SUMMARY)):
            found = give_roles(np.vstack([standard, others, last]), clues, "trainee")[-1]
            assert found.role == role or found.doubtful


def test_two_measures_that_were_each_taken_twice_are_not_four_raters():
    table = np.vstack([room(2, 1)[1:], room(2, 2)[1:] + 30])
    assert [one.doubtful or one.role != "rater" for one in give_roles(table, [Clues()] * 4, "rater")][2:] == [
        True
    ] * 2
