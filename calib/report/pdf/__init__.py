"""HTML to PDF/A: through WeasyPrint wherever it loads, since its PDFs are tagged, and else PlutoPrint."""

import contextlib
import functools
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from calib.errors import InputError
from calib.memory import spare_the_allocator
from calib.remedies import UseOption
from calib.replicates import on_cores
from calib.wording import listing

Engine = Literal["weasyprint", "plutoprint"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
CHOICE = "CALIB_PDF_ENGINE"  # in the environment, so that jobs in other processes follow it
ADD_PLUTOPRINT = 'Install calib again with PlutoPrint, as pip install ".[fast]"'
ADD_PANGO = {
    "darwin": "run brew install weasyprint",
    "linux": "run sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (on Fedora, pango)",
}
WORTH_SPREADING = 150  # PlutoPrint makes so many PDFs in the time that other processes take to start
_one_at_a_time = threading.Lock()  # neither engine's fonts are safe to share between threads


class PrintedPdf(NamedTuple):
    content: bytes | None  # None where no engine loads
    missing_letters: str = ""

    def problem(self, name: str) -> str | None:
        """What the user must be told about this PDF."""
        if self.content is None:
            fixes = ", or ".join(filter(None, [ADD_PLUTOPRINT, ADD_PANGO.get(sys.platform)]))
            return (
                f"No PDFs were made, because neither PlutoPrint nor the Pango library is installed. {fixes}."
            )
        if self.missing_letters:
            return (
                f"{name} shows empty boxes for {listing(self.missing_letters, 8)}, which no font here "
                "has. Install a font for that script, such as Noto, then run calib again."
            )
        return None


def chosen_engine() -> str:
    """Empty if the choice is left to calib."""
    chosen = os.environ.get(CHOICE, "")
    if chosen and chosen not in ENGINES:
        remedy = f"Choose {listing(ENGINES, last='or')}."
        raise InputError(f'There is no PDF engine "{chosen}".', remedy, UseOption("pdf_engine"))
    return chosen


@contextlib.contextmanager
def choosing(engine: str) -> Iterator[None]:
    before, os.environ[CHOICE] = os.environ.get(CHOICE, ""), engine
    try:
        chosen_engine()
        yield
    finally:
        os.environ[CHOICE] = before


def print_pdf(html: str, engine: str | None = None) -> PrintedPdf:
    """The page may embed pictures as data, but can read no file and reach no address."""
    engine = chosen_engine() if engine is None else engine
    with _one_at_a_time:
        printer = next(filter(None, map(_loaded, [engine] if engine else ENGINES)), None)
        if printer is None and engine:
            remedy = (
                ADD_PLUTOPRINT if engine == "plutoprint" else "It needs the Pango library. Choose PlutoPrint"
            )
            raise InputError(
                f"The PDF engine {engine} cannot be loaded.", f"{remedy}.", UseOption("pdf_engine")
            )
        return PrintedPdf(*printer(html)) if printer else PrintedPdf(None)


def print_many(pages: Sequence[str]) -> Iterable[PrintedPdf]:
    """In order, on all cores where that is quicker."""
    workers = None if _worth_spreading(len(pages)) else 1
    return on_cores(functools.partial(print_pdf, engine=chosen_engine()), pages, workers)


@contextlib.contextmanager
def printers_starting(pages: int) -> Iterator[None]:
    """While the block writes about so many pages, the processes that will print them load their engine."""
    wanted = min(pages, os.cpu_count() or 1)
    start = functools.partial(_start_printer, chosen_engine())
    started = on_cores(start, [os.getpid()] * wanted) if wanted > 1 and _worth_spreading(pages) else ()
    try:
        yield
    finally:
        with contextlib.suppress(Exception):  # the real pages meet any fault too, and report it
            list(started)


def _start_printer(engine: str, caller: int) -> None:
    own_process = os.getpid() != caller
    if own_process:
        spare_the_allocator()
    print_pdf("", engine)
    if own_process:
        gc.freeze()  # the engine's own objects need never be searched for garbage


def _worth_spreading(pages: int) -> bool:
    engine = chosen_engine()
    quick = engine == "plutoprint" or (not engine and sys.platform == "win32")
    return not quick or pages >= WORTH_SPREADING


def pdf_source(html: str) -> str:
    """All that a PDF is made from, so that choosing another engine makes it anew."""
    return html + chosen_engine()


@functools.cache
def _loaded(engine: str) -> Callable[[str], tuple[bytes, str]] | None:
    try:
        if engine == "plutoprint":
            from calib.report.pdf.pluto import printed
        else:
            from calib.report.pdf.weasy import printed
    except (ImportError, OSError):
        return None
    return printed
