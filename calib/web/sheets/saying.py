"""What a form says about a file. Each control sends a statement, or nothing if it was left alone."""

import base64
import json
from collections.abc import Sequence
from typing import Any, get_args

from flask import request
from pydantic import TypeAdapter

from calib.errors import InputError
from calib.session.asking.declarations import ColumnRole
from calib.sheets.grids import read_sheets
from calib.web.forms import LOOK, posted, remember, uploads
from calib.web.session_fields import ROSTER
from calib.workspace.reading.previews import FilePreview
from calib.workspace.reading.roster_files import PEOPLE, roster_preview
from calib.workspace.reading.statements import (
    COLUMNS,
    FOUND,
    LISTS,
    READ_FILE,
    SINGLES,
    WHOLE_FILE,
    RoleStatement,
    Said,
    stated,
)
from calib.workspace.uploads import Upload

EARLIER, CONTROL = "stated", "say"
KEYS = {
    *LISTS,
    *SINGLES,
    "standard",
    FOUND,
    WHOLE_FILE,
    READ_FILE,
    *(COLUMNS + role for role in get_args(ColumnRole)),
}
KEPT_NAME, KEPT_CONTENT, LARGEST_KEPT = "roster_name", "roster_content", 2_000_000
STATEMENTS = TypeAdapter(list[RoleStatement])


def encoded(*statements: Sequence[Any]) -> str:
    return json.dumps(statements, ensure_ascii=False)


def statements() -> list[RoleStatement]:
    sent = (text for name in (EARLIER, CONTROL, LOOK) for text in request.form.getlist(name) if text)
    try:
        found = [statement for text in sent for statement in STATEMENTS.validate_json(text)]
        if all(one.key in KEYS and (one.values or one.key in SINGLES) for one in found):
            return found
    except ValueError:
        pass
    raise InputError("Nothing was saved, since this page is out of date.", "Open it again.")


def chosen_roster() -> tuple[Upload | None, Said, list[RoleStatement]]:
    """A browser forgets a chosen file, so the form carries it until its names are taken."""
    upload, form = next(iter(uploads(ROSTER.name)), None), posted()
    if upload:
        request.files[ROSTER.name].seek(0)
    kept = base64.b64encode(upload.content).decode() if upload else form.get(KEPT_CONTENT, "")
    if not upload and kept:
        try:
            upload = Upload(form.get(KEPT_NAME, ""), base64.b64decode(kept))
        except ValueError:
            raise InputError("The spreadsheet was lost on the way.", "Choose it again.") from None
    # What was said of another file does not hold for this one.
    own = statements() if form.get(KEPT_CONTENT, "") in ("", kept) else []
    said: Said = {}
    for statement in own:
        said = stated(said, statement)
    return upload, said, own


def roster_is_taken() -> None:
    remember(roster_taken="on")


def roster_panel() -> dict[str, Any] | None:
    """For the form in which a roster is chosen."""
    upload, said, own = chosen_roster()
    if upload is None or posted().get("roster_taken"):
        return None
    try:
        preview = roster_preview(read_sheets(upload.name, content=upload.content), said)
    except InputError as error:
        preview = FilePreview(upload.name, [], PEOPLE, error)
    content = base64.b64encode(upload.content).decode() if len(upload.content) <= LARGEST_KEPT else ""
    return {
        "preview": preview,
        "kept": {KEPT_NAME: upload.name, KEPT_CONTENT: content, EARLIER: encoded(*own)},
    }
