"""Headings that dental and nutrition surveys use give what the plain ones give."""

import pytest

import calib
from calib import InputError
from calib.sheets.entries import IndexWords
from tests.sheets.reading import read, sheet, summary

CARIES = IndexWords("Caries", categories=["A", "B", "D"], declared=True)
HEIGHT = IndexWords("Height", declared=True, repeated=True)


def found(text, index, file="scores.csv"):
    return summary(read(sheet(text, file), extra=[index]))


@pytest.mark.parametrize("notes", ["", ",Notes"])
def test_a_code_beside_a_tooth_is_the_score(notes):
    long = f"Examiner,Child,Tooth,Code{notes}|Standard,1,55,A|Standard,1,54,B|Ana,1,55,D|Ana,1,54,B"
    assert found(long, CARIES) == {"Caries *": "1/55=A 1/54=B", "Caries Ana": "1/55=D 1/54=B"}
    beside = f"Examiner,Child,Tooth,Code,Standard{notes}|Ana,1,55,D,A|Ana,1,54,B,B"
    assert found(beside, CARIES) == found(long, CARIES)
    own = f"Child,Tooth,Code{notes}|1,55,D|1,54,B"
    assert found(own, CARIES, "Ana.csv") == {"Caries Ana": "1/55=D 1/54=B"}


def test_a_code_beside_scores_is_a_label():
    text = "Rater,Child,Code,Score|Standard,1,701,90|Standard,2,702,80|Ana,1,701,91|Ana,2,702,82"
    assert found(text, HEIGHT) == {"Height *": "1=90 2=80", "Height Ana": "1=91 2=82"}


TWICE = {
    "Height *": "1=90 2=80",
    "Height * r2": "1=91 2=81",
    "Height Ana": "1=92 2=83",
    "Height Ana r2": "1=94 2=82",
}


@pytest.mark.parametrize(
    "rounds",
    [
        "M1,M2",
        "First,Second",
        "1st,2nd",
        "First height,Second height",
        "First measurement,Second measurement",
    ],
)
def test_first_and_second_are_rounds_and_are_not_added_up(rounds):
    rows = "Standard,1,90,91|Standard,2,80,81|Ana,1,92,94|Ana,2,83,82"
    assert found(f"Observer,Child,{rounds}|{rows}", HEIGHT) == TWICE


@pytest.mark.parametrize("who", ["Observer", "Measurer", "Wer"])
@pytest.mark.parametrize(
    "rounds",
    [
        "Height 1,Height 2",
        "Height 1 (cm),Height 2 (cm)",
        "Height (cm) 1,Height (cm) 2",
        "Height 1st,Height 2nd",
    ],
)
def test_rounds_with_a_unit_beside_any_column_of_names(who, rounds):
    rows = "Standard,1,90,91|Standard,2,80,81|Ana,1,92,94|Ana,2,83,82"
    assert found(f"{who},Child,{rounds}|{rows}", HEIGHT) == TWICE


@pytest.mark.parametrize("rounds", ["1,2", "First,Second"])
def test_rounds_in_a_row_under_the_names(rounds):
    text = f",Supervisor,,Ana,|Child,{rounds},{rounds}|1,90,91,92,94|2,80,81,83,82"
    assert found(text, HEIGHT) == TWICE
    with pytest.raises(InputError, match="headed both"):
        found(text, IndexWords("Height", declared=True))


def test_numbered_teams_beside_a_supervisor():
    rows = "Supervisor,1,90,91|Supervisor,2,80,81|7,1,92,94|7,2,83,82"
    expected = {key.replace("Ana", "7"): scores for key, scores in TWICE.items()}
    assert found(f"Team,Child,Height 1,Height 2|{rows}", HEIGHT) == expected


def test_first_and_second_molars_are_items():
    text = "Rater,Child,First molar,Second molar|Standard,1,A,B|Ana,1,A,D"
    assert found(text, CARIES)["Caries Ana"] == "1/First molar=A 1/Second molar=D"


@pytest.mark.parametrize("standard", ["Supervisor", "Standard"])
def test_a_number_after_each_name_is_its_round_where_the_rule_has_repeats(standard):
    text = f"Child,{standard} 1,{standard} 2,Ana 1,Ana 2|1,90,91,92,94|2,80,81,83,82"
    assert found(text, HEIGHT) == TWICE


@pytest.mark.parametrize(
    ("names", "index"),
    [
        ("Ana 1,Ana 2,Ben 1,Ben 2", IndexWords("Height", declared=True)),
        ("Rater 1,Rater 2,Trainee 1,Trainee 2", HEIGHT),
        ("Team 1,Team 2,Team 3,Team 4", HEIGHT),
    ],
)
def test_other_numbered_names_are_people(names, index):
    text = f"Child,Standard,{names}|1,90,91,92,94,89|2,80,81,83,82,77"
    assert list(found(text, index)) == [f"Height {name}" for name in ["*", *names.split(",")]]


