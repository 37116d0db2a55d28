"""The PyMC model as machine code, without importing PyMC once the compile cache is warm.

Importing PyMC and rewriting the graph take longer than sampling does. So the rewritten graph is kept in
PyTensor's compile folder, beside the machine code that Numba keeps there.
"""

import hashlib
import logging
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata, resources
from typing import Any

from joblib import Memory

from calib.libraries import require

MODEL_FILES = ("model.py", "vine.py", "integral.py", "answers.py", "item_priors.py")
# PyTensor's settings are global, so threads take turns to change them.
_LINKING = threading.Lock()


@contextmanager
def pytensor_settings() -> Iterator[Any]:
    """Numba in place of a C compiler, and silence about what does not concern the user."""
    require("numba", "Analysing an instrument's responses")
    # Its warning that there is no C compiler does not apply: Numba needs none.
    logging.getLogger("pytensor.configdefaults").setLevel(logging.ERROR)
    # Numba cannot prove that a transposed array is contiguous, and says so while it compiles.
    warnings.filterwarnings("ignore", r".*np\.dot\(\) is faster on contiguous arrays")
    warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # it announces its next version
    with _LINKING:
        import pytensor

        with pytensor.config.change_flags(cxx="", floatX="float64"):
            yield pytensor


def compiled_density() -> Callable[..., Any]:
    """See `model.density_graph` for the arguments. The function keeps no state, so threads can share it."""
    with pytensor_settings() as pytensor:
        return _link(pytensor)


@cache
def _link(pytensor: Any) -> Callable[..., Any]:
    # Not in its `compiledir`, whose name spells out the processor and takes Windows past 260 characters.
    stored = Memory(pytensor.config.base_compiledir, verbose=0).cache(_pickled_graph)
    _, inputs, outputs = pickle.loads(stored(_fingerprint()))
    as_it_is = pytensor.compile.mode.Mode(linker="numba", optimizer=None)
    return pytensor.function(inputs, outputs, mode=as_it_is, accept_inplace=True).vm.jit_fn


def _pickled_graph(fingerprint: str) -> bytes:
    from calib.bid.model import density_graph

    graph = density_graph()
    for variable in graph.variables:
        variable.tag.clear()  # notes for debugging, some of which would import PyMC
    # Nodes go first, in order, so that pickle never has to recurse through the graph's whole depth.
    return pickle.dumps((graph.toposort(), graph.inputs, graph.outputs))


def _fingerprint() -> str:
    """Changes whenever the stored graph could."""
    source = b"".join((resources.files("calib.bid") / name).read_bytes() for name in MODEL_FILES)
    versions = map(metadata.version, ("pymc", "pytensor"))
    return " ".join([hashlib.sha256(source).hexdigest(), sys.version, *versions])
