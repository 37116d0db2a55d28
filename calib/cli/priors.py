"""`calib priors`."""

import typer

from calib.analyses.priors.options import PriorsOptions
from calib.cli.common import AsJson, NoPdf, Out, print_json, print_notes, print_table, save_report, say
from calib.cli.options import Given, takes

app = typer.Typer()


def _print_narrow(header: list[str], rows: list[list[str]]) -> None:
    """With no SD, to fit 80 columns."""
    shown = [at for at, name in enumerate(header) if name != "SD"]
    print_table([header[at] for at in shown], ([row[at] for at in shown] for row in rows))


@app.command()
@takes(PriorsOptions)
def priors(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """Pool experts' priors and update them with a result."""
    from calib.analyses.priors.job import pool_answers
    from calib.analyses.priors.summary import PriorsSummary

    result = pool_answers(PriorsOptions.among(given))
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
