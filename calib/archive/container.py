"""The zip around a bag. It is read into memory, within limits, and never unpacked to disk."""

import contextlib
import datetime
import io
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from calib.archive.names import composed, unfit_names
from calib.errors import InputError

MAX_MEMBERS = 50_000
MAX_BYTES = 1_000_000_000  # packed, and unpacked
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
COMPRESSED_ALREADY = (".xlsx", ".xlsm", ".ods", ".png", ".jpg", ".jpeg")
LOCKED, UTF_8 = 0x1, 0x800  # flags of a member
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # Python unpacks the others without a bound


class Unsafe(Exception):
    """The zip holds what calib never writes. The arguments say what."""


def zipped(files: Mapping[str, bytes], folder: str, time: datetime.datetime) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{folder}/{name}", time.timetuple()[:6])
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            plain = name.lower().endswith(COMPRESSED_ALREADY)
            archive.writestr(member, content, zipfile.ZIP_STORED if plain else zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_archive(path: Path) -> bytes:
    if path.is_dir():
        remedy = "Give the .zip file that sealing made, or zip this folder again."
        raise InputError("This is a folder.", remedy, file=str(path))
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"The file has more than {MAX_BYTES:,} bytes, calib's limit.", file=str(path))
        return path.read_bytes()
    except OSError as error:
        problem = f"The file cannot be read ({error.strerror})."
        raise InputError(problem, "Check its name and place.", file=str(path)) from error


def unzipped(content: bytes, file: str) -> dict[str, bytes | None]:
    """Every member's content by its name in the zip. None where it is damaged."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except ZIP_FAULTS as error:
        remedy = "Give the .zip file that sealing made, or get another copy of it."
        raise InputError("This is not a zip file, or it was cut short.", remedy, file=file) from error
    members = archive.infolist()
    if hazards := list(_hazards(members)):
        raise Unsafe(*hazards)
    return {_name(member): _content(archive, member) for member in members if not _is_folder(member)}


def _name(member: zipfile.ZipInfo) -> str:
    """As it was before the bag was unpacked and zipped again, by whichever tool."""
    name = member.orig_filename
    if not member.flag_bits & UTF_8:
        with contextlib.suppress(UnicodeError):  # `zip` and macOS write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return composed(name).replace("\\", "/")  # Windows PowerShell's separator


def _is_folder(member: zipfile.ZipInfo) -> bool:
    return _name(member).endswith("/") and not member.file_size


def _hazards(members: list[zipfile.ZipInfo]) -> Iterator[str]:
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_BYTES:
        yield f"It would unpack to more than {MAX_MEMBERS:,} files or {MAX_BYTES:,} bytes, calib's limits."
        return
    yield from unfit_names(_name(m)[:-1] if _is_folder(m) else _name(m) for m in members)
    for member in members:
        name = ascii(member.orig_filename)
        if member.filename != member.orig_filename and composed(member.filename) != _name(member):
            yield f"{name} has two names."
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            yield f"{name} is a link or a device."
        if member.flag_bits & LOCKED or member.compress_type not in METHODS:
            yield f"{name} has a password, or is packed by a method that calib does not use."


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | None:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # the size may be a lie, so it is also the bound
    except ZIP_FAULTS:
        return None
