"""`calib plan`."""

import typer

from calib.analyses.plan.options import PlanOptions
from calib.cli.common import (
    AsJson,
    NoPdf,
    Out,
    print_json,
    print_table,
    progress_bar,
    save_report,
    say,
)
from calib.cli.options import Given, takes

app = typer.Typer()


@app.command()
@takes(PlanOptions)
def plan(given: Given, out: Out = None, no_pdf: NoPdf = False, as_json: AsJson = False) -> None:
    """How fair a pass rule is, and how many cases it needs."""
    from calib.analyses.plan.job import plan_rules
    from calib.analyses.plan.report import PlanView, page

    with progress_bar() as progress:
        plans = plan_rules(PlanOptions.among(given), progress)
    if as_json:
        print_json(plans.to_json())
    else:
        for view in map(PlanView, plans.values()):
            say(f"{view.plan.name}: {view.headline}")
            say(view.advice)
            for label, words in view.facts:
                say(f"  {label}: {words}.")
            print_table(*view.raters)
            if view.plan.short:
                print_table(*view.short)
            print_table(*view.by_cases, words=())
    if out:
        save_report(out, "plan", page(plans), no_pdf=no_pdf)
