"""What a later session takes over from an earlier one: rules, settings, the standard and the pictures."""

import shutil
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from calib.day.blanks import Form, current_blanks, has_blanks
from calib.errors import InputError
from calib.files import cannot_change
from calib.session.findings import cases_named
from calib.session.folder import TEMPLATES, Session, in_session
from calib.session.gathering import Papers, Spot
from calib.session.indices import Index, own_table
from calib.session.log import Log
from calib.session.marks.scores import read_index
from calib.session.places import CASES
from calib.session.record.keeping import whole_log
from calib.session.settings import (
    SETTINGS_FILE,
    SHARED_WITH_INDICES,
    Settings,
    check_settings,
    parse_settings,
)
from calib.sheets.cells import Cell, case_id, case_order, name_key
from calib.sheets.grids import read_content

# Every other setting is carried over, so that a new one cannot be forgotten.
OF_ONE_DAY = {"format", "method_version", "id", "date", "roster", "names", "sheet", "resit", "instrument"}
FROM_A_FILE = {"index", *SHARED_WITH_INDICES, "short_test", "trainer", "issuer", "valid_months", "hours"}


def carried_settings(settings: Settings, indices: Mapping[str, Index]) -> dict[str, Any]:
    """A session.toml for the current method, under which each index has the rule that it had."""
    given = settings.model_dump(mode="json", exclude={*OF_ONE_DAY, "index"}, exclude_defaults=True)
    given["index"] = {name: own_table(name, index) for name, index in indices.items()}
    # An index may have set aside something that the top of the file gives to all.
    for name, inherited in check_settings(given).index.items():
        given["index"][name] |= indices[name].table(inherited)
    return given


def settings_in(file: Path | str) -> dict[str, Any]:
    """What another session takes from a session.toml alone: the rules, and who certifies for how long."""
    log = whole_log(Path(file).parent) if Path(file).name == SETTINGS_FILE else Log()
    settings = parse_settings(read_content(file), log.method_version)
    return {key: own for key, own in carried_settings(settings, settings.index).items() if key in FROM_A_FILE}


def overridden(carried: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, Any]:
    """One trainer's signature does not go under another's name."""
    given = dict(carried) | {key: value for key, value in asked.items() if value is not None}
    if name_key(given.get("trainer", "")) != name_key(carried.get("trainer", "")):
        given["signature"] = asked.get("signature")
    return {key: value for key, value in given.items() if value is not None}


def left_behind(
    session: Session, everything: Mapping[str, Papers], given: Mapping[str, Any]
) -> Iterator[str]:
    """What the trainer might expect in the new session, and will not find."""
    for name, papers in everything.items():
        if papers.excluded:
            yield f"{name} is without {cases_named(list(papers.excluded))}, as excluded before."
    if session.settings.signature and not given.get("signature"):
        yield "The signature is left out, since the trainer is another."
    if session.settings.instrument:
        yield "The instrument's analysis is left out, since its responses belong to the earlier session."


def sparing(patterns: list[str], *files: str) -> list[str]:
    """What was ignored in the earlier folder must not hide these files of the new one."""
    return [one for one in patterns if not any(fnmatch(file, one.casefold()) for file in files)]


def carried_files(session: Session, given: Mapping[str, Any]) -> dict[str, bytes]:
    """The templates, and each file that the earlier settings named and the new ones name still."""
    named = set(check_settings(given).named_files()) & set(session.settings.named_files())
    templates = {name: file for name, file in session.files.items() if name.startswith(f"{TEMPLATES}/")}
    return templates | {in_session(name): session.named(name) for name in sorted(named)}


def copy_cases(session: Session, folder: Path) -> None:
    """Without anyone's scores that were put there, and without links, which could lead anywhere."""
    roots = (root for root in session.path.glob("*") if root.name.casefold() == CASES)
    for file in sorted(file for root in roots for file in root.rglob("*") if not file.is_symlink()):
        name = file.relative_to(session.path).as_posix()
        if file.is_file() and name not in session.sheet_files and name != session.settings.roster:
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name)
            except OSError as error:
                raise cannot_change(folder / name, error) from error


def carried_forms(session: Session, everything: Mapping[str, Papers]) -> dict[str, Form]:
    """What each index's sheets asked for, without the excluded cases."""
    printed = current_blanks(session.path).forms if has_blanks(session.path) else {}
    forms = {name: _form(papers, printed.get(name)) for name, papers in everything.items()}
    known = next(filter(None, forms.values()), None)
    if known is None:
        raise InputError("The session has no cases to take over.", "Give it its standard first.")
    return {name: form or Form(known.cases) for name, form in forms.items()}


def _form(papers: Papers, printed: Form | None) -> Form | None:
    scores = read_index(papers)
    if scores is None:
        return printed
    frame, scored = scores.frame, [spot for paper in papers.trainees.values() for spot in paper.filled()]
    by_parts, rounds = any(spot.component for spot in scored or papers.standard.filled()), len(frame.rounds)
    if printed:
        by_parts, rounds = printed.components, max(printed.rounds, rounds)
    cases = [case for case in frame.cases if case not in frame.excluded]
    twice = set(map(case_id, printed.again)) if printed else {spot.case for spot in scored if spot.round > 1}
    again = [case for case in cases if case in twice]
    items = frame.items if frame.has_items else ()
    return Form(cases, by_parts, items, rounds, again if again != cases else ())


def standard_rows(papers: Papers, form: Form) -> list[list[object]]:
    """The standard as corrected, as a sheet that calib reads. If there is none yet, a sheet to fill in."""
    paper, wanted = papers.standard, set(form.cases)
    spots = [spot for spot in paper.filled() if spot.case in wanted]
    columns = list(dict.fromkeys(spot.component for spot in spots)) or [""]
    lines = list(dict.fromkeys(spot._replace(component="") for spot in spots))
    lines = lines or [Spot(case, item, "", 1) for case in form.cases for item in form.items or [""]]
    itemised, repeated = any(line.item for line in lines), len({line.round for line in lines}) > 1
    headings = (name or "Total" if any(columns) else "Score" for name in columns)
    rows: list[list[object]] = [["Case", *["Item"] * itemised, *["Round"] * repeated, *headings]]
    for line in sorted(lines, key=lambda line: (line.round, case_order(line.case))):
        values = [
            None  # a corrected total overrules its components
            if name and line in paper.final_totals
            else _written(paper.cells.get(line._replace(component=name), []))
            for name in columns
        ]
        rows.append([line.case, *[line.item] * itemised, *[line.round] * repeated, *values])
    return rows


def _written(cells: list[Cell]) -> object:
    return next((cell.number() if cell.numeric else cell.text for cell in cells if not cell.blank), None)
