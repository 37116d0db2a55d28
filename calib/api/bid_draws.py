"""Posterior draws in the NetCDF layout that ArviZ reads."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from calib.bid.participants import Draws
from calib.bid.result import BidResult
from calib.errors import InputError
from calib.files import write_whole
from calib.libraries import require

DRAWS_FORMAT = 1


def save_draws(result: BidResult, path: str | os.PathLike[str]) -> None:
    """For `arviz.from_netcdf(path)`, which gives the groups `posterior` and `data_only`."""
    if Path(path).suffix.lower() != ".nc":  # also keeps them from replacing a table
        raise InputError("Draws are saved as NetCDF.", "Give a name that ends in .nc.", file=str(path))
    if result.fits is None:
        raise InputError("There are no draws to save.", "Only responses are sampled; give those too.")
    require("h5py", "Saving draws")
    fits = {"posterior": result.fits.main, "data_only": result.fits.data_only}
    tree = xarray.DataTree.from_dict({group: _dataset(result, fit.draws) for group, fit in fits.items()})
    write_whole(Path(path), bytes(tree.to_netcdf(engine="h5netcdf")))


def _dataset(result: BidResult, draws: Draws) -> xarray.Dataset:
    sampled = "chain", "draw"
    variables: dict[str, Any] = {
        "rho": ((*sampled, "item"), draws.rho),
        "entire_reliability": (sampled, draws.entire_reliability),
        "domain_reliability": ((*sampled, "domain"), draws.domain_reliability),
    }
    labels: dict[str, Any] = dict(zip(sampled, map(np.arange, draws.entire_reliability.shape), strict=True))
    labels |= {"item": [item.name for item in result.items], "domain": result.domains}
    if result.domain_pairs:
        variables["domain_correlation"] = (*sampled, "pair"), draws.correlations
        labels["pair"] = [" with ".join(pair) for pair in result.domain_pairs]
    facts = {
        "calib_format": DRAWS_FORMAT,
        "cuts": result.cuts,
        "priors": result.priors,
        "seed": str(result.seed),
    }
    return xarray.Dataset(variables, labels, facts | {"divergences": draws.convergence.divergences})
