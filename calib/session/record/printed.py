"""What a certificate says. The page is drawn from these facts, and a change to any gives a new code."""

import calendar
import datetime
from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from calib.session.indices import Index
from calib.session.people import Trainee
from calib.session.record.values import changed_values
from calib.session.rule.method import EARLIER_DEFAULTS
from calib.session.settings import Settings

LATER_SETTINGS = ("standard", "each_case", "own_margins", "positive")


class Passed(BaseModel):
    model_config = ConfigDict(frozen=True)

    rule: dict[str, Any]  # only what decides the verdict
    title: str | None = None
    unit: str | None = None
    ruled_by: str | None = None
    stopped: tuple[int, int] | None = None  # in a short test: the cases scored, and all the cases


class Printed(BaseModel):
    """To print another fact, add it here with a default, which leaves earlier codes as they are.

    One that has the name of a setting is filled in from it.
    """

    model_config = ConfigDict(frozen=True)

    holder: str
    indices: dict[str, Passed]
    holder_id: str | None = None
    title: str | None = None
    date: datetime.date | None = None
    trainer: str | None = None
    issuer: str | None = None
    valid_months: int | None = None
    hours: float | None = None
    signature_picture: str | None = None  # the start of its hash

    @classmethod
    def of(
        cls,
        settings: Settings,
        trainee: Trainee,
        passed: Mapping[str, str | None],
        stops: Mapping[str, tuple[int, int] | None] | None = None,
    ) -> Self:
        """`passed` has each index that was passed, and who ruled so if anyone did."""
        known = settings.known_indices()
        indices = {
            name: Passed(
                rule=_rule(index),
                title=index.title,
                unit=index.unit,
                ruled_by=by,
                stopped=(stops or {}).get(name),
            )
            for name, by in passed.items()
            if (index := known.get(name))
        }
        shared = settings.model_dump(include=set(cls.model_fields)) | {"date": trainee.date or settings.date}
        return cls.model_validate(
            shared | {"holder": trainee.name, "holder_id": trainee.id, "indices": indices}
        )

    @property
    def facts(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def expires(self) -> datetime.date | None:
        return months_after(self.date, self.valid_months) if self.date and self.valid_months else None

    def changes_to(self, later: "Printed") -> Iterator[str]:
        """Each fact that reads differently on a later certificate, apart from indices gained or lost."""

        def shared(one: Printed) -> dict[str, Any]:
            facts = one.facts
            own = {name: passed.pop("rule") | passed for name, passed in facts.pop("indices").items()}
            return facts | {name: own[name] for name in self.indices if name in later.indices}

        for path, old, new in changed_values(shared(self), shared(later)):
            yield f"{' '.join(path).replace('_', ' ')}: {old} → {new}"


def _rule(index: Index) -> dict[str, Any]:
    """A setting that came after the first codes is left out while it is unused, so that no code changes."""
    keys = [key for one in index.requirements for key in (one.setting, *one.qualifiers)]
    values = {key: getattr(index, key) for key in (*keys, "standard", "each_case")}
    return {
        key: float(value) if type(value) is int else value
        for key, value in values.items()
        if (key, value) not in EARLIER_DEFAULTS[1].items() and (value or key not in LATER_SETTINGS)
    }


def months_after(date: datetime.date, months: int) -> datetime.date:
    year, month = divmod(date.year * 12 + date.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(date.day, calendar.monthrange(year, month + 1)[1]))
