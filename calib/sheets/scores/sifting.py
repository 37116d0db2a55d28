"""What the headings alone say holds no scores, and refusing scores that belong to nothing.

A line with a name is only doubted here. The rules of precedence then weigh that against its numbers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from calib.sheets.cells import Cell, case_id, heading_key, name_key
from calib.sheets.entries import AS_ASKED
from calib.sheets.scores import words
from calib.sheets.scores.blocks import Row
from calib.sheets.scores.charts import TOOTH_COUNT, is_tooth
from calib.sheets.scores.labels import SURE, standard_strength
from calib.sheets.scores.lines import SheetLine, read_lines
from calib.sheets.scores.orientation import OrientedTable
from calib.sheets.scores.scope import Scope, listed
from calib.sheets.scores.words import Role, has_digit
from calib.sheets.summaries import is_remark, is_summary, is_sure_summary
from calib.sheets.table import filled

EMPTY, UNWEIGHTED, RIVAL = "empty", "not weighted, so not the score", "not the column of scores"
NO_SCORE = ("absent", "dna", "x", "-", "na", "n/a", "?")


@dataclass
class SiftedTable:
    """A table reduced to its scores. `values[case.at][series.at]` is a cell."""

    grid: OrientedTable
    cases: list[SheetLine]  # the lines along which the case changes
    series: list[SheetLine]  # the lines that cross them
    values: Sequence[Sequence[Cell]]
    doubted: list[SheetLine] = field(default_factory=list)  # series whose headings may yet be names
    unread: list[SheetLine] = field(default_factory=list)  # the other series

    @property
    def long(self) -> bool:
        return not self.grid.across and any(strip.role is Role.RATER for strip in self.grid.row_strips)

    def of_series(self, series: SheetLine) -> Row:
        return [self.values[case.at][series.at] for case in self.cases if case.case and not case.aside]

    def of_case(self, case: SheetLine) -> Row:
        return [self.values[case.at][series.at] for series in self.series if not series.aside]


def sift(grid: OrientedTable, scope: Scope) -> SiftedTable:
    rows = read_lines(grid.row_strips, [row[0] for row in grid.values], scope, cases=not grid.across)
    columns = read_lines(grid.column_strips, grid.values[0], scope, cases=grid.across)
    if grid.across:
        scores = SiftedTable(grid, columns, rows, list(zip(*grid.values, strict=True)))
    else:
        scores = SiftedTable(grid, rows, columns, grid.values)
    _mark_declared(scores, scope)
    _mark_beside_items(scores, scope)
    _mark_summaries(scores, scope)
    _mark_weighting(scores)
    _mark_strays(scores, scope)
    _mark_unlabelled(scores, scope)
    _mark_words(scores, scope)
    _mark_nameless(scores, scope)
    _refuse_all_aside(scores, scope)
    among_names = not scores.long and any(line.name and not line.aside for line in scores.series)
    for line in scores.series:
        if line.aside:
            doubted = among_names and line.name and line.aside in ("a summary", "not scores")
            doubted = (
                doubted
                and not (line.component or line.item)
                and any(c.numeric for c in scores.of_series(line))
            )
            (scores.doubted if doubted else scores.unread).append(line)
    for lines, column in ((scores.cases, grid.across), (scores.unread, not grid.across)):
        for line in lines:
            if line.aside and line.aside != EMPTY:
                label = line.label if line.labelled else line.label._replace(value=None)
                scope.ignore(label, line.aside, column=column)
    scores.cases, scores.series = (
        [x for x in lines if not x.aside] for lines in (scores.cases, scores.series)
    )
    return scores


def _mark_declared(scores: SiftedTable, scope: Scope) -> None:
    """Once the user names the columns of scores, no others are. Several are a case's items."""
    chosen = [line for line in scores.series if scope.declared(line.label.text) == "score"]
    if not chosen or scores.grid.across:
        return
    for line in scores.series:
        if line not in chosen:
            line.aside = line.aside if scope.names_standard(line.name) else AS_ASKED
        elif len(chosen) == 1:
            line.name = ""


