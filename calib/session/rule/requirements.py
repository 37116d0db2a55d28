"""The table of criteria. Checking, judging, wording, certificate codes and forms all come from it.

It imports no library, so that the command line can read it at start-up.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from calib.arrays import Bools, Floats
    from calib.session.indices import Index
    from calib.session.rule.figures import Figures

Scale = Literal["measured", "graded", "ordered", "any"]


@dataclass(frozen=True)
class Requirement:
    name: str  # in the results
    label: str  # of its field in a form; empty if other settings imply it
    scale: Scale
    statistic: Callable[["Figures"], "Floats"]  # for every rater; NaN where it is undefined
    wording: str  # `report.explanations.requirement` fills it in
    needs: tuple[str, Callable[["Index"], bool]] | None = (
        None  # what it means nothing without, and a test of that
    )
    heading: str = ""  # of its figure in a table or chart, if shorter than its label
    by_case: bool = True  # it can be judged on each case by itself
    qualifiers: tuple[str, ...] = ()  # settings that change its meaning, and so a certificate's code
    shown: Literal["number", "count", "percent", "share"] = "number"  # a share is shown as a percentage
    usual: bool = False  # its field is not folded away
    undefined: str = "A figure of the rule cannot be computed on these cases."
    bound: str | None = None  # where the index has its bound, if not under its name
    of_tolerance: bool = False  # a tolerance asks for it, and its bound has a default
    ways: Callable[["Figures"], Mapping[Any, "Bools"]] | None = None  # if any of several meets it

    @property
    def setting(self) -> str:
        return self.bound or self.name

    @property
    def is_ceiling(self) -> bool:
        return self.setting.startswith("max_")

    @property
    def title(self) -> str:
        return self.heading or self.label

    @property
    def has_field(self) -> bool:
        return bool(self.label)

    def is_asked_by(self, index: "Index") -> bool:
        return index.uses_tolerance if self.of_tolerance else getattr(index, self.setting) is not None


_MARGIN = "a margin within which a score is close", lambda index: None not in index.margins
_POSITIVE = (
    "a cutoff, or the positive categories",
    lambda index: index.cutoff is not None or bool(index.positive),
)
_OF_MARGIN, _OF_POSITIVE = ("within", "own_margins"), ("cutoff", "positive")
_OF_KAPPA = ("categories", "weighting", "on_lower_bound")
_OF_TOLERANCE = ("tolerance", "rule", "method", "min_share", "max_outliers")

_TABLE = (
    Requirement(
        "limits",
        "Least share of cases at which the limits fit (0 to 1)",
        "measured",
        lambda judged: judged.against_tolerance.share_within,
        "95% limits of agreement within {tolerance}{or_close}",
        qualifiers=_OF_TOLERANCE,
        shown="share",
        of_tolerance=True,
        by_case=False,
        bound="min_share",
        ways=lambda judged: judged.against_tolerance.ways,
        heading="Limits inside",
    ),
    Requirement(
        "outliers",
        "Largest share of differences beyond the tolerance (0 to 1)",
        "measured",
        lambda judged: judged.against_tolerance.share_beyond,
        "At most {percent}% of differences beyond {tolerance}",
        qualifiers=_OF_TOLERANCE,
        shown="share",
        of_tolerance=True,
        by_case=False,
        bound="max_outliers",
        heading="Beyond tolerance",
    ),
    Requirement(
        "max_bias",
        "Largest mean difference",
        "ordered",
        lambda judged: abs(judged.bias),
        "Mean difference within ±{size}",
        qualifiers=("bias_rounds",),
        usual=True,
        heading="Mean difference",
    ),
    Requirement(
        "max_rms",
        "Largest root mean square error",
        "measured",
        lambda judged: judged.rms,
        "Root mean square error at most {size}",
        usual=True,
        heading="RMS error",
    ),
    Requirement(
        "max_sd",
        "Largest SD of the differences",
        "measured",
        lambda judged: judged.each(lambda fit: fit.sd),
        "Standard deviation of the differences at most {size}",
        by_case=False,
        heading="SD",
    ),
    Requirement(
        "max_difference",
        "Largest single difference",
        "measured",
        lambda judged: judged.largest,
        "No difference larger than {size}",
        heading="Largest difference",
    ),
    Requirement(
        "min_kappa",
        "Least kappa (0 to 1)",
        "graded",
        lambda judged: judged.coefficient(judged.grades.kappa),
        "Kappa{weighted} at least {limit}{on_lower_bound}",
        qualifiers=_OF_KAPPA,
        usual=True,
        undefined="Kappa is undefined, because the standard and the trainee gave every case the same grade.",
        heading="Kappa",
    ),
    Requirement(
        "min_gwet",
        "Least Gwet's AC (0 to 1)",
        "graded",
        lambda judged: judged.coefficient(judged.grades.gwet),
        "Gwet's {gwet}{weighted} at least {limit}{on_lower_bound}",
        qualifiers=_OF_KAPPA,
        heading="Gwet's AC",
    ),
    Requirement(
        "min_percent_exact",
        "Least exact agreement (%)",
        "graded",
        lambda judged: 100 * judged.grades.exact_agreement,
        "At least {limit}% of grades the same as the standard",
        shown="percent",
        usual=True,
        heading="Exact agreement",
    ),
    Requirement(
        "min_percent_within",
        "Least share of close scores (%)",
        "ordered",
        lambda judged: judged.items.percent_within,
        "At least {limit}% of scores within {within} of the standard",
        needs=_MARGIN,
        qualifiers=_OF_MARGIN,
        shown="percent",
        heading="Scores within",
    ),
    Requirement(
        "min_percent_within_item",
        "Least share of close scores on every item (%)",
        "ordered",
        lambda judged: judged.items.worst_item_percent_within,
        "At least {limit}% of scores within {within} on every item",
        needs=_MARGIN,
        qualifiers=_OF_MARGIN,
        shown="percent",
        heading="Weakest item within",
    ),
    Requirement(
        "min_sensitivity",
        "Least sensitivity (0 to 1)",
        "any",
        lambda judged: judged.grades.sensitivity,
        "Sensitivity at least {limit}, for {positive}",
        needs=_POSITIVE,
        qualifiers=_OF_POSITIVE,
        undefined="Sensitivity is undefined, because the standard has no positive case.",
        heading="Sensitivity",
    ),
    Requirement(
        "min_specificity",
        "Least specificity (0 to 1)",
        "any",
        lambda judged: judged.grades.specificity,
        "Specificity at least {limit}, for {positive}",
        needs=_POSITIVE,
        qualifiers=_OF_POSITIVE,
        undefined="Specificity is undefined, because the standard has no negative case.",
        heading="Specificity",
    ),
    Requirement(
        "max_tem",
        "Largest technical error between rounds",
        "measured",
        lambda judged: judged.technical_error,
        "Technical error between rounds at most {size}",
        by_case=False,
        heading="TEM",
    ),
    Requirement(
        "critical",
        "",
        "any",
        lambda judged: judged.critical_misses,
        "No miss on {critical}",
        qualifiers=("critical_items", *_OF_MARGIN),
        by_case=False,
        shown="count",
        bound="max_critical_misses",
        heading="Critical misses",
    ),
    Requirement(
        "max_count_bias",
        "Largest mean difference in the count of positive items",
        "graded",
        lambda judged: abs(judged.count_bias),
        "Mean difference within ±{limit} in each case's count of {positive}",
        needs=_POSITIVE,
        qualifiers=_OF_POSITIVE,
        heading="Count difference",
    ),
    Requirement(
        "min_repeat_kappa",
        "Least kappa with their own duplicates (0 to 1)",
        "graded",
        lambda judged: judged.coefficient(judged.duplicates.kappa),
        "Kappa{weighted} at least {limit} with their own duplicates{on_lower_bound}",
        qualifiers=_OF_KAPPA,
        by_case=False,
        undefined="Kappa between the rounds is undefined, because every duplicate has the same grade.",
        heading="Duplicate kappa",
    ),
)
CRITERIA = {requirement.name: requirement for requirement in _TABLE}
