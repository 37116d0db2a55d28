"""The rules of rating scales, caries surveys and anthropometry, against calculations by hand."""

import datetime
import statistics

import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

import calib
from calib.errors import InputError
from calib.report.explanations import rule_in_words
from calib.session.settings import check_settings
from tests.sessions import write_session

SCALE = """
[index.Scale]
min_cases = 1
range = [0, 4]
within = 1
min_percent_within = 75
items.Mood = {}
items.Sleep = { range = [0, 2], within = 0 }
items.Risk = { critical = true }
items.Energy = {}
"""
ITEMS = ["Mood", "Sleep", "Risk", "Energy"]


def long_table(name, items, raters):
    """Each rater has a list of cases, and each case a score for every item."""
    rows = [
        [case + 1, item, *(scores[case][at] for scores in raters.values())]
        for case in range(len(next(iter(raters.values()))))
        for at, item in enumerate(items)
    ]
    return {name: [["Case", "Item", *raters], *rows]}


def results(folder, tabs, settings):
    """Everyone is on the roster, so that so few scores raise no question about who is a rater."""
    header = next(iter(tabs.values()))[0]
    names = [name for name in header if name not in ("Case", "Item", "Round", "Standard")]
    write_session(folder, tabs, f'roster = "roster.csv"\n{settings}')
    (folder / "roster.csv").write_text("\n".join(["Name", *names]))
    return {one.name: next(iter(one.indices.values())) for one in calib.check(folder).trainees}


def values(result):
    return {criterion.name: criterion.value for criterion in result.criteria}


def test_one_video_with_margins_of_its_own_and_a_critical_item(tmp_path):
    raters = {
        "Standard": [[3, 1, 1, 4]],
        "Ana": [[2, 1, 2, 4]],
        "Ben": [[3, 2, 1, 3]],
        "Cy": [[3, 1, 3, 4]],
        "Dee": [[1, 0, 1, 4]],
    }
    got = results(tmp_path, long_table("Scale", ITEMS, raters), SCALE)
    assert {name: (one.verdict, *values(one).values()) for name, one in got.items()} == {
        "Ana": ("pass", 100, 0),
        "Ben": ("pass", 75, 0),
        "Cy": ("fail", 75, 1),
        "Dee": ("fail", 50, 0),
    }
    assert rule_in_words(got["Ana"].index)[1] == "No miss on Risk"
    calib.run(tmp_path, pdf=False)


def test_an_item_has_its_own_range(tmp_path):
    raters = {"Standard": [[3, 1, 1, 4]], "Ana": [[3, 3, 1, 4]], "Ben": [[3, 1, 2, 4]]}
    assert results(tmp_path, long_table("Scale", ITEMS, raters), SCALE)["Ana"].verdict == "review"
    assert "cell D3" in calib.check(tmp_path).findings[0].message


@pytest.mark.parametrize("written", ["2 to 3", "2-3", "2 – 3"])
def test_a_difference_is_the_distance_to_the_acceptable_range(tmp_path, written):
    raters = {"Standard": [[written, 1, 0, 4]], **{f"R{n}": [[n, 1, 0, 4]] for n in range(5)}}
    got = results(tmp_path, long_table("Scale", ITEMS, raters), SCALE)
    assert [one.items.item_bias[0] for one in got.values()] == [-2, -1, 0, 0, 1]
    assert [values(one)["min_percent_within"] for one in got.values()] == [75, 100, 100, 100, 100]


@pytest.mark.parametrize(
    ("items", "first", "words"),
    [
        (ITEMS, "3 to 2", "upside down"),
        (ITEMS, "3 to 9", "outside the range"),
        (ITEMS, datetime.datetime(2027, 4, 3), "date"),
        (["Mod", *ITEMS[1:]], 3, '"Mod" is not an item'),
    ],
)
def test_a_bad_standard_names_its_cell(tmp_path, items, first, words):
    raters = {"Standard": [[first, 1, 1, 4]], "Ana": [[3, 1, 2, 4]], "Ben": [[2, 1, 1, 4]]}
    with pytest.raises(InputError, match=words) as refused:
        results(tmp_path, long_table("Scale", items, raters), SCALE)
    assert refused.value.cell == ("C2" if items == ITEMS else "B2")


