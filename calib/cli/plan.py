"""`calib plan`."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from calib.cli.common import (
    AsJson,
    Categories,
    Nominal,
    NoPdf,
    Out,
    Seed,
    comma_list,
    print_json,
    print_table,
    progress_bar,
    save_report,
    say,
)
from calib.errors import InputError

app = typer.Typer()


@app.command()
def plan(
    session: Annotated[Path | None, typer.Argument(help="Use this session's rules and cases.")] = None,
    index: Annotated[
        str | None, Option(metavar="NAME", help="One of its indices, or a built-in one.")
    ] = None,
    cases: Annotated[int | None, Option(help="The number of cases. [default: the session's, or 30]")] = None,
    tolerance: Annotated[float | None, Option(help="The limits of agreement must lie within this.")] = None,
    max_bias: Annotated[float | None, Option(help="The largest mean difference allowed.")] = None,
    max_rms: Annotated[float | None, Option(help="The largest root mean square error allowed.")] = None,
    categories: Categories = None,
    nominal: Nominal = False,
    min_kappa: Annotated[float | None, Option(help="The least kappa allowed.")] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Any other setting of an index. Repeatable."),
    ] = None,
    span: Annotated[
        tuple[float, float] | None, Option(metavar="LOW HIGH", help="Spread the cases over these scores.")
    ] = None,
    good: Annotated[float | None, Option(help="The true SD (or kappa) of a rater who should pass.")] = None,
    poor: Annotated[float | None, Option(help="The true SD (or kappa) of a rater who should fail.")] = None,
    target: Annotated[float, Option(help="The most that either mistake may happen.")] = 0.05,
    seed: Seed = 0,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """How fair a pass rule is, and how many cases it needs."""
    from calib.analyses.plan.job import plan
    from calib.analyses.plan.report import PlanView, page

    given = {
        "tolerance": tolerance,
        "max_bias": max_bias,
        "max_rms": max_rms,
        "categories": comma_list(categories),
        "nominal": nominal or None,
        "min_kappa": min_kappa,
    }
    rule = {key: value for key, value in given.items() if value is not None} | dict(
        map(_setting, settings or ())
    )
    with progress_bar() as progress:
        plans = plan(
            session,
            index=index,
            rule=rule,
            cases=cases,
            span=span,
            good=good,
            poor=poor,
            target=target,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print_json(plans.to_json())
    else:
        for view in map(PlanView, plans.values()):
            say(f"{view.plan.name}: {view.headline}")
            say(view.advice)
            for label, words in view.facts:
                say(f"  {label}: {words}.")
            print_table(*view.raters)
            print_table(*view.by_cases, words=())
    if out:
        save_report(out, "plan", page(plans), no_pdf=no_pdf)


def _setting(text: str) -> tuple[str, Any]:
    """Values are written as in session.toml, but a plain word needs no quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(
            f'"{text}" is not a setting.', "Write it as KEY=VALUE, such as max_sd=5.", value=text
        )
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value
