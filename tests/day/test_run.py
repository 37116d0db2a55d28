import json
import subprocess
import sys

import openpyxl
import pytest
from pypdf import PdfReader

import calib
from calib import InputError
from calib.day import output
from calib.report import pdf
from tests.sessions import STANDARD, edit, par_session, rater, sheet, verdicts, write_session


@pytest.fixture
def session(tmp_path):
    return par_session(tmp_path / "day", {"Ana": rater(0), "Ben": rater(1, bias=14)})


@pytest.fixture
def printed(monkeypatch):
    """The pages sent to print, by a printer that is quick."""
    pages = []
    monkeypatch.setattr(
        output, "print_many", lambda many: (pages.append(html) or pdf.PrintedPdf(b"%PDF") for html in many)
    )
    return pages


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*"))


def test_the_demo_ends_with_real_pdfs(cli, tmp_path):
    outcome = cli("demo", tmp_path / "demo")
    assert "session-report.html" in outcome.out
    folder = tmp_path / "demo" / "output"
    trainees = json.loads((folder / "results.json").read_text())["trainees"]
    assert {one["verdict"] for one in trainees} == {"pass", "fail", "incomplete"}
    methods = {one["indices"]["PAR"]["agreement"]["method"] for one in trainees}
    assert methods == {"constant", "log", "regression", "percentile"}

    hugo = next(one for one in trainees if one["name"] == "Hugo Almeida")
    assert "You did not pass PAR" in PdfReader(folder / hugo["files"]["report_pdf"]).pages[0].extract_text()
    [page] = PdfReader(folder / hugo["files"]["certificate_pdf"]).pages
    text = page.extract_text()
    assert all(words in text for words in ("Hugo Almeida", "±18", "12 March 2029", hugo["certificate_code"]))
    assert "±12" not in text


def test_a_bare_workbook_and_the_json(cli, session):
    results = cli("run", session / "scores.xlsx", "--no-pdf", "--json", "--date", "2027-03-12").json
    assert results == json.loads((session / "scores-output" / "results.json").read_text())
    ana = results["trainees"][0]
    assert (results["format"], ana["id"], ana["files"]["report_pdf"]) == (1, None, None)
    par = ana["indices"]["PAR"]
    assert (par["verdict"], par["computed_verdict"], par["ruling"], par["borderline"]) == (
        "pass",
        "pass",
        None,
        False,
    )
    assert par["criteria"][0] == {
        "name": "limits",
        "value": 1,
        "limit": 0.9,
        "met": True,
        "met_by": "limits_fit",
    }
    assert len(par["agreement"]["limits_at"]) == 30
    assert "12 March 2027" in (session / "scores-output" / ana["files"]["certificate_html"]).read_text(
        "utf-8"
    )
    # Its output is no score sheet.
    assert list(verdicts(calib.check(session))) == ["Ana", "Ben"]


def test_check_and_a_refused_run_write_nothing(cli, session):
    assert "Trainees: Ana" in cli("check", session).out
    edit(session, "B2", "?")
    outcome = cli("run", session)
    assert (outcome.status, outcome.out) == (2, "")
    assert "scores.xlsx, sheet PAR, cell B2" in outcome.err
    assert [path.name for path in session.iterdir()] == ["scores.xlsx"]


def test_only_changed_pages_are_printed_again(session, printed):
    calib.run(session)
    assert len(printed) == 4
    calib.run(session)
    assert len(printed) == 4
    edit(session, "C2", STANDARD[0] + 1)
    done = calib.run(session)
    assert ["Trainer" in page.split("<title>")[1][:20] for page in printed[4:]] == [True, False]
    assert not done.notes
    assert len(list((session / "history").glob("*.*"))) == 2


def test_no_stale_document_stays_and_no_other_file_goes(session, printed):
    folder = calib.run(session).folder
    (folder / "Ben" / "my notes.txt").write_text("mine")
    par_session(session, {"Ana": rater(0, bias=14)})
    done = calib.run(session, pdf=False)
    assert names(folder) == [
        "Ana/Ana-report.html",
        "Ben/my notes.txt",
        "results.json",
        "results.xlsx",
        "session-report.html",
    ]
    assert "of Ana is withdrawn" in done.notes[0]
    assert not calib.run(session, pdf=False).notes
    assert "of Ana is withdrawn" in done.report.read_text("utf-8")


def test_a_users_own_file_is_not_replaced(session, tmp_path):
    (tmp_path / "results.xlsx").write_text("mine")
    with pytest.raises(InputError, match="did not write this file"):
        calib.run(session, out=tmp_path, pdf=False)
    assert (tmp_path / "results.xlsx").read_text() == "mine"


def test_an_interrupted_run_is_finished_by_the_next(session, printed):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calib.run(session, progress=interrupt)
    assert all(calib.run(session).files["Ana"].get(kind) for kind in ("report_pdf", "certificate_pdf"))
    assert len(printed) == 4


