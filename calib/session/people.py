"""Who is who: the names on the sheets, the roster, and earlier attempts."""

import datetime
import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from calib.errors import InputError
from calib.remedies import TakeStep
from calib.session.indices import Index
from calib.session.settings import Settings
from calib.sheets.cells import heading_key, name_key
from calib.sheets.days import read_days
from calib.sheets.roster import DATES, GROUPS, Person, split_indices
from calib.wording import listing


@dataclass(frozen=True)
class Trainee:
    name: str
    id: str | None = None
    indices: tuple[str, ...] = ()  # those that the roster expects, if it says
    listed: bool = False
    attempt: int = 1
    group: str | None = None
    date: datetime.date | None = None  # on which they sat, if the roster says


class People:
    """Everyone in a session: the roster in its order, then others as the sheets name them."""

    def __init__(self, settings: Settings, roster: Sequence[Person], typed_names: Iterable[str]) -> None:
        attempts = settings.resit.attempts if settings.resit else {}
        self._attempts = {name_key(person): attempt for person, attempt in attempts.items()}
        self._spellings = {name_key(typed): meant for typed, meant in settings.names.items()}
        self._by_key: dict[str, Trainee] = {}
        self.everyone: list[Trainee] = []

        indices = settings.known_indices()
        # Under method version 1 a column of dates was not read, and certificates were issued without it.
        dated = settings.method_version > 1
        days = read_days([person.under(DATES if dated else ()) for person in roster])
        groups: dict[str, str] = {}
        for person, day in zip(roster, days, strict=True):
            typed = " ".join(person.under(GROUPS).text.split())
            group, expected = groups.setdefault(name_key(typed), typed) or None, _expected(person, indices)
            self._add(Trainee(person.name, person.id, expected, listed=True, group=group, date=day))
        spellings: dict[str, list[str]] = defaultdict(list)
        for meant in map(self._meant, typed_names):
            spellings[name_key(meant)].append(" ".join(meant.split()))
        for key, forms in spellings.items():
            if key not in self._by_key:
                self._add(Trainee(min(forms, key=lambda form: (form.islower() or form.isupper(), form))))

    def _add(self, trainee: Trainee) -> None:
        forms = [trainee.id, f"{trainee.name} ({trainee.id})", trainee.name] if trainee.id else [trainee.name]
        keys = list(map(name_key, forms))
        trainee = replace(trainee, attempt=next(filter(None, map(self._attempts.get, keys)), 1))
        self.everyone.append(trainee)
        self._by_key |= dict.fromkeys(keys, trainee)

    def _meant(self, typed: str) -> str:
        return self._spellings.get(name_key(typed), typed)

    def find(self, typed: str) -> Trainee | None:
        """By name or by ID."""
        return self._by_key.get(name_key(self._meant(typed)))

    def named(self, typed: str) -> Trainee:
        if trainee := self.find(typed):
            return trainee
        close = resembling(typed, self.everyone)
        remedy = f"Did you mean {close}?" if close else "Look up the names."
        raise InputError(f'No trainee is called "{typed}".', remedy, TakeStep("check"), value=typed)


def resembling(typed: str, among: Iterable[Trainee]) -> str | None:
    """The likeliest name of which `typed` is a misspelling. "Trainee 2" is none of "Trainee 1"."""
    digits = re.findall(r"\d+", typed)
    names = {name_key(one.name): one.name for one in among if re.findall(r"\d+", one.name) == digits}
    words = set(heading_key(typed).split())
    # "Silva, Ana" and "Ana" are far from "Ana Silva" letter by letter.
    close = [key for key in names if words <= set(heading_key(key).split())]
    close = close if len(close) == 1 else difflib.get_close_matches(name_key(typed), names, 1, 0.7)
    return names[close[0]] if close else None


def indices_called(typed: str, indices: Mapping[str, Index]) -> list[str]:
    """By name or alias, or by a first word that several share: IOTN is both of its parts."""
    key = heading_key(typed)
    named = [name for name, index in indices.items() if key in map(heading_key, [name, *index.aliases])]
    return named or [name for name in indices if heading_key(name).split()[:1] == [key]]


def _expected(person: Person, indices: Mapping[str, Index]) -> tuple[str, ...]:
    # The list was cut at "and", slashes and the like, and so was any name that holds one.
    cut = {tuple(map(heading_key, split_indices(name))): name for name in indices}
    expected, rest = [], person.indices
    while rest:
        size = max((len(key) for key in cut if tuple(map(heading_key, rest[: len(key)])) == key), default=0)
        typed = cut[tuple(map(heading_key, rest[:size]))] if size else rest[0]
        rest = rest[size or 1 :]
        if not (names := indices_called(typed, indices)):
            raise person.cell.error(f'There is no index "{typed}".', f"The indices are {listing(indices)}.")
        expected += names
    return tuple(expected)