def _mark_beside_items(scores: SiftedTable, scope: Scope) -> None:
    """A chart's other columns describe the case or count its teeth. Any more scores are a misnamed item."""
    if all(strip.role is not Role.CHART for strip in scores.grid.column_strips):
        return
    vocabulary, lines = scope.vocabulary, [line for line in scores.series if line.item and not line.aside]
    defined = any(vocabulary.is_item(line.item) for line in lines)
    for line in (line for line in lines if not (vocabulary.is_item if defined else is_tooth)(line.item)):
        cells = filled(scores.of_series(line))
        if TOOTH_COUNT.fullmatch(heading_key(line.item)):
            line.aside = "a summary"
        elif not any(map(vocabulary.is_score, cells)):
            line.aside = "words, not scores" if cells else EMPTY
        else:
            items = listed(item for index in vocabulary.indices for item in index.items)
            raise line.label.error(
                f'"{line.label.text}" is not {f"one of the items: {items}" if defined else "a tooth"}.',
                "Correct the heading, or leave the column out.",
                *scope.ways("ignore", [line.label.text]),
            )


def _mark_summaries(scores: SiftedTable, scope: Scope) -> None:
    for case in scores.cases:
        if case.name and not case.case and is_summary(case.name):
            case.aside = "a summary"
    # Max, SD and the like may be people, so only the numbers tell, unless they follow a summary
    # or stand on one person's sheet.
    likely = any(not line.name and not line.aside and not line.total for line in scores.series)
    for line in scores.series:
        if line.aside or scope.is_hinted_standard(line.name) or scope.declared(line.name):
            continue
        if is_sure_summary(line.name) or _is_minus_standard(line.name) or (likely and is_summary(line.name)):
            line.aside, likely = "a summary", True


def _mark_weighting(scores: SiftedTable) -> None:
    """A score is the weighted total. Of a component given both ways, the raw one is read."""
    said = [(line, heading_key(line.label.text).split()) for line in scores.series if not line.aside]

    def holds(line: SheetLine) -> tuple[object, ...]:
        return line.index, line.name, line.round, heading_key(line.component)

    raw = {holds(line) for line, heading in said if "weighted" not in heading}
    for line, heading in said:
        if "unweighted" in heading and not line.component:
            line.aside = UNWEIGHTED
        elif "weighted" in heading and line.component and holds(line) in raw:
            line.aside = "the component is also given before weighting"


def _is_minus_standard(name: str) -> bool:
    left, minus, right = name.replace("−", "-").rpartition("-")
    return bool(minus and left.strip()) and standard_strength(right) == SURE


def _mark_strays(scores: SiftedTable, scope: Scope) -> None:
    """Among numbered cases, a label with no number may be a footnote or a form's other question."""
    labelled = [case for case in scores.cases if case.case and not case.aside]
    strays = [case for case in labelled if not has_digit(case.case) or case.case.count(" ") > 2]
    strays = [case for case in strays if case.case not in map(case_id, scope.hint.cases)]
    if len(strays) == len(labelled):
        for case in strays:
            case.aside = "a summary" if case.case == "SD" else ""
        return
    form = scores.grid.across and sum(words.names_case(case.label.text) for case in labelled) >= 2
    standards = [s for s in scores.series if standard_strength(s.name) == SURE and not s.aside]
    for case in strays:
        lettered = len(case.case) <= 2 and case.case.isalpha()
        cells = [scores.values[case.at][s.at] for s in standards] or scores.of_case(case)
        if is_summary(case.case):
            case.aside = "a summary"
        elif not lettered and (form or not any(map(scope.vocabulary.is_score, cells))):
            case.aside = "not a case"