def test_verdicts_come_before_any_document(session):
    seen = []
    calib.run(session, pdf=False, on_verdicts=lambda result: seen.append((verdicts(result), names(session))))
    assert seen == [({"Ana": "pass", "Ben": "fail"}, ["scores.xlsx"])]


def test_with_no_engine_the_rest_is_written_and_the_fix_is_given(cli, session, monkeypatch):
    monkeypatch.setattr(pdf, "on_cores", lambda task, jobs, _=None: map(task, jobs))
    monkeypatch.setattr(pdf, "_loaded", lambda engine: None)
    outcome = cli("run", session, "--json")
    assert outcome.json["trainees"][0]["files"]["certificate_html"] == "Ana/Ana-certificate.html"
    assert outcome.err.count(pdf.ADD_PLUTOPRINT) == 1


def test_names_stay_text_and_get_safe_files(cli, tmp_path):
    awkward = ["=1+1", "<b>x</b>", "../x", "CON", "李明", "x", "[red]y", "{{ 7 * 7 }}"]
    session = par_session(tmp_path / "day", {name: rater(n) for n, name in enumerate(awkward)})
    assert all(name in cli("run", session, "--no-pdf").out for name in awkward[1::5])
    done = calib.run(session, pdf=False)
    folders = {(done.folder / done.files[name]["report_html"]).resolve().parent for name in awkward}
    assert len({folder.name.casefold() for folder in folders} - {"con"}) == len(awkward)
    assert {folder.parent for folder in folders} == {done.folder.resolve()}
    for page in (done.report, done.folder / done.files["<b>x</b>"]["certificate_html"]):
        assert "&lt;b&gt;x&lt;/b&gt;" in page.read_text("utf-8")
        assert "<b>x" not in page.read_text("utf-8")
    book = openpyxl.load_workbook(done.folder / "results.xlsx")
    assert [cell.value for cell in book["Verdicts"]["A"][1:]] == awkward
    assert not [cell for tab in book for row in tab for cell in row if cell.data_type == "f"]


def test_a_session_may_add_a_logo_and_replace_a_template(session):
    (session / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (session / "session.toml").write_text('logo = "logo.svg"')
    own = session / "templates" / "session" / "certificate.html"
    own.parent.mkdir(parents=True)
    own.write_text("{{ holder }} {{ logo[:18] }}")
    done = calib.run(session, pdf=False)
    assert (done.folder / done.files["Ana"]["certificate_html"]).read_text() == "Ana data:image/svg+xml"
    own.write_text("{{ holder.__class__.__mro__ }}")
    with pytest.raises(InputError, match="own templates"):
        calib.run(session, pdf=False)


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], {"numpy", "pydantic", "jinja2"}),
        (["run", "--no-pdf"], {"scipy.stats", "pandas", "weasyprint", "pymc"}),
    ],
)
def test_libraries_load_only_where_they_are_needed(session, arguments, unused):
    command = [sys.executable, "-X", "importtime", "-m", "calib", *arguments, session]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & unused


def test_a_run_mentions_what_may_have_been_scores_but_not_titles(cli, tmp_path):
    rows = sheet({"Ana": rater(0), "Comments": rater(1)})
    folder = write_session(tmp_path / "day", {"PAR": [["Spring course"], *rows], "Help": [["Spring course"]]})
    (folder / "roster.csv").write_text("name,id\nAna,7")
    said = cli("run", folder, "--no-pdf").out
    assert ("Comments" in said, "Spring course" in said, "Help" in said) == (True, False, False)
    assert "has not been named as the roster" in said


def test_check_shows_no_code_and_says_that_blank_is_not_read(cli, tmp_path):
    calib.new_session(tmp_path / "day", indices=["PAR"], trainees=["Ana"], pdf=False)
    said = cli("check", tmp_path / "day").out
    assert "blank is read. Move a sheet out" in said
    assert "Certificate" not in said


def test_a_name_may_change_its_capitals_where_files_ignore_them(tmp_path):
    out = calib.run(par_session(tmp_path, {"ana": rater(0)}), pdf=False).folder
    respelt = out / "Ana" / "Ana-report.html"
    if not respelt.exists():  # a link stands in for such a file system
        respelt.parent.mkdir()
        respelt.hardlink_to(out / "ana" / "ana-report.html")
    calib.run(par_session(tmp_path, {"Ana": rater(0)}), pdf=False)
    assert "report for Ana" in respelt.read_text(encoding="utf-8")


def test_the_frame_has_a_row_for_each_trainee_and_index(tmp_path):
    grades = [1, 2, 3, 4, 5] * 4
    tabs = {"PAR": sheet({"Ana": rater(0), "Ben": rater(1, 12)}), "DHC": sheet({"Ana": grades}, grades)}
    frame = calib.check(write_session(tmp_path / "day", tabs)).to_frame()
    rows = frame[["trainee", "index", "verdict"]].to_numpy().tolist()
    assert rows == [["Ana", "PAR", "pass"], ["Ana", "IOTN DHC", "pass"], ["Ben", "PAR", "fail"]]
    assert (frame.bias[0], frame.kappa[1]) == (pytest.approx((rater(0) - STANDARD).mean()), 1)
