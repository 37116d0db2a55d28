"""What the analyses take each row, column and tab for. All the data are simulated."""

import random
from collections import Counter

import numpy as np
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

import calib
from calib.analyses.bid.ratings import read_ratings
from calib.analyses.irt.people import read_groups
from calib.errors import InputError
from calib.remedies import UseOption, UseSetting
from calib.session.settings import check_settings
from calib.sheets.declared import Declared
from calib.sheets.responses import read_responses
from calib.sheets.roster import read_roster
from tests.analyses.intruders import ALIKE, TRIALS, as_sheet, laid_out
from tests.intruders import clean_room
from tests.layouts import write_class
from tests.sheets.reading import sheet

DRAW = np.random.default_rng(3)
VALUES = np.clip((DRAW.normal(size=(40, 1)) + DRAW.normal(size=(40, 12)) + 3).round(), 1, 5).astype(int)
ITEMS = [f"V{at}" for at in range(12)]
ROWS = [["Élève", *ITEMS], *([f"P{at}", *row] for at, row in enumerate(VALUES.tolist()))]
BINS = "expert,0 to 1,1 to 2,2 to 3,{}|A,10,20,30,40|B,0,20,30,50"


def beside(column):
    return as_sheet([[*row, value] for row, value in zip(ROWS, ["Zork", *column], strict=True)])


def ways(read, *arguments, **named):
    with pytest.raises(InputError) as refusal:
        read(*arguments, **named)
    return set(refusal.value.ways)


@pytest.mark.parametrize("reader", TRIALS)
def test_added_lines_are_left_out_or_asked_about(reader):
    outcomes = Counter(TRIALS[reader](seed, True) for seed in range(40))
    assert [one for one in outcomes if one not in ("clean", "asked") and not one.startswith(ALIKE)] == []
    assert outcomes["clean"] + outcomes["asked"] >= (34 if "one-word" in reader else 40)
    assert outcomes["clean"] > 1


@pytest.mark.parametrize("reader", TRIALS)
def test_clean_tables_are_read_in_every_layout(reader):
    outcomes = Counter(TRIALS[reader](seed, False) for seed in range(40))
    assert outcomes.keys() <= {"clean", "asked"} and outcomes["asked"] <= 1


@pytest.mark.parametrize(
    "column",
    [
        VALUES.mean(1).round(1),
        VALUES[:, 3:7].sum(1),
        VALUES.std(1, ddof=1).round(2),
        range(1, 41),
        [2027] * 40,
    ],
)
def test_a_derived_or_bookkeeping_column_is_no_item(column):
    found = read_responses(beside(column))
    assert found.items == ITEMS
    assert found.ignored[0].startswith('Read as 40 respondents (named under "Élève") and 12 items')
    assert '"Zork" in N1 is no item' in found.ignored[1]


@pytest.mark.parametrize(
    "column",
    [
        6 - VALUES[:, 2],
        (VALUES[:, [0, 4, 9]] * [1, -1, 1]).sum(1) + 6,
        np.median(VALUES[:, [1, 5, 11]], axis=1),
        random.Random(1).choices(range(20, 60), k=40),
        [0, 1] * 20,
    ],
)
def test_a_doubt_has_an_option_for_either_answer(column):
    source = beside(column)
    assert ways(read_responses, source) == {UseOption("ignore", "Zork"), UseOption("keep", "Zork")}
    for declared in (Declared(ignore=["zork"]), Declared(columns={"round": ["Zork"]})):
        assert read_responses(source, declared=declared).items == ITEMS
    for declared in (Declared(keep=["Zork"]), Declared(columns={"item": ["Zork"]})):
        assert read_responses(source, declared=declared).items == [*ITEMS, "Zork"]


def test_a_long_table_in_another_language():
    rows = [["Wer", "Frage", "Antwort"], *laid_out(ROWS, "long")[1:]]
    declared = Declared(columns={"case": ["Wer"], "item": ["Frage"], "score": ["Antwort"]})
    np.testing.assert_array_equal(read_responses(as_sheet(rows), declared=declared).values, VALUES)


def test_further_headings_and_previews_are_no_people():
    export = [*laid_out(ROWS, "Qualtrics"), [1, 100, 1, "P99", *[3] * 12]]
    for rows in (export, [ROWS[0], ["", *["points"] * 12], *ROWS[1:]]):
        np.testing.assert_array_equal(read_responses(as_sheet(rows)).values, VALUES)
    worded = as_sheet([ROWS[0], ["P77", *["often"] * 12], *ROWS[1:]])
    assert ways(read_responses, worded) == {UseOption("ignore", "P77")}
    assert len(read_responses(worded, declared=Declared(ignore=["P77"])).people) == 40


def test_section_numbers_are_asked_about():
    panel = sheet("item,A,B,C,Teil|a,4,3,4,1|b,3,4,4,1|c,4,4,2,2|d,2,3,3,2|e,3,2,4,3")
    assert UseOption("keep", "Teil") in ways(read_ratings, panel)
    assert calib.develop_instrument(experts=panel, ignore=["Teil"]).notes[0].count("Read as 3 experts") == 1
    assert read_ratings(panel, (), Declared(keep=["Teil"])).experts == ["A", "B", "C", "Teil"]


