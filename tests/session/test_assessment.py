import datetime

import numpy as np
import pandas as pd
import pytest

import calib
from calib import InputError
from calib.session.indices import built_in
from calib.session.record.printed import months_after
from calib.sheets.writing import workbook_bytes
from tests.layouts import LAYOUTS, make_class, write_class
from tests.sessions import SIGNED, STANDARD, edit, kinds, par_session, rater, sheet, verdicts, write_session


@pytest.fixture
def pair(tmp_path):
    return par_session(tmp_path, {"Ana": rater(0), "Ben": rater(1)})


def test_the_four_verdicts(tmp_path):
    trainees = {
        "Ana": rater(0),
        "Ben": rater(1, bias=14),
        "Cy": [*rater(2)[:-1], None],
        "Di": ["?", *rater(3)[1:]],
    }
    assessment = calib.check(par_session(tmp_path, trainees))
    assert verdicts(assessment) == {"Ana": "pass", "Ben": "fail", "Cy": "incomplete", "Di": "review"}
    assert [bool(result.certificate) for result in assessment.trainees] == [True, False, False, False]
    assert "cell E31: there is no score for case 30" in assessment.findings[-1].message


@pytest.mark.parametrize(
    ("value", "kind", "words"),
    [
        ("=5+7", "unreadable", "no stored result"),
        ("#REF!", "unreadable", "#REF!"),
        (datetime.datetime(2027, 3, 4), "unreadable", "3-4"),
        ("twelve", "unreadable", "twelve"),
        (129, "out_of_range", "0 to 128"),
        (-1, "out_of_range", "missing_codes"),
    ],
)
def test_a_bad_cell_holds_its_trainee_alone_but_stops_the_run_in_the_standard(pair, value, kind, words):
    edit(pair, "C8", value)
    assessment = calib.check(pair)
    assert verdicts(assessment) == {"Ana": "review", "Ben": "pass"}
    [finding] = assessment.findings
    assert finding.kind == kind
    assert "scores.xlsx, sheet PAR, cell C8" in finding.message
    assert words in finding.to_json()["message"]

    edit(pair, "B8", value)
    with pytest.raises(InputError, match="sheet PAR, cell B8") as raised:
        calib.check(pair)
    assert words in str(raised.value)


def test_a_column_of_bad_cells_is_one_finding(tmp_path):
    [finding] = calib.check(par_session(tmp_path, {"Ana": [f"{s} pts" for s in rater(0)]})).findings
    assert (finding.kind, finding.holds, len(finding.cells)) == ("unreadable", True, 30)
    assert "cells C2:C31: 30 cells" in finding.message


def test_a_name_turned_round_is_traced_to_the_roster(tmp_path):
    (tmp_path / "people.csv").write_text("name\nAna Silva\nBen Silva")
    assessment = calib.check(par_session(tmp_path, {"Silva, Ana": rater(0)}, 'roster = "people.csv"'))
    assert "If this is Ana Silva" in assessment.findings[0].message


def test_a_blank_in_the_standard_stops_the_run(pair):
    edit(pair, "B8", None)
    with pytest.raises(InputError, match=r"cell B8.*no score for case 7"):
        calib.check(pair)


def test_a_case_given_twice_is_never_averaged(tmp_path):
    rows = sheet({"Ana": rater(0)})
    assessment = calib.check(write_session(tmp_path, {"PAR": [*rows, [3, rows[3][1], 17]]}))
    assert verdicts(assessment) == {"Ana": "review"}
    assert "C4 and C32" in assessment.findings[0].message


def test_two_standards_must_agree(tmp_path):
    rows = sheet({"Ana": rater(0)})
    with pytest.raises(InputError, match=r"cell B32.*cell B4"):
        calib.check(write_session(tmp_path, {"PAR": [*rows, [3, 99, None]]}))


def test_one_name_twice_is_held_but_two_spellings_are_one_person(tmp_path):
    twice = [
        [*row, score]
        for row, score in zip(sheet({"Ana Silva": rater(0)}), ["ana silva", *rater(1)], strict=True)
    ]
    assert verdicts(calib.check(write_session(tmp_path, {"PAR": twice}))) == {"Ana Silva": "review"}

    icon = sheet({"ana silva ": rater(1, standard=STANDARD + 20)}, STANDARD + 20)
    [ana] = calib.check(
        write_session(tmp_path, {"ICON": icon, "PAR": sheet({"Ana Silva": rater(0)})})
    ).trainees
    assert (ana.name, ana.certificate.indices) == ("Ana Silva", ("PAR", "ICON"))


