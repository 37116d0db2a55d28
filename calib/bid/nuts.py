"""The same model through `pymc.sample`: slow, but a check on calib's own sampler that shares none of it."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from scipy.special import logit

from calib.arrays import Floats
from calib.bid.compiled import pytensor_settings
from calib.bid.item_priors import ItemPriors
from calib.bid.posterior import Posterior
from calib.bid.sampler import REPORT_EVERY, Effort

CHAINS = 4


def sample_with_pymc(
    posterior: Posterior,
    prior: ItemPriors,
    mode: Floats,
    effort: Effort,
    rng: np.random.Generator,
    report: Callable[[int, int], None],
) -> tuple[Floats, int]:
    """Returns what `sampler.sample` does, with as many draws in all."""
    warm_up, draws, moves = 500 + effort.warm_up, 2 * effort.draws, count()

    def moved(**_: Any) -> None:
        if (done := next(moves)) % REPORT_EVERY == 0:
            report(done, CHAINS * (warm_up + draws))

    with pytensor_settings():
        import pymc as pm

        from calib.bid.model import model_of

        with model_of(*posterior.inputs([prior])) as model:
            names = [variable.name for variable in model.value_vars]
            trace = pm.sample(
                draws,
                tune=warm_up,
                chains=CHAINS,
                cores=1,
                nuts_sampler="pymc",
                target_accept=effort.acceptance,
                init="adapt_diag",
                initvals=dict(zip(names, posterior.split(mode[:, None]), strict=True)),
                random_seed=rng,
                callback=moved,
                quiet=True,
                compute_convergence_checks=False,
                compile_kwargs={"mode": "NUMBA"},
            )
    shares, *others = (trace.posterior[variable.name].to_numpy()[..., 0] for variable in model.free_RVs)
    if shares.shape[:2] != (CHAINS, draws):  # PyMC swallows an interruption
        raise KeyboardInterrupt
    report(1, 1)
    return np.concatenate([logit(shares), *others], axis=2), int(trace.sample_stats["diverging"].sum())
