"""The `worded` rule of precedence in full: what a line's labels say when they say that it holds no scores.

The first rule that applies to a line decides. A named line is only doubted until its numbers are weighed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from calib.sheets.cells import Cell, case_id, heading_key, name_key
from calib.sheets.entries import A_SUMMARY, AS_ASKED, NOT_SCORES
from calib.sheets.roles.precedence import IGNORED, SUMMARY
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

EMPTY, WORDS = "empty", "words, not scores"
UNWEIGHTED, RIVAL = "not weighted, so not the score", "not the column of scores"
NO_SCORE = ("absent", "dna", "x", "-", "na", "n/a", "?")
Asides = Iterator[tuple[SheetLine, str]]  # each with the reason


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
        return [self.values[case.at][series.at] for case in self.cases if case.case]

    def of_case(self, case: SheetLine) -> Row:
        return [self.values[case.at][series.at] for series in self.series]

    def close(self) -> None:
        self.cases, self.series = ([x for x in own if not x.aside] for own in (self.cases, self.series))


def sift(grid: OrientedTable, scope: Scope) -> SiftedTable:
    rows = read_lines(grid.row_strips, [row[0] for row in grid.values], scope, cases=not grid.across)
    columns = read_lines(grid.column_strips, grid.values[0], scope, cases=grid.across)
    cases, series = (columns, rows) if grid.across else (rows, columns)
    scores = SiftedTable(
        grid, cases, series, list(zip(*grid.values, strict=True)) if grid.across else grid.values
    )
    _name_scores(series, scope, across=grid.across)
    for rule in WORD_RULES:  # each sees only the lines that their own labels and the rules above left open
        scores.close()
        for line, why in list(rule.apply(scores, scope)):
            line.aside = why
    scores.close()
    among_names = not scores.long and any(line.name for line in scores.series)
    for line in (line for line in series if line.aside):
        named = among_names and line.name and not (line.component or line.item)
        doubted = (
            named and line.aside in (A_SUMMARY, NOT_SCORES) and any(c.numeric for c in scores.of_series(line))
        )
        (scores.doubted if doubted else scores.unread).append(line)
    if not scores.series:
        _refuse_numbers_under_notes(scores, scope)
    for lines, column in ((cases, grid.across), (scores.unread, not grid.across)):
        for line in (line for line in lines if line.aside not in ("", EMPTY)):
            label = line.label if line.labelled else line.label._replace(value=None)
            scope.ignore(label, line.aside, SUMMARY if line.aside == A_SUMMARY else IGNORED, column=column)
    return scores


def _name_scores(series: list[SheetLine], scope: Scope, *, across: bool) -> None:
    """Once the user names the columns of scores, no others are."""
    chosen = {line.at for line in series if scope.declared(line.label.text) == "score"}
    rounds = [name_key(heading) for heading in scope.hint.columns.get("round", ())]
    for line in series if chosen and not across else ():
        if line.at not in chosen and not scope.names_standard(line.name):
            line.aside = AS_ASKED
        elif (key := name_key(line.label.text)) in rounds:
            line.name, line.round = "", rounds.index(key) + 1
        elif chosen == {line.at}:  # several are a case's items, and keep their names
            line.name = ""


def _beside_items(scores: SiftedTable, scope: Scope) -> Asides:
    """A chart's other columns describe the case or count its teeth. Any more scores are a misnamed item."""
    if all(strip.role is not Role.CHART for strip in scores.grid.column_strips):
        return
    vocabulary, lines = scope.vocabulary, [line for line in scores.series if line.item]
    defined = any(vocabulary.is_item(line.item) for line in lines)
    for line in (line for line in lines if not (vocabulary.is_item if defined else is_tooth)(line.item)):
        cells = filled(scores.of_series(line))
        if TOOTH_COUNT.fullmatch(heading_key(line.item)):
            yield line, A_SUMMARY
        elif not any(map(vocabulary.is_score, cells)):
            yield line, WORDS if cells else EMPTY
        else:
            items = listed(item for index in vocabulary.indices for item in index.items)
            rounds = {cell.text for cell in cells} in ({"1", "2"}, {"1", "2", "3"})
            raise line.label.error(
                f'"{line.label.text}" is not {f"one of the items: {items}" if defined else "a tooth"}.',
                "Correct the heading, or leave the column out."
                + " If it numbers repeat rounds, say so." * rounds,
                *(scope.way_to_name("round", line.label.text) if rounds else ()),
                *scope.ways("ignore", [line.label.text]),
            )


