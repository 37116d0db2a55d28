"""The whole analysis of a table of item responses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from calib.arrays import Floats, Ints
from calib.frames import Rows, Tabular
from calib.irt.bank import Bank, BankItem
from calib.irt.cautions import cautions
from calib.irt.class_tests import VLMR_FALSE_ALARMS
from calib.irt.comparison import Candidate, ClassComparison, Search, compare
from calib.irt.dif import ItemDif, dif
from calib.irt.dimension import FEWEST_IN_COMMON, Dimension, check_dimension, overlapping
from calib.irt.margins import MarginTables
from calib.irt.membership import CovariateEffect, explain_membership
from calib.irt.model import BLANK
from calib.progress import Progress, silent
from calib.strict_json import plain

LATENT_CLASS = "latent class"


@dataclass(frozen=True)
class Grouping:
    name: str
    levels: tuple[str, ...]
    members: Ints  # each person's level, or BLANK

    @property
    def sizes(self) -> list[int]:
        return [int(np.sum(self.members == level)) for level in range(len(self.levels))]


@dataclass(frozen=True)
class Sample:
    source: str
    people: Sequence[str]
    items: tuple[BankItem, ...]
    codes: Ints
    notes: Sequence[str] = ()
    groupings: Sequence[Grouping] = ()
    covariates: Mapping[str, Floats] = field(default_factory=dict)  # NaN for unknown


@dataclass(frozen=True)
class DifTable:
    grouping: Grouping
    latent: bool
    items: Sequence[ItemDif | None]


@dataclass(frozen=True)
class ItemAnalysis(Tabular):
    sample: Sample
    dimension: Dimension | None
    comparison: ClassComparison
    dif: tuple[DifTable, ...]
    covariates: Mapping[str, CovariateEffect]
    notes: tuple[str, ...]

    @property
    def chosen(self) -> Candidate:
        return self.comparison.chosen

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.sample.items]

    @property
    def bank(self) -> Bank:
        one_class = self.comparison.one_class.fit.model if self.chosen.classes > 1 else None
        return Bank(self.sample.items, self.chosen.fit.model, one_class)

    def rows(self) -> Rows:
        """One for each item in each class of the chosen model."""
        model, errors = self.chosen.fit.model, self.chosen.errors
        for k, at in np.ndindex(model.slopes.shape):
            row = {"item": self.names[at], "class": k + 1, "share": model.shares[k]}
            row |= {"a": model.slopes[k, at], "a_se": errors and errors.slopes[k, at]}
            for cut in range(len(self.sample.items[at].categories) - 1):
                row[f"b{cut + 1}"] = model.thresholds[k, at, cut]
                row[f"b{cut + 1}_se"] = errors and errors.thresholds[k, at, cut]
            yield row

    def to_json(self) -> dict[str, Any]:
        scores = self.chosen.scores
        people = zip(self.sample.people, scores.theta, scores.se, scores.class_probabilities, strict=True)
        return plain(
            {
                "chosen": self.chosen.classes,
                "fits": [_fit_json(candidate) for candidate in self.comparison.candidates],
                "not_fitted": self.comparison.not_fitted,
                "vlmr_false_alarms": VLMR_FALSE_ALARMS,
                "dimension": self.dimension,
                "items": [_item_json(self, at) for at in range(len(self.names))],
                "counts": {
                    "items": _tables_json(self.chosen.margins.singles, self.names),
                    "pairs": _tables_json(self.chosen.margins.pairs, self.names),
                },
                "dif": [_dif_json(table, self.names) for table in self.dif],
                "covariates": self.covariates,
                "people": [
                    {"name": name, "theta": theta, "se": se, "class_probabilities": chances}
                    for name, theta, se, chances in people
                ],
                "notes": self.notes,
            }
        )


def analyse(sample: Sample, search: Search, progress: Progress = silent) -> ItemAnalysis:
    # The products are small and many. BLAS's threads gain little, and all wait for one whose core is taken.
    with threadpool_limits(1, "blas"):
        return _analyse(sample, search, progress)


def _analyse(sample: Sample, search: Search, progress: Progress) -> ItemAnalysis:
    codes, notes = sample.codes, list(sample.notes)
    progress("Checking for one dimension", 0, 1)
    dimension = check_dimension(codes) if overlapping(codes != BLANK) else None
    progress("Checking for one dimension", 1, 1)
    if dimension is None:
        notes.append(
            "The check of one dimension was left out, because some pair of items "
            f"was answered by fewer than {FEWEST_IN_COMMON} people."
        )
    comparison = compare(codes, np.array([len(item.categories) for item in sample.items]), search, progress)
    notes += cautions(comparison, sample.items)

    chosen, theta = comparison.chosen, comparison.one_class.scores.theta
    tables = [DifTable(grouping, False, dif(codes, theta, grouping.members)) for grouping in sample.groupings]
    effects: dict[str, CovariateEffect] = {}
    if chosen.classes > 1:
        levels = tuple(f"Class {k + 1}" for k in range(chosen.classes))
        classes = Grouping(LATENT_CLASS, levels, chosen.scores.membership)
        tables.insert(0, DifTable(classes, True, dif(codes, theta, classes.members)))
        effects = _covariate_effects(sample.covariates, chosen.scores.class_probabilities, search.seed)
    elif sample.covariates:
        notes.append("The covariates were not used: with one class there is no membership to explain.")
    return ItemAnalysis(sample, dimension, comparison, tuple(tables), effects, tuple(notes))


def _covariate_effects(
    covariates: Mapping[str, Floats], class_probabilities: Floats, seed: int
) -> dict[str, CovariateEffect]:
    if not covariates:
        return {}
    values = np.column_stack(list(covariates.values()))
    complete = np.isfinite(values).all(1)
    effects = explain_membership(class_probabilities[complete], values[complete], np.random.default_rng(seed))
    return dict(zip(covariates, effects, strict=True))


def _fit_json(candidate: Candidate) -> dict[str, Any]:
    fit = candidate.fit
    return {
        "classes": candidate.classes,
        "loglik": fit.loglik,
        "parameters": fit.parameters,
        "bic": fit.bic,
        "entropy": candidate.scores.entropy,
        "shares": fit.model.shares,
        "shares_se": candidate.errors and candidate.errors.shares,
        "reliability": candidate.scores.reliability,
        "converged": fit.converged,
        "starts": {"tried": fit.starts, "finished": fit.finished, "reached_best": fit.recurred},
        "likelihood_ratio": candidate.ratio,
        "vlmr_p": candidate.vlmr_p,
        "bootstrap": candidate.bootstrap,
        "share_large_residuals": {
            "items": candidate.margins.singles.share_large,
            "pairs": candidate.margins.pairs.share_large,
        },
    }


def _item_json(result: ItemAnalysis, at: int) -> dict[str, Any]:
    item, model, errors = result.sample.items[at], result.chosen.fit.model, result.chosen.errors
    cuts = len(item.categories) - 1
    return {
        "name": item.name,
        "categories": item.categories,
        "scale": list(item.choices),
        "words": item.words,
        "text": item.text,
        "a": model.slopes[:, at],
        "a_se": errors and errors.slopes[:, at],
        "b": model.thresholds[:, at, :cuts],
        "b_se": errors and errors.thresholds[:, at, :cuts],
        "explained_variance": model.explained_variance[:, at],
    }


def _tables_json(tables: MarginTables, names: list[str]) -> list[dict[str, Any]]:
    """The counts themselves are given for single items only: those of all pairs would swamp the rest."""
    rows = zip(tables.items, tables.chi_square, tables.df, tables.p, strict=True)
    tests = [
        {"items": [names[at] for at in items], "chi_square": chi_square, "df": df, "p": p}
        for items, chi_square, df, p in rows
    ]
    if tables.items.shape[1] == 1:
        for test, observed, predicted in zip(tests, tables.observed, tables.predicted, strict=True):
            test |= {"observed": observed[observed > 0], "predicted": predicted[observed > 0]}
    return tests


def _dif_json(table: DifTable, names: list[str]) -> dict[str, Any]:
    return {
        "by": table.grouping.name,
        "groups": dict(zip(table.grouping.levels, table.grouping.sizes, strict=True)),
        "items": [
            {"name": name, "size": found and found.size, **(plain(found) or {})}
            for name, found in zip(names, table.items, strict=True)
        ],
    }
