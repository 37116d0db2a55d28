"""`calib cat` and `calib simulate cat`."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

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
    print_notes,
    print_table,
    say,
)
from calib.errors import InputError

if TYPE_CHECKING:
    from calib.api.cat import AdaptiveResults, LiveStep

app = typer.Typer()
simulate = typer.Typer()

PEOPLE_PRINTED = 30
BANK_HELP = "A model saved by `calib irt --save`, or a table: item, a, b1, b2, ..."
TargetSe = Annotated[float, Option("--se", help="Stop once the standard error is this small.")]
MaxItems = Annotated[int, Option(help="Stop after this many questions.")]
FirstItem = Annotated[
    str | None, Option(metavar="ITEM", help="Start with this item. [default: the most informative]")
]


@app.command()
def cat(
    bank: Annotated[Path, Argument(help=BANK_HELP)],
    responses: Annotated[
        Path | None, Option(metavar="FILE", help="Replay these stored answers, instead of asking.")
    ] = None,
    target_se: TargetSe = 0.2,
    max_items: MaxItems = 10,
    first_item: FirstItem = None,
    conventional: Annotated[
        bool, Option("--conventional", help="Ignore a mixture's classes, and use its one-class model.")
    ] = False,
    class_probabilities: Annotated[
        Path | None, Option(metavar="FILE", help="For a replay: each person's known class probabilities.")
    ] = None,
    categories: Categories = None,
    missing: Missing = None,
    ignore: Ignore = None,
    name: Annotated[str, Option(help="Who is taking a live test.")] = "Respondent",
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Give an adaptive test: live, or replayed on stored answers."""
    from calib.api.bank import open_bank
    from calib.api.cat import adaptive_test, next_question

    if responses:
        results = adaptive_test(
            bank,
            responses,
            target_se=target_se,
            max_items=max_items,
            first_item=first_item,
            conventional=conventional,
            class_probabilities=class_probabilities,
            **common.coding(categories, missing, ignore),
        )
    elif class_probabilities:
        raise InputError("Class probabilities are for a replay.", "Give --responses too, or leave them out.")
    else:
        step = functools.partial(
            next_question,
            open_bank(bank),
            target_se=target_se,
            max_items=max_items,
            first_item=first_item,
            conventional=conventional,
            name=name,
        )
        results = _interview(step)
    _present(results, out, no_pdf=no_pdf, as_json=as_json)


@simulate.command("cat")
def simulate_tests(
    bank: Annotated[Path | None, Argument(help=f"{BANK_HELP} [default: a simulated example]")] = None,
    responses: Annotated[
        Path | None, Option(metavar="FILE", help="Pick the people from these answers, as the paper does.")
    ] = None,
    people: Annotated[int, Option(help="People in each data set.")] = 1000,
    datasets: Annotated[int, Option("--datasets", "--replicates", help="Data sets to simulate.")] = 100,
    target_se: TargetSe = 0.2,
    max_items: MaxItems = 10,
    first_item: FirstItem = None,
    categories: Categories = None,
    missing: Missing = None,
    ignore: Ignore = None,
    seed: Seed = 0,
    workers: Workers = None,
    dask: Dask = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """How far adaptive tests go wrong when they ignore latent classes."""
    from calib.analyses.irt.cat import simulation_report as report
    from calib.api.cat_simulation import simulate_cat

    with common.progress_bar() as progress:
        result = simulate_cat(
            bank,
            responses,
            people=people,
            datasets=datasets,
            target_se=target_se,
            max_items=max_items,
            first_item=first_item,
            **common.coding(categories, missing, ignore),
            seed=seed,
            workers=workers,
            dask=dask,
            progress=progress,
        )
    if as_json:
        common.print_json(result.to_json())
    else:
        say(f"{report.finding(result)}. {report.explanation(result)}")
        print_table(*report.summary_rows(result))
        print_table(*report.difference_rows(result))
    print_notes(result.notes)
    if out:
        common.save_report(out, "cat-simulation", report.page(result), no_pdf=no_pdf)


def _interview(step: Callable[[dict[str, str]], "LiveStep"]) -> "AdaptiveResults":
    """Questions go to standard error, so that standard output holds only the result."""
    answers: dict[str, str] = {}
    now = step(answers)
    note("Type each answer and press Enter. Enter alone skips a question, and q ends the test.")
    while item := now.question:
        note(f"{len(now.person.items) + 1}. {item.text or item.name} [{item.choices[0]}-{item.choices[-1]}]")
        typed = sys.stdin.readline()
        if not typed or typed.strip().lower() == "q":
            print_notes(["The test was ended early, so the score is less precise than was asked for."])
            break
        try:
            now = step({**answers, item.name: typed.strip()})
        except InputError as error:
            note(str(error))
        else:
            answers[item.name] = typed.strip()
    return now.so_far


def _present(results: "AdaptiveResults", out: Path | None, *, no_pdf: bool, as_json: bool) -> None:
    from calib.analyses.irt.cat import report

    if as_json:
        common.print_json(results.to_json())
    else:
        say(f"{report.finding(results)}.")
        say(f"{report.KINDS[results.kind]} {report.rules_in_words(results.bank, results.rules)}")
        print_table(*report.people_rows(results, PEOPLE_PRINTED), words=(0, 1))
        if len(results.people) > PEOPLE_PRINTED:
            say(f"These are the first {PEOPLE_PRINTED}. Use --out or --json for everyone.")
    print_notes(results.notes)
    if out:
        from calib.analyses.irt.workbooks import adaptive_workbook

        common.save_report(out, "adaptive-test", report.page(results), no_pdf=no_pdf)
        common.save_workbook(out / "adaptive-test.xlsx", adaptive_workbook(results))
