"""What can be asked of the agreement statistics. An index's own model checks the scale and its limits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from calib.analyses.options import Columns, Hidden, Ignore, Missing, Option, Options, Tabs

if TYPE_CHECKING:
    from calib.sheets.table import Source


class AgreeOptions(Options):
    source: Annotated[
        "Source",
        Option(
            "Ratings",
            "file",
            "A Case column, then a column per rater, or any other layout that a session takes.",
            positional=True,
            metavar="file",
        ),
    ]
    tolerance: Annotated[
        float | None, Option("Tolerance (±)", "number", "The largest difference that does not matter.")
    ] = None
    categories: Annotated[
        Sequence[str | float] | None, Option("Grades, lowest first", "list", "For a graded scale.")
    ] = None
    nominal: Annotated[bool, Option("The grades have no order", "tick")] = False
    standard: Annotated[str | None, Option("Rater to take as the standard", more=True, metavar="NAME")] = None
    index: Annotated[
        str | None, Option("Index", hint="One of the file's, or a built-in one.", more=True, metavar="NAME")
    ] = None
    within: Annotated[
        float | None,
        Option("Close scores", "number", "Count those within this of the standard.", more=True, metavar="K"),
    ] = None
    cutoff: Annotated[
        str | float | None,
        Option("Cut-off", hint="The first positive grade, for sensitivity.", more=True, metavar="CATEGORY"),
    ] = None
    missing: Missing = ()
    ignore: Ignore = ()
    column: Columns = ()
    layout: Annotated[
        Literal["cases-down", "cases-across", "counts"] | None,
        Option(
            "Layout",
            "choice",
            unset="worked out from the table",
            more=True,
            choices={
                "cases-down": "A row for each case",
                "cases-across": "A column for each case",
                "counts": "Counts of raters in each category",
            },
        ),
    ] = None
    raters: Annotated[
        Sequence[str], Option("Names that are raters", "list", "Whatever their scores look like.", more=True)
    ] = ()
    cases: Annotated[
        Sequence[str], Option("Labels that are cases", "list", "Though they look like summaries.", more=True)
    ] = ()
    hidden: Hidden = None
    tab: Tabs = ()
