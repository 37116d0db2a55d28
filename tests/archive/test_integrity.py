"""Every change to an archive is caught, and a zip that calib did not write can do no harm."""

import random
import stat
import struct
import tracemalloc
import zipfile

import pytest

import calib
from calib.archive import container, verifying
from calib.archive.verification import Recomputation
from tests.archive.tampering import PAYLOAD, SIGNATURE, STRANGER, TAGS, members, resigned, write_zip


@pytest.fixture
def checked(sealed, tmp_path, monkeypatch):
    """Verdicts always recompute here, so the manifests and the signature must catch each change alone."""
    monkeypatch.setattr(verifying, "recompute", lambda _: Recomputation("recomputed"))
    return lambda files, **at: calib.verify(write_zip(tmp_path / "a.zip", files, **at), signer=sealed.public)


@pytest.mark.parametrize("root", ["renamed/", "", "deep/er/"])
def test_zipping_the_bag_again_changes_nothing(sealed, checked, root):
    assert checked(sealed.files | {"data/": b""}, root=root).ok


def test_macos_and_powershell_may_spell_the_same_names_otherwise(sealed, checked):
    files = resigned(sealed.files | {"data/Zoë": b""}, sealed.private)
    assert checked({name.replace("ë", "e\u0308"): content for name, content in files.items()}).ok
    assert checked({name.replace("/", "\\"): content for name, content in files.items()}, root="bag\\").ok
    assert "More than one" in checked(files | {"data/Zoe\u0308": b""}).integrity.problems[0]


def test_a_file_browsers_leavings_fail_but_are_explained(sealed, checked):
    for more, explained in [({}, True), ({"README.html": b""}, False)]:
        found = checked(sealed.files | {"data/.DS_Store": b""} | more)
        assert (found.exit_status, "file browser" in found.checks[0].details[0]) == (1, explained)


@pytest.mark.parametrize(
    "change", [lambda c: c + b"\n", lambda c: c[:40] + bytes([c[len(c) // 2] ^ 128]) + c[41:], lambda c: b""]
)
def test_changing_any_member_is_caught(sealed, checked, change):
    assert len(sealed.files) > 18
    for name, content in sealed.files.items():
        found = checked(sealed.files | {name: change(content)})
        assert found.exit_status == 1, name
        if name in (TAGS, SIGNATURE):
            assert found.signer.status == "invalid"
            assert not found.integrity.intact
        else:
            assert found.integrity.changed == [name]


def test_removing_any_member_is_caught(sealed, checked):
    for name in sealed.files:
        found = checked({other: content for other, content in sealed.files.items() if other != name})
        assert (found.exit_status, found.integrity.missing, found.integrity.added) == (1, [name], [])


def test_adding_a_member_anywhere_is_caught(sealed, checked):
    for name in (f"{name}.copy" for name in sealed.files):
        found = checked(sealed.files | {name: b"more"})
        assert (found.exit_status, found.integrity.added) == (1, [name])
    beside = {f"bag/{name}": content for name, content in sealed.files.items()} | {"README.html": b"Forged"}
    assert checked(beside, root="").integrity.added == ["../README.html"]


def test_rebuilding_the_manifests_breaks_the_signature(sealed, checked):
    rebuilt = resigned(sealed.files | {"data/output/session-report.html": b"Forged"}, STRANGER)
    assert checked(rebuilt | {SIGNATURE: sealed.files[SIGNATURE]}).signer.status == "invalid"
    half = checked(rebuilt | {name: sealed.files[name] for name in (TAGS, SIGNATURE)})
    assert half.integrity.changed == [PAYLOAD]


def test_another_key_is_never_confirmed(sealed, checked, tmp_path):
    found = checked(resigned(sealed.files, STRANGER))
    assert (found.exit_status, found.signer.status, found.integrity.intact) == (1, "other", True)
    assert calib.verify(tmp_path / "a.zip").exit_status == 3


def with_member(sealed, path, member, content=b"x", method=zipfile.ZIP_DEFLATED):
    path.write_bytes(sealed.archive.read_bytes())
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(member, content, method)
    return path


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("spring/../../escaped", "leads out"),
        ("spring\\..\\..\\escaped", "leads out"),
        ("/escaped", "leads out"),
        ("spring/data/./seal.json", "leads out"),
        ("C:/escaped", "cannot stand"),
        ("spring/two\nlines", "cannot stand"),
        ("spring/data/seal.json", "More than one"),
        ("spring/data/SEAL.json", "More than one"),
    ],
)
def test_unsafe_names_stop_the_reading(sealed, tmp_path, name, said):
    found = calib.verify(with_member(sealed, tmp_path / "a.zip", name), signer=sealed.public)
    assert (found.exit_status, found.verdicts.status) == (1, "not_checked")
    assert said in found.integrity.problems[0]
    assert [path.name for path in tmp_path.rglob("*")] == ["a.zip"]


def test_links_and_unbounded_methods_are_refused(sealed, tmp_path):
    link = zipfile.ZipInfo("spring/data/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link" in calib.verify(with_member(sealed, tmp_path / "a.zip", link)).integrity.problems[0]
    packed = with_member(sealed, tmp_path / "b.zip", "spring/more", method=zipfile.ZIP_BZIP2)
    assert "method" in calib.verify(packed).integrity.problems[0]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_MEMBERS"])
def test_unpacking_is_bounded(sealed, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(container, limit, {"MAX_BYTES": 2_000_000, "MAX_MEMBERS": 10}[limit])
    found = calib.verify(with_member(sealed, tmp_path / "a.zip", "spring/big", bytes(3_000_000)))
    assert found.exit_status == 1
    assert "limits" in found.integrity.problems[0]


def test_a_member_that_understates_its_size_is_not_unpacked(sealed, tmp_path):
    content = with_member(sealed, tmp_path / "a.zip", "spring/big", bytes(30_000_000)).read_bytes()
    content = content.replace(struct.pack("<I", 30_000_000), struct.pack("<I", 100))
    tracemalloc.start()
    found = container.unzipped(content, "a.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["spring/big"] is None
    assert peak < 3_000_000


def test_a_damaged_zip_never_passes_with_other_content(sealed, checked, tmp_path):
    whole, path, choose = sealed.archive.read_bytes(), tmp_path / "damaged.zip", random.Random(8)
    directory = whole.index(b"PK\x01\x02", len(whole) - 4000)
    for at in [*choose.sample(range(len(whole)), 40), *choose.sample(range(directory, len(whole)), 160)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ choose.randrange(1, 256)]) + whole[at + 1 :])
        try:
            passed = calib.verify(path, signer=sealed.public).ok
        except calib.InputError:
            continue
        assert not passed or members(path) == sealed.files


def test_what_is_no_archive_is_unusable(sealed, tmp_path, cli):
    (tmp_path / "cut.zip").write_bytes(sealed.archive.read_bytes()[:5000])
    write_zip(tmp_path / "other.zip", {"notes.txt": b""})
    (tmp_path / "no").mkdir()
    for name, said in {
        "cut.zip": "cut short",
        "other.zip": "not a calib",
        "no": "No archive",
        "x": "read",
    }.items():
        outcome = cli("verify", tmp_path / name)
        assert (outcome.status, said in outcome.err) == (2, True)
