"""A plan in words, tables and charts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from calib.analyses.plan.assumptions import POSITIVE_SHARE
from calib.analyses.plan.planning import close_margin, is_about_kappa
from calib.analyses.plan.plans import PassCurves, Plan, Plans, Rater
from calib.report.charts import HALF, Axis, Chart
from calib.report.explanations import amount, rule_in_words
from calib.report.marks import BLUE, DASHED, DASHES, DOTTED, GREY, ORANGE, SERIES, Line, Mark, Points, Rule
from calib.report.pages import render, report_page
from calib.session.indices import Index
from calib.wording import chance, count, decimals_apart, exact, number, percent

KINDS = {
    "good": "Good",
    "scattered": "Poor: scattered",
    "biased": "Poor: biased",
    "growing": "Worse on high scores",
}


@dataclass(frozen=True)
class PlanView:
    plan: Plan

    @property
    def index(self) -> Index:
        return self.plan.course.index

    @property
    def fair(self) -> bool:
        return self.plan.rates.meet(self.plan.target)

    @property
    def headline(self) -> str:
        rates = self.plan.rates
        return (
            f"With {count(rates.cases, 'case')}, "
            f"a good rater fails {self._rate(rates.false_fail)} of the time, "
            f"and a poor one passes {self._rate(rates.false_pass)} of the time."
        )

    @property
    def advice(self) -> str:
        plan, target = self.plan, f"{exact(100 * self.plan.target)}%"
        if plan.cases_needed is None:
            why = " Each further case is another chance to slip, under a rule that allows no bad one."
            unforgiving = self.index.each_case or bool(self.index.critical_items)
            unforgiving &= plan.by_cases[-1].false_fail > plan.target
            most = plan.by_cases[-1].cases
            return f"Even {most} cases do not bring both mistakes down to {target}.{why * unforgiving}"
        if plan.cases_needed > plan.rates.cases:
            return f"To keep both mistakes at {target} or less, use {plan.cases_needed} cases."
        fewer = (
            f" So would {count(plan.cases_needed, 'case')}." if plan.cases_needed < plan.rates.cases else ""
        )
        return f"That keeps both mistakes at {target} or less.{fewer}"

    @property
    def facts(self) -> list[tuple[str, str]]:
        return [
            ("Rule", ". ".join(rule_in_words(self.index))),
            ("Where it draws the line", self._line),
            ("Cases", self._cases),
            *self._assumptions,
        ]

    @property
    def _assumptions(self) -> Iterator[tuple[str, str]]:
        course, index = self.plan.course, self.index
        if index.standard:
            yield "Standard", f"The {index.standard} of {course.peers} other raters, all good and unbiased"
        elif course.ranges is not None:
            yield "Standard", "Its acceptable ranges count, and raters aim at the middle of each"
        if index.min_repeat_kappa is not None:
            yield "Duplicates", f"{percent(course.duplicated)} of the cases"

    @property
    def raters(self) -> tuple[list[str], list[list[str]]]:
        return raters_table(self.index, self.plan.raters)

    @property
    def short(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [
                KINDS[one.kind],
                number(one.mean_cases, 1),
                *map(chance, (one.chance, one.full_chance, one.same_verdict)),
            ]
            for one in self.plan.short
        ]
        return ["In a short test", "Cases on average", "Passes", "Passes in full", "Same verdict"], rows

    @property
    def by_cases(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [
                str(rates.cases),
                self._rate(rates.false_fail),
                self._rate(rates.false_pass),
                "yes" if rates.meet(self.plan.target) else "no",
            ]
            for rates in self.plan.by_cases
        ]
        return ["Cases", "Good rater fails", "Poor rater passes", "Both on target"], rows

    @property
    def charts(self) -> list[Chart]:
        return [curve_chart(self.plan.curves), cases_chart(self.plan)]

    @property
    def precision(self) -> str:
        simulated = self.plan.rates.simulated
        margin = 196 * (self.plan.target * (1 - self.plan.target) / simulated) ** 0.5
        return (
            f"Each rate at {self.plan.rates.cases} cases comes from {simulated:,} simulated raters, "
            f"so one near the target is good to about ±{number(margin, 1)} percentage points."
        )

    def _rate(self, share: float) -> str:
        if share < 0.001:
            return "under 0.1%"
        return percent(share, decimals_apart(100 * share, 100 * self.plan.target, 1 if share < 0.1 else 0))

    @property
    def _line(self) -> str:
        bounds, sentences = self.plan.curves.bounds, []
        if bounds.kappa is not None:
            sentences.append(f"a true kappa below {number(bounds.kappa)}")
        elif bounds.sd is not None:
            sentences.append(f"a true SD above {_size(self.index, bounds.sd)}")
        if bounds.bias is not None and self.index.nominal:
            sentences.append(
                f"an otherwise good rater who overlooks over {percent(bounds.bias)} of positives"
            )
        elif bounds.bias is not None:
            sentences.append(f"a bias above {_size(self.index, bounds.bias)} in an otherwise good rater")
        return f"With luck taken out, it fails {', or '.join(sentences)}"

    @property
    def _cases(self) -> str:
        course = self.plan.course
        items = f" of {course.cases.shape[1]} items" if course.cases.shape[1] > 1 else ""
        if not course.assumed:
            same = (
                ""
                if len(course.cases) == self.plan.rates.cases
                else ", repeated or thinned to the number asked for"
            )
            return f"The session's own {count(len(course.cases), 'case')}{items}{same}"
        if self.index.positive:
            return f"Assumed: cases{items}, with {percent(POSITIVE_SHARE)} of the codes positive"
        if items:
            return f"Assumed: cases{items}, each spread evenly over its scale"
        if self.index.graded:
            return "Assumed: the same number in each category"
        return f"Assumed: spread evenly from {exact(course.cases.min())} to {exact(course.cases.max())}"


def raters_table(index: Index, raters: list[Rater]) -> tuple[list[str], list[list[str]]]:
    margin = close_margin(index)
    columns = {"Simulated rater": [KINDS[one.kind] for one in raters]}
    if not index.nominal:
        columns["True bias"] = [exact(one.bias, signed=True) if one.bias else "0" for one in raters]
        columns["True SD"] = [_figures(one.sd) for one in raters]
    elif index.positive:
        columns["Positives overlooked"] = [percent(one.bias) for one in raters]
    if is_about_kappa(index):
        columns["True kappa"] = [number(one.kappa) for one in raters]
    if index.own_margins and None not in index.margins:
        columns["Within the margin"] = [percent(one.share_close or 0, 1) for one in raters]
    elif margin is not None:
        close = "Exact" if margin == 0 else f"Within ±{exact(margin)}"
        columns[close] = [percent(one.share_close or 0, 1) for one in raters]
    for rule in raters[0].chance_by_rule:
        heading = f"Passes: {rule}{' (in use)' * (rule == index.rule)}"
        columns[heading] = [chance(one.chance_by_rule[rule]) for one in raters]
    if not index.uses_tolerance:
        columns["Passes"] = [chance(one.chance) for one in raters]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def curve_chart(curves: PassCurves, width: int = HALF) -> Chart:
    index, bounds = curves.index, curves.bounds
    marks: list[Mark] = []
    for curve, colour, dash in zip(curves.curves, SERIES, DASHES, strict=False):
        bias = (
            f"Overlooks {percent(curve.bias)}" if index.nominal else f"Bias {exact(curve.bias, signed=True)}"
        )
        label = bias if curve.bias else "No bias"
        # A little scatter can raise a biased rater's kappa, so the line starts where kappa is highest.
        start = 0 if curve.kappa is None else int(curve.kappa.argmax())
        skill, chance = (curve.sd if curve.kappa is None else curve.kappa)[start:], curve.chance[start:]
        marks.append(Line(skill, 100 * chance, colour=colour, dash=dash, label=label, width=1.7))
    if (line := bounds.kappa if is_about_kappa(index) else bounds.sd) is not None:
        marks.append(Rule(x=line, colour=GREY, width=0.8, label="The rule's line"))
    unit = "grades" if index.graded else index.unit
    across = Axis("The rater's true SD" + (f" ({unit})" if unit else ""), low=0)
    if is_about_kappa(index):
        across = Axis("The rater's true kappa", high=1)
    caption = "A perfect test would jump at the line. The gentler the slope, the more luck decides."
    return Chart(
        f"Chance of passing with {count(curves.cases, 'case')}",
        across,
        Axis("", 0, 102, suffix="%"),
        marks,
        caption,
        width,
    )


def cases_chart(plan: Plan) -> Chart:
    cases = [rates.cases for rates in plan.by_cases]
    fails, passes = 100 * np.transpose([(rates.false_fail, rates.false_pass) for rates in plan.by_cases])
    marks = [
        Rule(y=100 * plan.target, colour=GREY, dash=DOTTED, label="Target"),
        Line(cases, fails, colour=BLUE),
        Points(cases, fails, colour=BLUE, label="Good rater fails"),
        Line(cases, passes, colour=ORANGE, dash=DASHED),
        Points(cases, passes, "square", colour=ORANGE, label="Poor rater passes"),
    ]
    caption = "The rates can step up as well as down, because a rule allows a whole number of misses."
    return Chart(
        "Mistakes by the number of cases", Axis("Cases", whole=True), Axis("", 0, suffix="%"), marks, caption
    )


def section(plans: Plans) -> Markup:
    return render("plan/section.html", views=[PlanView(plan) for plan in plans.values()])


def page(plans: Plans) -> Markup:
    return report_page(
        "How fair is the test?", section(plans), "Simulated raters, judged by the code that gives verdicts"
    )


def _figures(value: float) -> str:
    return exact(float(f"{value:.3g}"))


def _size(index: Index, value: float) -> str:
    figure = exact(float(f"{value:.2g}"))
    return f"{figure} {'grade' if figure == '1' else 'grades'}" if index.graded else amount(index, figure)
