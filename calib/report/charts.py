"""The chart layer. Describe a `Chart`; a template draws it with `{{ chart(c) }}` from parts.html.

>>> from calib.report.marks import Points, Rule
>>> drawing = Chart("Errors", Axis("Score"), Axis("Error"), [Rule(y=0), Points([1, 2], [3, -1])]).draw()
>>> len(drawing.paths)
2
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from calib.arrays import Floats
from calib.report.labels import shortened
from calib.report.marks import GREY, INK, Labels, Mark
from calib.wording import exact

THIRD, HALF, FULL = 218, 330, 672  # widths that fill a printed page three, two or one to a row
LETTER_WIDTH = 5.3
LINE_HEIGHT = 14
LONGEST_CATEGORY = 26


@dataclass(frozen=True)
class Axis:
    """Covers the marks, unless `low` or `high` fixes an end. `categories` run left to right, or downwards."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    categories: Sequence[str] = ()
    ticks: Sequence[float] | None = None  # empty for none
    whole: bool = False  # ticks at whole numbers only
    suffix: str = ""


class Text(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "middle"
    colour: str = GREY
    upright: bool = False

    @property
    def joined(self) -> bool:
        """WeasyPrint sets SVG text letter by letter, which spoils Arabic, Hebrew, Indic and Thai."""
        return not self.text.isascii() and any(
            unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter).startswith("M")
            for letter in self.text
        )


@dataclass(frozen=True)
class Drawing:
    """A chart in pixels."""

    grid: str
    frame: str
    paths: list[tuple[Mark, str]]
    texts: list[Text]
    height: float


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark | Labels]
    caption: str = ""  # how to read it
    width: int = HALF
    height: int = 200  # without the legend

    def draw(self) -> Drawing:
        marks = [mark for mark in self.marks if isinstance(mark, Mark)]
        extents = [mark.extent() for mark in marks]
        x_span = _span(self.x, [values for extent in extents for values in extent[0]])
        y_span = _span(self.y, [values for extent in extents for values in extent[1]])
        top, bottom = 6, self.height - (32 if self.x.label else 18)
        y_ticks = _ticks(
            self.y, y_span, bottom - top, across=False, longest=int(self.width / 3 / LETTER_WIDTH)
        )
        left = round(max((_width(text) for _, text in y_ticks), default=0) + (22 if self.y.label else 10))
        right = self.width - 10
        x_ticks = _ticks(self.x, x_span, right - left, across=True)
        x = _Scale(x_span, (left, right))
        y = _Scale(y_span, (top, bottom) if self.y.categories else (bottom, top))

        texts = [Text(x.at(value), bottom + 13, text) for value, text in x_ticks]
        texts += [Text(left - 5, y.at(value) + 3.5, text, "end") for value, text in y_ticks]
        texts.append(Text((left + right) / 2, bottom + 27, self.x.label, colour=INK))
        texts.append(Text(10, (top + bottom) / 2, self.y.label, colour=INK, upright=True))
        for labels in (mark for mark in self.marks if isinstance(mark, Labels)):
            places = np.broadcast(x(labels.x), y(labels.y) + 3.5, np.array(labels.texts, dtype=object))
            texts += [Text(a, b, text, labels.anchor, labels.colour) for a, b, text in places]

        grid = [f"M{left} {y.at(value):g}H{right}" for value, _ in y_ticks if not self.y.categories]
        grid += [f"M{x.at(value):g} {top}V{bottom}" for value, _ in x_ticks if not self.x.categories]
        swatches, names, height = self._legend(marks)
        return Drawing(
            grid="".join(grid),
            frame=f"M{left} {top}V{bottom}H{right}",
            paths=[(mark, path) for mark in marks if (path := mark.path(x, y))] + swatches,
            texts=[text for text in texts + names if text.text],
            height=height,
        )

    def _legend(self, marks: list[Mark]) -> tuple[list[tuple[Mark, str]], list[Text], float]:
        swatches, names = [], []
        left, middle = 4.0, self.height + 7
        named = [mark for mark in marks if mark.label]
        labels = shortened([mark.label for mark in named], int((self.width - 30) / LETTER_WIDTH))
        for mark, label in zip(named, labels, strict=True):
            if left > 4 and left + 20 + _width(label) > self.width:
                left, middle = 4, middle + LINE_HEIGHT
            swatches.append((mark, mark.swatch(left, middle)))
            names.append(Text(left + 20, middle + 3.5, label, "start", INK))
            left += round(30 + _width(label))
        return swatches, names, middle + 8 if names else self.height


@dataclass(frozen=True)
class _Scale:
    span: tuple[float, float]
    pixels: tuple[float, float]

    def __call__(self, values: ArrayLike) -> Floats:
        """Values beyond the axis stop at its end."""
        return np.interp(np.array(values, dtype=float, ndmin=1), self.span, self.pixels)

    def at(self, value: float) -> float:
        (low, high), (start, end) = self.span, self.pixels
        return round(start + (end - start) * (value - low) / (high - low), 1)


def _span(axis: Axis, columns: list[ArrayLike]) -> tuple[float, float]:
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    fixed = [end for end in (axis.low, axis.high) if end is not None]
    values = np.concatenate([np.ravel(np.asarray(column, dtype=float)) for column in [*columns, fixed]])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0, 1)
    margin = (high - low) * 0.05 or 1
    low = low - margin if axis.low is None else axis.low
    high = high + margin if axis.high is None else axis.high
    return low, high if high > low else low + 1


def _ticks(
    axis: Axis, span: tuple[float, float], pixels: float, *, across: bool, longest: int = 0
) -> list[tuple[float, str]]:
    if axis.categories:
        names = shortened(axis.categories, max(LONGEST_CATEGORY, longest))
        room = max(map(_width, names)) + 4 if across else 10.5
        return [(float(at), name) for at, name in enumerate(names)][:: math.ceil(room * len(names) / pixels)]
    values = axis.ticks
    if values is None:
        values = round_steps(*span, most=pixels / (36 if across else 24), whole=axis.whole)
    return [(value, exact(value) + axis.suffix) for value in values]


def round_steps(low: float, high: float, *, most: float, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 × 10ⁿ between `low` and `high`, in no more than `most` steps."""
    least = max((high - low) / max(most, 2), 1 if whole else 0)
    power = 10 ** math.floor(math.log10(least))
    step = next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power >= least)
    return [step * i for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _width(text: str) -> float:
    if text.isascii():
        return LETTER_WIDTH * len(text)
    return LETTER_WIDTH * sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)