def test_numbered_names_are_people_where_something_else_gives_the_round():
    names, rows = "Standard,Nurse 1,Nurse 2,Aide 1,Aide 2", "90,91,92,94,89"
    assert "Height Nurse 2 r2" in found(f"Child,Round,{names}|1,1,{rows}|1,2,{rows}", HEIGHT)
    assert "Height Nurse 2" in found(f"Child,{names}|1,{rows}|2,{rows}", HEIGHT, "Round 1.csv")


def test_a_chart_s_rounds_under_another_heading_can_be_declared(tmp_path):
    (tmp_path / "session.toml").write_text('[index.Caries]\ncategories = ["A", "B"]\nmin_kappa = 0.5\n')
    rows = ["Examiner,Child,Exam,55,54,53,52", "Standard,1,1,A,B,A,A", "Ana,1,1,A,B,A,A", "Ana,1,2,A,B,B,A"]
    (tmp_path / "chart.csv").write_text("\n".join(rows))
    with pytest.raises(InputError, match="repeat rounds") as refusal:
        calib.check(tmp_path)
    way = refusal.value.ways[0]
    with (tmp_path / "session.toml").open("a") as settings:
        settings.write(f'[sheet."chart.csv"]\n{way.key} = {way.example}\n')
    (own,) = calib.check(tmp_path).scores["Caries"].trainees.values()
    assert own.values.shape == (2, 1, 4)


def test_with_no_scores_the_advice_names_the_session_s_index(tmp_path):
    (tmp_path / "session.toml").write_text("[index.Height]\nmax_bias = 1\n")
    (tmp_path / "standard.csv").write_text("Child,Height\n1,90\n2,80\n")
    with pytest.raises(InputError, match="worksheet Height,"):
        calib.check(tmp_path)


TEETH = ["55", "54", "53", "52", "51", "61", "62", "63"]
CHARTS = [["AABADAAAB"[(child * 4 + tooth * tooth) % 9] for tooth in range(8)] for child in range(12)]
SOUND = [["A"] * 8] * 12


def examined(folder, rule, *rounds):
    settings = '[index.Caries]\ncategories = ["A", "B", "D"]\nnominal = true\nmin_kappa = 0.5\n'
    (folder / "session.toml").write_text(settings + rule)
    rows = [
        [name, str(child), str(number), *chart]
        for number, charts in enumerate(rounds, 1)
        for name, own in charts.items()
        for child, chart in enumerate(own, 1)
    ]
    table = [["Examiner", "Child", "Round", *TEETH], *rows]
    (folder / "chart.csv").write_text("\n".join(map(",".join, table)))
    return {one.name: one.verdict for one in calib.check(folder).trainees}


def test_an_examiner_who_finds_no_decay_is_not_dropped_beside_a_flawless_one(tmp_path):
    verdicts = examined(tmp_path, "", {"Benchmark": CHARTS, "Ana": CHARTS, "Cy": SOUND})
    assert verdicts["Ana"] == "pass"
    assert verdicts["Cy"] in ("fail", "review")


def test_duplicates_that_are_all_sound_are_still_the_examiner_s(tmp_path):
    first = dict.fromkeys(["Benchmark", "Ana", "Ben", "Cy"], CHARTS)
    again = {"Ana": CHARTS[:3], "Ben": CHARTS[:3], "Cy": SOUND[:3]}
    verdicts = examined(tmp_path, "min_repeat_kappa = 0.8\n", first, again)
    assert verdicts == {"Ana": "pass", "Ben": "pass", "Cy": "fail"}


@pytest.mark.parametrize("score", [0, 3, 4])
def test_a_rater_who_gives_one_score_throughout_is_not_dropped(tmp_path, score):
    items = ["Mood", "Sleep", "Guilt", "Work", "Worry"]
    rule = "[index.Low]\nrange = [0, 4]\nmin_cases = 1\nwithin = 0\nmin_percent_within = 80\n"
    (tmp_path / "session.toml").write_text(rule + "".join(f"items.{item} = {{}}\n" for item in items))
    right = ["1,1,2,1,2", "2,2,1,1,2", "1,2,2,2,1"]
    given = {"Standard": right, "Ana": right, "Ben": right, "Cy": [",".join([str(score)] * 5)] * 3}
    rows = [f"{name},{video},{row}" for name, own in given.items() for video, row in enumerate(own, 1)]
    (tmp_path / "scores.csv").write_text("\n".join([",".join(["Rater", "Video", *items]), *rows]))
    verdicts = {one.name: one.verdict for one in calib.check(tmp_path).trainees}
    assert verdicts.pop("Cy") in ("fail", "review")
    assert verdicts == {"Ana": "pass", "Ben": "pass"}


@pytest.mark.parametrize("date", ["2027-03-04", "3/4/2027", "04.03.2027", "4-Mar", "Mar-04"])
def test_a_range_that_became_a_date_is_called_one_in_a_csv_file_too(tmp_path, date):
    (tmp_path / "session.toml").write_text("[index.Low]\nrange = [0, 4]\nmax_bias = 1\n")
    (tmp_path / "scores.csv").write_text(f"Video,Standard,Ana\n1,2,2\n2,{date},3\n3,1,1\n")
    with pytest.raises(InputError, match=r"cell B3.*holds the date"):
        calib.check(tmp_path)
