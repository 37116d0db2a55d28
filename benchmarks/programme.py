"""How well the programme finds a wrong standard and a drifting rater: `python -m benchmarks.programme`."""

import datetime

import numpy as np

from calib.archive.programme.courses import HeldCourse, Marked
from calib.archive.programme.reading import Source
from calib.archive.programme.result import Programme
from calib.session.indices import built_in
from calib.session.people import Trainee

WRONG_CASE, DRIFTER = "1", "0"


def simulated(seed, growing=False):
    """8 courses of 20 on 30 PAR cases. Everyone sits twice. One standard and one lean are 6 out."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.linspace(4, 52, 30).round())
    truth[0] = max(truth[0], 6)
    standard = truth - 6 * (np.arange(30) == 0)
    lean, sd = (
        rng.normal(0, 2, (80, 1)),
        rng.uniform(2, 7, (80, 1)) * (truth / truth.mean() if growing else 1),
    )
    written = {str(case + 1): {"": score} for case, score in enumerate(standard.tolist())}
    sources = []
    for at in range(8):
        people, lean[0] = np.arange(20) + 20 * (at % 4), lean[0] + 6 * (at == 4)
        scores = np.maximum(truth + lean[people] + sd[people] * rng.normal(size=(20, 30)), 0).round()
        marked = Marked(written, standard, [Trainee(f"T{n}", str(n)) for n in people], scores - standard, 12)
        name, date, rules = str(at), datetime.date(2020 + at, 3, 1), {"PAR": built_in()["PAR"]}
        course = HeldCourse(
            name, name, name, date, False, False, None, rules, {"PAR": marked}, [], [], "", name, 0
        )
        sources.append(Source(name, "unsealed", course=course))
    return Programme.of(sources)


def rates(programmes):
    """Of the wrong case and the drifter being found, and of other cases and raters being flagged."""
    counts = []
    for programme in programmes:
        advice = {case.case: case.advice for case in programme.sets[0].cases}
        found, drifted = advice.pop(WRONG_CASE) == "rescore", {one.id for one in programme.drift}
        flagged = sum(one != "keep" for one in advice.values())
        counts.append([found, DRIFTER in drifted, flagged / 29, len(drifted - {DRIFTER}) / 79])
    return np.mean(counts, axis=0).tolist()


if __name__ == "__main__":
    print("| Error | Wrong standard found | Drift found | Sound cases flagged | Steady raters flagged |")
    for growing in (False, True):
        shares = rates(simulated(seed, growing) for seed in range(1000, 1500))
        print("|", "Growing" if growing else "Even", *(f"| {share:.1%}" for share in shares), "|")
