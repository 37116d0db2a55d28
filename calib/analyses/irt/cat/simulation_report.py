"""The report of the adaptive test simulation: the paper's Table 3 and Figure 3, and test lengths."""

import numpy as np
from markupsafe import Markup

from calib.analyses.irt.cat.report import length_chart, rules_in_words
from calib.analyses.irt.charts import dots_by_class
from calib.irt.results import CatSimulation
from calib.irt.simulation import PERCENTILES
from calib.report.charts import THIRD, Axis, Chart
from calib.report.marks import GREY, Line, Rule
from calib.report.pages import render, report_page
from calib.report.rows import Rows
from calib.wording import count, number, percent

TITLES = {
    "mixture_cat": "B. Mixture test, class known",
    "conventional_model": "C. One class, all items",
    "conventional_cat": "D. Conventional test",
    "new_person_cat": "Mixture test, new person",
}


def section(result: CatSimulation) -> Markup:
    return render(
        "cat/simulation.html",
        result=result,
        finding=finding(result),
        explanation=explanation(result),
        rules=rules_in_words(result.bank, result.rules),
        summary=summary_rows(result),
        differences=difference_rows(result),
        class_bias=_class_bias(result),
        figure=[chart for method in TITLES for chart in _against_referent(result, method)],
        lengths=_lengths(result),
    )


def page(result: CatSimulation) -> Markup:
    size = f"{len(result.study.referent):,} people in each of {count(result.datasets, 'data set')}"
    return report_page("Simulation of adaptive tests", section(result), f"{size}, seed {result.seed}")


def finding(result: CatSimulation) -> str:
    bias = result.study.outcomes["conventional_cat"].mean_absolute_difference
    return f"The conventional test is off by {number(bias)} standard deviations for the average person"


def explanation(result: CatSimulation) -> str:
    known, conventional, new = (
        result.study.outcomes[method] for method in ("mixture_cat", "conventional_cat", "new_person_cat")
    )
    return (
        f"The mixture test is off by {number(known.mean_absolute_difference)} when the class is known, "
        f"and by {number(new.mean_absolute_difference)} for a new person, whose 95% interval holds the "
        f"true level in {percent(new.coverage)} of tests, against {percent(conventional.coverage)} "
        "for the conventional test."
    )


def summary_rows(result: CatSimulation) -> Rows:
    outcomes = [result.study.outcomes[method] for method in TITLES]
    rows = [
        ["Average size of the bias", *(number(one.mean_absolute_difference) for one in outcomes)],
        ["r² with the referent", *(number(one.squared_correlation, 3) for one in outcomes)],
        ["Error of one test (RMSE)", *(number(one.rmse) for one in outcomes)],
        ["Standard error claimed", *(number(one.mean_se) for one in outcomes)],
        ["95% intervals that are right", *(percent(one.coverage) for one in outcomes)],
        ["Questions asked", *(number(one.mean_length, 1) for one in outcomes)],
    ]
    return Rows(["Measure", *TITLES.values()], rows)


def difference_rows(result: CatSimulation) -> Rows:
    """The paper's Table 3."""
    names = {0: "Minimum", 100: "Maximum"}
    rows = [
        [names.get(share, f"{share}%"), *(number(result.study.outcomes[m].differences[at]) for m in TITLES)]
        for at, share in enumerate(PERCENTILES)
    ]
    return Rows(["Referent − score", *TITLES.values()], rows)


def _class_bias(result: CatSimulation) -> Rows:
    rows = [
        [f"Class {k + 1}", *(number(result.study.outcomes[method].class_bias[k]) for method in TITLES)]
        for k in range(result.bank.model.classes)
    ]
    return Rows(["Mean of referent − score", *TITLES.values()], rows)


def _against_referent(result: CatSimulation, method: str) -> list[Chart]:
    """One row of the paper's Figure 3. All rows share their scales."""
    study, classes = result.study, result.bank.model.classes
    referent, scores = study.referent, study.outcomes[method].scores
    reach = float(np.abs(referent).max()) + 0.2
    bias = 1.1 * max(float(np.abs(one.differences).max()) for one in study.outcomes.values())
    across = Axis("Referent score (A)", -reach, reach)
    diagonal = Line([-reach, reach], [-reach, reach], colour=GREY, width=0.8)
    return [
        Chart(
            TITLES[method],
            across,
            Axis("Score", -reach, reach),
            [diagonal, *dots_by_class(referent, scores, study.membership, classes)],
            height=165,
        ),
        Chart(
            "Its bias",
            across,
            Axis("Referent − score", -bias, bias),
            [
                Rule(y=0, colour=GREY, width=0.8),
                *dots_by_class(referent, referent - scores, study.membership, classes),
            ],
            height=165,
        ),
    ]


def _lengths(result: CatSimulation) -> list[Chart]:
    tests = {TITLES[m]: result.study.outcomes[m].length_shares for m in TITLES if m != "conventional_model"}
    longest = max(map(len, tests.values())) - 1
    top = 105 * max(float(shares.max()) for shares in tests.values())
    return [length_chart(title, shares.tolist(), longest, THIRD, top) for title, shares in tests.items()]