def test_each_video_can_be_held_to_the_rule_by_itself(tmp_path):
    standard = [[3, 1, 1, 4], [0, 2, 3, 1], [4, 0, 0, 2]]
    raters = {
        "Standard": standard,
        "Ana": [*standard[:2], [1, 0, 0, 4]],
        "Ben": [[2, 1, 1, 4], *standard[1:]],
    }
    tabs = long_table("Scale", ITEMS, raters)
    pooled = results(tmp_path, tabs, SCALE)["Ana"]
    each = results(tmp_path, tabs, SCALE + "each_case = true\nmax_difference = 0\n")
    assert (pooled.verdict, values(pooled)["min_percent_within"]) == ("pass", pytest.approx(100 * 10 / 12))
    assert (each["Ana"].verdict, values(each["Ana"])["min_percent_within"]) == ("fail", 50)
    assert values(each["Ben"])["max_difference"] == 1
    assert rule_in_words(each["Ana"].index)[0].endswith("on each case by itself")


def test_so_few_cases_need_items(tmp_path):
    tabs = {"Probe": [["Case", "Standard", "Ana"], *([n, 3 * n, 3 * n + n % 2] for n in range(1, 12))]}
    with pytest.raises(InputError, match="needs several items"):
        results(tmp_path, tabs, "[index.Probe]\nmin_cases = 1\nmax_bias = 1\n")


CARIES = """
[index.Caries]
categories = ["A", "B", "C", "D", "E"]
nominal = true
positive = ["B", "C", "D", "E"]
counts.d = ["B", "C"]
min_kappa = 0.4
min_sensitivity = 0.75
max_count_bias = 0.5
"""
TEETH = [f"T{number}" for number in range(51, 71)]


def charts(seed):
    random = np.random.default_rng(seed)
    standard = random.choice(list("ABCDE"), (12, 20), p=[0.7, 0.15, 0.05, 0.05, 0.05])
    careful = np.where(
        random.random(standard.shape) < 0.04, random.choice(list("ABCDE"), standard.shape), standard
    )
    lenient = np.where(random.random(standard.shape) < 0.45, "A", standard)
    return {"Standard": standard, "Ana": careful, "Ben": lenient}


@pytest.mark.parametrize("seed", range(3))
def test_sensitivity_and_counts_on_a_nominal_scale(tmp_path, seed):
    raters = charts(seed)
    got = results(tmp_path, long_table("Caries", TEETH, {k: v.tolist() for k, v in raters.items()}), CARIES)
    truly = raters["Standard"] != "A"
    for name, result in got.items():
        found = raters[name] != "A"
        assert result.agreement.sensitivity == pytest.approx(found[truly].mean())
        assert result.agreement.specificity == pytest.approx((~found[~truly]).mean())
        apart = (found.sum(axis=1) - truly.sum(axis=1)).tolist()
        mean, reach = statistics.mean(apart), 1.96 * statistics.stdev(apart)
        assert values(result)["max_count_bias"] == pytest.approx(abs(mean))
        assert result.counts["positive"].constant_limits == pytest.approx((mean - reach, mean + reach))
        decayed = [np.isin(raters[who], ["B", "C"]).sum() / 12 for who in (name, "Standard")]
        assert result.counts["d"].bias == pytest.approx(decayed[0] - decayed[1])
    assert {c.name: c.met for c in got["Ben"].criteria}["min_kappa"]
    assert (got["Ana"].verdict, got["Ben"].verdict) == ("pass", "fail")
    calib.run(tmp_path, pdf=False)


