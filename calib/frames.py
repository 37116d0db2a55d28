"""Results as pandas tables. pandas is slow to load, so it waits until one is asked for."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from calib.strict_json import plain

if TYPE_CHECKING:
    from pandas import DataFrame

Rows = Iterable[Mapping[str, Any]]


class Tabular:
    """A result whose main table is its `rows`."""

    def rows(self) -> Rows:
        raise NotImplementedError

    def to_frame(self) -> "DataFrame":
        """Columns are named as in `to_json()`, with `_` between levels. An interval takes two."""
        from pandas import DataFrame

        return DataFrame([dict(_columns("", plain(row))) for row in self.rows()])


def _columns(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and name.rpartition("_")[2] == "ci":
        value = dict(zip(("low", "high"), value, strict=True))
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _columns(f"{name}_{key}" if name else key, part)
    else:
        yield name, value
