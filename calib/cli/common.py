"""Options and output that the commands share. Users' text is never read as Rich markup."""

import contextlib
import datetime
import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from calib import strict_json
from calib.progress import Progress
from calib.remedies import with_directions

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of the summary.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write the HTML and PDF report here.")]
NoPdf = Annotated[bool, typer.Option("--no-pdf", help="Write HTML but no PDF.")]
Date = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The date on the certificates."),
]
Trainer = Annotated[str | None, typer.Option(metavar="NAME", help="Who signs the certificates.")]

COLOURS = {"pass": "green", "fail": "red", "incomplete": "yellow", "review": "yellow"}
GAP = 3  # characters between columns
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@functools.cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    class Persistent(Console):
        def on_broken_pipe(self) -> None:
            """After `| head` has read enough, the reports must still be written."""
            self.quiet = True
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())

    return Persistent(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", *, stderr: bool = False) -> None:
    """A line of the summary."""
    console(stderr=stderr).print(_CONTROL_CODES.sub("", text), soft_wrap=True)


def note(text: str) -> None:
    """A line for the user that is no part of the result."""
    say(with_directions(text), stderr=True)


def print_notes(lines: Iterable[str]) -> None:
    """An analysis's cautions."""
    for line in lines:
        note(f"Note: {with_directions(line)}")


def comma_list(text: str | None) -> list[str] | None:
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]


def print_json(document: Any) -> None:
    try:
        typer.echo(strict_json.dumps(document))
    except BrokenPipeError:
        console().on_broken_pipe()


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, words: Sequence[int] = (0,)) -> None:
    """`words` lists the columns that hold words; the rest hold figures."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    def text(value: str) -> Text:
        return Text(_CONTROL_CODES.sub("", value), COLOURS.get(value.partition(" ")[0], ""))

    rows = list(rows)
    for widths in _fitted(header, rows, words):
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for column, width in widths.items():
            justify: Literal["left", "right"] = "left" if column in words else "right"
            table.add_column(text(header[column]), justify=justify, overflow="fold", width=width)
        for row in rows:
            table.add_row(*(text(row[column]) for column in widths))
        console().print(table)


def _fitted(
    header: Sequence[str], rows: list[Sequence[str]], words: Sequence[int]
) -> Iterator[dict[int, int]]:
    """Widths by column, at which lines break only between words, and never in a figure.

    Columns that do not fit even so go on in a further table, which repeats the first column.
    """
    from rich.cells import cell_len

    least, whole = [], []
    for at, name in enumerate(header):
        cells = [row[at] for row in rows]
        unbroken = " ".join(cells).split() if at in words else cells
        least.append(max(map(cell_len, [*name.split(), *unbroken, " "])))
        whole.append(max(map(cell_len, [name, *cells, " "])))

    def widths(columns: list[int], most: int) -> dict[int, int]:
        return {at: max(least[at], min(whole[at], most)) for at in columns}

    def fits(columns: list[int], most: int = 0) -> bool:
        return sum(widths(columns, most).values()) + GAP * len(columns) - 1 <= console().width

    tables = [[0]]
    for at in range(1, len(header)):
        if tables[-1] != [0] and not fits([*tables[-1], at]):
            tables.append([0])
        tables[-1].append(at)
    for columns in tables:
        yield widths(
            columns, next((most for most in range(console().width, 0, -1) if fits(columns, most)), 0)
        )


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar per stage on standard error, which appears only once a stage reports."""
    from rich import progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
    errors = console(stderr=True)
    bars = progress.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    tasks: dict[str, progress.TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    try:
        yield update
    finally:
        if tasks and errors.is_terminal:
            bars.stop()


def save_report(folder: Path, stem: str, html: str, *, no_pdf: bool) -> None:
    """Write an analysis's report, and say where it is."""
    from calib.report.pages import write_report

    written = write_report(folder, stem, html, pdf=not no_pdf)
    for line in [*written.notes, *(f"Wrote {path}" for path in written.files)]:
        note(line)


def save_workbook(path: Path, content: bytes) -> None:
    from calib.files import write_whole

    write_whole(path, content)
    note(f"Wrote {path}")
