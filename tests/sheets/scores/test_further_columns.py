"""Columns beside the usual ones, under headings that calib does not know. The scores are simulated."""

import shlex
import tomllib

import numpy as np
import pytest

from calib import InputError
from calib.remedies import UseSetting
from calib.sheets.entries import IndexWords
from tests.sheets.reading import read, sheet, summary

HEIGHT = IndexWords("Height", declared=True)
TWICE = IndexWords("Height", declared=True, repeated=True)
RANDOM = np.random.default_rng(3)
NAMES, CASES = ["Standard", "Ana", "Ben", "Cy"], range(1, 13)
TRUE, LATER = RANDOM.integers(60, 120, 12), RANDOM.integers(40, 90, 12)
FIRST, SECOND, OTHER = (true + RANDOM.integers(-2, 3, (4, 12)) for true in (TRUE, TRUE, LATER))
EVERY = [(who, name, case) for who, name in enumerate(NAMES) for case in CASES]


def text(heading, rows):
    return "|".join([heading, *(",".join(map(str, row)) for row in rows)])


def stacked(heading, labels, second=SECOND, again=CASES):
    rows = [(name, case, labels[0], FIRST[who, case - 1]) for who, name, case in EVERY]
    rows += [(name, case, labels[1], second[who, case - 1]) for who, name, case in EVERY if case in again]
    return text(heading, rows)


def beside(heading, second):
    return text(heading, [(name, c, FIRST[who, c - 1], second(who, c - 1)) for who, name, c in EVERY])


def found(table, index=HEIGHT, **said):
    return summary(read(sheet(table, "Height.csv"), extra=[index], **said))


def followed(table, index=HEIGHT, **said):
    """The reading after a refusal, once the first way that each refusal offers is taken."""
    with pytest.raises(InputError):
        found(table, index, **said)
    for _ in range(3):
        try:
            return found(table, index, **said)
        except InputError as refusal:
            way = refusal.ways[0]
        if isinstance(way, UseSetting):
            value = tomllib.loads(f"x = {way.example}")["x"]
            if way.key == "columns":
                value = {role: [own] if isinstance(own, str) else own for role, own in value.items()}
            said[way.key] = value
        elif way.name == "column":
            for role, _, heading in (one.partition("=") for one in shlex.split(way.example)[::2]):
                said.setdefault("columns", {}).setdefault(role, []).append(heading)
        else:
            said[way.name] = shlex.split(way.example)[0].split(",")
    raise AssertionError("The advice leads nowhere.")


ROUNDS = "Rater,Case,Round,Score"
LANGUAGES = [
    "Rater,Case,Attempt,Score",
    "Rater,Case,Time,Score",
    "Rater,Case,Measurement,Height",
    "Rater,Przypadek,Próba,Wynik",
    "评分者,病例,次数,得分",
]


@pytest.mark.parametrize("any_index", [None, "Height"])
@pytest.mark.parametrize("labels", ["12", "AB"])
@pytest.mark.parametrize("heading", LANGUAGES)
def test_rounds_are_offered_first_where_the_scores_come_again(heading, labels, any_index):
    assert followed(stacked(heading, labels), any_index=any_index) == found(stacked(ROUNDS, "12"))


@pytest.mark.parametrize("heading", LANGUAGES[:4])
def test_they_are_read_where_the_rule_needs_rounds(heading):
    assert found(stacked(heading, "12"), TWICE) == found(stacked(ROUNDS, "12"))


@pytest.mark.parametrize("labels", [("no", "yes"), ("0", "1"), ("", "x")])
def test_a_flag_on_a_second_look(labels):
    expected = found(stacked(ROUNDS, "12", again=(3, 7)))
    assert found(stacked("Rater,Case,Duplicate,Score", labels, again=(3, 7))) == expected
    assert followed(stacked("Prüfer,Fall,Doppelt,Punkte", labels, again=(3, 7))) == expected


@pytest.mark.parametrize("heading", ["Rater,Case,Phase,Score", "Oceniający,Przypadek,Etap,Wynik"])
def test_two_words_over_unlike_scores_are_offered_as_cases(heading):
    own = followed(stacked(heading, ("przed", "po"), OTHER))
    assert own["Height Ana"].startswith(f"1 PRZED={FIRST[1, 0]} ")
    assert own["Height Ana"].endswith(f"12 PO={OTHER[1, -1]}")


