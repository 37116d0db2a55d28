import numpy as np
import pytest

from benchmarks import screening
from calib.agreement.slips import find_graded_slips, find_slips

nan = np.nan
RANGE = (0, 128)
STANDARD = np.random.default_rng(7).permutation(np.round(np.linspace(4, 50, 30)))
HONEST = STANDARD + np.round(np.random.default_rng(8).normal(0, 2, 30))


def screened(scores, standard=STANDARD):
    return find_slips(standard, scores, 12, RANGE)


def with_scores(changes, scores=HONEST):
    changed = scores.copy()
    changed[list(changes)] = list(changes.values())
    return changed


def case_scoring(score):
    return int(np.abs(STANDARD - score).argmin())


def test_honest_sheets_have_no_slips():
    assert screened(HONEST) == screened(STANDARD) == screened(HONEST + 30) == screened(np.full(30, nan)) == []


@pytest.mark.parametrize("offset", [1, -1, 7, -11])
def test_a_rotation_is_undone(offset):
    [slip] = screened(np.roll(HONEST, offset))
    assert (slip.kind, slip.offset) == ("rotated", offset)
    np.testing.assert_equal(slip.repaired, HONEST)


@pytest.mark.parametrize(
    ("written", "lost"),
    [
        (np.append(np.delete(HONEST, 7), nan), 7),  # a case skipped
        (np.insert(HONEST, 9, HONEST[9])[:-1], 29),  # a score written twice
        (np.insert(HONEST, 9, nan)[:-1], 29),  # a row left empty
        (np.insert(np.delete(HONEST, 7), 17, nan), 7),  # back in step ten rows later
    ],
)
def test_a_shift_is_undone_and_leaves_one_case_unscored(written, lost):
    [slip] = screened(written)
    assert slip.kind == "shifted"
    np.testing.assert_equal(slip.repaired, with_scores({lost: nan}))


def test_slips_that_mask_each_other_are_found_in_turn():
    a, b, c, d, e = map(case_scoring, (6, 45, 12, 38, 25))
    written = with_scores({a: HONEST[b], b: HONEST[a], c: HONEST[d], d: HONEST[c], e: HONEST[e] * 10})
    slips = screened(np.roll(written, 4))
    assert [slip.kind for slip in slips] == ["rotated", "swapped", "swapped", "slip"]
    assert {frozenset(slip.cases) for slip in slips[1:]} == {
        frozenset(cases) for cases in ({a, b}, {c, d}, {e})
    }
    np.testing.assert_equal(slips[-1].repaired, HONEST)


@pytest.mark.parametrize(("meant", "typed"), [(15, 51), (42, 4), (7, 77), (47, 7)])
def test_a_typing_slip_gets_its_likely_repair(meant, typed):
    case = case_scoring(meant)
    [slip] = screened(with_scores({case: typed}))
    assert (slip.kind, slip.cases) == ("slip", (case,))
    assert slip.repaired[case] == pytest.approx(meant, abs=2)


def test_a_far_score_that_no_keystroke_explains_is_flagged_and_stands():
    written = with_scores({case_scoring(25): 59})
    [slip] = screened(written)
    assert not slip.has_repair
    np.testing.assert_equal(slip.repaired, written)


def test_two_mistyped_heights_are_both_flagged(reference):
    table = np.genfromtxt(
        reference / "agreement" / "pair_smart_height_typos.csv", delimiter=",", skip_header=1
    )
    slips = find_slips(table[:, 1], table[:, 2], 2)
    assert [(slip.kind, slip.cases) for slip in slips] == [("slip", (5,)), ("slip", (6,))]


def test_absurd_scores_are_set_aside():
    standard = np.array([120.5, 147, 131.2, 98.1, 110, 125.4, 139.9, 104.3, 117.7, 128])
    slips = find_slips(standard, with_scores({1: 15, 3: 19.2}, standard + 0.2), 2)
    assert [slip.cases for slip in slips] == [(1,), (3,)]
    assert np.isnan(slips[-1].repaired[3])


@pytest.mark.parametrize("seed", range(20))
def test_missing_the_severe_cases_is_not_a_slip(seed):
    rng = np.random.default_rng(seed)
    standard = rng.permutation(np.append(rng.integers(0, 9, 27), [40, 42, 44])).astype(float)
    assert screened(np.full(30, 4.0), standard) == []
    assert screened(np.where(standard > 30, rng.integers(3, 15, 30), standard), standard) == []


def test_graded_rotations_and_shifts_are_undone():
    standard = np.random.default_rng(9).integers(0, 5, 30)
    assert find_graded_slips(standard, standard, 5) == find_graded_slips(standard, np.full(30, 2), 5) == []
    [rotation] = find_graded_slips(standard, np.roll(standard, 5), 5, ordered=False)
    np.testing.assert_equal(rotation.repaired, standard)
    [shift] = find_graded_slips(standard, np.insert(standard, 6, -1)[:-1], 5)
    np.testing.assert_equal(shift.repaired, np.append(standard[:-1], nan))


@pytest.mark.parametrize("errors", screening.ERRORS.values())
def test_harmful_slips_are_held_and_clean_sheets_are_not(errors):
    rng = np.random.default_rng(10)
    sheets = screening.measured_sheets(rng, errors, 200)
    assert screening.screen(screening.PAR, *sheets)[1].mean() <= 0.02
    slips = screening.rotate, screening.shift, screening.swap
    held = np.concatenate([screening.held_after(slip, rng, screening.PAR, *sheets) for slip in slips])
    assert held.mean() >= 0.95


def test_one_wild_score_is_a_slip_wherever_it_stands_and_never_a_shift():
    for case in range(len(STANDARD)):
        slips = screened(with_scores({case: 99}))
        assert [(slip.kind, slip.cases) for slip in slips] == [("slip", (case,))]
