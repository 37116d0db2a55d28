"""Programs that owe nothing to calib accept its bags, signatures and PDFs."""

import html
import json
import os
import re
import shutil
import subprocess
import unicodedata
import zipfile
from pathlib import Path

import bagit
import pypdfium2
import pytest
from PIL import Image

import calib
from calib.api.keys import signing_key
from calib.report.pdf import print_pdf
from calib.sheets.writing import workbook_bytes
from tests.archive.tampering import SIGNATURE, TAGS, needs, run_and_seal, small_session, write_zip
from tests.sessions import rater, sheet

MANUAL = Path(__file__).parents[2] / "docs" / "archives.md"
AWKWARD = ["100% Zoe\u0308 %0A.xlsx", "-山田 'a' [b].xlsx"]
if os.name == "posix":
    AWKWARD += ['12:03 "why?" *\\.xlsx', "CON.xlsx", "late. /two\nlines.xlsx"]


@pytest.fixture
def bag(tmp_path):
    """An unpacked archive of sheets with awkward names."""
    session = small_session(tmp_path / "session")
    for at, name in enumerate(AWKWARD, 2):
        (session / name).parent.mkdir(exist_ok=True)
        (session / name).write_bytes(workbook_bytes({"PAR": sheet({f"Zoë {at}": rater(at)})}))
    with zipfile.ZipFile(run_and_seal(session, tmp_path / "spring.zip").path) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "trainer.pub").write_bytes(f"{signing_key().public_key}\r\n".encode())
    return tmp_path / "spring"


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def test_every_name_can_stand_on_windows_and_in_a_manifest(bag):
    for path in bag.rglob("*"):
        assert not re.search(r'[%<>:"\\|?*\n]|[. ]$|^CON\.', path.name)
        assert unicodedata.is_normalized("NFC", path.name)
    found = calib.verify(bag.with_suffix(".zip"), signer=bag.parent / "trainer.pub")
    assert (found.ok, found.verdicts.compared) == (True, 2 + len(AWKWARD))
    assert AWKWARD[0] in found.seal.renamed.values()


@needs("zip")
@needs("unzip")
def test_unzipping_and_zipping_again_changes_nothing(bag, tmp_path):
    output("unzip", "spring.zip", "-d", "again", cwd=tmp_path)
    output("zip", "-r", "again.zip", "again", cwd=tmp_path)
    assert calib.verify(tmp_path / "again.zip", signer=tmp_path / "trainer.pub").ok


def test_the_bagit_package_validates_the_bag(bag):
    assert bagit.Bag(str(bag)).validate()
    (bag / "data" / "extra").write_text("")
    assert not bagit.Bag(str(bag)).is_valid()


@needs("ssh-keygen")
@needs("sha256sum")
@needs("sh")
def test_the_commands_in_the_archives_own_guide(bag, sealed):
    page = (bag / "README.html").read_text(encoding="utf-8")
    signer, changed, added = map(html.unescape, re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[1:])
    assert all(commands in MANUAL.read_text(encoding="utf-8") for commands in (signer, changed, added))

    def shell(commands):
        return subprocess.run(["sh", "-c", commands], cwd=bag, capture_output=True, text=True)

    assert 'Good "calib" signature' in shell(signer).stdout
    assert (shell(changed).returncode, shell(changed).stdout) == (0, "")
    assert sorted(shell(added).stdout.split()) == [TAGS, SIGNATURE]

    (bag / "data" / "rules.json").write_text("{}")
    (bag / "data" / "extra").write_text("")
    (bag.parent / "trainer.pub").write_text(sealed.public)
    assert shell(signer).returncode != 0
    assert "data/rules.json: FAILED" in shell(changed).stdout
    assert "data/extra" in shell(added).stdout


@needs("ssh-keygen")
def test_keys_and_signatures_pass_both_ways(sealed, tmp_path):
    key = tmp_path / "id_ed25519"
    output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "Dr Lead", "-f", key)
    ours = run_and_seal(small_session(tmp_path / "session"), tmp_path / "a.zip", key=key)
    assert ours.fingerprint in output("ssh-keygen", "-l", "-f", key, text=True)

    for namespace, status in [("calib", "confirmed"), ("git", "invalid")]:
        theirs = output("ssh-keygen", "-Y", "sign", "-f", key, "-n", namespace, input=sealed.files[TAGS])
        archive = write_zip(tmp_path / "b.zip", sealed.files | {SIGNATURE: theirs})
        assert calib.verify(archive, signer=f"{key}.pub").signer.status == status
    own = signing_key()
    assert output("ssh-keygen", "-y", "-f", own.private_key_file, text=True).strip() == own.public_key


