"""Where calib keeps things, and how it writes them so that none is ever half-written."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pathvalidate import sanitize_filename
from platformdirs import user_data_path

from calib.errors import InputError

PARTIAL_SUFFIX = ".calib-partial"
LONGEST_NAME_BYTES = 60  # leaves room under Windows' 260 characters for a path
HELD = (5, 32, 33)  # Windows' codes: access denied, sharing violation and lock violation
PAUSES = [0.01 * 2**step for step in range(9)]  # five seconds in all


def bundled(folder: str) -> Path:
    """`templates` or `example_sessions`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def data_home() -> Path:
    return Path(os.environ.get("CALIB_HOME") or user_data_path("calib", appauthor=False))


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_whole(path: Path, content: bytes | str, *, mode: int = 0o666) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file or the new."""
    partial = path.with_name(f"{_partial_prefix(path)}{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: partial.replace(path))
    except OSError as error:
        raise cannot_change(path, error) from error
    finally:
        with suppress(OSError):  # it must not hide why the writing failed
            partial.unlink()


def remove(path: Path) -> None:
    """Delete a file, if it is there."""
    try:
        _patiently(lambda: path.unlink(missing_ok=True))
    except OSError as error:
        raise cannot_change(path, error) from error


def remove_folder(path: Path) -> None:
    try:
        if sys.platform == "win32":  # sync clients mark folders as read-only, which Windows will not delete
            for folder, _, _ in os.walk(path):
                Path(folder).chmod(stat.S_IWRITE)
        _patiently(lambda: shutil.rmtree(path))
    except OSError as error:
        raise cannot_change(path, error) from error


def move(source: Path, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _patiently(lambda: source.rename(target))
    except OSError as error:
        raise cannot_change(source, error) from error


def _patiently(change: Callable[[], object]) -> None:
    """Windows refuses while any program has the file open, as virus scanners and sync clients briefly do."""
    for pause in PAUSES:
        try:
            change()
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in HELD:
                raise
        time.sleep(pause)
    change()


def clear_partials(path: Path) -> None:
    """Remove what a killed `write_whole` of `path` left behind. Hold the lock that its writers take."""
    for partial in path.parent.glob(f"{_partial_prefix(path)}*{PARTIAL_SUFFIX}"):
        remove(partial)


def _partial_prefix(path: Path) -> str:
    return f".{sha256(os.fsencode(path.name))[:6]}"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for other threads and processes that hold this lock. The system frees it if one is killed."""
    from filelock import FileLock

    lock = FileLock(path)
    try:
        lock.acquire()
    except OSError as error:
        raise cannot_change(path, error) from error
    try:
        yield
    finally:
        lock.release()


def cannot_change(path: Path, error: OSError) -> InputError:
    return InputError(
        f"The file cannot be written ({error.strerror}).",
        "Close it if it is open in another program, and check the folder's permissions and free space.",
        file=str(path),
    )


def safe_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A file name for each name that is legal on every system, and distinct whatever the letter case."""
    used = {name.casefold() for name in taken}
    chosen, encoding = [], sys.getfilesystemencoding()
    for name in names:
        if encoding != "utf-8":
            name = unicodedata.normalize("NFD", name).encode(encoding, "ignore").decode(encoding)
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
        stem = re.sub(" +", "-", unicodedata.normalize("NFC", words).strip()) or "unnamed"
        stem = sanitize_filename(stem, platform="universal", max_len=LONGEST_NAME_BYTES, fs_encoding="utf-8")
        candidate, number = stem, 1
        while candidate.casefold() in used:
            number += 1
            candidate = f"{stem}-{number}"
        used.add(candidate.casefold())
        chosen.append(candidate)
    return chosen
