"""Each case's pictures and videos. A file's name may give its score away, so it never leaves this side."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from calib.session.places import CASES, MEDIA_TYPES
from calib.sheets.cells import case_id, case_order


def case_media(folder: Path, cases: Collection[str]) -> dict[str | None, list[Path]]:
    """By case, with those of no case under None."""
    found: dict[str | None, list[Path]] = defaultdict(list)
    roots = (root for root in folder.iterdir() if root.name.casefold() == CASES and root.is_dir())
    paths = (path for root in roots for path in root.rglob("[!.]*"))
    for path in sorted(paths, key=lambda path: case_order(str(path))):
        # A link in a session that someone sent could lead to any picture on this computer.
        if path.suffix.lower() in MEDIA_TYPES and path.is_file() and not path.is_symlink():
            parts = path.relative_to(folder).parts[1:]
            found[case_named(parts[0] if parts[1:] else path.stem, cases)].append(path)
    return dict(found)


def case_named(name: str, cases: Collection[str]) -> str | None:
    """The case with which a name begins.

    >>> names = "07", "Case 7 upper", "7_b", "1-2 left", "17", "1.5"
    >>> [case_named(name, ["1", "7", "1-2"]) for name in names]
    ['7', '7', '7', '1-2', None, None]
    """
    ends = [at for at, letter in enumerate(name) if letter in " _-(,"]
    starts = (case_id(name[:end]) for end in [len(name), *reversed(ends)])
    return next((start for start in starts if start in cases), None)
