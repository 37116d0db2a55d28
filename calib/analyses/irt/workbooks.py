"""Everyone's scores, and the tables too long for a report, as workbooks."""

from collections.abc import Iterator

import numpy as np

from calib.analyses.irt.bank_table import descriptions
from calib.arrays import Floats
from calib.irt.analysis import ItemAnalysis
from calib.irt.results import AdaptiveResults
from calib.sheets.writing import workbook_bytes

Row = list[object]


def analysis_workbook(result: ItemAnalysis) -> bytes:
    sheets = {"People": _people(result), "Items": _items(result), "Pair counts": _pair_counts(result)}
    if result.dimension:
        sheets["Correlations"] = _square(result.dimension.correlations, result.names)
        sheets["Residual correlations"] = _square(result.dimension.residuals, result.names)
    return workbook_bytes(sheets)


def adaptive_workbook(results: AdaptiveResults) -> bytes:
    classes = len(results.people[0].class_probabilities)
    people: list[Row] = [["Respondent", "Theta", "SE", "Questions", "Stopped", *_class_headings(classes)]]
    questions: list[Row] = [["Respondent", "Item", "Answer", "Theta", "SE"]]
    for person in results.people:
        people.append(
            [
                person.name,
                person.theta,
                person.se,
                len(person.items),
                person.stopped,
                *person.class_probabilities,
            ]
        )
        steps = zip(person.items, person.answers, person.theta_trace, person.se_trace, strict=True)
        questions += [[person.name, *step] for step in steps]
    return workbook_bytes({"People": people, "Questions": questions})


def _class_headings(classes: int) -> list[str]:
    return [f"Class {k + 1}" for k in range(classes)]


def _people(result: ItemAnalysis) -> Iterator[Row]:
    scores, plain = result.chosen.scores, result.comparison.one_class.scores
    yield ["Respondent", "Theta", "SE", "Theta with one class", *_class_headings(result.chosen.classes)]
    values = np.column_stack([scores.theta, scores.se, plain.theta, scores.class_probabilities])
    for name, row in zip(result.sample.people, values.tolist(), strict=True):
        yield [name, *row]


def _items(result: ItemAnalysis) -> Iterator[Row]:
    model, errors = result.chosen.fit.model, result.chosen.errors
    values = np.dstack([model.slopes, model.thresholds])
    spread = np.dstack([errors.slopes, errors.thresholds]) if errors else values * np.nan
    terms = ["a", *(f"b{cut}" for cut in range(1, values.shape[2]))]
    described = descriptions(result.sample.items)  # with these, the tab is a whole bank table
    yield ["Item", "Class", "Share", *terms, *(f"SE of {term}" for term in terms), *described[0]]
    for k, at in np.ndindex(model.slopes.shape):
        yield [
            result.names[at],
            k + 1,
            model.shares[k],
            *values[k, at],
            *spread[k, at],
            *described[at].values(),
        ]


def _pair_counts(result: ItemAnalysis) -> Iterator[Row]:
    """Every cell of the hundred pairs that fit worst."""
    pairs = result.chosen.margins.pairs
    yield ["Item", "Answer", "Other item", "Other answer", "Observed", "Predicted", "Standardised residual"]
    for at in np.argsort(pairs.p)[:100]:
        first, second = (result.sample.items[item] for item in pairs.items[at])
        for i, j in np.ndindex(len(first.categories), len(second.categories)):
            counts = (table[at, i, j] for table in (pairs.observed, pairs.predicted, pairs.residuals))
            yield [first.name, first.categories[i], second.name, second.categories[j], *counts]


def _square(matrix: Floats, names: list[str]) -> Iterator[Row]:
    yield ["Item", *names]
    for name, row in zip(names, matrix.tolist(), strict=True):
        yield [name, *row]
