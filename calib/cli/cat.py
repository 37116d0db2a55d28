"""`calib cat` and `calib simulate cat`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from calib.analyses.irt.cat.options import CatSimulationOptions, LiveOptions, ReplayOptions
from calib.cli import common
from calib.cli.common import (
    AsJson,
    NoPdf,
    Out,
    note,
    print_notes,
    print_table,
    say,
)
from calib.cli.options import Given, takes
from calib.errors import InputError

if TYPE_CHECKING:
    from calib.irt.bank import BankItem
    from calib.irt.results import AdaptiveResults, LiveStep

app = typer.Typer()
simulate = typer.Typer()

PEOPLE_PRINTED = 30


@app.command()
@takes(ReplayOptions, LiveOptions)
def cat(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """Give an adaptive test: live, or replayed on stored answers."""
    from calib.analyses.irt.bank_files import read_bank
    from calib.analyses.irt.cat.job import live_step, replay
    from calib.analyses.reading import declarations

    if given["responses"]:
        results = replay(ReplayOptions.among(given))
    elif given["class_probabilities"]:
        raise InputError("Class probabilities are for a replay.", "Give --responses too, or leave them out.")
    else:
        with declarations(LiveOptions.among(given | {"answers_so_far": {}})) as declared:
            bank = read_bank(given["bank"], declared)
        results = _interview(
            lambda answers: live_step(LiveOptions.among(given | {"bank": bank, "answers_so_far": answers}))
        )
    _present(results, out, no_pdf=no_pdf, as_json=as_json)


@simulate.command("cat")
@takes(CatSimulationOptions)
def simulate_tests(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """How far adaptive tests go wrong when they ignore latent classes."""
    from calib.analyses.irt.cat import simulation_report as report
    from calib.analyses.irt.cat.simulation import run_cat_study

    with common.progress_bar() as progress:
        result = run_cat_study(CatSimulationOptions.among(given), progress)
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
        note(f"{len(now.person.items) + 1}. {item.text or item.name} [{_offer(item)}]")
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


def _offer(item: "BankItem") -> str:
    if item.words and item.numbered:
        return ", ".join(f"{answer} {item.label(answer)}" for answer in item.choices)
    low, high = item.choices[0], item.choices[-1]
    return ", ".join(item.labels) if item.words or len(item.choices) <= high - low else f"{low}-{high}"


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
