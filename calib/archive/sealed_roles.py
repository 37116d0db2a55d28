"""What a sealed archive says its sheets were read as."""

import re
from typing import Any

NOT_READ = "Not read: "
# The reasons for which the first release's choice could differ from what the headings give today.
SET_ASIDE = re.compile(
    r'(?:Column \w+|Row \d+) \("(.*)"\): (?:a summary of the other scores|another column labels the rows)',
    re.DOTALL,
)
TRAINEES = re.compile(r"Trainees?: (.*?)(?: and [\d,]+ more)?(?:, from [^,]*)?", re.DOTALL)


def _sheets(results: Any) -> list[dict[str, Any]]:
    sheets = results.get("sheets")
    return [sheet for sheet in sheets if isinstance(sheet, dict)] if isinstance(sheets, list) else []


def _lines(sheet: dict[str, Any], key: str) -> list[str]:
    return list(map(str, sheet[key])) if isinstance(sheet.get(key), list) else []


def unread_files(results: Any) -> dict[str, str]:
    """They are not in the archive, but its findings name them."""
    lines = (
        (str(sheet.get("file")), line) for sheet in _sheets(results) for line in _lines(sheet, "ignored")
    )
    return {file: line.removeprefix(NOT_READ) for file, line in lines if line.startswith(NOT_READ)}


def first_release_roles(results: Any) -> dict[tuple[str, str | None], dict[str, Any]]:
    """As declarations for each sheet, so that its rows and columns are taken as they were."""
    everyone = tuple(trainee["name"] for trainee in results["trainees"])
    declared: dict[tuple[str, str | None], dict[str, Any]] = {}
    for sheet in _sheets(results):
        read, ignored = _lines(sheet, "read"), _lines(sheet, "ignored")
        typed = [
            name for line in read if (names := TRAINEES.fullmatch(line)) for name in names[1].split(", ")
        ]
        declared[str(sheet.get("file")), sheet.get("sheet") and str(sheet["sheet"])] = {
            "sealed": tuple(found[1] for line in ignored if (found := SET_ASIDE.fullmatch(line))),
            "trainees": (*typed, *everyone) if typed else (),
        }
    return declared