@pytest.mark.parametrize("heading", ["at least 3", "mindestens 3", "больше"])
def test_a_bin_is_never_dropped_in_silence(heading):
    answers = sheet(BINS.format(heading))
    assert {way.name for way in ways(calib.pool_priors, answers)} == {"keep", "ignore"}
    assert calib.pool_priors(answers, keep=[heading]).pool().before.mean == pytest.approx(2.65)
    assert calib.pool_priors(answers, ignore=[heading]).pool().before.mean == pytest.approx(1.9667, abs=1e-4)


def test_priors_in_another_language():
    assert calib.pool_priors(sheet(BINS.format("3 bis 4"))).pool().before.mean == pytest.approx(2.65)
    answers = sheet("Nom,Écart,Moyenne,Saison|A,1,2,Winter|B,1,4,Winter.|C,2,9,Ｗｉｎｔｅｒ|D,1,1,Été")
    result = calib.pool_priors(answers, column={"score": ["Moyenne", "Écart"], "group": "Saison"})
    assert result.pool("group:Winter").before.mean == pytest.approx(5)
    assert ways(calib.pool_priors, sheet(BINS.format("3 to 4")), column=["case=Nmo"]) == {UseOption("column")}


def test_groups_are_matched_by_the_column_that_names_the_people():
    people = [row[0] for row in ROWS[1:]]
    rows = [["Nr", "Sexe", "Qui"], *([at, "FM"[at % 2], name] for at, name in enumerate(people))]
    (grouping,), _ = read_groups(as_sheet(rows), people, Declared())
    assert (grouping.name, grouping.members.tolist()) == ("Sexe", [0, 1] * 20)


def test_concealed_values_and_tabs_are_asked_about(tmp_path):
    book, path = Workbook(), tmp_path / "book.xlsx"
    for tab, mean in ((book.active, 2), (book.create_sheet("Old"), 7)):
        for row in (["expert", "mean", "sd"], ["A", mean, 1], ["B", mean + 2, 1], ["C", mean + 7, 2]):
            tab.append(row)
    book["Old"].sheet_state, book.active["A4"].font = "hidden", Font(strike=True)
    book.save(path)
    assert ways(calib.pool_priors, path) == {UseOption("tab", "Sheet")}
    assert ways(calib.pool_priors, path, tab=["Sheet"]) == {
        UseOption("hidden", one) for one in ("count", "skip")
    }
    given = ({"hidden": "skip"}, {"hidden": "count", "tab": "Sheet"}, {"tab": ["answers=old"]})
    assert [calib.pool_priors(path, **one).pool().before.mean for one in given] == pytest.approx([3, 5, 10])
    assert ways(calib.pool_priors, path, hidden="skip", tab=["Odl"]) == {UseOption("tab")}


def test_the_settings_carry_the_declarations():
    given = {"keep": ["Zork"], "columns": {"case": "Élève"}, "hidden": "skip", "tabs": ["Old"]}
    kept = check_settings({"instrument": {"responses": "a.csv", **given}}).instrument.model_dump(mode="json")
    assert {key: kept[key] for key in given} == given | {"columns": {"case": ["Élève"]}}


@pytest.mark.parametrize(
    ("text", "said", "names"),
    [
        (
            "Name,Trainee|Ana Silva,Ana Silva|Cy Ito,Ben Oke",
            {"columns": {"trainee": ["Trainee"]}},
            "Ana Silva|Ben Oke",
        ),
        ("Prénom,Nom|Ana,Silva|Ben,Oke", {"columns": {"trainee": ["Prénom", "Nom"]}}, "Ana Silva|Ben Oke"),
        ("Name,ID|Ana,a|Ben,b|Gesamt,2", {"ignore": ["Gesamt"]}, "Ana|Ben"),
        ("Name|Ana|Ben|Cy 2", {"trainees": ["Cy 2"]}, "Ana|Ben|Cy 2"),
    ],
)
def test_a_roster_is_asked_about_until_it_is_declared(text, said, names):
    assert {way.key for way in ways(read_roster, sheet(text)) if isinstance(way, UseSetting)} >= said.keys()
    assert "|".join(one.name for one in read_roster(sheet(text), said=said)) == names


def test_a_rosters_total_and_codes_are_no_names():
    people = read_roster(sheet("Participant,Name|P1,Ana|P2,Max|,Total"))
    assert [one.name for one in people] == ["Ana", "Max"]


def test_a_session_declares_its_rosters_headings(tmp_path):
    room = clean_room(1)
    write_class(room, "plain", tmp_path, "csv")
    (tmp_path / "liste.csv").write_text("\n".join(["Nom", *room.trainees]), encoding="utf-8")
    (tmp_path / "session.toml").write_text('roster = "liste.csv"')
    assert [way.table for way in ways(calib.check, tmp_path)] == [("sheet", "liste.csv")]
    (tmp_path / "session.toml").write_text(
        'roster = "liste.csv"\n[sheet."liste.csv"]\ncolumns.trainee = "Nom"'
    )
    assert [one.name for one in calib.check(tmp_path).trainees] == room.trainees
