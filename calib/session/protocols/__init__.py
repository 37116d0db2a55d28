"""Starting points for other professions: a session's structure, and the thresholds to ask the trainer for."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calib.errors import InputError
from calib.remedies import UseOption
from calib.wording import listing


@dataclass(frozen=True)
class Protocol:
    title: str
    about: str
    cases: int
    index: dict[str, dict[str, Any]]  # tables as in session.toml, with no threshold
    ask: dict[str, str]  # the settings that the trainer chooses, each with what it means here
    rounds: int = 1
    duplicates: int | None = None  # how many of the cases come again in later rounds


@functools.cache
def protocols() -> dict[str, Protocol]:
    tables = tomllib.loads(Path(__file__).with_name("protocols.toml").read_text(encoding="utf-8"))
    for name, table in tables.items():
        table["index"] = {index: {"protocol": name} | own for index, own in table["index"].items()}
    return {name: Protocol(**table) for name, table in tables.items()}


def protocol_called(typed: str) -> Protocol:
    if found := protocols().get("-".join(typed.casefold().replace("_", " ").split())):
        return found
    remedy = f"Choose {listing(protocols(), last='or')}."
    raise InputError(f'There is no protocol "{typed}".', remedy, UseOption("protocol"), value=typed)


def thresholds_asked(protocol: str | None) -> dict[str, str]:
    return protocols()[protocol].ask if protocol and protocol in protocols() else {}
