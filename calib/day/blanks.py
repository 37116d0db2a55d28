"""What is handed out before the day: workbooks, paper sheets and the seating plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from calib.day.documents import handouts
from calib.day.seating import Seat, seats
from calib.errors import InputError
from calib.files import safe_names
from calib.session.folder import BLANK, open_session
from calib.session.indices import Index
from calib.session.people import People, Trainee
from calib.session.settings import Settings
from calib.sheets.blank import HEADER_ROW, Allowed, BlankTab, standard_workbook, trainee_workbook
from calib.sheets.cells import name_key
from calib.sheets.grids import read_sheets
from calib.sheets.scores.words import has_digit

SPARE = "spare"
LONGEST_CHART_HEADING = 4


@dataclass(frozen=True)
class Form:
    """What one index's blank sheets ask for."""

    cases: Sequence[str]
    components: bool = False
    items: Sequence[str] = ()
    rounds: int = 1
    again: Sequence[str] = ()  # the cases of later rounds, if not all


@dataclass(frozen=True)
class Blanks:
    settings: Settings
    people: Sequence[Trainee]
    forms: Mapping[str, Form]
    starts: Mapping[str, int] = field(default_factory=dict)  # seats that are taken already, by name_key

    def workbooks(self) -> dict[str, bytes]:
        stems = safe_names([person.name for person in self.people], taken=[SPARE])
        return {
            f"{stem}.xlsx": trainee_workbook(tabs, name, self.settings.title or "")
            for stem, (name, tabs) in zip([*stems, SPARE], [*self._papers, self._spare], strict=True)
        }

    def standard_workbook(self) -> bytes | None:
        """None if the room is the standard of every index."""
        indices = self.settings.known_indices()
        tabs = [
            _standard_tab(name, indices[name], form)
            for name, form in self.forms.items()
            if not indices[name].standard
        ]
        return standard_workbook(tabs, self.settings.title or "") if tabs else None

    @property
    def circle(self) -> Sequence[str]:
        """The cases, as they lie around the room."""
        return _circle(self.forms)

    def seat(self, name: str) -> Seat | None:
        return next((seat for seat in self._plan if name_key(seat.name) == name_key(name)), None)

    def pages(self) -> dict[str, str]:
        title, circle = self.settings.title or "", self.circle
        plan = self._plan or seats([""] * max(1, len(circle) // 3), len(circle))
        return {
            "seating-plan": handouts.seating_plan(title, circle, plan),
            "score-sheets": handouts.score_sheets(title, self._papers or [self._spare]),
        }

    @cached_property
    def _plan(self) -> list[Seat]:
        """Nobody is moved for a late arrival, who sits in the widest gap."""
        names, cases = [person.name for person in self.people], len(self.circle)
        starts = {name: self.starts[name_key(name)] for name in names if name_key(name) in self.starts}
        if not starts:
            return seats(names, cases)
        for name in (name for name in names if name not in starts):
            taken = sorted(starts.values())
            before, after = max(pairwise([*taken, taken[0] + cases]), key=lambda gap: gap[1] - gap[0])
            starts[name] = (before + after) // 2 % cases
        return [Seat(name, starts[name]) for name in names]

    @cached_property
    def _papers(self) -> list[tuple[str, list[BlankTab]]]:
        seated = zip(self.people, self._plan, strict=True)
        return [(person.name, self._tabs(person.indices, seat)) for person, seat in seated]

    @property
    def _spare(self) -> tuple[str, list[BlankTab]]:
        return "", self._tabs((), None)

    def _tabs(self, wanted: Sequence[str], seat: Seat | None) -> list[BlankTab]:
        indices = self.settings.known_indices()
        forms = ((name, form) for name, form in self.forms.items() if not wanted or name in wanted)
        return [blank_tab(name, indices[name], form, seat) for name, form in forms]


def has_blanks(folder: Path) -> bool:
    return (folder / BLANK / f"{SPARE}.xlsx").exists()


def current_blanks(folder: Path) -> Blanks:
    """For today's title, indices and roster, with the cases and seats of the stored blank workbooks."""
    session = open_session(folder)
    settings = session.settings
    roster = session.roster
    _, first = _as_made(folder / BLANK / f"{SPARE}.xlsx")
    if not first:
        raise InputError("This is not the blank workbook that calib made.", file=f"{BLANK}/{SPARE}.xlsx")
    added = replace(next(iter(first.values())), components=any(form.components for form in first.values()))
    forms = {name: first.get(name, added) for name in settings.index} or first
    circle, starts = _circle(forms), {}
    for name, own in map(_as_made, (folder / BLANK).glob("[!~.]*.xlsx")):
        if name and own and set(_circle(own)) == set(circle):
            starts[name_key(name)] = circle.index(_circle(own)[0])
    return Blanks(settings, People(settings, roster, ()).everyone, forms, starts)


def _as_made(workbook: Path) -> tuple[str, dict[str, Form]]:
    """The name on a blank workbook, and what each of its tabs asks for."""
    name, forms = "", {}
    for sheet in read_sheets(workbook):
        above = {row[0].text: row[1].text for row in sheet.rows if row[1:] and row[0].row < HEADER_ROW}
        table = [[cell.text for cell in row] for row in sheet.rows if row[0].row >= HEADER_ROW]
        columns = {column[0]: list(dict.fromkeys(column[1:])) for column in zip(*table, strict=True)}
        if "Index:" in above and columns.get("Case"):
            name, rounds = above.get("Name:", ""), len(columns.get("Round", ["1"]))
            later = list(dict.fromkeys(row[1] for row in table[1:] if rounds > 1 and row[0] != "1"))
            again = later if len(later) < len(columns["Case"]) else []
            scored = [heading for heading in columns if heading not in ("Round", "Case", "Item")]
            by_parts = "Score" not in columns and not _fit_a_chart(scored)
            forms[above["Index:"]] = Form(
                columns["Case"], by_parts, columns.get("Item", ()), rounds, again or ()
            )
    return name, forms


def _circle(forms: Mapping[str, Form]) -> Sequence[str]:
    return max((form.cases for form in forms.values()), key=len)


def is_chart(index: Index) -> bool:
    """Whether its items go across the page, as teeth do."""
    return _fit_a_chart(list(index.items)) and not index.components


def _fit_a_chart(headings: Sequence[str]) -> bool:
    return len(headings) > 1 and all(len(one) <= LONGEST_CHART_HEADING and has_digit(one) for one in headings)


def _standard_tab(name: str, index: Index, form: Form) -> BlankTab:
    """A supervisor measures as often as the others, so that their own precision is known."""
    repeats = index.max_tem is not None or "tem" in index.bands or (index.protocol and not index.graded)
    tab = blank_tab(name, index, form if repeats else replace(form, rounds=1))
    if index.nominal or (form.components and index.components) or not (index.items or form.items):
        return tab
    columns, by_item = (
        {key: replace(allowed, spans=True) for key, allowed in own.items()}
        for own in (tab.columns, tab.by_item)
    )
    return replace(tab, columns=columns, by_item=by_item)


def blank_tab(name: str, index: Index, form: Form, seat: Seat | None = None) -> BlankTab:
    usual = Allowed(
        index.range, categories=index.categories, strict=not index.grade_letters, unit=index.unit or ""
    )
    columns, by_item = (
        {"Score": usual},
        {item: replace(usual, range=index.range_of(item)) for item in index.items},
    )
    cases = seat.order(form.cases) if seat else form.cases
    if is_chart(index):
        return BlankTab(name, cases, by_item, (), form.rounds, form.again, chart=True)
    if form.components and index.components:
        by_item = {}
        columns = {}
        for heading, part in index.components.items():
            factor = part.weight if index.already_weighted else 1
            ends = part.range and (part.range[0] * factor, part.range[1] * factor)
            columns[heading] = Allowed(ends, part.whole and not factor % 1)
    return BlankTab(name, cases, columns, list(index.items) or form.items, form.rounds, form.again, by_item)
