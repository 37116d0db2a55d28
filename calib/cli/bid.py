"""`calib bid` and `calib simulate bid`."""

import atexit
import gc
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from calib.cli import common
from calib.cli.common import (
    AsJson,
    Categories,
    Dask,
    Ignore,
    Missing,
    NoPdf,
    Out,
    Seed,
    Workers,
    note,
    print_json,
    print_notes,
    print_table,
    say,
)
from calib.errors import InputError

app = typer.Typer()
simulate = typer.Typer()


@app.command()
def bid(
    responses: Annotated[
        Path | None, typer.Argument(help="A row per respondent: an ID, then a column per item.")
    ] = None,
    experts: Annotated[Path | None, Option(metavar="FILE", help="Relevance ratings, 1 to 4.")] = None,
    domains: Annotated[Path | None, Option(metavar="FILE", help="A table with item and domain.")] = None,
    reverse: Annotated[
        list[str] | None, Option(metavar="ITEM", help="An item that is scored backwards. Repeatable.")
    ] = None,
    categories: Categories = None,
    missing: Missing = None,
    ignore: Ignore = None,
    cuts: Annotated[
        Literal["equal", "cohen"], Option(help="Which correlations the four ratings stand for.")
    ] = "equal",
    priors: Annotated[
        Literal["robust", "paper"], Option(help="robust lets the data overrule the experts.")
    ] = "robust",
    draws: Annotated[Path | None, Option(metavar="FILE.nc", help="Save the draws for ArviZ.")] = None,
    seed: Seed = 0,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Reliability and item advice from experts and a small sample."""
    # Searching PyTensor's and Numba's objects for garbage at exit would take longer than sampling.
    atexit.register(gc.freeze)
    from calib.analyses.bid.job import develop_instrument
    from calib.analyses.bid.summary import BidSummary
    from calib.analyses.bid.tables import summary_table

    with common.progress_bar() as progress:
        result = develop_instrument(
            responses,
            experts=experts,
            domains=domains,
            reverse=reverse or (),
            **common.coding(categories, missing, ignore),
            cuts=cuts,
            priors=priors,
            seed=seed,
            progress=progress,
        )
    if draws:
        from calib.api.bid_draws import save_draws

        save_draws(result, draws)
        note(f"Wrote {draws}")
    reading = BidSummary(result)
    if as_json:
        print_json(result.to_json())
    else:
        for line in [f"{reading.title}.", *reading.sentences]:
            say(line)
        table = summary_table(result)
        print_table(table.header, table.rows, words=table.words)
        for item, why in reading.changes:
            say(f"{item.advice.capitalize()} {item.name}. {why}")
    print_notes([*reading.warnings, *result.notes])
    if out:
        from calib.analyses.bid.report import page

        common.save_report(out, "instrument", page(result), no_pdf=no_pdf)


@simulate.command("bid")
def simulate_command(
    participants: Annotated[
        str, Option("--participants", "--n", metavar="N,N", help="Sample sizes.")
    ] = "50,100,200",
    items: Annotated[str, Option(metavar="N,N", help="Numbers of items.")] = "8",
    experts: Annotated[
        str, Option(metavar="N,N", help="Sizes of the unbiased and biased panels.")
    ] = "1,2,6,16",
    panel: Annotated[int, Option(help="Size of the contaminated panel.")] = 6,
    contaminated: Annotated[str, Option(metavar="N,N", help="How many of it are biased.")] = "1,2",
    truth: Annotated[float, Option(help="Every item's true correlation with the domain.")] = 0.5,
    biased_belief: Annotated[float, Option(help="The correlation that biased experts believe.")] = 0.75,
    replicates: Annotated[int, Option(help="Simulated studies per setting.")] = 1000,
    seed: Seed = 0,
    workers: Workers = None,
    dask: Dask = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """When experts' priors help, and when they harm."""
    from calib.analyses.bid import simulation_report as report
    from calib.analyses.bid.simulation import simulate_bid

    with common.progress_bar() as progress:
        study = simulate_bid(
            participants=_whole_numbers("--participants", participants),
            items=_whole_numbers("--items", items),
            experts=_whole_numbers("--experts", experts),
            panel=panel,
            contaminated=_whole_numbers("--contaminated", contaminated),
            truth=truth,
            biased_belief=biased_belief,
            replicates=replicates,
            seed=seed,
            workers=workers,
            dask=dask,
            progress=progress,
        )
    if as_json:
        print_json(study.to_json())
    else:
        for line in report.sentences(study):
            say(line)
        for table in (report.accuracy_table(study), report.break_even_table(study)):
            print_table(table.header, table.rows, words=table.words)
    if out:
        common.save_report(out, "bid-simulation", report.page(study), no_pdf=no_pdf)


def _whole_numbers(option: str, text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f'{option} is "{text}".', "Give whole numbers with commas between, as in 8,16."
        ) from None
