"""Simulated sheets under unknown headings: each is read, or asked about with an answer that works."""

import numpy as np
import pytest

import calib
from calib.errors import InputError
from tests.layouts import write_tabs
from tests.session.test_questions import CASES, PASSED, ROOM, own, questions, write
from tests.sessions import STANDARD, verdicts

EVERYONE = {"Standard": STANDARD} | ROOM
# Case, rater, score, before, after, time, name, weight.
WORDS = {
    "French": ("Cas", "Évaluateur", "Valeur", "Avant", "Après", "Horodateur", "Votre nom", "Poids"),
    "German": ("Fall", "Bewerter", "Wert", "Vorher", "Nachher", "Zeitstempel", "Ihr Vorname", "Gewicht"),
    "Spanish": ("Caso", "Evaluador", "Puntuación", "Antes", "Después", "Marca temporal", "Nombre", "Peso"),
    "Turkish": ("Vaka", "Değerlendirici", "Puan", "Önce", "Sonra", "Zaman damgası", "Adınız", "Ağırlık"),
    "Chinese": ("病例", "评分者", "分数", "治疗前", "治疗后", "时间戳记", "姓名", "体重"),
    "nonsense": ("Kav", "Rab", "Sko", "Fip", "Fop", "Tik", "Nim", "Wib"),
}
in_each_language = pytest.mark.parametrize("words", WORDS.values(), ids=WORDS)


def answered(folder, **files):
    """The session once the first answer that its refusal offers is given."""
    with pytest.raises(InputError) as refusal:
        write(folder, **files)
    way = refusal.value.ways[0]
    return write(folder, f'[sheet."{way.table[1]}"]\n{way.key} = {way.example}')


def assert_right(assessment, cases=30):
    assert verdicts(assessment) == PASSED
    assert f"and {cases} cases" in assessment.taken["PAR"]


def form(words, *more):
    rows = [
        [f"4/1/2027 10:0{at}:00", who, *(one[at] for one in more), *map(int, ROOM[who])]
        for at, who in enumerate(ROOM)
    ]
    return [
        [words[5], words[6], *(one[-1] for one in more), *(f"PAR {words[0]} {case}" for case in CASES)],
        *rows,
    ]


@in_each_language
def test_a_forms_names_and_cases_are_told_by_what_they_hold(words, tmp_path):
    assert_right(write(tmp_path, standard=own(STANDARD), form=form(words)))


@in_each_language
def test_two_columns_of_names_on_a_form_are_asked_about(words, tmp_path):
    rows = form(words, ["Ana", "Cy", "Ben", f"{words[1]} {words[6]}"])
    assert_right(answered(tmp_path, standard=own(STANDARD), form=rows))


def test_the_times_on_a_form_with_no_names_are_nobody(tmp_path):
    rows = [[row[0], *row[2:]] for row in form(WORDS["French"])]
    with pytest.raises(InputError, match="no column seems to give"):
        write(tmp_path, standard=own(STANDARD), form=rows)


def long_table(words):
    rows = ([case, who, int(one)] for who, scores in EVERYONE.items() for case, one in enumerate(scores, 1))
    return [words[:3], *rows]


@in_each_language
def test_a_long_table_is_asked_about_in_a_session(words, tmp_path):
    assert_right(answered(tmp_path, PAR=long_table(words)))


@in_each_language
def test_a_long_table_of_numbers_alone_is_never_three_raters(words, tmp_path):
    rows = [
        [case, who, int(one)]
        for who, scores in enumerate(ROOM.values(), 1)
        for case, one in enumerate(scores, 1)
    ]
    [path] = write_tabs(tmp_path, "panel", {"Sheet1": [words[:3], *rows]}, "csv")
    with pytest.raises(InputError) as refusal:
        calib.agree(path)
    columns = [one.strip("'") for one in refusal.value.ways[0].example.split(" --column ")]
    scores = calib.agree(path, column=columns).scores
    assert np.array_equal(list(scores.values()), list(ROOM.values()))


def casts(scores):
    return [[case, int(scores[case - 1]), int(scores[case + 14])] for case in range(1, 16)]


@in_each_language
def test_casts_in_two_columns_of_each_file_are_not_added_up(words, tmp_path):
    heading = [words[0], f"PAR {words[3]}", f"PAR {words[4]}"]
    assert_right(answered(tmp_path, **{who: [heading, *casts(scores)] for who, scores in EVERYONE.items()}))


@in_each_language
def test_casts_under_each_name(words, tmp_path):
    names = [None, *(cell for who in EVERYONE for cell in (who, None))]
    rows = [
        [case, *(x for scores in EVERYONE.values() for x in casts(scores)[case - 1][1:])]
        for case in range(1, 16)
    ]
    assert_right(answered(tmp_path, PAR=[names, ["Case", *words[3:5] * 4], *rows]))


@in_each_language
def test_casts_in_two_files(words, tmp_path):
    files = {
        f"PAR {words[3 + half]}": [
            [words[0], *EVERYONE],
            *(
                [case, *(casts(scores)[case - 1][1 + half] for scores in EVERYONE.values())]
                for case in range(1, 16)
            ),
        ]
        for half in (0, 1)
    }
    assert_right(answered(tmp_path, **files))


@in_each_language
def test_casts_named_in_a_column(words, tmp_path):
    rows = [[at // 2 + 1, words[3 + at % 2], *(int(x[at]) for x in EVERYONE.values())] for at in range(30)]
    assert_right(write(tmp_path, PAR=[[words[0], words[5], *EVERYONE], *rows]))


@in_each_language
def test_a_numbered_measure_is_rounds_and_not_added_up(words, tmp_path):
    heading = [words[0], f"{words[7]} 1", f"{words[7]} 2"]
    files = {
        who: [heading, *zip(CASES, map(int, x), map(int, x), strict=True)] for who, x in EVERYONE.items()
    }
    found = write(tmp_path, "[index.mass]\ntolerance = 12", **files)
    assert all("Rounds: 1, 2" in sheet.read for sheet in found.sheets)
    assert verdicts(found) == PASSED


@pytest.mark.parametrize(("name", "second"), [("Cy", "Cy修正"), ("张伟", "张伟修正"), ("Cy", "Cy corrigé")])
def test_a_corrected_file_holds_both_names(name, second, tmp_path):
    files = {"standard": STANDARD, "Ana": ROOM["Ana"], name: ROOM["Ben"], second: ROOM["Cy"]}
    found = write(tmp_path, **{who: own(scores) for who, scores in files.items()})
    assert verdicts(found) == {"Ana": "pass", name: "review", second: "review"}


def test_corrected_scores_under_a_heading_like_a_notes_are_asked_about(tmp_path):
    rows = [
        [*row, int(STANDARD[row[0] - 1]) + 1 if row[1] == "Ana" else None] for row in long_table("...")[1:]
    ]
    found = write(tmp_path, PAR=[["Case", "Rater", "Score", "Note corrigée"], *rows])
    assert len(questions(found)) == 1
    assert verdicts(found) == PASSED | {"Ana": "review"}
