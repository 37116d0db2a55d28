"""What even the key's holder cannot change unnoticed."""

import json
from pathlib import Path

import jinja2
import pytest

import calib
from calib.archive import recomputing, software
from calib.session import indices, settings
from calib.sheets.writing import workbook_bytes
from tests.archive.tampering import RESULTS, RULES, with_json
from tests.sessions import rater, sheet

SEAL, LOG = "data/seal.json", "data/session/log.jsonl"
BO = "trainees/1/indices/PAR"


def test_signing_again_alone_changes_nothing(sealed, forged):
    found = forged(sealed.files)
    assert (found.ok, found.verdicts.compared, found.verdicts.notes) == (True, 2, [])
    assert [entry.kind for entry in found.decisions] == ["edit", "score"]


@pytest.mark.parametrize(
    ("name", "path", "value", "said"),
    [
        (RESULTS, f"{BO}/verdict", "pass", 'Bo, PAR: verdict is sealed as "pass", but recomputes as "fail"'),
        (RESULTS, "trainees/1/verdict", "pass", "Bo: verdict"),
        (RESULTS, f"{BO}/computed_verdict", "pass", "computed_verdict"),
        (RESULTS, f"{BO}/ruling", {"verdict": "fail", "by": "Nobody"}, "ruling"),
        (RESULTS, f"{BO}/criteria/0/met", True, "criteria.0.met"),
        (RESULTS, f"{BO}/agreement/bias", lambda bias: bias + 0.001, "agreement.bias"),
        (RESULTS, f"{BO}/agreement", lambda all_: {"n": all_["n"]}, "figures in the results of Bo"),
        (RESULTS, "trainees/0/certificate_code", "AAAA-AAAA-AAAA", "Ann: the certificate's code is"),
        (RESULTS, "trainees/0/certificate_expires", "2039-03-12", "the certificate's last day"),
        (RESULTS, "trainees/0/name", "Cy", "different trainees: Ann and Cy"),
        (RESULTS, "trainees", lambda all_: all_[:1], "different trainees: Bo"),
        (RESULTS, "trainees", lambda all_: all_ + all_[:1], "twice"),
        (RESULTS, "trainees", "none", "not as calib writes it"),
        (RESULTS, "session/date", "2028-03-12", "different sessions"),
        (RESULTS, "findings", [{"kind": "copied"}], "findings are not those"),
        (RULES, "settings/index/PAR/max_bias", 30, "index.PAR.max_bias as 30, but session.toml has 3"),
        (RULES, "settings/index/PAR/tolerance", 12.5, "this calib's default is 12"),
        (RULES, "settings/valid_months", 240, "valid_months as 240, but session.toml has 24"),
        (RULES, "settings/id", "Autumn", 'id as "Autumn"'),
        (RULES, "settings/roster", "elsewhere.xlsx", "need elsewhere.xlsx"),
        (RULES, "settings/index/PAR/tolerance", "wide", "data/rules.json"),
        (RULES, "declared", [], "declare other indices"),
        (SEAL, "session/title", "Autumn", "different sessions"),
        (SEAL, "renamed", {"scores.xlsx": "other.xlsx"}, "not the version that the log records"),
        (SEAL, "renamed", {"scores.xlsx": "session.toml"}, "two files one name"),
        (SEAL, "supersedes", [{"file": "other.zip", "sha256": "0" * 64}], "not the log that the seal names"),
    ],
)
def test_an_edit_with_manifests_rebuilt_and_signed_is_caught(sealed, forged, name, path, value, said):
    found = forged(with_json(sealed.files, name, path, value))
    assert (found.exit_status, found.verdicts.status) == (1, "differ")
    assert said in " ".join(found.verdicts.differences)


def test_other_sheets_logs_and_documents_are_caught(sealed, forged):
    files, log = sealed.files, sealed.files[LOG]
    better = workbook_bytes({"PAR": sheet({"Ann": rater(0), "Bo": rater(1)})})
    twice = files[RESULTS].replace(b'"verdict": "fail"', b'"verdict": "pass", "verdict": "fail"')
    changes = [
        ("data/session/scores.xlsx", better, "not the version that the log records"),
        (next(name for name in files if "/history/" in name), b"", "not the version that log entry"),
        (LOG, log.replace(b"Checked on paper", b"Something else"), "was edited"),
        (LOG, log[: log.rindex(b"\n", 0, -1)], "not the log that the seal names"),
        ("data/output/Bo/Bo-certificate.html", b"Certificate", "Bo/Bo-certificate.html"),
        (RESULTS, twice, "given twice"),
        (RESULTS, b"[" * 100_000, "not valid JSON"),
    ]
    for name, content, said in changes:
        found = forged(files | {name: content})
        assert found.exit_status == 1
        assert said in " ".join(found.verdicts.differences)


def test_another_machines_rounding_is_no_difference(sealed, forged):
    noisy = json.loads(sealed.files[RESULTS], parse_float=lambda text: float(text) * (1 + 1e-9) + 1e-12)
    assert forged(sealed.files | {RESULTS: json.dumps(noisy).encode()}).ok


def test_an_archive_of_a_later_method_is_reported_as_that(sealed, forged, monkeypatch):
    monkeypatch.setattr(recomputing, "METHOD_VERSION", 1)
    found = forged(sealed.files)
    assert (found.verdicts.status, found.faulty, found.exit_status) == ("other_method", False, 1)
    assert "another version of the method" in found.headline


def test_the_seal_and_the_results_must_name_one_method(sealed, forged):
    assert forged(with_json(sealed.files, RESULTS, "method_version", 0)).verdicts.status == "differ"


def test_a_later_calibs_defaults_do_not_apply(sealed, monkeypatch):
    later = indices.built_in_tables() | {"PAR": indices.built_in_tables()["PAR"] | {"tolerance": 1}}
    monkeypatch.setattr(settings, "built_in_tables", lambda: later)
    monkeypatch.setattr(software, "_build", lambda: "later")
    found = calib.verify(sealed.archive, signer=sealed.public)
    assert found.ok
    assert "tolerance as 12" in found.verdicts.notes[0]


def test_a_later_calib_may_report_more_but_not_other_verdicts(sealed, forged, monkeypatch):
    monkeypatch.setattr(software, "_build", lambda: "later")
    assert forged(with_json(sealed.files, RESULTS, "session", {"title": "Spring"})).ok
    for path, value in [("trainees/1/indices", {}), (f"{BO}/verdict", "pass")]:
        assert forged(with_json(sealed.files, RESULTS, path, value)).verdicts.status == "differ"


def test_no_template_is_run(sealed, monkeypatch):
    assert "data/session/templates/report.css" in sealed.files
    monkeypatch.setattr(
        jinja2.Environment, "compile", lambda *_, **__: pytest.fail("a template was compiled")
    )
    assert calib.verify(sealed.archive, signer=sealed.public).ok


def test_a_newer_format_asks_for_an_update(sealed, forged):
    with pytest.raises(calib.InputError, match="newer calib"):
        forged(with_json(sealed.files, SEAL, "format", 2))


def test_an_archive_of_the_first_format_still_verifies():
    formats = Path(__file__).parents[1] / "formats"
    found = calib.verify(formats / "archive-1.zip", signer=formats / "archive-1.pub")
    assert (found.ok, found.verdicts.compared) == (True, 2), found.checks
