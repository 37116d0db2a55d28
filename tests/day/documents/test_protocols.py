"""Reports on rating scales, caries charts and repeated measurements show what decided."""

import re

import numpy as np
import pytest

import calib
from calib.day.documents.debrief import debriefs
from calib.day.documents.pages import Documents
from calib.day.documents.spreadsheet import results_tabs
from calib.day.documents.trainer import overview
from tests.day.documents.test_feedback import words
from tests.session.test_people import session
from tests.session.test_protocols import (
    CARIES,
    HEIGHT,
    ITEMS,
    SCALE,
    TEETH,
    charts,
    long_table,
    measured_twice,
    results,
)

VIDEOS = {
    "Standard": [["2 to 3", 1, 1, 4], [0, 2, 3, 1], [4, 0, 0, 2]],
    "Ana": [[3, 1, 1, 4], [0, 2, 3, 1], [4, 0, 0, 3]],
    "Ben": [[0, 0, 1, 4], [1, 2, 3, 1], [4, 0, 2, 2]],
}


def checked(folder, tabs, settings):
    results(folder, tabs, settings)
    return calib.check(folder)


def table(shown):
    return {name: dict(zip(shown.columns, row, strict=True)) for name, _, row in shown.rows}


def page(assessment, name):
    return " ".join(words(Documents(assessment).trainee_report(assessment.trainee(name))).split())


def test_a_rating_scale_is_reported_by_its_items(tmp_path):
    assessment = checked(tmp_path, long_table("Scale", ITEMS, VIDEOS), SCALE + "each_case = true")
    shown = overview(assessment, "Scale")
    assert list(table(shown)["Ben"].items())[:2] == [("Scores within", "× 50%"), ("Critical misses", "× 1")]
    assert [chart.title for chart in shown.room.standing[0]] == ["Scores within, on the worst case"]
    assert "Not met on case 1." in dict(shown.remarks)["Ben"]
    assert [debriefs(assessment, one)[0].revisit[1:] for one in assessment.trainees] == [
        [],
        [
            ["3, Risk", "0", "2", "+2", "Critical"],
            ["1, Mood", "2 to 3", "0", "−2", ""],
            ["1, Sleep", "1", "0", "−1", ""],
        ],
    ]
    assert "Limits of agreement" not in Documents(assessment).trainer_report({}, in_full=True)
    assert "At worst 50%" in page(assessment, "Ben")
    assert not re.search(r"case \d|2 to 3", page(assessment, "Ben"))
    tabs = results_tabs(assessment)
    assert (tabs["Scale scores"][1][4], tabs["Criteria"][3][-1]) == ("2 to 3", "1")


def test_one_video_has_a_report_and_a_debrief(tmp_path):
    assessment = checked(tmp_path, long_table("Scale", ITEMS, {k: v[:1] for k, v in VIDEOS.items()}), SCALE)
    assert "Your scores do not meet this." in page(assessment, "Ben")
    assert [row[0] for row in debriefs(assessment, assessment.trainee("Ben"))[0].revisit[1:]] == [
        "1, Mood",
        "1, Sleep",
    ]


def test_the_same_errors_on_other_videos_give_the_same_report(tmp_path):
    standard, errors = [[2, 1, 2, 2]] * 3, np.array([[2, 1, 0, 0], [-1, 0, 0, 1], [0, 0, 2, 0]])
    pages = set()
    for order in ([0, 1, 2], [2, 0, 1]):
        tabs = long_table("Scale", ITEMS, {"Standard": standard, "Ana": (standard + errors[order]).tolist()})
        pages.add(page(checked(tmp_path, tabs, f'title = "Day"{SCALE}each_case = true'), "Ana"))
    assert ["At worst 50%" in one for one in pages] == [True]


