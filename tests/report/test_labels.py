import random

from calib.report.charts import FULL, Axis, Chart
from calib.report.labels import shortened
from calib.report.marks import Points

STEM = "During the past four weeks, how much of the time "


def test_questions_with_one_stem_are_told_apart_in_a_chart():
    names = [f"{STEM}{end}" for end in ("did you feel calm?", "did you feel low?", "were you tired?")]
    chart = Chart("", Axis(), Axis(categories=names), [Points([1, 2, 3], [0, 1, 2])], width=FULL)
    assert {"…did you feel calm?", "…did you feel low?", "…were you tired?"} <= {
        t.text for t in chart.draw().texts
    }


def test_names_that_fit_or_differ_early_keep_their_start():
    assert shortened(["Site 1", "Site 2", f"1. {STEM}", f"2. {STEM}"], 12) == [
        "Site 1",
        "Site 2",
        "1. During t…",
        "2. During t…",
    ]


def test_long_names_fit_and_stay_distinct():
    rng = random.Random(0)
    for _ in range(300):
        stems = rng.sample([STEM, "x" * 60, "How confident are you in ", "过去四周" * 9], 2)
        names = sorted(
            {
                rng.choice(stems) + rng.choice(["", "a_very_long_shared_middle_part_"]) + f"{n} and so on"
                for n in range(8)
            }
        )
        short = shortened(names, 26)
        assert len(set(short)) == len(names) and max(map(len, short)) <= 26