def _summary_word(scores: SiftedTable, scope: Scope) -> Asides:
    yield from ((x, A_SUMMARY) for x in scores.cases if x.name and not x.case and is_summary(x.name))
    # Max, SD and the like may be people, unless they follow a summary or stand on one person's sheet.
    likely = any(not line.name and not line.total for line in scores.series)
    for line in scores.series:
        left, _, right = line.name.replace("−", "-").rpartition("-")
        worded = (is_summary if likely else is_sure_summary)(line.name)
        if (worded or (left.strip() and standard_strength(right) == SURE)) and not (
            scope.is_hinted_standard(line.name) or scope.declared(line.name)
        ):
            likely = True
            yield line, A_SUMMARY


def _weighting(scores: SiftedTable, scope: Scope) -> Asides:
    """A score is the weighted total. Of a component given both ways, the raw one is read."""
    said = [
        (x, key.split())
        for x in scores.series
        if "weighted" in (key := heading_key(x.label.text)) or x.component
    ]

    def holds(line: SheetLine) -> tuple[object, ...]:
        return line.index, line.name, line.round, heading_key(line.component)

    raw = {holds(line) for line, heading in said if "weighted" not in heading}
    for line, heading in said:
        if "unweighted" in heading and not line.component:
            yield line, UNWEIGHTED
        elif "weighted" in heading and line.component and holds(line) in raw:
            yield line, "the component is also given before weighting"


def _stray(scores: SiftedTable, scope: Scope) -> Asides:
    labelled, declared = [case for case in scores.cases if case.case], set(map(case_id, scope.hint.cases))
    strays = [
        x for x in labelled if (not has_digit(x.case) or x.case.count(" ") > 2) and x.case not in declared
    ]
    if len(strays) in (0, len(labelled)):
        yield from ((case, A_SUMMARY) for case in strays if case.case == "SD")
        return
    form = scores.grid.across and sum(words.names_case(case.label.text) for case in labelled) >= 2
    standards = [line for line in scores.series if standard_strength(line.name) == SURE]
    for case in strays:
        lettered = len(case.case) <= 2 and case.case.isupper()
        cells = [scores.values[case.at][line.at] for line in standards] or scores.of_case(case)
        if is_summary(case.case):
            yield case, A_SUMMARY
        elif not lettered and (form or not any(map(scope.vocabulary.is_score, cells))):
            yield case, "not a case"


def _unlabelled(scores: SiftedTable, scope: Scope) -> Asides:
    across, long = scores.grid.across, scores.long
    roles = {strip.role for strip in scores.grid.row_strips}
    for line in scores.series if scores.series[1:] or not across else ():
        if not (line.name if across and Role.RATER in roles else line.labelled):
            yield _lacking("trainee's name" if across else "heading", line, scores.of_series(line), scope)
    for case in scores.cases:
        if not case.case and across and words.QUIZ_SCORE.fullmatch(heading_key(case.label.text)):
            yield case, A_SUMMARY
        elif not case.case or (long and not case.name):
            yield _lacking("trainee's name" if case.case else "case ID", case, scores.of_case(case), scope)
        elif Role.INDEX in roles and not across and not case.index:
            yield _lacking("index", case, scores.of_case(case), scope)


def _lacking(what: str, line: SheetLine, cells: Row, scope: Scope) -> tuple[SheetLine, str]:
    cells = filled(cells)
    if stranded := next(filter(scope.vocabulary.is_score, cells), None):
        raise stranded.error(
            f'"{stranded.text}" looks like a score but has no {what}.',
            f"Type the {what}. If it is no score, label it Mean, Total or Notes, or clear it.",
        )
    return line, f"no {what}" if cells or line.labelled else EMPTY


