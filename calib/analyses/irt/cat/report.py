"""The report of adaptive tests, for one person or many."""

from collections import Counter

import numpy as np
from markupsafe import Markup

from calib.irt.adaptive import StoppingRules
from calib.irt.bank import Bank
from calib.irt.results import AdaptiveResults, PersonResult
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import DASHED, GREY, Band, Boxes, Line, Points, Rule
from calib.report.pages import render, report_page
from calib.report.rows import Rows
from calib.wording import NO_VALUE, beside, count, exact, interval, number, percent

MOST_PEOPLE_SHOWN = 200
MOST_DOTS = 1500
KINDS = {
    "conventional": "A conventional test: one model for everyone.",
    "mixture": "A mixture test: each person's class is worked out from their answers as the test goes.",
    "known classes": "A mixture test with each person's class probabilities given beforehand.",
}
ENDINGS = {
    "precise": "precise enough",
    "longest": "question limit",
    "no more items": "no items left",
    None: "unfinished",
}


def section(results: AdaptiveResults) -> Markup:
    scored = [person for person in results.people if person.items]
    alone = scored[0] if len(results.people) == len(scored) == 1 else None
    return render(
        "cat/section.html",
        results=results,
        finding=finding(results),
        kind=KINDS[results.kind],
        rules=rules_in_words(results.bank, results.rules),
        figures=[_course(alone)] if alone else _overview(scored, results.rules) if scored else [],
        people=people_rows(results, MOST_PEOPLE_SHOWN),
        steps=alone and _steps(results.bank, alone),
    )


def page(results: AdaptiveResults) -> Markup:
    bank = f"A bank of {count(len(results.bank.items), 'item')}"
    return report_page("Adaptive test", section(results), bank)


def finding(results: AdaptiveResults) -> str:
    scored = [person for person in results.people if person.items]
    if not scored:
        return "No question was answered, so there is no score"
    if len(results.people) == 1:
        person = scored[0]
        return (
            f"Score {number(person.theta)} (95% interval {interval(person.interval)}) "
            f"after {count(len(person.items), 'question')}"
        )
    length = float(np.mean([len(person.items) for person in scored]))
    precise = float(np.mean([person.stopped == "precise" for person in scored]))
    return (
        f"{count(len(scored), 'person', 'people')} answered {number(length, 1)} questions on average, "
        f"and {percent(precise)} reached the precision asked for"
    )


def rules_in_words(bank: Bank, rules: StoppingRules) -> str:
    return (
        f"Every test starts with {bank.items[rules.first_item].name}, and stops at a standard error of "
        f"{exact(rules.target_se)} or after {count(rules.max_items, 'question')}. "
        "Scores are in standard deviations from the average person."
    )


def people_rows(results: AdaptiveResults, most: int) -> Rows:
    mixture = results.kind != "conventional"
    rows = [
        [
            person.name,
            ENDINGS[person.stopped],
            str(len(person.items)),
            number(person.theta),
            beside(person.se, results.rules.target_se, 2),
            *([_likeliest(person)] if mixture else []),
        ]
        for person in results.people[:most]
    ]
    return Rows(
        ["Respondent", "Stopped", "Questions", "Score", "SE", *(["Likeliest class"] if mixture else [])], rows
    )


def length_chart(
    title: str, shares: list[float], longest: int, width: int, top: float | None = None
) -> Chart:
    """`shares` are by number of questions, from 0."""
    lengths = np.arange(1, len(shares))
    return Chart(
        title,
        Axis("Questions asked", 0.4, longest + 0.6, whole=True),
        Axis("Tests", 0, top, suffix="%"),
        [Boxes(lengths - 0.4, lengths + 0.4, 0, 100 * np.array(shares[1:]))],
        width=width,
        height=170,
    )


def _likeliest(person: PersonResult) -> str:
    return (
        f"{person.likeliest_class} ({percent(max(person.class_probabilities))})" if person.items else NO_VALUE
    )


def _overview(people: list[PersonResult], rules: StoppingRules) -> list[Chart]:
    lengths = Counter(len(person.items) for person in people)
    shares = [lengths[length] / len(people) for length in range(max(lengths) + 1)]
    shown = people[:: -(-len(people) // MOST_DOTS)]
    theta, se = np.array([(person.theta, person.se) for person in shown]).T
    precision = Chart(
        "Precision along the scale",
        Axis("Score"),
        Axis("Standard error", low=0),
        [Rule(y=rules.target_se, colour=GREY, dash=DASHED), Points(theta, se, size=1.6, opacity=0.6)],
        "Above the dashed line, the test ended before it was as precise as asked.",
        height=170,
    )
    return [length_chart("Test lengths", shares, max(lengths), precision.width), precision]


def _course(person: PersonResult) -> Chart:
    theta, se = np.array([0, *person.theta_trace]), np.array([1, *person.se_trace])
    steps = np.arange(len(theta))
    return Chart(
        "The score as the test went on",
        Axis("Questions answered", whole=True),
        Axis("Score"),
        [
            Band(steps, theta - 1.96 * se, theta + 1.96 * se, label="95% interval"),
            Line(steps, theta),
            Points(steps, theta),
        ],
        width=FULL,
    )


def _steps(bank: Bank, person: PersonResult) -> Rows:
    items = (bank.items[bank.names.index(name)] for name in person.items)
    steps = zip(items, person.answers, person.theta_trace, person.se_trace, strict=True)
    rows = [
        [item.text or item.name, item.label(answer), number(theta), number(se)]
        for item, answer, theta, se in steps
    ]
    return Rows(["Item", "Answer", "Score after it", "SE"], rows)
