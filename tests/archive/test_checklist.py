import re

import calib
from calib.day.documents.checklist import checklists
from calib.session.settings import Statement
from tests.archive.tampering import small_session
from tests.sessions import SIGNED, sheet, write_session


def appendix(session):
    page = calib.run(session, pdf=False).report.read_text(encoding="utf-8")
    return page.partition("Appendix: reporting checklists")[2]


def test_every_item_is_there_and_what_was_not_given_is_not_stated(tmp_path):
    session = small_session(tmp_path / "session")
    calib.exclude_case(session, 3, **SIGNED)
    text = appendix(session)
    assert [int(number) for number in re.findall(r">(\d+)\. ", text)] == [*range(1, 14), *range(1, 16)]
    assert text.count("not stated</strong>") == len(Statement.model_fields)
    assert "2 raters and one standard, 29 cases (after 1 excluded), 1 round" in text
    assert "from 6 to 54, on a scale of 0 to 128" in text
    assert "no claim of compliance" in text


def test_the_trainers_words_are_quoted_as_text_and_kept_from_trainees(tmp_path):
    settings = "[statement]\n" + "".join(f'{key} = "<i>my {key}"\n' for key in Statement.model_fields)
    text = appendix(small_session(tmp_path / "session", settings))
    assert all(f"“&lt;i&gt;my {key}”" in text for key in Statement.model_fields)
    assert "not stated</strong>" not in text
    assert "my standard" not in (tmp_path / "session/output/Ann/Ann-report.html").read_text(encoding="utf-8")


def test_graded_indices_have_no_bland_altman_items(tmp_path):
    grades = [1, 2, 3, 4, 5] * 4
    session = write_session(tmp_path / "session", {"DHC": sheet({"Ann": grades}, grades)})
    assert "do not apply" in appendix(session)
    assert len(checklists(calib.check(session)).grras) == 15
