"""What is printed before the day: the seating plan, and score sheets to fill in by hand."""

from collections.abc import Sequence

import numpy as np

from calib.day.seating import Seat
from calib.report.pages import render
from calib.sheets.blank import BlankTab

MOST_CASES_DRAWN = 60
MOST_COLUMNS = 20


def seating_plan(title: str, cases: Sequence[str], seats: Sequence[Seat]) -> str:
    turn = 2 * np.pi * np.arange(len(cases)) / len(cases)
    circle = (
        [
            {
                "case": case,
                "x": np.sin(angle),
                "y": -np.cos(angle),
                "seats": [n for n, seat in enumerate(seats, 1) if seat.start == at],
            }
            for at, (case, angle) in enumerate(zip(cases, turn, strict=True))
        ]
        if len(cases) <= MOST_CASES_DRAWN
        else []
    )
    rows = [[number, seat.name, cases[seat.start]] for number, seat in enumerate(seats, 1)]
    return render("session/seating.html", title=title, circle=circle, rows=rows)


def score_sheets(title: str, papers: Sequence[tuple[str, Sequence[BlankTab]]]) -> str:
    """`papers` has each trainee's name, which may be empty, and their tabs."""
    pages = [
        {"name": name, "tab": tab, "round": number, "rows": tab.rows(number), "columns": columns}
        for name, tabs in papers
        for tab in tabs
        for number in range(1, tab.rounds + 1)
        for columns in _by_page(list(tab.columns))
    ]
    return render("session/score_sheets.html", title=title, pages=pages)


def _by_page(headings: list[str]) -> list[list[str]]:
    return [headings[at : at + MOST_COLUMNS] for at in range(0, len(headings), MOST_COLUMNS)]
