"""Simulated data, and R's answers for it. README.md says how both were made."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent


def answers(script):
    return json.loads((FOLDER / "answers" / f"{script}.json").read_text())


def data_file(name):
    return FOLDER / "data" / f"{name}.csv"


def columns(name):
    """By heading, with NaN for a blank."""
    return np.genfromtxt(data_file(name), delimiter=",", names=True)


def table(name):
    """Rows by columns, with NaN for a blank."""
    return np.genfromtxt(data_file(name), delimiter=",", skip_header=1)


def whole_numbers(values):
    """With −1 for a blank."""
    return np.nan_to_num(values, nan=-1).astype(int)
