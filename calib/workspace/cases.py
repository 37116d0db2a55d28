"""Changing the cases on a session's blank sheets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from calib.day.blanks import Blanks, current_blanks, has_blanks
from calib.day.cases import case_ids
from calib.day.new import STANDARD_FILE
from calib.errors import InputError
from calib.files import write_whole
from calib.remedies import TakeStep
from calib.report.pages import write_report
from calib.session.findings import cases_named
from calib.session.folder import BLANK, open_session
from calib.session.gathering import gather
from calib.sheets.cells import case_id, case_order
from calib.workspace.uploads import editing, put, standard_is_blank


def listed_cases(folder: Path) -> Sequence[str]:
    """Empty if the session has no blank sheets, or cannot be opened."""
    with suppress(InputError):
        return current_blanks(folder).circle if has_blanks(folder) else ()
    return ()


def set_cases(folder: Path, cases: int | Sequence[str]) -> None:
    """For every index. Whoever's first case remains keeps their seat."""
    with editing(folder):
        before, ids = current_blanks(folder), case_ids(cases)
        dropped = set(map(case_id, before.circle)) - set(map(case_id, ids))
        every = gather(open_session(folder)).papers.values()
        scored = {
            spot.case
            for papers in every
            for paper in (papers.standard, *papers.trainees.values())
            for spot in paper.filled()
            if spot.case in dropped and spot.case not in papers.excluded
        }
        if scored:
            first = sorted(scored, key=case_order)
            problem = f"There are scores for {cases_named(first)} already, which would still count."
            raise InputError(problem, "Exclude each such case first.", TakeStep("exclude", first[0]))
        firsts = {name: before.circle[start] for name, start in before.starts.items()}
        blanks = replace(
            before,
            forms={
                name: replace(form, cases=ids, again=ids[: len(form.again)])
                for name, form in before.forms.items()
            },
            starts={name: ids.index(case) for name, case in firsts.items() if case in ids},
        )
        _write(folder, blanks)
        standard_was_blank = standard_is_blank(folder)
    if standard_was_blank and (workbook := blanks.standard_workbook()):
        put(folder, STANDARD_FILE, workbook)


def follow_rule(folder: Path, standard_was_blank: bool) -> None:
    """After a change to what an index's sheets ask for."""
    with editing(folder):
        _write(folder, blanks := current_blanks(folder))
    if standard_was_blank and (workbook := blanks.standard_workbook()):
        put(folder, STANDARD_FILE, workbook)


def _write(folder: Path, blanks: Blanks) -> None:
    for name, content in blanks.workbooks().items():
        write_whole(folder / BLANK / name, content)
    for stem, page in blanks.pages().items():
        write_report(folder / BLANK, stem, page, pdf=(folder / BLANK / f"{stem}.pdf").exists())
