"""The files in an analysis's form. A statement about one fills in the form's own fields."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from calib.analyses.options import declared_columns
from calib.errors import InputError
from calib.web.forms import READERS, Field
from calib.web.sheets.saying import statements
from calib.web.views import app_state
from calib.workspace.reading.previews import FilePreview
from calib.workspace.reading.statements import Said, stated

# Each declaration's field.
FIELDS = {key: key for key in ("ignore", "keep", "cases", "standard", "layout", "hidden", "index")} | {
    "trainees": "raters"
}
READING = (*FIELDS.values(), "column", "tab", "categories", "missing")


def restated(fields: Sequence[Field], values: Mapping[str, str]) -> dict[str, str]:
    """The new text of each field that the form's statements change."""
    options = _options(fields, values)
    before = said = _said(options)
    by_table: dict[str, list[str]] = {}  # options whose entries each name one of the tables
    for statement in statements():
        key, chosen, table = statement
        if key in ("tab", "layout") and table:
            others = (
                one for one in by_table.get(key, options.get(key, ())) if not one.startswith(f"{table}=")
            )
            by_table[key] = [*others, *(f"{table}={one}" for one in chosen)]
        elif key == "tab":
            by_table[key] = list(chosen)
        else:
            said = stated(said, statement)
    texts = {name: _text(said.get(key)) for key, name in FIELDS.items() if said.get(key) != before.get(key)}
    if said.get("columns") != before.get("columns"):
        texts["column"] = ", ".join(
            f"{role}={one}" for role, own in said.get("columns", {}).items() for one in own
        )
    texts |= {key: _text(entries) for key, entries in by_table.items()}
    return {one.name: texts[one.name] for one in fields if one.name in texts}


def previews(kind: str, fields: Sequence[Field], values: Mapping[str, str]) -> list[FilePreview]:
    shelf = app_state().analyses.shelf()
    files = {
        one.name: shelf[key]
        for one in fields
        if one.kind == "file" and (key := values.get(one.name)) in shelf
    }
    if not files:
        return []
    from calib.workspace.reading import analysis_files

    options = _options(fields, values)
    try:
        return analysis_files.previews(kind, files, _said(options), options)
    except InputError:  # an option is at fault, and its field says so when the form is sent
        return []


def _options(fields: Iterable[Field], values: Mapping[str, str]) -> dict[str, Any]:
    typed = ((one, values.get(one.name, "").strip()) for one in fields if one.name in READING)
    return {one.name: READERS.get(one.kind, (str,))[0](text) for one, text in typed if text}


def _said(options: Mapping[str, Any]) -> Said:
    said = {key: options[name] for key, name in FIELDS.items() if name in options}
    with suppress(InputError):
        if columns := declared_columns(options.get("column", ())):
            said["columns"] = columns
    return said


def _text(value: str | list[str] | None) -> str:
    if not isinstance(value, list):
        return value or ""
    line = io.StringIO()
    csv.writer(line).writerow(value)
    return line.getvalue().strip()
