"""A kill or a full disk at any write loses nothing, and writers at once leave the log whole."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import calib
from calib.api.register import find_certificates
from calib.files import PARTIAL_SUFFIX
from tests.archive.tampering import run_and_seal, small_session
from tests.sessions import SIGNED, edit

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


class Job:
    """A session that is ready for a run, an amendment or a seal. All its state lies under `root`."""

    def __init__(self, kind, root):
        self.kind, self.root, self.session = kind, root, small_session(root / "session")
        calib.run(self.session, pdf=False)
        if kind == "run":  # it must withdraw one certificate and issue another
            calib.decide(self.session, "Ann", "PAR", "fail", **SIGNED)
            calib.decide(self.session, "Bo", "PAR", "pass", **SIGNED)
        if kind != "seal":
            edit(self.session, "A1", "Case no.")
        self.before = self.files()
        self.statement = {
            "run": "calib.run(session, pdf=False)",
            "amend": f"calib.exclude_case(session, 3, **{SIGNED})",
            "seal": "calib.seal(session, session.parent / 'a.zip')",
        }[kind]

    def do(self):
        exec(self.statement, {"calib": calib, "session": self.session})

    def in_process(self, preparation):
        start = "import calib, os, pathlib, sys; session = pathlib.Path(sys.argv[1])"
        program = "\n".join([start, preparation, self.statement])
        return subprocess.run(
            [sys.executable, "-B", "-c", program, self.session], capture_output=True, text=True
        )

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file() and path.suffix != ".lock")
        return {path: path.read_bytes() for path in found}

    def restore(self, files):
        shutil.rmtree(self.root)
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def story(self):
        return [entry.summary for entry in calib.log_entries(self.session) if entry.kind != "sealed"]

    def check_and_finish(self, story):
        """`story` is the log after an undisturbed job."""
        for path, content in self.before.items():
            if path.name == "log.jsonl":
                assert path.read_bytes().startswith(content)
            elif "output" not in path.parts:
                assert path.read_bytes() == content
        first = self.root / "a.zip"
        assert not first.exists() or calib.verify(first).exit_status == 3
        if self.kind == "amend" and self.story() != story:
            self.do()
        # Sealing verifies the log, the history, the results and the documents against each other.
        sealed = run_and_seal(self.session, self.root / "b.zip")
        assert self.story() == story
        assert [earlier.file for earlier in sealed.seal.supersedes] == ["a.zip"] * first.exists()
        assert not any("history" in note for note in sealed.notes)
        assert [one.archive for one in find_certificates(status="valid", today=sealed.seal.session.date)] == [
            "b.zip"
        ]
        assert not [path for path in self.files() if path.name.endswith((PARTIAL_SUFFIX, ".sealing.json"))]


@pytest.fixture(params=["run", "amend", "seal"])
def job(request, tmp_path, monkeypatch):
    monkeypatch.setenv("CALIB_HOME", str(tmp_path / "root" / "home"))
    monkeypatch.setattr(os, "fsync", lambda _: None)  # only for speed
    (tmp_path / "root").mkdir()
    return Job(request.param, tmp_path / "root")


def undisturbed(job):
    job.do()
    story = job.story()
    job.restore(job.before)
    return story


def test_a_kill_before_or_after_any_write(job, monkeypatch):
    """What is on disk at each of those moments is what a kill would leave."""
    moments = []

    def watched(change):
        def watching(*arguments, **options):
            moments.append(job.files())
            change(*arguments, **options)
            moments.append(job.files())

        return watching

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", watched(os.replace))
        patch.setattr(os, "unlink", watched(os.unlink))
        job.do()
    story, distinct = job.story(), [files for files, _ in itertools.groupby(moments)]
    assert len(distinct) >= 4
    for files in distinct:
        job.restore(files)
        job.check_and_finish(story)


def test_a_disk_that_fills_at_any_write(job, monkeypatch):
    story = undisturbed(job)
    for room in itertools.count():
        writes = itertools.count()

        def fsync(_, room=room, writes=writes):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                job.do()
                break
            except calib.InputError as error:
                assert "No space left" in str(error)
        assert not any(path.name.endswith(PARTIAL_SUFFIX) for path in job.files())
        job.check_and_finish(story)
        job.restore(job.before)
    assert room >= 2


@posix_only
def test_a_real_kill_while_the_log_is_replaced(job):
    story = undisturbed(job)
    moment = "event == 'os.rename' and str(of[1]).endswith('log.jsonl')"
    kill = f"lambda event, of: {moment} and os.kill(os.getpid(), 9)"
    assert job.in_process(f"sys.addaudithook({kill})").returncode == -9
    job.check_and_finish(story)


@posix_only
def test_writes_that_the_system_really_cuts_short(job):
    story = undisturbed(job)
    ended = job.in_process("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert "InputError" in ended.stderr.splitlines()[-1]
    job.check_and_finish(story)


def test_writers_at_once_each_get_their_entry(tmp_path):
    session = small_session(tmp_path / "session")
    program = (
        "import calib, sys; exclude = calib.exclude_case; print(flush=True); input()\n"
        "for case in sys.argv[2:]: exclude(sys.argv[1], case, by='Other', reason='At once')"
    )
    command = [sys.executable, "-c", program, session, "1", "2", "3", "4", "5"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(3) as pool:
            jobs = [pool.submit(other.communicate, b"\n"), pool.submit(calib.run, session, pdf=False)]
            jobs += [pool.submit(calib.exclude_case, session, case, **SIGNED) for case in range(6, 11)]
            for one in jobs:
                one.result()
    entries = calib.log_entries(session)
    assert sorted(int(entry.case) for entry in entries if entry.case) == list(range(1, 11))
    assert [entry.number for entry in entries] == list(range(1, len(entries) + 1))
    assert sorted(entry.file for entry in entries if entry.kind == "input") == ["scores.xlsx", "session.toml"]


def test_two_seals_to_one_name_give_one_archive(tmp_path):
    sessions = [small_session(tmp_path / name) for name in "ab"]
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(run_and_seal, session, tmp_path / "a.zip") for session in sessions]
    [won] = [job.result() for job in jobs if not job.exception()]
    assert calib.verify(tmp_path / "a.zip").sha256 == won.sha256


@posix_only
@pytest.mark.parametrize("job", ["seal"], indirect=True)
def test_a_seal_that_was_killed_is_finished_by_the_same_command(job):
    moment = "event == 'os.rename' and str(of[1]).endswith('log.jsonl')"
    job.in_process(f"sys.addaudithook(lambda event, of: {moment} and os.kill(os.getpid(), 9))")
    written = (job.root / "a.zip").read_bytes()
    assert calib.log_entries(job.session)[-1].kind != "sealed"
    sealed = calib.seal(job.session, job.root / "a.zip")
    assert (sealed.path.read_bytes(), calib.log_entries(job.session)[-1].sha256) == (written, sealed.sha256)
    assert [one.archive for one in find_certificates()] == ["a.zip"]
