"""The same model through `pymc.sample`: slow, but a check on calib's own sampler that shares none of it."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
from scipy.special import logit

from calib.arrays import Floats
from calib.bid.item_priors import ItemPriors
from calib.bid.posterior import Posterior
from calib.bid.sampler import REPORT_EVERY, Effort
from calib.libraries import require

CHAINS = 4
# PyTensor's settings are global, so threads take turns to change them.
_TURN = threading.Lock()


@contextmanager
def pytensor_settings() -> Iterator[None]:
    """No C compiler, and silence about what does not concern the user."""
    require("pymc", "PyMC's sampler")
    # Its warning that there is no C compiler does not apply: Numba needs none.
    logging.getLogger("pytensor.configdefaults").setLevel(logging.ERROR)
    # Numba cannot prove that a transposed array is contiguous, and says so while it compiles.
    warnings.filterwarnings("ignore", r".*np\.dot\(\) is faster on contiguous arrays")
    warnings.filterwarnings("ignore", "Loop fusion failed")  # which costs only a little speed
    warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # it announces its next version
    with _TURN:
        import pytensor

        with pytensor.config.change_flags(cxx="", floatX="float64"):
            yield


def sample_with_pymc(
    posterior: Posterior,
    prior: ItemPriors,
    mode: Floats,
    effort: Effort,
    rng: np.random.Generator,
    report: Callable[[int, int], None],
) -> tuple[Floats, int]:
    """Returns what `sampler.sample` does, with as many draws in all."""
    warm_up, draws, moves = 500 + effort.warm_up, effort.chains * effort.draws // CHAINS, count()

    def moved(**_: Any) -> None:
        if (done := next(moves)) % REPORT_EVERY == 0:
            report(done, CHAINS * (warm_up + draws))

    with pytensor_settings():
        import pymc as pm

        from calib.bid.model import participant_model

        with participant_model(posterior, prior) as model:
            names = [variable.name for variable in model.value_vars]
            trace = pm.sample(
                draws,
                tune=warm_up,
                chains=CHAINS,
                cores=1,
                nuts_sampler="pymc",
                target_accept=effort.acceptance,
                init="adapt_diag",
                initvals=dict(zip(names, filter(len, posterior.split(mode)), strict=True)),
                random_seed=rng,
                callback=moved,
                quiet=True,
                compute_convergence_checks=False,
                compile_kwargs={"mode": "NUMBA"},
            )
    parts = [trace.posterior[variable.name].to_numpy() for variable in model.free_RVs]
    if parts[0].shape[:2] != (CHAINS, draws):  # PyMC swallows an interruption
        raise KeyboardInterrupt
    report(1, 1)
    positions = np.concatenate(parts, axis=2)
    positions[..., : posterior.pairs] = logit(positions[..., : posterior.pairs])
    return positions, int(trace.sample_stats["diverging"].sum())
