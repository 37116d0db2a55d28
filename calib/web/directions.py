"""A message as the app words it: a link stands where a terminal would name a command or a setting."""

from flask import g, request, url_for
from markupsafe import Markup

from calib.errors import InputError
from calib.remedies import Notice, Step, TakeStep, UseSetting, Way
from calib.session.findings import Finding
from calib.session.settings import SETTINGS_FILE
from calib.web.session_fields import LABELS
from calib.workspace.uploads import input_files

Link = tuple[str, str]  # a page's name and its endpoint
LOG, CORRECTIONS = ("Log", "records.log"), ("Corrections", "records.corrections")
VERDICTS, FINDINGS = ("Verdicts", "room.verdicts"), ("Findings", "records.findings")
STEP_PAGES: dict[Step, Link] = {
    "check": VERDICTS,
    "run": VERDICTS,
    "log": LOG,
    "undo": LOG,
    "restore": LOG,
    "correct": FINDINGS,
    "exclude": CORRECTIONS,
    "rule": CORRECTIONS,
}
TABLE_PAGES: dict[str, Link] = {"index": ("Rules", "settings.rules"), "names": FINDINGS}


def worded(said: InputError | Finding | str, linked: bool = True) -> Markup:
    text = said if isinstance(said, str) else said.message
    if isinstance(said, InputError) and any(_is_in_a_form(way) for way in said.ways):
        text = text.removeprefix(f"{SETTINGS_FILE}: ")  # which the user of a form has never seen
    if isinstance(said, InputError) and said.setting and not g.get("blamed"):
        *tables, key = said.setting
        text = ": ".join([*tables[1:], LABELS.get(key, key), text])
    links = pages_for(said) if linked else {}
    anchors = (Markup('<a href="{}">Open {}.</a>').format(url, name) for name, url in links.items())
    return Markup(" ").join([text, *anchors])


def pages_for(said: InputError | Finding | str) -> dict[str, str]:
    """The addresses at which it can be put right, by their names."""
    ways = said.ways if isinstance(said, InputError | Finding | Notice) else ()
    return dict(filter(None, map(_link, ways))) if g.get("folder") else {}


def _is_in_a_form(way: Way) -> bool:
    return isinstance(way, UseSetting) and way.key in LABELS


def _link(way: Way) -> tuple[str, str] | None:
    """An option needs none, since the message stands at its field."""
    values = {}
    match way:
        case TakeStep(step) if step in STEP_PAGES:
            name, endpoint = STEP_PAGES[step]
        case UseSetting(table=("sheet", key)) if key.partition("!")[0] in input_files(g.folder):
            file, _, tab = key.partition("!")
            name, endpoint, values = "the file's page", "sheets.one_file", {"name": file, "tab": tab or None}
        case UseSetting(key="ignore", table=()) | UseSetting(table=("sheet", _)):
            name, endpoint = "Sheets", "sheets.all_files"
        case UseSetting(table=table):
            name, endpoint = TABLE_PAGES.get("".join(table[:1]), ("Settings", "settings.details"))
        case _:
            return None
    here = "records.findings" if request.endpoint == "records.finding" else request.endpoint
    return None if endpoint == here else (name, url_for(endpoint, **values))  # type: ignore[arg-type]
