"""A table's agreement statistics in words, tables and charts."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from calib.agreement.coefficients import ratio
from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.analyses.agree.comparison import Comparison
from calib.analyses.agree.raters import (
    RaterDetail,
    bounds_text,
    detail,
    estimate_cells,
    estimate_text,
    figures_against_self,
    figures_against_standard,
    summary,
    value_text,
)
from calib.errors import place
from calib.report import explanations as explain
from calib.report.charts import FULL, HALF, THIRD, Axis, Chart
from calib.report.figures_in_full import graded_facts
from calib.report.marks import GREY, INK, ORANGE, Points, Rule, Segments
from calib.report.pages import render, report_page
from calib.report.rows import Rows
from calib.session.indices import Index
from calib.wording import NO_VALUE, count, listing, percent

MOST_IN_DETAIL = 40  # raters; beyond that the tables stand alone
ROW_HEIGHT = 13
ICC_MEANINGS = {
    "2,1": "One rater; a steady offset counts as disagreement",
    "3,1": "One rater; a steady offset is forgiven",
    "1,1": "One rater, where each case has different raters",
    "2,k": "The panel's mean; a steady offset counts",
    "3,k": "The panel's mean; a steady offset is forgiven",
    "1,k": "The panel's mean, where each case has different raters",
}
CREDIT = {
    "unweighted": "only an exact match counts",
    "linear": "a near miss earns some credit",
    "quadratic": "a near miss earns most of the credit",
}


@dataclass(frozen=True)
class ComparisonView:
    result: Comparison

    @property
    def index(self) -> Index:
        return self.result.frame.index

    @property
    def subtitle(self) -> str:
        frame, names = self.result.frame, self.result.scores
        raters = (
            f"{count(len(self.result.raters), 'rater')} and a standard"
            if self.result.raters
            else count(len(names), "rater")
        )
        items = [count(len(frame.items), "item")] if frame.has_items else []
        rounds = [count(len(frame.rounds), "round")] if frame.rounds[1:] else []
        return ", ".join([raters, count(len(frame.cases), "case"), *items, *rounds])

    @property
    def headline(self) -> str:
        panel, raters = self.result.panel, self.result.raters
        if len(raters) == 1:
            [(name, rater)] = raters.items()
            return f"{name}: {summary(self.index, rater.agreement)}"
        if not panel.coverage.paired_cases:
            return "There is one rater, so only repeatability can be measured."
        if self.index.graded:
            agreed = f"Two raters of a case give the same grade {percent(panel.exact_agreement)} of the time"
            return f"{agreed}; Fleiss' kappa is {estimate_text(panel.fleiss['unweighted'])}."
        form = "2,1" if panel.coverage.crossed else "1,1"
        if math.isnan(panel.icc[form].value):
            return (
                f"The panel's agreement, as Krippendorff's alpha, is {value_text(panel.krippendorff_alpha)}."
            )
        return f"The panel's agreement, as ICC({form}), is {estimate_text(panel.icc[form])}."

    @property
    def warnings(self) -> list[str]:
        findings = [f"{finding.trainee}: {finding.message}" for finding in self.result.findings]
        ignored = [
            f"Ignored in {place(sheet.file, sheet.sheet)}: {'. '.join(sheet.ignored)}."
            for sheet in self.result.sheets
            if sheet.ignored
        ]
        return [*findings, *self.result.notes, *ignored]

    @cached_property
    def raters(self) -> Rows | None:
        return _table(
            [
                {"Rater": name} | figures_against_standard(self.index, rater)
                for name, rater in self.result.raters.items()
            ]
        )

    @property
    def sloped_limits(self) -> bool:
        agreements = (rater.agreement for rater in self.result.raters.values())
        return any(isinstance(one, Measured) and one.method in ("log", "regression") for one in agreements)

    @cached_property
    def at_cutoff(self) -> Rows | None:
        if self.index.cutoff is None:
            return None
        rows = []
        for name, rater in self.result.raters.items():
            if isinstance(rater.agreement, Graded):
                facts = dict(graded_facts(rater.agreement))
                rows.append({"Rater": name} | {key: facts[key] for key in ("Sensitivity", "Specificity")})
        return _table(rows)

    @cached_property
    def panel(self) -> Rows | None:
        panel = self.result.panel
        if not panel.coverage.paired_cases:
            return None
        rows = []
        for family, by_weighting in (("Fleiss' kappa", panel.fleiss), ("Gwet's AC", panel.gwet)):
            for weighting, one in by_weighting.items():
                form = {"Fleiss' kappa": "", "Gwet's AC": "1" if weighting == "unweighted" else "2"}[family]
                rows.append(
                    [
                        f"{family}{form}, {weighting}",
                        *estimate_cells(one),
                        f"Beyond chance; {CREDIT[weighting]}",
                    ]
                )
        rows += [
            [f"ICC({form})", *estimate_cells(panel.icc[form]), use]
            for form, use in ICC_MEANINGS.items()
            if panel.icc and (form.startswith("1") or panel.coverage.complete_cases > 1)
        ]
        alpha = [value_text(panel.krippendorff_alpha, 3), NO_VALUE, "Beyond chance; keeps incomplete cases"]
        rows.append([f"Krippendorff's alpha, {panel.level}", *alpha])
        return Rows(["Coefficient", "Value", "95% interval", "What it measures"], rows)

    @cached_property
    def pairs(self) -> Rows | None:
        """With a standard, each rater's concordance is in their own table."""
        pairs = [] if self.result.raters else self.result.pairs
        rows = [[listing(pair.raters), *estimate_cells(pair.concordance)] for pair in pairs]
        return Rows(["Pair", "Lin's concordance", "95% interval"], rows) if rows else None

    @cached_property
    def repeatability(self) -> Rows | None:
        return _table(
            [
                {"Rater": name} | figures_against_self(self.index, own)
                for name, own in self.result.repeatability.items()
            ]
        )

    @cached_property
    def replicates(self) -> Rows | None:
        rows = []
        for name, rater in self.result.raters.items():
            if rater.repeats and isinstance(rater.agreement, Measured):
                forms = rater.repeats.constant_truth, rater.repeats.varying_truth
                rows.append(
                    [name, *(bounds_text(form.limits, explain.decimals(rater.agreement)) for form in forms)]
                )
        return (
            Rows(["Limits from all rounds", "If cases do not change", "If they may change"], rows)
            if rows
            else None
        )

    @property
    def panel_chart(self) -> Chart | None:
        """Who runs high or low, and who scatters, against the others' mean."""
        names, table = list(self.result.scores), np.array(list(self.result.scores.values()))
        if self.index.nominal or not 2 < len(names) <= MOST_IN_DETAIL:
            return None
        given = ~np.isnan(table)
        gaps = table - ratio(np.nansum(table, axis=0) - table, given.sum(axis=0) - given)
        n = (~np.isnan(gaps)).sum(axis=1)
        mean = ratio(np.nansum(gaps, axis=1), n)
        sd = np.sqrt(ratio(np.nansum((gaps - mean[:, None]) ** 2, axis=1), np.maximum(n - 1, 0)))
        rows = np.arange(len(names))
        marks = [
            Rule(x=0, colour=GREY, width=0.8),
            Segments(
                mean - 1.96 * sd, mean + 1.96 * sd, rows, rows, colour=ORANGE, width=3, label="± 1.96 SD"
            ),
            Points(mean, rows, "diamond", colour=INK, label="Mean difference"),
        ]
        axes = Axis("Rater − the mean of the others"), Axis(categories=names)
        caption = "A bar to the right of zero runs high, and a long bar is erratic."
        return Chart("Each rater against the rest", *axes, marks, caption, FULL, 44 + ROW_HEIGHT * len(names))

    @property
    def details(self) -> list[RaterDetail]:
        raters = self.result.raters
        width = HALF if len(raters) == 1 else THIRD
        return (
            [detail(self.result.frame, width, *rater) for rater in raters.items()]
            if len(raters) <= MOST_IN_DETAIL
            else []
        )


def section(result: Comparison) -> Markup:
    return render("agree/section.html", view=ComparisonView(result))


def page(result: Comparison) -> Markup:
    return report_page("Agreement between raters", section(result), ComparisonView(result).subtitle)


def _table(rows: list[dict[str, str]]) -> Rows | None:
    return Rows(list(rows[0]), [list(row.values()) for row in rows]) if rows else None
