"""Simulated classes of any size, for timing."""

import datetime
from pathlib import Path

import numpy as np

import calib
from calib.sheets.writing import workbook_bytes

SCALES = {"PAR": (3, 55, 0, 3.2), "ICON": (15, 110, 7, 5)}
SIGNED = {"by": "Lead", "reason": "Timing"}


def class_rows(trainees: int, cases: int, seed: int = 11) -> dict[str, list[list[object]]]:
    """Raters of mixed skill, some of whose errors grow with the score. Every class has the same cases."""
    random, tabs = np.random.default_rng(seed), {}
    for name, (low, high, least, sd) in SCALES.items():
        standard = np.random.default_rng(high).integers(low, high, cases)
        size = sd * random.uniform(0.6, 1.9, (trainees, 1))
        size = size * np.where(random.random((trainees, 1)) < 0.3, standard / standard.mean(), 1)
        scores = np.clip(standard + random.normal(random.normal(0, 1, (trainees, 1)), size), least, 128)
        table = np.column_stack([np.arange(1, cases + 1), standard, scores.round().T]).astype(int)
        tabs[name] = [["Case", "Standard", *(f"Trainee {n + 1}" for n in range(trainees))], *table.tolist()]
    return tabs


def write_class(folder: Path, tabs: dict[str, list[list[object]]], settings: str = "") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scores.xlsx").write_bytes(workbook_bytes(tabs))
    (folder / "session.toml").write_text(settings)
    return folder


def settled(folder: Path, trainees: int, course: int = 0, *, pdf: bool) -> Path:
    """A session with a roster, run and ready to seal. Each trainee comes to two courses in a row."""
    date = datetime.date(2026, 12, 1) - datetime.timedelta(weeks=course)
    settings = f'title = "Course {course}"\ndate = {date}\nvalid_months = 24\nroster = "roster.csv"\n'
    write_class(folder, class_rows(trainees, 30, seed=course), settings)
    people = "".join(f"Trainee {n},T{course // 2}-{n},t{n}@example.org\n" for n in range(1, trainees + 1))
    (folder / "roster.csv").write_text(f"Name,ID,Email\n{people}")
    for finding in calib.check(folder).open_findings:
        if finding.holds:
            calib.dismiss_finding(folder, finding.id, **SIGNED)
    calib.run(folder, pdf=pdf)
    return folder