def test_a_name_spelt_two_ways_is_pointed_out(tmp_path):
    tabs = {
        "PAR": sheet({"Chloé Lefèvre": rater(0), "Trainee 1": rater(1)}),
        "ICON": sheet(
            {"Chloe Lefevre": rater(2, standard=STANDARD + 20), "Trainee 2": STANDARD + 21}, STANDARD + 20
        ),
    }
    found = kinds(calib.check(write_session(tmp_path, tabs)))
    assert [one for one in found if one[0] != "missing"] == [("similar_name", "Chloe Lefevre")]


def test_too_few_cases_and_declared_gaps(tmp_path):
    assert verdicts(calib.check(par_session(tmp_path, {"Ana": rater(0)[:9]}, None, STANDARD[:9]))) == {
        "Ana": "incomplete"
    }
    trainees = {"Ana": [99, *rater(0)[1:]], "Ben": [99, None, *rater(1)[2:]]}
    assessment = calib.check(par_session(tmp_path, trainees, "allow_missing = 1\nmissing_codes = [99]"))
    assert verdicts(assessment) == {"Ana": "pass", "Ben": "incomplete"}
    assert assessment.trainees[0].indices["PAR"].agreement.n == 29


def test_a_case_that_the_standard_lacks_holds_the_trainee(tmp_path):
    par_session(tmp_path, {"Ana": rater(0)})
    own = [["Case", "Score"], *zip([*range(1, 30), 300], rater(1), strict=True)]
    (tmp_path / "Ben.xlsx").write_bytes(workbook_bytes({"PAR": own}))
    assessment = calib.check(tmp_path)
    assert verdicts(assessment)["Ben"] == "review"
    assert kinds(assessment) == [("unknown_case", "Ben"), ("missing", "Ben")]


def test_the_roster(tmp_path):
    par_session(tmp_path, {"T1": rater(0), "Ben Whitlok": rater(1)}, 'roster = "roster.csv"')
    (tmp_path / "roster.csv").write_text("name,id\nAna Silva,T1\nBen Whitlock,T2\n")
    assessment = calib.check(tmp_path)
    assert verdicts(assessment) == {
        "Ana Silva": "pass",
        "Ben Whitlock": "incomplete",
        "Ben Whitlok": "review",
    }
    assert assessment.trainee("Ben Whitlok").certificate is None
    assert '"Ben Whitlok" = "Ben Whitlock"' in assessment.findings[0].to_json()["message"]

    (tmp_path / "session.toml").write_text('roster = "roster.csv"\n[names]\n"Ben Whitlok" = "Ben Whitlock"')
    assessment = calib.check(tmp_path)
    assert [(one.trainee.id, one.verdict) for one in assessment.trainees] == [("T1", "pass"), ("T2", "pass")]


@pytest.mark.parametrize("seed", range(4))
def test_row_order_column_order_and_units_alter_no_verdict(tmp_path, seed):
    random = np.random.default_rng(seed)
    trainees = {f"Trainee {n}": rater(n + 8 * seed, sd=3 + 0.6 * n) for n in range(8)}

    def judged(unit, rows, columns):
        header, *body = sheet(
            {name: np.multiply(own, unit) for name, own in trainees.items()}, STANDARD * unit
        )
        table = [[row[at] for at in [0, *columns]] for row in [header, *(body[at] for at in rows)]]
        settings = f"[index.Depth]\ntolerance = {12 * unit:.10f}\nmax_rms = {6 * unit:.10f}"
        assessment = calib.check(write_session(tmp_path, {"Depth": table}, settings))
        return {t.name: (t.verdict, t.indices["Depth"].agreement.method) for t in assessment.trainees}

    plain = judged(1, range(30), range(1, 10))
    assert {"pass", "fail"} <= {verdict for verdict, _ in plain.values()}
    for unit in (1, 0.1, 25.4):
        assert judged(unit, random.permutation(30), 1 + random.permutation(9)) == plain


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_results(tmp_path, layout):
    def results(name, mess):
        write_class(make_class(7), name, tmp_path / f"{name}{mess}", mess=mess)
        trainees = calib.check(tmp_path / f"{name}{mess}").to_json()["trainees"]
        return {one["name"].casefold(): one["indices"] for one in trainees}

    assert results(layout, 3) == results("plain", None)


