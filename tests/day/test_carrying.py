import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import calib
from calib.day.blanks import current_blanks
from calib.day.examples import examples, is_session
from calib.files import bundled
from calib.session.folder import open_session
from calib.session.gathering import gather
from calib.session.marks.scores import read_index
from calib.session.rule.method import METHOD_VERSION
from calib.session.settings import parse_settings
from tests.sessions import SIGNED, STANDARD, par_session, rater, write_session

FORMATS = Path(__file__).parents[1] / "formats"
EXAMPLES = [bundled("example_sessions") / name for name in examples()]
SETTINGS = """
id = "spring"
title = "Calibration"
date = 2027-03-12
trainer = "Dr Lead"
issuer = "School"
logo = "art/logo.png"
valid_months = 24
next_steps = "Ring us."
allow_missing = 2
ignore = ["notes.txt", "stand*"]
roster = "people.csv"
[names]
"Anne" = "Ann"
[sheet."scores.xlsx"]
layout = "cases-down"
[statement]
cases = "Consecutive"
[index.PAR]
allow_missing = 0
max_bias = 3
"""


def picture(colour="navy"):
    Image.new("RGB", (40, 10), colour).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


@pytest.fixture
def spring(tmp_path):
    folder = par_session(tmp_path / "spring", {"Ann": rater(0), "Bo": rater(1, sd=9)}, SETTINGS)
    files = {"art/logo.png": picture(), "templates/report.css": b"p {}", "cases/1.png": picture("red")}
    for name, content in (files | {"people.csv": b"Name,Email\nAnn,a@example.org\nBo,\n"}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    calib.run(folder, pdf=False)
    return folder


def standards(folder):
    return {name: read_index(papers) for name, papers in gather(open_session(folder)).papers.items()}


def assert_same_standard(old, new):
    before, after = standards(old), standards(new)
    assert list(before) == list(after)
    for name, one in ((name, one) for name, one in before.items() if one and not one.frame.index.standard):
        other, kept = after[name], one.frame.counted
        assert other.frame.index == one.frame.index
        assert other.frame.cases == [case for case in one.frame.cases if case not in one.frame.excluded]
        assert other.frame.items == one.frame.items
        scored = ~np.isnan(one.standard.values).all(axis=(1, 2))
        np.testing.assert_array_equal(other.standard.values, one.standard.values[scored][:, kept])
        np.testing.assert_array_equal(other.standard.components, one.standard.components[kept])
        assert list(other.standard.ranges.values()) == list(one.standard.ranges.values())


def test_the_next_course_has_every_setting_and_nobody(spring, tmp_path, cli):
    calib.correct_score(spring, None, 2, STANDARD[1] + 1, **SIGNED)
    calib.exclude_case(spring, 5, **SIGNED)
    outcome = cli("new", tmp_path / "next", "--like", spring, "--no-pdf")
    assert "case 5" in outcome.err
    old, new = open_session(spring), open_session(tmp_path / "next")
    differing = {key for key, value in new.settings if value != getattr(old.settings, key)}
    assert differing == {"id", "date", "roster", "names", "sheet", "ignore"}
    assert (new.settings.date, new.settings.ignore, new.log.entries) == (None, ("notes.txt",), ())
    assert gather(new).people.everyone == []
    assert_same_standard(spring, new.path)
    assert standards(new.path)["PAR"].standard.values[0, 1, 0] == STANDARD[1] + 1
    for name in ("art/logo.png", "templates/report.css", "cases/1.png"):
        assert (new.path / name).read_bytes() == (spring / name).read_bytes()
    assert not (new.path / "output").exists()


@pytest.mark.parametrize("old", [*filter(is_session, EXAMPLES), FORMATS / "session-1"], ids=lambda p: p.name)
def test_every_example_can_be_held_again(old, tmp_path):
    old = shutil.copytree(old, tmp_path / "old")
    calib.new_like(tmp_path / "next", old, trainees=["Zed"], pdf=False)
    assert_same_standard(old, tmp_path / "next")
    assert open_session(tmp_path / "next").settings.method_version == METHOD_VERSION


def test_a_rule_of_the_first_method_stays_as_it_was(tmp_path, cli):
    old = shutil.copytree(FORMATS / "session-1", tmp_path / "old")
    assert cli("new", tmp_path / "a", "--like", old, "--no-pdf").status == 0
    assert standards(tmp_path / "a")["PAR"].frame.index.rule == "limits"


def test_ranges_and_repeated_rounds_of_the_standard_are_kept(tmp_path):
    rows = [["Case", "Round", "Standard", "Ann"]]
    rows += [[c, r, 10 + c + r, 11 + c] for r in (1, 2) for c in range(1, 13)]
    ranges = [["Case", "Standard", "Ann"], *([c, f"{c + 10} to {c + 12}", c + 11] for c in range(1, 13))]
    old = write_session(tmp_path / "old", {"PAR": rows, "ICON": ranges}, "")
    calib.new_like(tmp_path / "next", old, pdf=False)
    assert_same_standard(old, tmp_path / "next")
    assert len(standards(tmp_path / "next")["ICON"].standard.ranges) == 12
    assert {name: form.rounds for name, form in current_blanks(tmp_path / "next").forms.items()} == {
        "PAR": 2,
        "ICON": 1,
    }


def test_a_room_that_is_its_own_standard_hands_on_its_cases_alone(tmp_path):
    rows = [["Case", "A", "B", "C", "D"], *zip(range(101, 131), *map(rater, range(4)), strict=True)]
    old = write_session(tmp_path / "old", {"PAR": rows}, '[index.PAR]\nstandard = "median"')
    calib.new_like(tmp_path / "next", old, pdf=False)
    assert current_blanks(tmp_path / "next").forms["PAR"].cases == [str(n) for n in range(101, 131)]
    assert open_session(tmp_path / "next").sheet_files == ()
    shutil.copy(old / "scores.xlsx", tmp_path / "next")
    assert calib.check(tmp_path / "next").to_frame().bias.equals(calib.check(old).to_frame().bias)


def test_a_course_that_was_never_held_is_a_pattern_too(tmp_path):
    calib.new_session(tmp_path / "old", indices=["PAR"], cases=12, components=True, pdf=False)
    calib.new_like(tmp_path / "next", tmp_path / "old", pdf=False)
    assert current_blanks(tmp_path / "next").forms == current_blanks(tmp_path / "old").forms


def test_settings_alone_keep_the_expiry_the_issuer_and_the_trainer(spring, tmp_path, cli):
    assert cli("new", tmp_path / "a", "--settings", spring / "session.toml", "--no-pdf").status == 0
    new = parse_settings((tmp_path / "a" / "session.toml").read_bytes())
    assert (new.valid_months, new.issuer, new.trainer, new.date) == (24, "School", "Dr Lead", None)
    assert new.index == open_session(spring).settings.index


def test_options_that_would_be_passed_over_are_refused(spring, tmp_path, cli):
    assert cli("new", tmp_path / "a", "--like", spring, "--cases", "12").status == 2
    assert not (tmp_path / "a").exists()


@pytest.fixture
def signed(spring):
    (spring / "sign.png").write_bytes(picture("black"))
    (spring / "session.toml").write_text(f'signature = "sign.png"\nhours = 6.5\n{SETTINGS}')
    return spring


def test_hours_and_signature_are_printed_and_part_of_the_code(signed, tmp_path):
    done = calib.run(signed, pdf=False)
    assert "hours" in done.recalls[0]
    page = (done.folder / done.files["Ann"]["certificate_html"]).read_text("utf-8")
    assert "6.5 hours of professional development" in page
    assert 'class="signature" src="data:image/png' in page
    assert (
        "data:image/png" not in (done.folder / "Ann/Ann-report.html").read_text("utf-8").split("alt=", 1)[1]
    )
    (signed / "sign.png").write_bytes(picture("blue"))
    assert "signature picture" in calib.run(signed, pdf=False).recalls[0]
    assert not calib.verify(calib.seal(signed, tmp_path / "a.zip").path).faulty


@pytest.mark.parametrize("start", [calib.new_like, calib.new_resit])
def test_a_signature_stays_with_its_trainer(signed, tmp_path, start):
    start(tmp_path / "same", signed, pdf=False)
    start(tmp_path / "other", signed, trainer="Dr Other", pdf=False)
    assert open_session(tmp_path / "same").named("sign.png") == picture("black")
    assert open_session(tmp_path / "other").settings.signature is None
    assert not (tmp_path / "other" / "sign.png").exists()
    with pytest.raises(calib.InputError, match="that of Dr Lead"):
        calib.run(signed, trainer="Dr Other")


@pytest.mark.parametrize("protocol", ["caries", "anthropometry", "rating-scale"])
def test_a_protocol_is_carried_whole(tmp_path, protocol):
    calib.new_session(tmp_path / "old", protocol=protocol, pdf=False)
    calib.new_like(tmp_path / "next", tmp_path / "old", pdf=False)
    old, new = (current_blanks(tmp_path / name) for name in ("old", "next"))
    assert (new.settings.index, new.forms) == (old.settings.index, old.forms)
