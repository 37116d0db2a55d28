"""Libraries that are not made for every computer. calib installs without them, and says when it needs one."""

from importlib.util import find_spec

from calib.errors import InputError

OLDER_PYTHON = "Install calib again on Python 3.14 or earlier"
WAYS_OUT = {
    "clevercsv": f"{OLDER_PYTHON}, or save the table as .xlsx.",
    "h5py": f"{OLDER_PYTHON}.",
    "pymc": "It is not made for Macs with an Intel processor. Use calib's own sampler.",
}


def require(library: str, job: str, file: str | None = None) -> None:
    if find_spec(library) is None:
        problem = f"{job} needs the library {library}, which is not installed."
        raise InputError(problem, WAYS_OUT[library], file=file)