@pytest.mark.parametrize("columns", ["Height A,Height B", "Première mesure,Deuxième mesure"])
def test_two_columns_that_agree_are_never_added_up(columns):
    table = beside(f"Rater,Case,{columns}", lambda who, case: SECOND[who, case])
    expected = found(stacked(ROUNDS, "12"))
    assert found(table, TWICE) == followed(table) == followed(table, any_index="Height") == expected


@pytest.mark.parametrize("any_index", [None, "Height"])
@pytest.mark.parametrize(
    "further",
    [lambda who, case: 9 + case % 5, lambda who, case: 1 + who, lambda who, case: 70 if case == who else ""],
    ids=["age", "site", "corrections"],
)
def test_a_further_column_is_not_added_to_the_score(further, any_index):
    clean = found(beside("Rater,Case,Score,Notes", lambda who, case: ""))
    assert followed(beside("Rater,Case,Wynik,Inne", further), any_index=any_index) == clean


def test_casts_in_each_person_s_own_file_are_not_added_up():
    files = [
        sheet(text("Fall,Vorher,Nachher", zip(CASES, FIRST[who], OTHER[who], strict=True)), f"{name}.csv")
        for who, name in enumerate(NAMES)
    ]
    score = IndexWords("Score", components={"Overjet": []}, declared=True)
    with pytest.raises(InputError) as refusal:
        read(*files, extra=[score])
    assert refusal.value.ways[0].example == '["Vorher", "Nachher"]'


@pytest.mark.parametrize("when", [("antes", "después"), ("avant traitement", "après traitement")])
def test_names_that_come_with_two_words_are_not_twice_as_many_raters(when):
    heading = ",".join(["Cas", *(f"{name} {word}" for word in when for name in NAMES)])
    own = followed(text(heading, zip(CASES, *FIRST, *OTHER, strict=True)))
    assert [len(scores.split("=")) - 1 for scores in own.values()] == [24] * 4


def test_a_trial_s_site_and_its_items_in_other_words():
    items, grades = ["Tristesse", "Sommeil", "Appétit", "Tension"], RANDOM.integers(0, 7, (5, 4))
    rows = [
        (name, 101 + who, "ABCDE"[video], items[item], grade)
        for who, name in enumerate(NAMES)
        for (video, item), grade in np.ndenumerate(grades)
    ]
    expected = found(text("Rater,Site,Video,Item,Score", rows))
    assert followed(text("Évaluateur,Centre,Vidéo,Symptôme,Résultat", rows)) == expected
    assert followed(text("Rater,Centre,Video,Symptôme,Score", rows)) == expected


@pytest.mark.parametrize(
    ("first", "how"), [([1, 2] * 6, followed), (["K", "M"] * 6, found), (["2026-03-01"] * 12, found)]
)
def test_the_cases_may_follow_another_column(first, how):
    table = text("Płeć,Przypadek,Standard,Ana,Ben,Cy", zip(first, CASES, *FIRST, strict=True))
    assert how(table) == found(text("Case,Standard,Ana,Ben,Cy", zip(CASES, *FIRST, strict=True)))


def test_a_row_of_means_under_cases_that_have_names():
    rows = [*zip([f"{letter}ax" for letter in "BCDFGHJKLMNP"], *FIRST[:3], strict=True)]
    reading = read(sheet(text("Caso,Standard,Ana,Ben", [*rows, ("Media", *FIRST[:3].mean(axis=1).round(1))])))
    assert "MEDIA" not in summary(reading)["PAR Ana"] or [d.subject for d in reading.doubts] == ["MEDIA"]


def test_names_in_two_parts_or_after_another_column():
    def down(heading, labels):
        return text(
            ",".join([heading, *map(str, CASES)]), [(*x, *own) for x, own in zip(labels, FIRST, strict=True)]
        )

    clean = found(down("Trainee", zip(NAMES)))
    assert found(down("Lp.,Oceniający", enumerate(NAMES, 1))) == clean
    assert found(down("Sede,Evaluador", zip(["Sur", "Norte"] * 2, NAMES, strict=True))) == clean
    whole = followed(down("Prénom,Nom", zip(NAMES, ["", "Roe", "Poe", "Doe"], strict=True)))
    assert list(whole) == ["Height *", "Height Ana Roe", "Height Ben Poe", "Height Cy Doe"]


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("Sıra,Kim,Olgu,Puan", lambda at, name, case, score: (at + 1, name, case, score)),
        ("Puan,Olgu,Kim", lambda at, name, case, score: (score, case, name)),
        ("Saat,Kim,Olgu,Puan", lambda at, name, case, score: (f"2026-03-01 10:{at:02}", name, case, score)),
    ],
)
def test_a_long_table_s_labels_need_not_come_first(heading, row):
    rows = [(name, case, FIRST[who, case - 1]) for who, name, case in EVERY]
    table = text(heading, [row(at, *one) for at, one in enumerate(rows)])
    assert followed(table) == found(text("Rater,Case,Score", rows))