def _mark_unlabelled(scores: SiftedTable, scope: Scope) -> None:
    is_score = scope.vocabulary.is_score
    across = scores.grid.across
    strips = scores.grid.row_strips
    lone = across and len([s for s in scores.series if not s.aside]) == 1
    by_name = across and any(strip.role is Role.RATER for strip in strips)
    for series in scores.series:
        if not series.aside and not lone and not (series.name if by_name else series.labelled):
            what = "trainee's name" if across else "heading"
            _refuse_or_mark(series, scores.of_series(series), what, is_score)
    long = scores.long
    by_index = any(strip.role is Role.INDEX for strip in strips) and not across
    for case in scores.cases:
        if case.aside:
            continue
        if not case.case and across and words.QUIZ_SCORE.fullmatch(heading_key(case.label.text)):
            case.aside = "a summary"
        elif not case.case:
            _refuse_or_mark(case, scores.of_case(case), "case ID", is_score)
        elif long and not case.name:
            _refuse_or_mark(case, scores.of_case(case), "trainee's name", is_score)
        elif by_index and not case.index:
            _refuse_or_mark(case, scores.of_case(case), "index", is_score)


def _refuse_or_mark(line: SheetLine, cells: Row, what: str, is_score: Callable[[Cell], bool]) -> None:
    cells = filled(cells)
    if stranded := next(filter(is_score, cells), None):
        raise stranded.error(
            f'"{stranded.text}" looks like a score but has no {what}.',
            f"Type the {what}. If it is no score, label it Mean, Total or Notes, or clear it.",
        )
    line.aside = f"no {what}" if cells or line.labelled else EMPTY


def _refuse_all_aside(scores: SiftedTable, scope: Scope) -> None:
    """In `Case, Note` the numbers are scores, whatever the heading seems to say."""
    if not all(series.aside for series in scores.series):
        return
    for series in scores.series:
        doubtful = scores.long or is_remark(series.label.text) or series.aside == UNWEIGHTED
        doubtful = doubtful and not scope.told_to_ignore(series.label)
        if doubtful and any(map(scope.vocabulary.is_score, scores.of_series(series))):
            raise series.label.error(
                f'The only numbers are under "{series.label.text}", which does not sound like scores.',
                "Head them Score, say that they are the scores, or leave the sheet out.",
                *scope.way_to_name("score", series.label.text),
                *scope.ways_to_skip(),
            )


def _mark_words(scores: SiftedTable, scope: Scope) -> None:
    """A column of words beside columns of scores describes the cases."""
    series = [s for s in scores.series if not s.aside]
    wordy, scored = [], 0
    for line in series:
        cells = (scores.values[case.at][line.at] for case in scores.cases if not case.aside)
        texts = []
        for cell in cells:
            if scope.vocabulary.is_score(cell) or name_key(cell.text) in NO_SCORE:
                scored += 1
                break
            texts.append(cell.text)
        else:
            attempted = any(_is_attempt(text, scope) for text in texts)
            if any(texts) and line.name and not scope.names_standard(line.name) and not attempted:
                wordy.append(line)
    for line in wordy if scored else ():
        line.aside = "words, not scores"


def _is_attempt(text: str, scope: Scope) -> bool:
    """True for 3-4, a date, ~18, Grade 3 and PAR 18, but not for Class 2."""
    return has_digit(text) and words.ATTEMPT.match(scope.vocabulary.parse(text).rest) is not None


def _mark_nameless(scores: SiftedTable, scope: Scope) -> None:
    """Columns such as `Score` belong to whoever owns the sheet or the row, and cannot stand beside names."""
    series = [s for s in scores.series if not s.aside]
    named = [s for s in series if s.name and not scope.names_standard(s.name)]
    nameless = [s for s in series if not s.name]
    plain = [s for s in nameless if not s.total and not s.component]
    parts = {(s.index, s.round) for s in nameless if s.component}
    beside = {(s.index, s.round) for s in plain + named} | {(s.index, s.round) for s in nameless if s.item}
    for line in nameless:
        if line.total and (line.index, line.round) not in parts and (line.index, line.round) in beside:
            line.aside = "a summary"
    nameless = [s for s in nameless if not s.aside]
    if not nameless or not named:
        return
    if scores.long and any(not (s.index or s.component or s.item) for s in plain):
        for line in named:
            line.aside = RIVAL
        return
    odd = named[0] if len(named) <= len(nameless) else nameless[0]
    raise odd.label.error(
        f'It is unclear what "{odd.label.text}" holds: some headings name a trainee, '
        "or an index or component that calib does not know, and others do not.",
        "Correct the heading, define the index, or leave it out.",
        *scope.ways("ignore", [odd.label.text]),
    )
