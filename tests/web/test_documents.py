"""Downloads, archives and the register."""

import io
import re
import zipfile

import openpyxl
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pypdf import PdfReader

import calib
from calib.api.keys import signing_key
from calib.progress import silent
from calib.web.jobs import Job
from calib.workspace import audits
from tests.sessions import SIGNED, edit, par_session, rater
from tests.web.pages import SETTINGS, TOKEN, at_fault, file, finished, plain_app, send, spring, text

HERE = "/sessions/spring"
ANAS = [f"{HERE}/trainee/certificate.{kind}?name=Ana" for kind in ("pdf", "html")]
EVERYONE = f"{HERE}/output/trainees-documents.zip"


@pytest.fixture
def folder(root):
    folder = par_session(root / "spring", {"Ana": rater(0), "Ben": rater(1, 12)}, SETTINGS)
    calib.run(folder, pdf=False)
    return folder


@pytest.fixture
def archive(folder, tmp_path):
    return calib.seal(folder, tmp_path / "spring.zip").path


def names(response):
    return sorted(zipfile.ZipFile(io.BytesIO(response.data)).namelist())


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: edit(folder, "C5", None),
        lambda folder: (folder / "session.toml").write_text(SETTINGS + "[index.PAR]\ntolerance = 1"),
        lambda folder: (folder / "session.toml").write_text("broken"),
        lambda folder: calib.decide(folder, "Ana", "PAR", "fail", **SIGNED),
        lambda folder: calib.revoke_certificate(
            folder, calib.check(folder).trainee("Ana").certificate.code, **SIGNED
        ),
    ],
    ids=["sheet", "rule", "broken", "ruling", "revoked"],
)
def test_a_stale_certificate_cannot_be_downloaded(client, folder, change):
    assert names(client.get(EVERYONE)) == [
        "Ana/Ana-certificate.html",
        "Ana/Ana-report.html",
        "Ben/Ben-report.html",
    ]
    change(folder)
    assert (folder / "output/Ana/Ana-certificate.html").exists()
    for address in (*ANAS, EVERYONE, f"{HERE}/output/results.json"):
        assert client.get(address).status_code == 422, address
    assert "Download everyone" not in client.get(f"{HERE}/").text


def test_the_preview_is_the_trainees_own_file(client, folder):
    for kind in ("report", "certificate"):
        shown = client.get(f"{HERE}/trainee/{kind}.html?name=Ana").data
        assert shown == (folder / f"output/Ana/Ana-{kind}.html").read_bytes()
    assert "Ben" not in client.get(f"{HERE}/trainee/preview?name=Ana").text


def test_a_certificate_is_on_record_before_it_is_handed_over(client, root):
    folder = spring(root)
    assert names(client.get(f"{HERE}/trainee/documents.zip?name=Ana")) == [
        "Ana-certificate.pdf",
        "Ana-report.pdf",
    ]
    assert [entry.trainee for entry in calib.log_entries(folder) if entry.kind == "issued"] == ["Ana"]


def test_only_what_the_trainer_saw_is_sealed(client, folder, root):
    seen = client.get(f"{HERE}/seal")
    calib.decide(folder, "Ben", "PAR", "pass", **SIGNED)
    send(client, seen, "seal")
    assert "changed after you opened" in finished(client, f"{HERE}/seal").text
    assert not (root / "archives").exists()


def test_sealing_runs_the_session_only_if_a_document_is_missing_or_altered(app, folder, monkeypatch):
    sealer, state, runs = app.extensions["calib"].sealer, calib.check(folder).state, []
    monkeypatch.setattr(audits, "run", lambda *given, **named: runs.append(1) or calib.run(*given, **named))

    def runs_so_far():
        sealer.seal(folder, state, "Lead", silent)
        return len(runs)

    assert [runs_so_far(), runs_so_far()] == [1, 1]  # the first makes the PDFs
    (folder / "output/Ana/Ana-report.pdf").write_text("altered")
    assert runs_so_far() == 2
    edit(folder, "C5", 20)
    with pytest.raises(calib.InputError, match="changed after you opened"):
        runs_so_far()


