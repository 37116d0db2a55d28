"""`calib agree`."""

import typer

from calib.analyses.agree.options import AgreeOptions
from calib.cli.common import (
    AsJson,
    NoPdf,
    Out,
    print_json,
    print_notes,
    print_table,
    save_report,
    say,
)
from calib.cli.options import Given, takes

app = typer.Typer()


@app.command()
@takes(AgreeOptions)
def agree(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """Agreement statistics for any table of ratings. No verdicts."""
    from calib.analyses.agree.job import compare_ratings
    from calib.analyses.agree.report import ComparisonView, page

    result = compare_ratings(AgreeOptions.among(given))
    view = ComparisonView(result)
    if as_json:
        print_json(result.to_json())
    else:
        say(f"{view.subtitle}.")
        say(result.taken)
        say(view.headline)
        if view.sloped_limits:
            say("Log and regression limits change along the scale, and are given at the mean score.")
        panel = view.panel and (view.panel.header[:3], [row[:3] for row in view.panel.rows])
        tables = view.raters, view.at_cutoff, panel, view.pairs, view.repeatability, view.replicates
        for table in filter(None, tables):
            print_table(*table)
    print_notes(view.warnings)
    if out:
        save_report(out, "agreement", page(result), no_pdf=no_pdf)
