"""Settings that are tables, typed as a line for each entry: `Sleep: 0 to 2, critical`."""

from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter

from calib.session.indices import Bands, ItemRule
from calib.web.forms import READERS, Field, FieldError, typed, words

NUMBER, SPAN = READERS["number"][0], READERS["span"][0]


class LinesField(Field):
    def read(self) -> dict[str, Any] | None:
        table: dict[str, Any] = {}
        for line in filter(str.strip, typed(self.name).splitlines()):
            try:
                for name, value in self.entries(line):
                    if not name or name in table:
                        raise ValueError(name)
                    table[name] = value
            except ValueError:
                remedy = f"Give each name once. {self.hint}"
                raise FieldError(self.name, f'"{line[:60]}" cannot be used.', remedy) from None
        return table or None

    def shown(self, value: Any) -> str:
        return "\n".join(f"{name}: {', '.join(self.parts(entry))}" for name, entry in value.items())

    def entries(self, line: str) -> Iterator[tuple[str, Any]]:
        name, _, rest = line.rpartition(":")
        yield name.strip(), self.entry(name.strip(), words(rest))

    def entry(self, name: str, parts: list[str]) -> Any:
        if not parts:
            raise ValueError(name)
        return parts

    def parts(self, entry: Any) -> list[str]:
        return list(entry)


class BandsField(LinesField):
    def entries(self, line: str) -> Iterator[tuple[str, Any]]:
        return ((name.casefold(), bands) for name, bands in super().entries(line))

    def entry(self, name: str, parts: list[str]) -> dict[str, float]:
        bands = {band: NUMBER(bound) for band, bound in (part.rsplit(maxsplit=1) for part in parts)}
        if name.casefold() not in ("tem", "bias") or len(bands) < len(parts):
            raise ValueError(name)
        TypeAdapter(Bands).validate_python(bands)
        return bands

    def parts(self, entry: Any) -> list[str]:
        return [f"{band} {bound:.15g}" for band, bound in entry.items()]


class ItemsField(LinesField):
    def shown(self, value: Any) -> str:
        plain = not any(self.parts(rule) or set(name) & set(",:") for name, rule in value.items())
        return ", ".join(value) if plain else super().shown(value)

    def entries(self, line: str) -> Iterator[tuple[str, Any]]:
        return super().entries(line) if ":" in line else ((name, {}) for name in words(line))

    def entry(self, name: str, parts: list[str]) -> dict[str, Any]:
        rule: dict[str, Any] = {}
        for part in parts:
            match part.split(maxsplit=1):
                case [word] if word.casefold() == "critical":
                    rule["critical"] = True
                case [word, margin] if word.casefold() == "within":
                    rule["within"] = NUMBER(margin)
                case [word, alias] if word.casefold() == "also":
                    rule.setdefault("aliases", []).append(alias)
                case _:
                    rule["range"] = SPAN(part.removeprefix("range "))
        ItemRule.model_validate(rule)
        return rule

    def parts(self, entry: Any) -> list[str]:
        span = [" to ".join(f"{end:.15g}" for end in entry["range"])] if entry["range"] else []
        within = [] if entry["within"] is None else [f"within {entry['within']:.15g}"]
        return [*span, *within, *["critical"] * entry["critical"], *(f"also {a}" for a in entry["aliases"])]


ITEMS = ItemsField(
    "items",
    "Items of each case",
    "people",
    "Names with commas, or a line for each with what is its own: “Sleep: 0 to 2, within 0, critical”.",
    more=True,
)
COUNTS = LinesField("counts", "Further counts to report", "long", "A line for each: “d: B, C”.", more=True)
BANDS = BandsField(
    "bands",
    "Grades for the report",
    "long",
    "A line for tem or bias, with each grade's upper bound: “tem: good 1, poor 2”. They decide no verdict.",
    more=True,
)
