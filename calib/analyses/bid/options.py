"""What can be asked of BID and of its simulation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from calib.analyses.options import (
    ABOVE_ZERO,
    ANSWERS,
    AnswerOptions,
    Dask,
    Option,
    Options,
    Seed,
    Workers,
)

if TYPE_CHECKING:
    from calib.bid.experts import Cuts, Priors
    from calib.bid.sampler import Sampler
    from calib.sheets.table import Source

FEWEST_ITEMS_IN_DOMAIN, MOST_ITEMS = 3, 100
FEWEST_RESPONDENTS, MOST_EXPERTS = 10, 100
CUTS = {"equal": "Equal steps of correlation", "cohen": "Cohen's small, medium and large"}
SAMPLERS = {"hmc": "hmc: calib's own", "nuts": "nuts: PyMC's"}
PRIORS = {
    "robust": "Robust: the data can overrule the experts",
    "paper": "As in the paper: experts count in full",
}


class BidOptions(AnswerOptions):
    responses: Annotated[
        "Source | None",
        Option("Participants' answers", "file", ANSWERS, setting="responses", positional=True),
    ] = None
    experts: Annotated[
        "Source | None",
        Option(
            "Experts' ratings",
            "file",
            "Each item's relevance, from 1 to 4. Either file will do.",
            setting="experts",
        ),
    ] = None
    domains: Annotated[
        "Source | Mapping[str, str] | None",
        Option("Domains, from a file", "file", "The columns item and domain.", setting="domains"),
    ] = None
    reverse: Annotated[
        Iterable[str],
        Option("Items that are scored backwards", "repeated", setting="reverse", metavar="ITEM"),
    ] = ()
    cuts: Annotated[
        "Cuts",
        Option("Cut points", "choice", "What the four ratings stand for.", choices=CUTS, setting="cuts"),
    ] = "equal"
    priors: Annotated[
        "Priors", Option("Priors", "choice", "How far the experts count.", choices=PRIORS, setting="priors")
    ] = "robust"
    sampler: Annotated[
        "Sampler",
        Option("Sampler", "choice", "nuts is slower, and serves as a check.", choices=SAMPLERS, more=True),
    ] = "hmc"
    seed: Seed = 0


class BidSimulationOptions(Options):
    participants: Annotated[
        Sequence[int],
        Option("Number of participants", "counts", between=(FEWEST_RESPONDENTS, 100_000), aliases=("n",)),
    ] = (50, 100, 200)
    items: Annotated[
        Sequence[int], Option("Number of items", "counts", between=(FEWEST_ITEMS_IN_DOMAIN, MOST_ITEMS))
    ] = (8,)
    experts: Annotated[
        Sequence[int],
        Option(
            "Number of experts", "counts", "In the unbiased and biased panels.", between=(1, MOST_EXPERTS)
        ),
    ] = (1, 2, 6, 16)
    panel: Annotated[int, Option("Size of the contaminated panel", "whole", between=(1, MOST_EXPERTS))] = 6
    contaminated: Annotated[
        Sequence[int],
        Option("Number of biased experts", "counts", "In that panel.", between=(0, MOST_EXPERTS)),
    ] = (1, 2)
    truth: Annotated[
        float,
        Option(
            "True correlation",
            "number",
            "Of every item with the domain.",
            between=(ABOVE_ZERO, 0.99),
            advice="Give one above 0, and up to 0.99.",
        ),
    ] = 0.5
    biased_belief: Annotated[
        float, Option("Correlation that biased experts believe", "number", between=(0, 0.99))
    ] = 0.75
    replicates: Annotated[
        int, Option("Number of replicates", "whole", "Simulated studies per setting.", between=(2, 100_000))
    ] = 1000
    seed: Seed = 0
    workers: Workers = None
    dask: Dask = None

    def __post_init__(self) -> None:
        super().__post_init__()
        described = self.described
        for name in ("participants", "items", "experts"):
            if not getattr(self, name):
                raise described[name].refusal("missing", "Give at least one.")
        if (most := max(self.contaminated, default=0)) > self.panel:
            raise described["contaminated"].refusal(str(most), f"Give a whole number from 0 to {self.panel}.")
