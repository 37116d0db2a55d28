"""The agreement statistics for any table of ratings."""

from collections.abc import Mapping, Sequence
from typing import Literal

from calib.analyses.agree.comparison import Comparison
from calib.analyses.agree.job import compare_ratings
from calib.analyses.agree.options import AgreeOptions
from calib.sheets.table import Source


def agree(
    source: Source,
    *,
    tolerance: float | None = None,
    categories: Sequence[str | float] | None = None,
    nominal: bool = False,
    standard: str | None = None,
    index: str | None = None,
    within: float | None = None,
    cutoff: str | float | None = None,
    missing: Sequence[str | float] = (),
    ignore: Sequence[str] = (),
    column: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    layout: Literal["cases-down", "cases-across", "counts"] | None = None,
    raters: Sequence[str] = (),
    cases: Sequence[str] = (),
    hidden: Literal["count", "skip"] | None = None,
    tab: Sequence[str] = (),
) -> Comparison:
    """Compare each rater with the standard, if there is one, and the whole panel with itself.

    `source` is a file or a DataFrame in any layout that a session takes. `categories` lists a graded scale in
    order. `standard` names the rater to take as the standard. `index` picks one of several indices in a
    file, and brings a built-in index's tolerance and range. Where it is unclear what a row or column is, the
    error names the argument that answers it, such as `column={"case": "Child"}` or `layout="counts"`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"Case": [1, 2, 3, 4], "Standard": [10, 20, 30, 40], "Ana": [11, 19, 33, 41]})
    >>> agree(table, tolerance=5).raters["Ana"].agreement.bias
    1.0
    """
    return compare_ratings(AgreeOptions.among(locals()))