class TestComponents:
    names = tuple(built_in()["PAR"].components)
    weights = np.array([1, 1, 1, 1, 6, 2, 4])
    standard = np.random.default_rng(0).integers(0, [12, 9, 3, 3, 4, 3, 2], (30, 7))

    def session(self, folder, own, totals=None, settings=None, factor=1):
        def rows(parts, totals):
            totals = parts @ self.weights if totals is None else totals
            return [
                ["Case", *self.names, "Total"],
                *zip(range(1, 31), *(parts * factor).T, totals, strict=True),
            ]

        (folder / "Standard.xlsx").write_bytes(workbook_bytes({"PAR": rows(self.standard, None)}))
        (folder / "Ana.xlsx").write_bytes(workbook_bytes({"PAR": rows(own, totals)}))
        flawless = '\n[sheet."Ana.xlsx"]\ntrainees = ["Ana"]'  # which would otherwise be asked about
        (folder / "session.toml").write_text((settings or "") + flawless)
        return calib.check(folder)

    def test_feedback_names_the_component_that_drives_the_error(self, tmp_path):
        own = self.standard + np.outer(np.arange(30) % 2, [0, 0, 0, 0, 1, 0, 0])
        result = self.session(tmp_path, own).trainees[0].indices["PAR"]
        worst = result.components[0]
        assert (worst.name, worst.bias, worst.direction, worst.share) == ("Overjet", 3, "high", 1)
        assert result.agreement.bias == 3

    def test_a_wrong_total_is_reported_and_the_components_are_used(self, tmp_path):
        assessment = self.session(
            tmp_path, self.standard, self.standard @ self.weights + 30 * (np.arange(30) < 2)
        )
        assert kinds(assessment) == [("total_mismatch", "Ana")] * 2
        assert assessment.trainees[0].indices["PAR"].agreement.rms == 0

    def gapped(self, folder, gap):
        """Ana's sheet has a total that adds itself up, and `gap` marks the components that she left blank."""
        totals = np.where(gap, 0, self.standard) @ self.weights
        self.session(folder, self.standard)
        rows = zip(range(1, 31), *np.where(gap, None, self.standard).T, totals, strict=True)
        (folder / "Ana.xlsx").write_bytes(workbook_bytes({"PAR": [["Case", *self.names, "Total"], *rows]}))
        return calib.check(folder).trainees[0].indices["PAR"]

    @pytest.mark.parametrize(
        ("cases", "components", "unscored"),
        [(slice(28, 30), slice(7), 2), (slice(30), slice(7), 30), (slice(5), slice(4, 5), 5)],
    )
    def test_a_total_that_adds_up_blanks_is_no_score(self, tmp_path, cases, components, unscored):
        gap = np.zeros((30, 7), dtype=bool)
        gap[cases, components] = True
        result = self.gapped(tmp_path, gap)
        assert (result.verdict, len(result.unscored)) == ("incomplete", unscored)

    def test_a_sheet_may_leave_all_its_zeros_blank(self, tmp_path):
        result = self.gapped(tmp_path, self.standard == 0)
        assert (result.verdict, result.agreement.n, result.agreement.rms) == ("pass", 30, 0)
        case = np.flatnonzero(self.standard[:, 6] == 0)[0] + 1
        with pytest.raises(InputError, match="Correct the total instead"):
            calib.correct_score(tmp_path, "Ana", case, 7, component="Overjet", **SIGNED)

    def test_weighted_components_need_their_setting(self, tmp_path):
        with pytest.raises(InputError, match="already_weighted = true"):
            self.session(tmp_path, self.standard, factor=self.weights)
        assessment = self.session(
            tmp_path, self.standard, None, "[index.PAR]\nalready_weighted = true", self.weights
        )
        assert verdicts(assessment) == {"Ana": "pass"}


class TestGraded:
    standard = (1, 2, 3, 4, 5) * 3

    def test_dhc_letters_and_undeclared_grades(self, tmp_path):
        lettered = ["Grade 1", "2a", "3.d", "4 D", "5(i)", *self.standard[5:]]
        tabs = {"IOTN DHC": sheet({"Ana": lettered, "Ben": [6, *self.standard[1:]]}, self.standard)}
        assessment = calib.check(write_session(tmp_path, tabs))
        assert verdicts(assessment) == {"Ana": "pass", "Ben": "review"}
        assert "cell D2" in assessment.findings[0].message

    def test_a_category_called_none(self, tmp_path):
        words = ["None", "mild", "severe"] * 4
        settings = '[index.Severity]\ncategories = ["none", "mild", "severe"]\nmin_kappa = 0.6'
        assessment = calib.check(
            write_session(tmp_path, {"Severity": sheet({"Ana": words}, words)}, settings)
        )
        assert assessment.trainees[0].indices["Severity"].agreement.n == 12

    def test_an_undefined_kappa_is_for_the_trainer(self, tmp_path):
        assessment = calib.check(write_session(tmp_path, {"DHC": sheet({"Ana": [2] * 12}, [2] * 12)}))
        assert (verdicts(assessment), kinds(assessment)) == (
            {"Ana": "review"},
            [("undefined", "Ana"), ("question", None)],
        )