def _wordy(scores: SiftedTable, scope: Scope) -> Asides:
    is_score, parse = scope.vocabulary.is_score, scope.vocabulary.parse
    rows = [scores.values[case.at] for case in scores.cases]
    unscored = [
        line
        for line in scores.series
        if not any(is_score(row[line.at]) or name_key(row[line.at].text) in NO_SCORE for row in rows)
    ]
    for line in unscored if len(unscored) < len(scores.series) else ():
        texts = [row[line.at].text for row in rows]
        # 3-4, a date, ~18, Grade 3 and PAR 18 are attempts at a score, but Class 2 is not.
        attempted = any(has_digit(text) and words.ATTEMPT.match(parse(text).rest) for text in texts)
        # Typed dates are not, though a spreadsheet may have made its own dates of scores.
        typed = (cell.value for cell in filled([row[line.at] for row in rows]))
        attempted &= not all(isinstance(text, str) and words.FULL_DATE.match(text) for text in typed)
        if any(texts) and line.name and not scope.names_standard(line.name) and not attempted:
            yield line, WORDS


def _total(scores: SiftedTable, scope: Scope) -> Asides:
    totals = [line for line in scores.series if line.total and not line.name]
    for total in totals:
        beside = [x for x in scores.series if (x.index, x.round) == (total.index, total.round)]
        summed = (not scope.names_standard(x.name) if x.name else x.item or not x.total for x in beside)
        if not any(x.component and not x.name for x in beside) and any(summed):
            yield total, A_SUMMARY


def _rival(scores: SiftedTable, scope: Scope) -> Asides:
    """Columns such as `Score` belong to whoever owns the sheet or the row, and cannot stand beside names."""
    nameless = [line for line in scores.series if not line.name]
    named = [x for x in scores.series if nameless and x.name and not scope.names_standard(x.name)]
    if scores.long and any(not (x.total or x.index or x.component or x.item) for x in nameless):
        yield from ((line, RIVAL) for line in named)
    elif named:
        odd = named[0] if len(named) <= len(nameless) else nameless[0]
        raise odd.label.error(
            f'It is unclear what "{odd.label.text}" holds: some headings name a trainee, '
            "or an index or component that calib does not know, and others do not.",
            "Correct the heading, define the index, or leave it out.",
            *scope.ways("ignore", [odd.label.text]),
        )


class WordRule(NamedTuple):
    name: str
    says: str  # as the manual prints it
    apply: Callable[[SiftedTable, Scope], Asides]


WORD_RULES = (
    WordRule("beside items", "In a chart, it holds words or counts the teeth", _beside_items),
    WordRule(
        "summary word", "It is headed like a summary, as `Mean` and `Ana - Standard` are", _summary_word
    ),
    WordRule("weighting", "It is an unweighted total, or a weighted copy of a component", _weighting),
    WordRule("stray", "Among numbered cases, it is a footnote or a form's other question", _stray),
    WordRule("unlabelled", "It has no heading, case ID or name, and no scores", _unlabelled),
    WordRule("wordy", "It holds words, beside columns of scores", _wordy),
    WordRule("total", "It is a `Total` of raters or items", _total),
    WordRule("rival", "It stands beside a long table's `Score`", _rival),
)


def _refuse_numbers_under_notes(scores: SiftedTable, scope: Scope) -> None:
    """In `Case, Note` the numbers are scores, whatever the heading seems to say."""
    for line in scores.unread:
        doubtful = scores.long or is_remark(line.label.text) or line.aside == UNWEIGHTED
        doubtful = doubtful and not scope.told_to_ignore(line.label)
        if doubtful and any(map(scope.vocabulary.is_score, scores.of_series(line))):
            raise line.label.error(
                f'The only numbers are under "{line.label.text}", which does not sound like scores.',
                "Head them Score, say that they are the scores, or leave the sheet out.",
                *scope.way_to_name("score", line.label.text),
                *scope.ways_to_skip(),
            )
