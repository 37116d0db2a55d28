"""The paper's simulation: what ignoring the classes does to people's scores.

A. Each person's referent score comes from the mixture model and all of their answers.
B. The mixture test, told each person's class probabilities.
C. A one-class model, fitted afresh to each simulated data set, scoring all the items.
D. The conventional test, from that one-class model.
Beside them, the mixture test for a new person, which is told nothing.
"""

from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats, Ints
from calib.irt.adaptive import AdaptiveTest, StoppingRules
from calib.irt.fitting import fit_one_class
from calib.irt.model import GradedModel
from calib.irt.posterior import TraitScores, score
from calib.progress import Progress, silent
from calib.replicates import run_replicates

METHODS = ("mixture_cat", "conventional_model", "conventional_cat", "new_person_cat")
PERCENTILES = (0, 5, 10, 25, 50, 75, 90, 95, 100)


@dataclass(frozen=True)
class Outcome:
    scores: Floats  # each person's score, averaged over the data sets
    differences: Floats  # referent − score, at each of PERCENTILES
    mean_absolute_difference: float
    class_bias: Floats  # the mean difference among those most likely in each class; NaN if there are none
    squared_correlation: float
    rmse: float  # of single tests, against the θ that produced the answers
    coverage: float  # of that θ by single tests' score ± 1.96 SE
    mean_se: float
    length_shares: Floats  # by number of items, from 0

    @property
    def mean_length(self) -> float:
        return float(self.length_shares @ np.arange(len(self.length_shares)))


@dataclass(frozen=True)
class Study:
    referent: Floats
    membership: Ints
    outcomes: dict[str, Outcome]


@dataclass(frozen=True)
class _Job:
    model: GradedModel
    people: TraitScores
    rules: StoppingRules
    seed: np.random.SeedSequence


@dataclass(frozen=True)
class _Run:
    theta: Floats
    squared_error: float
    coverage: float
    mean_se: float
    length_counts: Ints


def run_study(
    model: GradedModel,
    original: Ints | None,
    rules: StoppingRules,
    *,
    people: int,
    datasets: int,
    seed: int,
    workers: int | None = None,
    dask: str | None = None,
    progress: Progress = silent,
) -> Study:
    """`original` holds the answers from which people are picked; without it they are drawn from the model."""
    first, *seeds = np.random.SeedSequence(seed).spawn(datasets + 1)
    random = np.random.default_rng(first)
    codes = model.sample(people, random) if original is None else random.permutation(original)[:people]
    referent = score(codes, model)
    jobs = [_Job(model, referent, rules, child) for child in seeds]
    runs = run_replicates(
        _one_data_set, jobs, workers=workers, dask=dask, progress=progress, stage="Simulating data sets"
    )
    outcomes = {method: _summarise([run[method] for run in runs], referent) for method in METHODS}
    return Study(referent.theta, referent.membership, outcomes)


def _one_data_set(job: _Job) -> dict[str, _Run]:
    random = np.random.default_rng(job.seed)
    known = job.people.class_probabilities
    membership = (random.random((len(known), 1)) > known.cumsum(1)[:, :-1]).sum(1)
    truth = job.people.class_theta[np.arange(len(known)), membership]
    codes = job.model.draw(truth, membership, random)

    def run(theta: Floats, se: Floats, lengths: Ints) -> _Run:
        error = theta - truth
        counts = np.bincount(lengths, minlength=job.model.items + 1)
        return _Run(theta, np.mean(error**2), np.mean(np.abs(error) <= 1.96 * se), se.mean(), counts)

    def adaptive(model: GradedModel, known_classes: Floats | None = None) -> _Run:
        traces = AdaptiveTest(model, job.rules).replay(codes, known_classes)
        return run(traces.final.theta, traces.final.se, traces.lengths)

    conventional = fit_one_class(codes, job.model.categories).model
    if conventional.slopes[0] @ (job.model.shares @ job.model.slopes) < 0:  # a bank of mostly reversed items
        conventional = GradedModel(-conventional.slopes, conventional.intercepts, conventional.shares)
    in_full = score(codes, conventional)
    return {
        "mixture_cat": adaptive(job.model, known),
        "conventional_model": run(in_full.theta, in_full.se, np.full(len(codes), job.model.items)),
        "conventional_cat": adaptive(conventional),
        "new_person_cat": adaptive(job.model),
    }


def _summarise(runs: list[_Run], referent: TraitScores) -> Outcome:
    scores = np.mean([run.theta for run in runs], axis=0)
    differences = referent.theta - scores
    classes = referent.class_probabilities.shape[1]
    sizes = np.bincount(referent.membership, minlength=classes)
    counts = np.trim_zeros(np.sum([run.length_counts for run in runs], axis=0), "b")
    with np.errstate(invalid="ignore"):  # an empty class, or people who all have one score
        class_bias = np.bincount(referent.membership, differences, classes) / sizes
        correlation = np.corrcoef(referent.theta, scores)[0, 1]
    return Outcome(
        scores,
        np.percentile(differences, PERCENTILES),
        float(np.abs(differences).mean()),
        class_bias,
        float(correlation**2),
        float(np.sqrt(np.mean([run.squared_error for run in runs]))),
        float(np.mean([run.coverage for run in runs])),
        float(np.mean([run.mean_se for run in runs])),
        counts / counts.sum(),
    )
