"""The agreement statistics for any table of ratings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from calib.analyses.agree.comparison import Comparison, compare
from calib.analyses.agree.counts import read_counts
from calib.analyses.agree.options import AgreeOptions
from calib.analyses.agree.ratings import read_ratings
from calib.analyses.agree.reading import hint_from, refuse_doubts
from calib.analyses.index_options import index_from_options
from calib.errors import InputError
from calib.remedies import UseOption
from calib.session.gathering import Papers, sort_entries
from calib.session.indices import built_in, built_in_tables
from calib.session.marks.joint import sheet_words
from calib.session.people import People, indices_called
from calib.session.settings import Settings
from calib.sheets.cells import Cell, name_key
from calib.sheets.coding import texts
from calib.sheets.entries import Entry, IndexWords, ScoresRead, taken_as
from calib.sheets.grids import Sheet
from calib.sheets.scores.reading import read_scores
from calib.sheets.table import named_sheet, read_table, source_sheets
from calib.wording import listing

UNNAMED = "Ratings"
NOT_AVAILABLE = ("NA", "N/A", "NaN")  # as statistics programs write a blank
SCALE = ("components", "constant", "categories", "grade_letters", "cutoff", "unit")


def read_ratings_file(sheets: Sequence[Sheet], options: AgreeOptions) -> tuple[ScoresRead, list[str]]:
    """With the categories that head a table of counts."""
    sheets = [
        replace(named_sheet(sheets, tab), hidden=False) for tab in dict.fromkeys(texts(options.tab))
    ] or sheets
    name, hint = _index_name(options.index), hint_from(options, sheets)
    if options.layout == "counts":
        ignored = set(map(name_key, hint.ignore))
        tabs = [sheet.name for sheet in sheets if sheet.name and name_key(sheet.name) not in ignored]
        chosen = len(tabs) == 1 and (sheets[1:] or options.tab)
        table = read_table(options.source, tabs[0] if chosen else None)
        return read_counts(table, name or UNNAMED, ignored)
    vocabulary = _vocabulary(
        sheets, name, tuple(map(str, () if options.categories is None else options.categories))
    )
    return read_scores(sheets, vocabulary, lambda _: hint, any_index=name or UNNAMED), []


def entries_to_compare(reading: ScoresRead, sheet: Sheet, options: AgreeOptions) -> list[Entry]:
    """Those of one index, once nothing about them is in doubt."""
    entries = _of_one_index(reading.entries, _index_name(options.index), sheet)
    if options.standard and all(entry.trainee is not None for entry in entries):
        raters = listing(dict.fromkeys(str(entry.trainee) for entry in entries), 12)
        raise sheet.error(
            f'No rater is called "{options.standard}".', f"The raters are {raters}.", UseOption("standard")
        )
    refuse_doubts(reading, entries, options)
    return entries


def compare_ratings(options: AgreeOptions) -> Comparison:
    sheets = source_sheets(options.source)
    given = {key: getattr(options, key) for key in ("tolerance", "categories", "within", "cutoff", "nominal")}
    asked = {key: value for key, value in given.items() if value is not None}
    reading, headings = read_ratings_file(sheets, options)
    if options.layout == "counts" and not len(asked.get("categories", ())):
        asked |= {"categories": headings, "nominal": True}
    entries = entries_to_compare(reading, sheets[0], options)

    name = entries[0].index
    table = _built_in_scale(name, whole=options.index is not None, asked=asked) | asked
    if options.cutoff is not None and "categories" not in table and not options.nominal:
        raise InputError("A cut-off needs a graded scale here.", "List the grades.", UseOption("categories"))
    papers = Papers(name, index_from_options(_completed(table, entries, options.missing)))
    typed = dict.fromkeys(entry.trainee for entry in entries if entry.trainee is not None)
    sort_entries(entries, {name: papers}, People(Settings(), [], typed))
    ratings = read_ratings(papers)
    names = None if options.layout == "counts" else [rater.name for rater in ratings.raters]
    result = compare(
        ratings, reading.sheets, taken_as(reading.standards.get(name), names, ratings.frame.cases, "rater")
    )
    if not result.panel.coverage.paired_cases and not result.repeatability:
        remedy = "Give a Case column, then a column for each of two or more raters."
        raise sheets[0].error("No case has two ratings to compare.", remedy)
    return result


def _index_name(typed: str | None) -> str | None:
    names = indices_called(typed, built_in()) if typed else []
    if names[1:]:
        raise InputError(
            f'"{typed}" could be {listing(names, last="or")}.', "Name one.", UseOption("index"), value=typed
        )
    return names[0] if names else typed


def _vocabulary(sheets: Sequence[Sheet], name: str | None, categories: tuple[str, ...]) -> list[IndexWords]:
    """Outside a session, a heading such as AC is more likely a rater's initials than an index."""
    tabs = {name_key(sheet.name or "") for sheet in sheets}
    words = {known: sheet_words(known, index) for known, index in built_in().items()}
    words.setdefault(name or UNNAMED, IndexWords(name or UNNAMED))
    return [
        replace(
            index,
            aliases=[a for a in index.aliases if len(a) > 2 or index.name == name or name_key(a) in tabs],
            categories=categories or index.categories,
        )
        for index in words.values()
    ]


