"""Which parts of a weighted index a trainee's error comes from."""

from dataclasses import dataclass

import numpy as np

from calib.arrays import Floats
from calib.session.marks.frame import Frame
from calib.session.marks.joint import PAIRS

FEWEST_CASES = 5
CLEAR_LEAN = 2  # standard errors


@dataclass(frozen=True)
class ComponentError:
    """In the index's units, after weighting."""

    name: str
    bias: float
    rms: float
    share: float  # of all the components' squared errors
    direction: str  # "high", "low", or "both" where it leans neither way


def component_errors(frame: Frame, standard: Floats, trainee: Floats) -> tuple[ComponentError, ...]:
    """Largest share first. Empty unless both sides gave components."""
    if not frame.index.components:
        return ()
    errors = (trainee - standard)[frame.counted].reshape(-1, standard.shape[-1])
    names = frame.columns[1:]
    for joint in names[len(frame.index.components) :]:  # a sum serves only where its parts were not given
        apart = not np.isnan(errors[:, [frame.columns.index(name) - 1 for name in PAIRS[joint]]]).all()
        names = [name for name in names if name not in ((joint,) if apart else PAIRS[joint])]
    errors = errors[:, [frame.columns.index(name) - 1 for name in names]]
    errors = errors[~np.isnan(errors).any(axis=1)]
    if len(errors) < FEWEST_CASES:
        return ()
    bias, squares = errors.mean(axis=0), (errors**2).mean(axis=0)
    leans = np.abs(bias) > CLEAR_LEAN * errors.std(axis=0, ddof=1) / len(errors) ** 0.5
    directions = np.where(leans, np.where(bias > 0, "high", "low"), "both")
    columns = names, bias, squares**0.5, squares / (squares.sum() or 1), directions
    found = (
        ComponentError(name, *(value.item() for value in row)) for name, *row in zip(*columns, strict=True)
    )
    return tuple(sorted(found, key=lambda error: -error.share))
