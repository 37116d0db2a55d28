"""Simulate the three-year programme in example_sessions/programme."""

import shutil
from pathlib import Path

import numpy as np

WRONG_CASE, WRONG_BY = 7, 6
DATES = [f"{year}-{day}" for year in (2025, 2026, 2027) for day in ("03-12", "10-08")]
README = """# A three-year programme (simulated)

Six PAR courses of 12 invented trainees, some of whom come back after two years.
`scripts/make_programme_example.py` simulates every value. Three things are planted in it:

- The standard of case 7 is 6 points too low.
- The tolerance was loosened from 12 to 14 in October 2026.
- Trainee 01 scores 6 points higher on coming back.

```sh
calib programme . --out report
```
"""


def write_course(folder, date, standard, scores, tolerance=12, more=""):
    """`scores` has each trainee's, by their number."""
    folder.mkdir(parents=True)
    names = [f"Trainee {number:02}" for number in scores]
    rows = zip(range(1, len(standard) + 1), standard, *scores.values(), strict=True)
    lines = [",".join(["Case", "Standard", *names]), *(",".join(f"{v:.0f}" for v in row) for row in rows)]
    (folder / "PAR.csv").write_text("\n".join(lines) + "\n")
    (folder / "roster.csv").write_text(
        "Name,ID\n" + "".join(f"{name},T{name.split()[1]}\n" for name in names)
    )
    (folder / "session.toml").write_text(
        f'id = "par-{folder.name}"\ntitle = "PAR course (simulated)"\ndate = {date}\nroster = "roster.csv"\n'
        f"valid_months = 24\n{more}\n[index.PAR]\ntolerance = {tolerance}\n"
    )
    return folder


def main(root):
    shutil.rmtree(root, ignore_errors=True)
    rng = np.random.default_rng(2025)
    truth = rng.permutation(np.linspace(8, 52, 34).round())
    standard = truth - WRONG_BY * (np.arange(1, 35) == WRONG_CASE)
    lean, sd = rng.normal(0, 1.5, 73), rng.uniform(2.5, 6, 73)
    for at, date in enumerate(DATES):
        people = [12 * at + seat + 1 - 48 * (at >= 4 and seat < 4) for seat in range(12)]
        lean[1] += 6 * (at == 4)
        scores = {n: np.maximum(truth + rng.normal(lean[n], sd[n], len(truth)), 0).round() for n in people}
        write_course(root / date[:7], date, standard, scores, 12 if at < 3 else 14)
    (root / "README.md").write_text(README)


if __name__ == "__main__":
    main(Path(__file__).parents[1] / "example_sessions" / "programme")