def test_a_long_table_with_gaps_or_the_standard_beside_it():
    rows = [(name, case, FIRST[who, case - 1]) for who, name, case in EVERY if not who or (who + case) % 2]
    assert followed(text("Wer,Fall,Punkte", rows)) == found(text("Rater,Case,Score", rows))
    rows = [(name, c, FIRST[who, c - 1], FIRST[0, c - 1]) for who, name, c in EVERY if who in (1, 2)]
    assert followed(text("Wer,Fall,Punkte,Standard", rows)) == found(text("Rater,Case,Score,Standard", rows))


def test_a_flag_that_is_typed_unevenly():
    table = stacked("Rater,Case,Duplicate,Score", ("no", "yes"), again=(3, 7))
    uneven = table.replace(",no,", ",No.,", 2).replace(",yes,", ",YES,", 1)
    assert found(f"{uneven}|Total,,,5000") == found(table)


def test_the_cases_may_come_last():
    last = found(text("Standard,Ana,Ben,Cy,Olgu", zip(*FIRST, CASES, strict=True)))
    assert last == found(text("Case,Standard,Ana,Ben,Cy", zip(CASES, *FIRST, strict=True)))


def own_files(heading, rows, **said):
    files = [sheet(text(heading, rows(who)), f"{name}.csv") for who, name in enumerate(NAMES)]
    return summary(read(*files, extra=[HEIGHT], **said))


def test_one_answer_serves_all_the_sheets_that_are_headed_alike():
    def rows(who):
        return [(c, at, one[who, c - 1]) for at, one in enumerate([FIRST, SECOND], 1) for c in CASES]

    with pytest.raises(InputError) as refusal:
        own_files("Olgu,Deneme,Puan", rows)
    assert refusal.value.ways[0] == UseSetting(
        "columns", '{ case = "Olgu", round = "Deneme" }', ("sheet", "*")
    )
    said = {"case": ["Olgu"], "round": ["Deneme"]}
    assert own_files("Olgu,Deneme,Puan", rows, columns=said) == found(stacked(ROUNDS, "12"))


def test_a_heading_on_everyone_s_own_sheet_is_nobody_s_name():
    headings = ["Case,Score", *["Caso,Puntuación"] * 3]
    files = [
        sheet(text(heading, zip(CASES, own, strict=True)), f"{name}.csv")
        for name, heading, own in zip(NAMES, headings, FIRST, strict=True)
    ]
    assert list(summary(read(*files, extra=[HEIGHT]))) == [
        "Height *",
        "Height Ana",
        "Height Ben",
        "Height Cy",
    ]


def test_a_column_of_indices_and_an_export_s_record_numbers():
    expected = found(stacked("Rater,Case,Index,Score", ("PAR", "ICON"), OTHER))
    assert found(stacked("Rater,Case,Épreuve,Score", ("PAR", "ICON"), OTHER)) == expected
    rows = [(at, name, case, FIRST[who, case - 1]) for at, (who, name, case) in enumerate(EVERY, 1)]
    assert followed(text("record_id,wer,fall,punkte", rows)) == found(
        text("record_id,Rater,Case,Score", rows)
    )


def test_numbered_subtotals_are_not_cases_unasked():
    rows = [*zip(CASES, *FIRST, strict=True)]
    rows += [(f"Średnia {at}", *half.mean(axis=1).round(1)) for at, half in enumerate(np.hsplit(FIRST, 2), 1)]
    reading = read(sheet(text("Case,Standard,Ana,Ben,Cy", rows)))
    assert {entry.case for entry in reading.entries} - {one.subject for one in reading.doubts} == set(
        map(str, CASES)
    )