def test_the_trainers_own_key_seals_and_a_later_change_calls_for_a_new_archive(folder, root, tmp_path):
    key = tmp_path / "id_ed25519"
    key.write_bytes(
        Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    )
    client = plain_app(root, key).test_client()
    client.get(f"/?token={TOKEN}")
    send(client, f"{HERE}/seal", "seal")
    assert "The session is sealed" in finished(client, f"{HERE}/seal").text
    public = client.get(f"{HERE}/public-key").text
    assert public.strip() == signing_key(key).public_key
    assert calib.verify(root / "archives" / "spring-1.zip", signer=public).ok
    calib.decide(folder, "Ben", "PAR", "pass", **SIGNED)
    assert "changed since it was last sealed" in client.get(f"{HERE}/seal").text


def test_a_changed_archive_fails_and_is_not_registered(client, archive):
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("spring/data/extra.txt", "added")
    page = send(
        client,
        "/verify",
        "verify",
        archive=file("a.zip", archive.read_bytes()),
        signer=signing_key().public_key,
    )
    assert "The verification failed" in page.text
    assert "Not imported" in client.post(page.request.path, data={"form": "register"}).text


def test_an_auditor_trusts_a_key_and_fills_the_register(client, archive, monkeypatch, tmp_path):
    key = signing_key()
    monkeypatch.setenv("CALIB_HOME", str(tmp_path / "auditor"))
    handed_in = file("a.zip", archive.read_bytes())
    refused = send(client, "/verify", "verify", archive=handed_in, signer=str(key.private_key_file))
    assert (at_fault(refused), "no whole public key" in refused.text) == (["signer"], True)
    verified = send(client, refused, "verify", signer=key.public_key)
    assert "The archive is verified" in verified.text
    assert client.get(f"{verified.request.path}/verification.pdf").data.startswith(b"%PDF")
    assert "1 certificate" in text(send(client, verified, "register"))
    assert "0 certificates" in text(client.get("/register?person=Ben"))
    assert "fail" in text(client.get("/register/person?who=Ben"))
    assert (
        openpyxl.load_workbook(io.BytesIO(client.get("/register/register.xlsx").data)).active["B2"].value
        == "Ana"
    )

    send(client, verified, "trust", name="Course lead")
    assert calib.verify(archive).ok
    send(client, "/verify", "distrust")
    assert not calib.verify(archive).ok


def test_what_is_no_archive_is_refused_at_its_field(client, root):
    refused = send(client, "/verify", "verify", archive=file("a.zip", b"not a zip"))
    assert (refused.status_code, "a.zip" in refused.text, str(root) in refused.text) == (422, True, False)


def test_everyones_certificates_and_reports_are_printed_from_one_file(client, root):
    folder = par_session(root / "spring", {"Ana": rater(0), "Ben": rater(1, 12), "Cy": rater(2)}, SETTINGS)
    calib.run(folder, pdf=False)
    assert "All the certificates" not in client.get(f"{HERE}/").text
    calib.run(folder)
    assert "All the certificates" in client.get(f"{HERE}/").text

    def whose(name):
        pages = PdfReader(io.BytesIO(client.get(f"{HERE}/output/{name}").data)).pages
        return [re.search(r"\b(Ana|Ben|Cy)\b", page.extract_text())[0] for page in pages]

    assert (whose("certificates.pdf"), whose("reports.pdf")) == (["Ana", "Cy"], ["Ana", "Ben", "Cy"])
    calib.decide(folder, "Ana", "PAR", "fail", **SIGNED)
    assert client.get(f"{HERE}/output/certificates.pdf").status_code == 422


@pytest.mark.parametrize("address", [f"{HERE}/seal", f"{HERE}/"])
def test_a_job_that_ends_while_its_page_is_drawn_is_still_followed(app, client, folder, monkeypatch, address):
    job = Job.__new__(Job)
    job.state, job.outcome, job.tag = "running", [], calib.check(folder).state
    job.stage, job.done, job.total, job.wait = "Signing", 0, 0, lambda seconds: None
    monkeypatch.setattr(app.extensions["calib"].jobs, "get", lambda key: job)

    def ending():
        job.state = "done"
        return {}

    app.template_context_processors[None].append(ending)
    assert "data-poll" in client.get(address).text
