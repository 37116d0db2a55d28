import os
import subprocess
import sys
import unicodedata

import pytest

from calib.errors import InputError
from calib.session.folder import open_session
from tests.sessions import par_session, rater

ASCII_SYSTEM = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize(("typed", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_settings_find_a_file_however_its_accents_are_stored(typed, stored, tmp_path):
    settings = 'ignore = ["Zoë*"]\nroster = "année/élèves.csv"'
    par_session(tmp_path, {"Ana": rater()}, unicodedata.normalize(typed, settings))
    for name in ("Zoë - PAR.csv", "année/élèves.csv"):
        (path := tmp_path / unicodedata.normalize(stored, name)).parent.mkdir(exist_ok=True)
        path.write_text("name\nAna\n")
    session = open_session(tmp_path)
    assert session.sheet_files == ("scores.xlsx",)
    assert session.named(session.settings.roster) == b"name\nAna\n"


def test_accented_names_where_the_system_is_set_to_ascii(tmp_path):
    par_session(tmp_path, {"Zoë": rater()})
    (tmp_path / "scores.xlsx").rename(tmp_path / "journée.xlsx")
    command = [sys.executable, "-m", "calib", "run", tmp_path, "--no-pdf"]
    done = subprocess.run(command, env=os.environ | ASCII_SYSTEM, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "output" / "Zoë").is_dir()


def test_a_script_on_such_a_system_gets_names_that_it_can_write(monkeypatch):
    from calib.files import safe_names

    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "ascii")
    assert safe_names(["Zoë", "Zoe", "王芳"]) == ["Zoe", "Zoe-2", "unnamed"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_an_old_encoding_is_refused(tmp_path):
    (tmp_path / os.fsdecode(b"Zo\xeb.csv")).write_text("Case,PAR\n1,2\n")
    with pytest.raises(InputError, match=r"Zo\?\.csv: The name has letters"):
        open_session(tmp_path)