def test_a_caries_chart_is_reported_by_tooth_with_counts_and_duplicates(tmp_path):
    raters = charts(0)
    first = long_table("Caries", TEETH, {name: chart.tolist() for name, chart in raters.items()})["Caries"]
    again = [[*row[:2], None, *row[3:], 2] for row in first[1:41]]
    tabs = {"Caries": [[*first[0], "Round"], *([*row, 1] for row in first[1:]), *again]}
    assessment = checked(tmp_path, tabs, CARIES)
    shown, (truth, ana, ben) = overview(assessment, "Caries"), raters.values()
    sensitivity = f"{(ben != 'A')[truth != 'A'].mean():.2f}"
    assert table(shown)["Ben"]["Sensitivity"] == f"× {sensitivity}"
    assert table(shown)["Ben"]["Duplicate kappa"] == "1.00"
    wrong = (ana != truth).sum(axis=0) + (ben != truth).sum(axis=0)
    tooth, errors, missed, _ = shown.room.worst_items[1]
    assert (tooth, int(errors.split()[0])) == (TEETH[wrong.argmax()], wrong.max())
    assert int(missed) == sum(((own == "A") & (truth != "A"))[:, wrong.argmax()].sum() for own in (ana, ben))
    apart = (ben != "A").sum(axis=1) - (truth != "A").sum(axis=1)
    low, high = apart.mean() + np.array([-1.96, 1.96]) * apart.std(ddof=1)
    assert shown.counts.rows[1][1] == f"{apart.mean():.2f} ({low:.1f} to {high:.1f})".replace("-", "−")
    for said in (sensitivity, "You miss too many positives", "again 40 times in 40", "count of d differs"):
        assert said in page(assessment, "Ben")


def test_a_sensitivity_that_would_tell_single_teeth_is_not_given(tmp_path):
    truth = charts(0)["Standard"]
    eager = np.where((truth == "A") & (np.arange(20) < 2), "B", truth)
    tabs = long_table("Caries", TEETH, {"Standard": truth.tolist(), "Ana": eager.tolist()})
    assert "You found enough of those cases." in page(checked(tmp_path, tabs, CARIES), "Ana")


@pytest.mark.parametrize("standard", ["", 'standard = "median"'])
def test_measurers_are_told_their_bands_and_their_standard(tmp_path, standard):
    raters, tabs = measured_twice(standard=True)
    assessment = checked(tmp_path, tabs, HEIGHT + standard)
    shown, documents = overview(assessment, "Height"), Documents(assessment)
    assert shown.columns == ["Mean difference", "TEM", "TEM band", "Bias band"]
    supervisor = np.sqrt((np.diff(raters["Standard"], axis=0) ** 2).sum() / 20)
    assert dict(shown.team[0])["The supervisor's own TEM"] == f"{supervisor:.2f}"
    assert "Your mean difference is graded “reject”." in page(assessment, "Ben")
    certificate = documents.certificate(assessment.trainee("Ana"))
    for text in (certificate, page(assessment, "Ana"), documents.trainer_report({}, in_full=False)):
        assert ("median of the other raters" in text) == bool(standard)
    assert ("against the standard" in certificate) != bool(standard)
    [_, first, *_] = debriefs(assessment, assessment.trainee("Ben"))[0].revisit
    case, at = (int(number) - 1 for number in re.findall(r"\d+", first[0]))
    others = np.median([raters[name][:, case].mean() for name in ("Ana", "Cy", "Dee", "Eve")])
    assert float(first[1]) == pytest.approx(others if standard else raters["Standard"][at, case])


def test_results_are_broken_down_by_group_and_dated_by_person(tmp_path):
    assessment = calib.check(session(tmp_path, "2026-08-31"))
    assert [row[:5] for row in overview(assessment, "PAR").groups.rows] == [
        ["Leeds", "2", "2", "0", "0"],
        ["York", "1", "0", "1", "0"],
    ]
    assert "31 August 2026" in page(assessment, "Ana")
    assert "31 August 2027" in Documents(assessment).certificate(assessment.trainee("Ana"))
