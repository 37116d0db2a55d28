"""How often each rule passes simulated raters on the demo's PAR cases: `python -m benchmarks.rules`."""

import numpy as np

import calib
from calib.analyses.plan.short import try_short_test
from calib.analyses.plan.simulation import Course
from calib.files import bundled
from calib.session.criteria import judge
from calib.session.indices import Index, built_in

STANDARD = calib.check(bundled("example_sessions") / "par-icon-day").scores["PAR"].truth[:, 0]
RATERS = {"SD 4": 4, "Error of 12% of the score": 0.12 * STANDARD, "SD 5": 5, "SD 7": 7, "SD 8": 8}


def simulated(sd, raters, seed):
    errors = np.random.default_rng(seed).normal(size=(raters, len(STANDARD)))
    return np.maximum(STANDARD + sd * errors, 0).round()


def lost_by_one_correction(index, scores):
    """The share of passes that some one score, corrected to equal the standard, turns into a fail."""
    passing = scores[judge(index, STANDARD, scores).passed]
    corrected = np.where(np.eye(len(STANDARD), dtype=bool), STANDARD, passing[:, None])
    still = judge(index, STANDARD, corrected.reshape(-1, len(STANDARD))).passed
    return 1 - still.reshape(len(passing), -1).all(axis=1).mean()


def main():
    rules = [Index(tolerance=12, rule=rule) for rule in ("agreement", "limits")]
    print("| Rater | `agreement` | `limits` |\n|---|---|---|")
    for name, sd in RATERS.items():
        scores = simulated(sd, 20_000, seed=10)
        print("|", name, *(f"| {judge(rule, STANDARD, scores).passed.mean():.1%}" for rule in rules), "|")
    near = np.vstack([simulated(sd, 2000, seed=sd) for sd in (5, 6, 7)])
    lost = (f"| {lost_by_one_correction(rule, near):.1%}" for rule in rules)
    print("| Passes at SD 5 to 7 that correcting one score would lose", *lost, "|")
    print("\n| Rater | Cases on average | Passes | Same verdict as the full test |\n|---|---|---|---|")
    course = Course(built_in()["PAR"], np.sort(STANDARD)[:, None], 1, assumed=False)
    kinds = {f"SD {sd}": ("even", sd) for sd in (3, 4, 6, 8)}
    for name, (kind, sd) in (
        kinds | {"Error of 22% of the score": ("growing", 0.22 * STANDARD.mean())}
    ).items():
        one = try_short_test(course, kind, 0, sd, len(STANDARD), 40_000, seed=10)
        print(f"| {name} | {one.mean_cases:.1f} | {one.chance:.1%} | {one.same_verdict:.1%} |")


if __name__ == "__main__":
    main()
