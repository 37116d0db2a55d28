"""Trying a change on a copy of the session, to say what it would do before it is saved."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from calib.errors import InputError
from calib.files import PARTIAL_SUFFIX
from calib.session.log import LOG_FILE
from calib.session.places import HISTORY, OUTPUT
from calib.session.record.certificates import Recall, recalls
from calib.session.record.comparison import EditComparison, Version
from calib.session.record.history import as_recorded
from calib.session.record.keeping import COPIES
from calib.session.results import Assessment
from calib.session.settings import SETTINGS_FILE
from calib.sheets.grids import SUFFIXES
from calib.workspace.logos import PICTURES
from calib.workspace.sessions import OWN_FOLDER, Standing


@dataclass(frozen=True)
class Outlook:
    values: list[str]
    moved: list[str]
    recalls: list[Recall]
    obstacle: InputError | None  # which would stop all verdicts
    at_stake: bool  # for certificates that were issued
    needs_signature: bool


@contextmanager
def scratch_copy(now: Standing) -> Iterator[Path]:
    """Under the same name, which may be the session's ID."""
    left_out = {now.folder / part for part in (OUTPUT, OWN_FOLDER, COPIES)}
    used = {path.name for path in map(Path, now.session.files if now.session else ())}

    def needed(path: Path) -> bool:
        """Photographs of the cases and the like may be large."""
        if path.is_dir():
            return not (path in left_out or path.is_symlink() or (path / SETTINGS_FILE).exists())
        own = path.parent == now.folder / HISTORY or path.suffix.lower() in (*SUFFIXES, ".toml", ".jsonl")
        return not path.name.endswith(PARTIAL_SUFFIX) and (own or path.name in used or path.stem in PICTURES)

    def ignored(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if not needed(Path(parent, name))]

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, now.folder.name)
        try:
            # Contents alone: Windows would keep a file read-only, and Wine cannot copy attributes.
            shutil.copytree(
                now.folder, copy, ignore=ignored, copy_function=shutil.copyfile, ignore_dangling_symlinks=True
            )
            if now.session and now.session.log.entries:
                (copy / LOG_FILE).write_bytes(now.session.log.content)
        except OSError as error:
            problem = "Nothing was saved, since the session could not be copied to try the change."
            raise InputError(
                problem, "Close its files in other programs, and check the free space."
            ) from error
        yield copy


def outlook(before: Standing, after: Standing) -> Outlook:
    recalled = new_recalls(before.assessment, after.assessment) if after.assessment else []
    obstacle = None
    if before.verdicts and after.error:
        obstacle = after.problem or InputError("No trainee's scores will be left.")
    at_stake = bool(recalled or (obstacle and before.session and before.session.log.outstanding()))
    # While the files could not be read, the last version that could be stands for them.
    earlier = Version(before.session, before.assessment) if before.session else None
    if after.session and not (earlier and earlier.gathered):
        earlier = as_recorded(after.session)
    if earlier is None or after.session is None:
        return Outlook([], [], recalled, obstacle, at_stake, bool(recalled))
    change = EditComparison(earlier, Version(after.session, after.assessment))
    only_new_sheets = all(
        name in after.session.sheet_files and name not in earlier.session.files for name in change.files
    )
    signed = not only_new_sheets and bool(change.can_change_verdicts or change.moved or recalled)
    values = change.values if signed else []
    return Outlook(values, change.moved, recalled, obstacle, at_stake, signed)


def new_recalls(before: Assessment | None, now: Assessment) -> list[Recall]:
    """With no verdicts before, those that no run has withdrawn yet."""
    if before is None:
        return [recall for recall in recalls(now) if recall.withdrawn_in is None]
    was_due = {result.certificate.code for result in before.trainees if result.certificate}
    return [recall for recall in recalls(now) if recall.code in was_due]