def _of_one_index(entries: list[Entry], name: str | None, sheet: Sheet) -> list[Entry]:
    found = list(dict.fromkeys(entry.index for entry in entries if not entry.cell.blank))
    if not found:
        raise sheet.error("No ratings were found.", "Give a Case column, then a column for each rater.")
    if name not in found and (name or found[1:]):
        problem = f"The file holds {listing(found)}."
        raise InputError(problem, "Choose one.", UseOption("index", f'"{found[0]}"'), file=sheet.file)
    return [entry for entry in entries if entry.index == (name or found[0])]


def _built_in_scale(name: str, *, whole: bool, asked: dict[str, Any]) -> dict[str, Any]:
    """A sheet's name says how to read it. Only `index` brings that index's tolerance and range."""
    table = built_in_tables().get(name, {})
    if "categories" in asked or asked["nominal"] or ("categories" in table and "tolerance" in asked):
        return {"grade_letters": table.get("grade_letters", False)}
    return table if whole else {key: table[key] for key in SCALE if key in table}


def _completed(table: dict[str, Any], entries: list[Entry], missing: Sequence[str | float]) -> dict[str, Any]:
    """With its missing codes and, on a nominal scale that was not listed, the categories that occur."""
    if "categories" in table:
        declared = {name_key(str(category)) for category in table["categories"]}
        return table | {
            "missing_codes": [*missing, *(c for c in NOT_AVAILABLE if name_key(c) not in declared)]
        }
    codes = [*missing, *NOT_AVAILABLE]
    skipped = {name_key(str(code)) for code in ["", *codes]}
    if table["nominal"]:
        categories = _values([entry.cell for entry in entries], skipped)
        if len(categories) < 2:
            raise InputError(
                "The ratings hold fewer than two categories.", "List the grades.", UseOption("categories")
            )
        return table | {"missing_codes": codes, "categories": categories}
    words = [
        entry.cell for entry in entries if not entry.cell.numeric and name_key(entry.cell.text) not in skipped
    ]
    if 2 * len(words) > sum(not entry.cell.blank for entry in entries) and not words[0].fault:
        found = listing(_values(words, skipped), 12)
        raise words[0].error(
            f"The ratings are words ({found}), and calib does not guess their order.",
            "List them from lowest to highest, or say that they have no order.",
            UseOption("categories"),
            UseOption("nominal"),
        )
    return table | {"missing_codes": codes}


def _values(cells: list[Cell], skipped: set[str]) -> list[str]:
    texts = (f"{cell.number():.15g}" if cell.numeric else cell.label() for cell in cells)
    spellings = {name_key(text): text for text in texts}
    return [spellings[key] for key in sorted(spellings.keys() - skipped)]
