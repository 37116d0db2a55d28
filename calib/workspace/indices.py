"""Adding and removing a session's indices, and changing their rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from calib.day.blanks import has_blanks
from calib.day.new import STANDARD_FILE
from calib.errors import InputError
from calib.session.folder import open_session
from calib.session.gathering import EVERY_FILE, Gathered, Papers, gather
from calib.session.indices import Index
from calib.session.log import Log
from calib.session.settings import check_settings
from calib.sheets.cells import name_key
from calib.sheets.writing import tab_names
from calib.wording import listing
from calib.workspace.cases import follow_rule
from calib.workspace.editing import changing, remove_file, update
from calib.workspace.typed_sheets import TYPED
from calib.workspace.uploads import standard_is_blank


def change_rule(folder: Path, index: str, changes: Mapping[str, Any]) -> None:
    on_sheets = has_blanks(folder) and not changes.keys().isdisjoint(("items", "standard"))
    blank = on_sheets and (folder / STANDARD_FILE).exists() and standard_is_blank(folder)
    with changing(folder) as document:
        update(document, ("index", _spellings(document).get(index, index)), changes)
    if on_sheets:
        follow_rule(folder, blank)


def add_index(folder: Path, index: str, rule: Mapping[str, Any]) -> None:
    with changing(folder) as document:
        if name_key(index) in map(name_key, document.get("index", ())):
            raise InputError(f"The session has {index} already.", "Change its rule instead.", value=index)
        update(document, ("index", index), rule)
        tab = tab_names([index])[0]
        ignored = document.unwrap().get("ignore", [])
        if (rest := [one for one in ignored if name_key(one) != name_key(EVERY_FILE + tab)]) != ignored:
            update(document, (), {"ignore": rest or None})
        for key, table in document.unwrap().get("sheet", {}).items():
            if name_key(key).endswith(name_key(f"!{tab}")) and table == {"ignore": [tab]}:
                del document["sheet"][key]  # the tab was left out of one file


def remove_index(folder: Path, index: str) -> list[str]:
    """Only one that no trainee has scored. Its tabs are no longer read, now or in any later file.

    Returns the files that were set aside, which hold its typed standard.
    """
    with changing(folder) as document:
        session = open_session(folder)
        gathered = gather(session)
        papers = gathered.named(index)
        index, tab = papers.name, tab_names([papers.name])[0]
        _refuse_if_in_use(papers, gathered, session.log)
        typed = sorted({file for file, _ in papers.places if file.startswith(f"{TYPED}/")})
        for file, sheet in sorted(papers.places, key=str):
            if file not in typed and name_key(sheet or "") != name_key(tab):
                remedy = "On the file's page, set it aside or leave that part out."
                raise InputError(f"{index} is in this file, and not on a tab of its own.", remedy, file=file)
        update(document, (), {"ignore": [*session.settings.ignore, EVERY_FILE + tab]})
        if index in _spellings(document):
            update(document, ("index",), {_spellings(document)[index]: None})
    for file in typed:
        remove_file(folder, file)
    return typed


def _refuse_if_in_use(papers: Papers, gathered: Gathered, log: Log) -> None:
    name = papers.name
    if len(gathered.papers) == 1:
        raise InputError("A session needs an index.", "Add the other one first.")
    if scored := [trainee.name for trainee, paper in papers.trainees.items() if paper.filled()]:
        raise InputError(f"{name} was scored by {listing(scored, 3)}.", "Set their sheets aside first.")
    if expected := [trainee.name for trainee in gathered.people.everyone if name in trainee.indices]:
        remedy = "Take it off their lines under Settings first."
        raise InputError(f"The list of trainees has {listing(expected, 3)} down for {name}.", remedy)
    for entry in log.in_force("score", "repair", "standard", "exclude", "ruling"):
        if entry.index == name:
            raise InputError(f"Entry {entry.number} of the log is about {name}.", "Withdraw it first.")


def _spellings(document: tomlkit.TOMLDocument) -> dict[str, str]:
    """The file may spell a built-in index another way, such as [index.par]."""
    return dict(zip(check_settings(document.unwrap()).index, document.get("index", ()), strict=True))


def rule_as_index(index: str, rule: Mapping[str, Any]) -> Index:
    """The index that this table would give in session.toml."""
    given = {key: value for key, value in rule.items() if value is not None}
    return next(iter(check_settings({"index": {index: given}}).index.values()))
