"""What a session asks about its rows, columns and files, whom that holds, and how it is answered."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import calib
from calib.errors import InputError
from calib.sheets.roles.precedence import RULES
from calib.sheets.scores.sifting import WORD_RULES
from tests import intruders
from tests.archive.tampering import run_and_seal
from tests.layouts import LAYOUTS, write_tabs
from tests.sessions import SIGNED, STANDARD, par_session, rater, sheet, verdicts

ROOM = {"Ana": rater(0), "Ben": rater(1), "Cy": rater(2)}
PASSED = dict.fromkeys(ROOM, "pass")
NOISE = np.random.default_rng(9).permutation(STANDARD)
CASES = range(1, 31)


def write(folder, settings="", **files):
    for name, rows in files.items():
        write_tabs(folder, name, {"Sheet1": rows}, "csv")
    (folder / "session.toml").write_text(settings, "utf-8")
    return calib.check(folder)


def questions(assessment):
    return [finding for finding in assessment.open_findings if finding.kind == "question"]


def declare(folder, way, rule=""):
    table = f'[sheet."{way.table[1]}"]\n' if way.table else ""
    (folder / "session.toml").write_text(f"{rule}{table}{way.key} = {way.example}", "utf-8")
    return calib.check(folder)


def own(scores):
    return [["Case", "PAR"], *zip(CASES, map(int, scores), strict=True)]


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_added_lines_leave_the_clean_result_or_a_question_in_every_layout(seed, tmp_path):
    assert intruders.session_outcome(seed, tmp_path) in ("clean", "asked")


def test_clean_rooms_with_poor_trainees_are_not_asked_about(tmp_path):
    rooms = (intruders.clean_room(seed, graded=seed % 2) for seed in range(10))
    assert not any(
        intruders.asks(intruders.judged(room, "plain", tmp_path / str(n))) for n, room in enumerate(rooms)
    )


def test_summaries_go_whatever_they_are_called_and_a_trainee_stays_whatever_hers_is(tmp_path):
    room = {"Ana": rater(0), "Loa": rater(1), "Ben": rater(2)}
    rows = sheet(room | {"Moyenne": np.mean(list(room.values()), axis=0).round(1)})
    rows.append(["Gesamt (n=30)", *np.array(rows[1:], float)[:, 1:].sum(axis=0).round(1).tolist()])
    found = write(tmp_path, PAR=rows)
    assert (verdicts(found), found.findings) == (dict.fromkeys(room, "pass"), [])
    assert found.taken == {
        "PAR": 'Read "Standard" as the standard, 3 trainees (Ana, Ben and Loa) and 30 cases (1 to 30).'
    }
    [read] = found.sheets
    assert [(span.last, span.role) for span in read.rows] == [(1, "heading"), (31, "case"), (32, "summary")]
    assert [(span.last, span.role) for span in read.columns] == [
        (1, "case"),
        (2, "standard"),
        (5, "trainee"),
        (6, "summary"),
    ]


@pytest.mark.parametrize(
    ("name", "scores", "held", "verdict"),
    [
        ("Zork", NOISE, [], "fail"),
        ("Zork", STANDARD, [], "pass"),
        ("Zork", rater(2), ["Cy"], "pass"),
        ("Cy corrigé", rater(3), ["Cy"], "pass"),
        ("Standard alt", rater(3), [], "pass"),
        ("spare", rater(3), [], "pass"),
        ("Bias", rater(3), [], "pass"),
    ],
)
def test_a_doubtful_trainee_holds_only_those_concerned_until_it_is_answered(
    tmp_path, name, scores, held, verdict
):
    found = write(tmp_path, PAR=sheet(ROOM | {name: scores}))
    assert verdicts(found) == PASSED | dict.fromkeys([name, *held], "review")
    assert found.trainee(name).certificate is None
    is_trainee, leave_out = next(one for one in questions(found) if one.trainee == name).ways
    assert verdicts(declare(tmp_path, leave_out)) == PASSED
    assert verdicts(declare(tmp_path, is_trainee)) == PASSED | {name: verdict}
    (tmp_path / "session.toml").write_text("")
    for question in questions(found):
        calib.dismiss_finding(tmp_path, question.id, **SIGNED)
    assert verdicts(calib.check(tmp_path)) == PASSED | {name: verdict}


def test_the_roster_answers_in_advance_and_holds_whoever_is_not_on_it(tmp_path):
    roster = [["Name"], ["Ana"], ["Ben"], ["Zork"]]
    found = write(tmp_path, 'roster = "roster.csv"', PAR=sheet(ROOM | {"Zork": NOISE}), roster=roster)
    assert verdicts(found) == {"Ana": "pass", "Ben": "pass", "Zork": "fail", "Cy": "review"}


def test_a_standard_known_by_a_weak_word_needs_the_room_to_agree(tmp_path):
    rows = sheet(ROOM | {"Std": np.std(list(ROOM.values()), axis=0).round(1)})
    rows[0][1] = "GS"
    found = write(tmp_path, PAR=rows)
    assert set(verdicts(found).values()) == {"review"}
    assert verdicts(declare(tmp_path, questions(found)[0].ways[0])) == PASSED
    rows[0][1] = "Benchmark"
    assert verdicts(write(tmp_path, PAR=rows)) == PASSED


def test_two_columns_of_names_or_scores(tmp_path):
    names = {"Ana": "Ana", "Ben": "Cy", "Cy": "Ben"}
    form = [["Name", "Stagiaire", *(f"PAR case {case}" for case in CASES)]]
    form += ([account, typed, *(NOISE if typed == "Cy" else ROOM[typed])] for account, typed in names.items())
    found = write(tmp_path / "form", form=form, standard=own(STANDARD))
    assert verdicts(found) == {"Ana": "pass", "Ben": "review", "Cy": "review"}
    [way] = [one.ways[0] for one in questions(found) if "Stagiaire" in one.message]
    assert verdicts(declare(tmp_path / "form", way))["Ben"] == "pass"

    long = [
        [who, case, scores[case - 1], None]
        for who, scores in ({"Standard": STANDARD} | ROOM).items()
        for case in CASES
    ]
    long[30][3] = long[30][2] + 1
    found = write(tmp_path / "long", PAR=[["Rater", "Case", "Score", "Korrigiert"], *long])
    assert verdicts(found) == PASSED | {"Ana": "review"}
    assert verdicts(declare(tmp_path / "long", questions(found)[0].ways[1])) == PASSED


@pytest.mark.parametrize(("hide", "held", "cases"), [("row", list(ROOM), 29), ("column", ["Cy"], 30)])
def test_hidden_scores_are_counted_or_skipped_as_the_trainer_says(tmp_path, hide, held, cases):
    path = par_session(tmp_path, ROOM) / "scores.xlsx"
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))
    (book["PAR"].row_dimensions[5] if hide == "row" else book["PAR"].column_dimensions["E"]).hidden = True
    book.save(path)
    found = calib.check(tmp_path)
    assert verdicts(found) == PASSED | dict.fromkeys(held, "review")
    count, skip = questions(found)[0].ways
    assert verdicts(declare(tmp_path, count)) == PASSED
    skipped = declare(tmp_path, skip)
    assert (len(skipped.scores["PAR"].frame.cases), len(skipped.trainees)) == (cases, 2 + (hide == "row"))


def test_every_file_is_read_ignored_or_named(tmp_path):
    (tmp_path / "Di.txt").write_text("Case\tScore")
    found = write(tmp_path, PAR=sheet(ROOM), lunch=[["Soup"]])
    assert [(one.kind, one.ways[0].example) for one in found.findings] == [
        ("unread_file", '["Di.txt"]'),
        ("unread_file", '["lunch.csv"]'),
    ]
    assert not write(tmp_path, 'ignore = ["Di.txt", "lunch.csv"]').findings


def test_declared_columns_in_any_language(tmp_path):
    rows = [
        [case, "Nord", who, scores[case - 1]]
        for who, scores in ({"Standard": STANDARD} | ROOM).items()
        for case in CASES
    ]
    said = '[sheet."PAR.csv"]\ncolumns = { case = "Kind", group = "Ort", trainee = "Prüfer", score = "y" }'
    assert verdicts(write(tmp_path, said, PAR=[["Kind", "Ort", "Prüfer", "y"], *rows])) == PASSED
    with pytest.raises(InputError, match='No column is headed "Kinder"'):
        write(tmp_path, said.replace("Kind", "Kinder"))


def test_pars_five_columns_add_up_as_its_seven_do(tmp_path):
    seven = np.random.default_rng(0).integers(0, [20, 20, 5, 5, 4, 3, 2], (30, 7))
    five = np.column_stack([seven[:, :2].sum(axis=1) + 2, seven[:, 2:4].sum(axis=1), seven[:, 4:]])
    headings = ["Upper and lower anterior segments", "Left and right buccal occlusion", "OJ", "OB", "CL"]
    write(
        tmp_path,
        standard=[["Case", "UA", "LA", "RB", "LB", "OJ", "OB", "CL"], *np.column_stack([CASES, seven])],
        Ana=[["Case", *headings], *np.column_stack([CASES, five])],
    )
    result = calib.run(tmp_path, pdf=False).assessment.trainee("Ana").indices["PAR"]
    assert (result.agreement.bias, result.agreement.sd) == (2, 0)
    assert (result.components[0].name, result.components[0].share) == ("Upper and lower anterior", 1)


def test_the_reports_say_what_was_taken_and_an_archive_with_questions_verifies(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day" / "Di.txt").write_text("Case\tScore")
    found = write(tmp_path / "day", PAR=sheet(ROOM | {"Zork": NOISE}))
    calib.dismiss_finding(tmp_path / "day", questions(found)[0].id, **SIGNED)
    done = calib.run(tmp_path / "day", pdf=False)
    assert "4 trainees (Ana, Ben, Cy and Zork)" in done.report.read_text("utf-8")
    hers = (done.folder / done.files["Ana"]["report_html"]).read_text("utf-8")
    assert ("as you, and 30 cases" in hers, "Zork" in hers) == (True, False)
    sealed = run_and_seal(tmp_path / "day", tmp_path / "a.zip")
    assert calib.verify(sealed.path).verdicts.status == "recomputed"


def test_the_manual_prints_the_rules_in_their_order():
    manual = (Path(__file__).parents[2] / "docs" / "sheets.md").read_text("utf-8")
    for number, rule in enumerate(RULES, 1):
        assert f"| {number}. {rule.name} | {rule.says} |" in manual
    places = [manual.index(f"| {rule.name} | {rule.says} |") for rule in WORD_RULES]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("seed", "graded"), [(s, False) for s in (821, 995, 1190, 1637, 4047)] + [(125, True), (200, True)]
)
def test_a_least_greatest_or_median_that_one_rater_mostly_gives_is_noticed(seed, graded, tmp_path):
    assert intruders.session_outcome(seed, tmp_path, graded) in ("clean", "asked")


def test_a_word_for_score_in_another_language_is_no_trainee(tmp_path):
    everyone = {f"{who} - PAR": own(scores) for who, scores in ({"standard": STANDARD} | ROOM).items()}
    german = {file: [["Fall", "Punkte"], *rows[1:]] for file, rows in everyone.items()}
    assert verdicts(write(tmp_path, **german)) == PASSED
    found = write(tmp_path, **everyone | {"Cy - PAR": german["Cy - PAR"]})
    assert verdicts(found) == {"Ana": "pass", "Ben": "pass", "Punkte": "review"}
    assert verdicts(declare(tmp_path, questions(found)[0].ways[0])) == PASSED


def test_a_name_can_be_left_out_or_merged_whatever_else_its_heading_says(tmp_path):
    rows = sheet(ROOM | {"Zork PAR score": NOISE})
    assert verdicts(declare(tmp_path, questions(write(tmp_path, PAR=rows))[0].ways[1])) == PASSED
    halves = {"Cy": [*rater(2)[:15], *[None] * 15], "Dr Cy": [*[None] * 15, *rater(2)[15:]]}
    assert verdicts(write(tmp_path, '[names]\n"Dr Cy" = "Cy"', PAR=sheet(ROOM | halves))) == PASSED


@pytest.mark.parametrize(
    ("standard", "file"), [("Benchmark", "scores"), ("Gold standard", "a"), ("Standard", "spring day")]
)
def test_a_new_sessions_blank_standard_changes_no_reading(standard, file, tmp_path):
    calib.new_session(tmp_path, indices=["PAR"], pdf=False)
    rows = [
        ["Case", standard, *ROOM],
        *zip(CASES, *(map(int, x) for x in (STANDARD, *ROOM.values())), strict=True),
    ]
    write_tabs(tmp_path, file, {"Sheet1": rows}, "csv")
    found = calib.check(tmp_path)
    assert verdicts(found) == PASSED and f'"{standard}" as the standard' in found.taken["PAR"]


def test_one_measurement_taken_twice_is_not_added_up_unasked(tmp_path):
    def twice(first, second):
        return [["Case", "M1", "M2"], *zip(CASES, map(int, first), map(int, second), strict=True)]

    rule = "[index.Height]\ntolerance = 12\n"
    files = {"Standard": twice(STANDARD, rater(3)), "Ana": twice(rater(0), rater(1))}
    with pytest.raises(InputError, match="repeat rounds") as refusal:
        write(tmp_path, rule, **files)
    found = declare(tmp_path, refusal.value.ways[0], rule)
    assert (verdicts(found), found.scores["Height"].frame.rounds) == ({"Ana": "pass"}, [1, 2])


def test_a_fact_about_each_case_on_everyone_s_sheet_is_no_item(tmp_path):
    def own(scores):
        return [["Fall", "Alter", "Punkte"], *zip(CASES, [9, 11, 14] * 10, map(int, scores), strict=True)]

    rule = "[index.Height]\ntolerance = 12\n"
    files = {"Standard": own(STANDARD), "Ana": own(rater(0)), "Ben": own(rater(1, bias=14))}
    with pytest.raises(InputError, match='Is "Alter" an item') as refusal:
        write(tmp_path, rule, **files)
    found = declare(tmp_path, refusal.value.ways[0], rule)
    assert verdicts(found) == {"Ana": "pass", "Ben": "fail"}


def test_a_share_is_not_taken_for_a_percentage(tmp_path):
    with pytest.raises(InputError, match="type 80 for 80%"):
        write(tmp_path, '[index."IOTN DHC"]\nmin_percent_exact = 0.8\n', scores=own(STANDARD))


@pytest.mark.parametrize("title", [lambda name: [f"Nom : {name}"], lambda name: ["Nazwisko:", name]])
def test_a_name_above_the_table_under_an_unknown_label(title, tmp_path):
    def own(scores):
        return [["Case", "Score"], *zip(CASES, map(int, scores), strict=True)]

    files = {f"fiche{at}": [title(name), *own(rater(at))] for at, name in enumerate(["Ana", "Ben"])}
    with pytest.raises(InputError, match='scores of "Ana", or of "fiche0"') as refusal:
        write(tmp_path, "[index.PAR]\n", Standard=own(STANDARD), **files)
    way = refusal.value.ways[0]
    settings = f'[index.PAR]\n[sheet."{way.table[1]}"]\n{way.key} = {way.example}\n'
    assert verdicts(write(tmp_path, settings)) == {"Ana": "pass", "Ben": "pass"}


def test_files_that_are_numbered_alike_are_offered_as_rounds(tmp_path):
    def table(standard, ana):
        return [["Case", "Standard", "Ana"], *zip(CASES, map(int, standard), map(int, ana), strict=True)]

    rule = "[index.Height]\ntolerance = 12\n"
    files = {"Height Próba 1": table(STANDARD, rater(0)), "Height Próba 2": table(rater(3), rater(1))}
    with pytest.raises(InputError, match="two rounds") as refusal:
        write(tmp_path, rule, **files)
    found = declare(tmp_path, refusal.value.ways[0], rule)
    assert found.scores["Height"].frame.rounds == [1, 2]


def test_a_weak_word_on_few_cases_is_asked_about_if_the_room_agrees_without_it(tmp_path):
    truth, ids = [15, 46, 34, 27, 28, 37, 5, 19, 38, 37], [15, 44, 33, 45, 65, 79, 13, 61, 84, 97]
    rows = [[at + 1, ids[at], one, one + at % 3, one - at % 2] for at, one in enumerate(truth)]
    found = write(tmp_path, PAR=[["Case", "Ref", "Wzorzec", "Ana", "Ben"], *rows])
    assert set(verdicts(found).values()) == {"review"} and '"Ref" the standard' in questions(found)[0].message


def test_a_correction_whose_name_runs_together_is_asked_about(tmp_path):
    files = {
        "Standard": own(STANDARD),
        "Ana": own(rater(0)),
        "AnaCorrigé": own(rater(1)),
        "Ben": own(rater(2)),
    }
    assert verdicts(write(tmp_path, **files)) == {"Ana": "review", "AnaCorrigé": "review", "Ben": "pass"}