@needs("ssh-keygen")
@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ("", True),
        ('namespaces="git,cal*"', True),
        ('NAMESPACES="git"', False),
        ('namespaces="*,!calib"', False),
        ("cert-authority", False),
        ('valid-after="20200101",valid-before="209901011200Z"', True),
        ('namespaces="calib",valid-before="20200101"', False),
        ('valid-after="20990101"', False),
    ],
)
def test_allowed_signers_are_read_as_openssh_reads_them(sealed, tmp_path, cli, options, allowed):
    signers, signature = tmp_path / "allowed_signers", tmp_path / "signature"
    signers.write_text(f"lead@example.org {options} {sealed.public}\n")
    signature.write_bytes(sealed.files[SIGNATURE])
    command = ["ssh-keygen", "-Yverify", "-Ilead@example.org", "-ncalib", "-f", signers, "-s", signature]
    theirs = subprocess.run(command, input=sealed.files[TAGS], capture_output=True)
    assert (theirs.returncode == 0) == allowed
    assert cli("verify", sealed.archive, "--signer", signers).status == (0 if allowed else 2)


@pytest.mark.slow_tools
@needs("verapdf")
def test_each_kind_of_pdf_is_pdf_a_with_the_same_text_under_both_engines(tmp_path, examples, cli):
    made, items = tmp_path / "made", examples / "item-bank"
    made.mkdir()
    session = small_session(made / "session")
    answers = tmp_path / "answers.csv"
    answers.write_text("\n".join((items / "responses.csv").read_text().splitlines()[:200]))
    later = small_session(made / "later", 'date = 2028-01-01\nshare_standard = true\nlogo = "logo.png"')
    Image.new("RGBA", (40, 20), (0, 80, 160, 128)).save(later / "logo.png")
    commands = [
        ["run", session],
        ["seal", session, "--out", tmp_path / "a.zip"],
        ["run", later],
        ["seal", later, "--out", tmp_path / "b.zip"],
        ["new", made / "new", "--trainee=Ann", "--trainee=Bo", "--questionnaire"],
    ]
    analyses = [
        ["verify", tmp_path / "a.zip", "--signer", signing_key().fingerprint],
        ["register", "show", "Ann", "--same-name"],
        ["agree", session / "scores.xlsx", "--tolerance=12"],
        ["plan", "--index=PAR", "--cases=30"],
        ["programme", examples / "programme"],
        [
            "bid",
            examples / "instrument" / "responses.csv",
            "--experts",
            examples / "instrument" / "experts.csv",
        ],
        ["priors", examples / "priors" / "answers.csv"],
        ["irt", answers, "--classes=1"],
        ["cat", items / "bank.json", "--responses", answers],
        ["simulate", "bid", "--n=50", "--items=4", "--experts=2", "--replicates=4", "--workers=1"],
        ["simulate", "cat", "--people=100", "--datasets=2", "--workers=1"],
    ]
    for command in commands + [[*one, "--out", made / str(at)] for at, one in enumerate(analyses)]:
        outcome = cli(*command)
        assert outcome.status == 0, outcome.err
    assert all(any((made / str(at)).glob("*.pdf")) for at in range(len(analyses)))
    pdfs = list(made.rglob("*.pdf"))
    documents = {"Ann-report", "Ann-certificate", "session-report", "seating-plan", "score-sheets"}
    assert {pdf.stem for pdf in pdfs} > {*documents, "questionnaire"}

    assert faults_as_pdf_a(pdfs, "2a") == {}

    # The trainer's page holds more than its PDF, so that is made by a run of its own.
    again = {
        pdf: print_pdf(pdf.with_suffix(".html").read_text("utf-8"), "plutoprint").content for pdf in pdfs
    }
    words = {pdf: words_in(pdf.read_bytes()) for pdf in pdfs}
    for folder in (session, later):
        assert cli("run", folder, "--pdf-engine", "plutoprint").status == 0
        again[folder / "output/session-report.pdf"] = (folder / "output/session-report.pdf").read_bytes()
    for pdf, content in again.items():
        pdf.write_bytes(content)
    assert faults_as_pdf_a(pdfs, "2b") == {}
    assert {pdf.name: apart for pdf in pdfs if (apart := words[pdf] ^ words_in(again[pdf]))} == {}


def words_in(content):
    """Lines and pages break in other places under another engine."""
    text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
    return set(re.findall(r"[^\W_]+", re.sub(r"Page \d+ of \d+", "", unicodedata.normalize("NFKC", text))))


def faults_as_pdf_a(pdfs, flavour):
    command = [shutil.which("verapdf"), "--flavour", flavour, "--format", "json", *pdfs]
    jobs = json.loads(subprocess.run(command, capture_output=True).stdout)["report"]["jobs"]
    results = {job["itemDetails"]["name"]: job["validationResult"][0] for job in jobs}
    assert len(results) == len(pdfs)
    return {name: one["details"]["ruleSummaries"] for name, one in results.items() if not one["compliant"]}