def test_items_and_rounds(examples):
    results = {
        one.name: one.indices["Probing depth"] for one in calib.check(examples / "probing-depth").trainees
    }
    quentin = results["Quentin Marsh"]
    assert [c.name for c in quentin.criteria if not c.met] == [
        "min_percent_within",
        "min_percent_within_item",
    ]
    assert quentin.items.item_percent_within.argmin() == 5
    first, second = (
        pd.read_excel(examples / "probing-depth" / "scores.xlsx", engine="openpyxl")["Oscar Dubois"]
        .to_numpy()
        .reshape(2, -1)
    )
    assert results["Oscar Dubois"].repeats.rater.tem == pytest.approx(
        np.sqrt(np.mean((first - second) ** 2) / 2)
    )


def test_a_rule_on_repeats_needs_a_second_round(pair):
    (pair / "session.toml").write_text("[index.PAR]\nmax_tem = 3")
    assert set(verdicts(calib.check(pair)).values()) == {"incomplete"}


def test_a_certificates_code_follows_the_rule_and_date_but_not_the_scores(pair):
    def code(settings):
        (pair / "session.toml").write_text(f'title = "Spring"\n{settings}')
        return calib.check(pair).trainees[0].certificate.code

    first = code("")
    calib.run(pair, pdf=False)
    edit(pair, "C2", STANDARD[0])
    assert code('next_steps = "X"\n[index.PAR]\ntolerance = 12.0\naliases = ["P"]') == first
    assert len({first, code("date = 2027-03-12"), code("[index.PAR]\nmax_rms = 5")}) == 3


def test_expiry_stays_in_its_month():
    assert months_after(datetime.date(2027, 8, 31), 6) == datetime.date(2028, 2, 29)


def test_files_that_are_not_score_sheets_are_left_alone(pair):
    for name in ("~$scores.xlsx", "blank/Cy.xlsx", "old/scores.xlsx", "notes.csv"):
        (pair / name).parent.mkdir(exist_ok=True)
        (pair / name).write_bytes(b"PK\x03\x04 not a workbook")
    (pair / "session.toml").write_text('ignore = ["old", "*.csv"]')
    assessment = calib.check(pair)
    assert verdicts(assessment) == {"Ana": "pass", "Ben": "pass"}
    assert [one.file for one in assessment.sheets if not one.layout] == ["notes.csv", "old/scores.xlsx"]


def test_a_sheet_is_not_judged_without_the_settings_beside_it(pair):
    (pair / "session.toml").write_text("[index.PAR]\ntolerance = 2")
    with pytest.raises(InputError, match="Give the folder"):
        calib.check(pair / "scores.xlsx")


def test_settings_name_no_file_outside_the_session(pair):
    (pair / "session.toml").write_text('logo = "../logo.png"')
    with pytest.raises(InputError, match="outside the session"):
        calib.check(pair)


@pytest.mark.parametrize("part", ["sheets", "sheets/scores.xlsx"])
def test_a_subfolder_is_not_judged_without_its_sessions_rules(tmp_path, part):
    par_session(tmp_path / "sheets", {"Ana": rater(0)})
    (tmp_path / "session.toml").write_text("[index.PAR]\ntolerance = 1")
    with pytest.raises(InputError, match="Give the folder instead"):
        calib.check(tmp_path / part)


@pytest.mark.parametrize("name", ["session.toml.txt", "settings.toml", "session (1).toml"])
def test_settings_under_a_wrong_name_are_not_passed_over(pair, name):
    (pair / name).write_text("[index.PAR]\ntolerance = 1")
    with pytest.raises(InputError, match="Rename it"):
        calib.check(pair)


@pytest.mark.parametrize("code", [0, 99])
def test_a_number_written_for_unscored_cases_is_not_failed_in_silence(tmp_path, code):
    skipped = np.isin(np.arange(30), np.flatnonzero(STANDARD > 25)[:5])
    trainees = {"Ana": np.where(skipped, code, rater(0)), "Ben": np.where(skipped, code, rater(1, sd=12))}
    assessment = calib.check(par_session(tmp_path, trainees, '[sheet."scores.xlsx"]\ntrainees = ["Ben"]'))
    assert verdicts(assessment) == {"Ana": "review", "Ben": "fail"}
    assert "missing_codes" in assessment.findings[0].to_json()["message"]
    calib.dismiss_finding(tmp_path, assessment.findings[0].id, **SIGNED)
    assert verdicts(calib.check(tmp_path))["Ana"] == "fail"