def test_an_examiner_is_held_to_their_own_duplicates_of_some_children(tmp_path):
    first, second = charts(0), charts(0) | {"Ana": np.where(np.arange(20) < 6, "A", charts(0)["Ana"])}
    rows = [
        [c + 1, t, 1, *(first[who][c, at] for who in first)] for c in range(12) for at, t in enumerate(TEETH)
    ]
    rows += [[c + 1, t, 2, None, second["Ana"][c, at], None] for c in range(3) for at, t in enumerate(TEETH)]
    rows = [[str(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    tabs = {"Caries": [["Case", "Item", "Round", *first], *rows]}
    got = results(tmp_path, tabs, CARIES + "min_repeat_kappa = 0.9\n")
    table = [[((first["Ana"][:3] == a) & (second["Ana"][:3] == b)).sum() for b in "ABCDE"] for a in "ABCDE"]
    assert values(got["Ana"])["min_repeat_kappa"] == pytest.approx(cohens_kappa(table).kappa)
    assert (got["Ana"].verdict, got["Ana"].duplicates.n, got["Ben"].verdict) == ("fail", 60, "incomplete")


def measured_twice(standard):
    random = np.random.default_rng(5)
    truth = np.linspace(70, 110, 10)
    habits = {"Ana": (0, 0.2), "Ben": (0.7, 0.5), "Cy": (-0.1, 1.6), "Dee": (0.1, 0.3), "Eve": (0, 0.8)}
    habits = ({"Standard": (0, 0.2)} if standard else {}) | habits
    raters = {name: (truth + random.normal(*habit, (2, 10))).round(1) for name, habit in habits.items()}
    rows = [
        [c + 1, r + 1, *(float(own[r, c]) for own in raters.values())] for r in range(2) for c in range(10)
    ]
    return raters, {"Height": [["Case", "Round", *raters], *rows]}


HEIGHT = """
[index.Height]
max_tem = 1
max_bias = 0.4
bands.tem = { good = 0.4, acceptable = 0.6, poor = 1.0 }
bands.bias = { good = 0.2, poor = 0.5 }
"""


def test_figures_are_graded_by_their_upper_bounds(tmp_path):
    raters, tabs = measured_twice(standard=True)
    got, seen = results(tmp_path, tabs, HEIGHT), set()
    for name, result in got.items():
        tem = (((raters[name][0] - raters[name][1]) ** 2).sum() / 20) ** 0.5
        bias = abs((raters[name] - raters["Standard"]).mean())
        assert result.to_json()["bands"] == {
            "tem": "good" if tem <= 0.4 else "acceptable" if tem <= 0.6 else "poor" if tem <= 1 else "reject",
            "bias": "good" if bias <= 0.2 else "poor" if bias <= 0.5 else "reject",
        }
        seen |= set(result.bands.values())
    assert {"good", "poor", "reject"} <= seen
    assert got["Ana"].index.band("tem", 0.1 + 0.3) == "good"


@pytest.mark.parametrize("with_supervisor", [False, True])
def test_each_rater_is_left_out_of_their_own_median(tmp_path, with_supervisor):
    raters, tabs = measured_twice(with_supervisor)
    got = results(tmp_path, tabs, HEIGHT + 'standard = "median"\n')
    for name, result in got.items():
        others = np.median([raters[other].mean(axis=0) for other in got if other != name], axis=0)
        assert result.agreement.bias == pytest.approx((raters[name] - others).mean())
    assert got["Ben"].verdict == "fail"
    calib.run(tmp_path, pdf=False)
    calib.seal(tmp_path, archive := tmp_path.with_suffix(".zip"))
    assert calib.verify(archive, signer=calib.signing_key().public_key).ok


def test_each_rater_is_left_out_of_their_own_consensus(tmp_path):
    random, truth = np.random.default_rng(1), charts(1)["Standard"]
    raters = {
        name: np.where(random.random(truth.shape) < 0.2, random.choice(list("ABCDE"), truth.shape), truth)
        for name in ("Ana", "Ben", "Cy", "Dee", "Eve")
    }
    tabs = long_table("Caries", TEETH, {name: chart.tolist() for name, chart in raters.items()})
    for name, result in results(tmp_path, tabs, CARIES + 'standard = "consensus"\n').items():
        others = zip(*(chart.ravel() for other, chart in raters.items() if other != name), strict=True)
        modes = zip(map(statistics.multimode, others), raters[name].ravel(), strict=True)
        agreed = [mode == [own] for mode, own in modes if len(mode) == 1]
        assert (result.agreement.n, result.agreement.exact) == (len(agreed), sum(agreed))


def test_a_room_of_two_cannot_be_its_own_standard(tmp_path):
    tabs = {"Height": [row[:4] for row in measured_twice(standard=False)[1]["Height"]]}
    with pytest.raises(InputError, match="at least three raters"):
        results(tmp_path, tabs, HEIGHT + 'standard = "median"\n')


@pytest.mark.parametrize(
    ("table", "setting"),
    [
        ({"categories": ["A", "B"], "min_kappa": 0.5, "positive": ["Z"]}, "positive"),
        ({"categories": ["A", "B"], "max_count_bias": 1}, "max_count_bias"),
        ({"categories": ["A", "B"], "nominal": True, "min_kappa": 0.5, "standard": "median"}, "standard"),
        ({"tolerance": 1, "each_case": True}, "each_case"),
        ({"min_percent_within": 80, "items": {"A": {"within": 1}, "B": {}}}, "min_percent_within"),
        ({"max_tem": 1, "bands": {"tem": {"good": 1, "poor": 1}}}, "tem"),
    ],
)
def test_settings_that_do_not_fit_together_are_refused(table, setting):
    with pytest.raises(InputError) as refused:
        check_settings({"index": {"Own": table}})
    assert refused.value.setting[-1] == setting
