"""`calib simulate`."""

import typer

from calib.cli import bid, cat

studies = typer.Typer(help="Repeat the papers' simulation studies with your settings.", no_args_is_help=True)
studies.add_typer(bid.simulate)
studies.add_typer(cat.simulate)

app = typer.Typer()
app.add_typer(studies, name="simulate")
