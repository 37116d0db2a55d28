"""`calib priors`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from calib.cli.common import AsJson, NoPdf, Out, print_json, print_notes, print_table, save_report, say

app = typer.Typer()
Interval = tuple[float, float] | None


def _print_narrow(header: list[str], rows: list[list[str]]) -> None:
    """With no SD, to fit 80 columns."""
    shown = [at for at, name in enumerate(header) if name != "SD"]
    print_table([header[at] for at in shown], ([row[at] for at in shown] for row in rows))


@app.command()
def priors(
    file: Annotated[
        Path, typer.Argument(help="One row per expert: mean and sd, points over bins, or quartiles.")
    ],
    estimate: Annotated[float | None, Option(help="The observed result.")] = None,
    se: Annotated[float | None, Option(help="Its standard error.")] = None,
    interval: Annotated[
        Interval, Option(metavar="LOW HIGH", help="Its 95% interval, instead of --se.")
    ] = None,
    benefit: Annotated[
        Literal["below", "above"] | None,
        Option(help="The side of --null that is good. Needed with a result."),
    ] = None,
    null: Annotated[float, Option(help="The value that means no effect.")] = 0.0,
    pilot: Annotated[float | None, Option(help="A pilot's estimate, as an objective prior.")] = None,
    pilot_se: Annotated[float | None, Option(help="Its standard error.")] = None,
    pilot_interval: Annotated[Interval, Option(metavar="LOW HIGH", help="Its 95% interval.")] = None,
    n: Annotated[int | None, Option(help="Observations behind the result, in all arms together.")] = None,
    outcome_sd: Annotated[
        float | None, Option(help="Instead of --n: the SD in a trial of two equal arms.")
    ] = None,
    power: Annotated[float, Option(help="Power for the sample size.")] = 0.8,
    robust_weight: Annotated[float, Option(help="The robust prior's vague share.")] = 0.2,
    where: Annotated[
        list[str] | None,
        Option(metavar="FILTER", help='Keep experts by "role!=resident" or "years>=5". Repeatable.'),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Pool by this column. [default: group]")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="Weight the experts by this column.")
    ] = None,
    form: Annotated[
        Literal["normal", "bins", "quartiles"] | None,
        Option(help="Build the main pools from this form alone."),
    ] = None,
    quantity: Annotated[str, Option(help="What was asked about, for the charts.")] = "Effect",
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Pool experts' priors and update them with a result."""
    from calib.analyses.priors.job import pool_priors
    from calib.analyses.priors.summary import PriorsSummary

    result = pool_priors(
        file,
        estimate=estimate,
        se=se,
        interval=interval,
        benefit=benefit,
        null=null,
        pilot=pilot,
        pilot_se=pilot_se,
        pilot_interval=pilot_interval,
        n=n,
        outcome_sd=outcome_sd,
        power=power,
        robust_weight=robust_weight,
        where=where or (),
        group=group,
        weights=weights,
        form=form,
        quantity=quantity,
    )
    reading = PriorsSummary(result)
    if as_json:
        print_json(result.to_json())
    else:
        for line in [f"{reading.title}.", *reading.sentences, reading.direction]:
            say(line)
        _print_narrow(*reading.priors)
        if result.flat:
            say("After the data:")
            _print_narrow(*reading.posteriors)
        for label, words in reading.implications:
            say(f"{label}. {words}")
    print_notes([*reading.warnings, *result.notes])
    if out:
        from calib.analyses.priors.report import page

        save_report(out, "priors", page(result), no_pdf=no_pdf)
