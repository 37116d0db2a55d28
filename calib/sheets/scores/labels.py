"""What a heading, or the name of a tab or file, says: `Ana Silva PAR (round 2)` says three things."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from calib.sheets.cells import Cell, Fault, heading_key, name_key
from calib.sheets.entries import IndexWords
from calib.sheets.scores import words

SURE, DOUBTFUL = 2, 1  # how surely a name is the standard's
GAP = "\t"  # stands where words were taken out
SEPARATORS = r"(?:[\s_:;,|/–—-]|[(\[]\s*[)\]])"
BARE_NAME = re.compile(r"[^\W_]{1,40}(?:[ -][^\W_]{1,40}){0,5}")


class Label(NamedTuple):
    rest: str  # as typed, without the words that were understood
    indices: tuple[str, ...] = ()
    component: str = ""  # as spelt; `Vocabulary.component` gives its name
    round: int | None = None
    total: bool = False
    stage: str = ""


class Vocabulary:
    def __init__(self, indices: Sequence[IndexWords], stages: Sequence[str] = ()) -> None:
        """`stages` are the user's own words for before and after treatment."""
        self.indices = indices
        self._index = {_squashed(a): index.name for index in indices for a in index.aliases}
        self._index |= {_squashed(index.name): index.name for index in indices}
        self._component = {
            (index.name, _squashed(alias)): name
            for index in indices
            for name, aliases in index.components.items()
            for alias in (name, *aliases)
        }
        self._index_words = _any_of([a for index in indices for a in (index.name, *index.aliases)])
        self._component_words = _any_of(
            [a for index in indices for name, aliases in index.components.items() for a in (name, *aliases)]
        )
        self.categories = {name_key(category) for index in indices for category in index.categories}
        self._items = {
            words.item_key(a)
            for index in indices
            for name, more in index.items.items()
            for a in (name, *more)
        }
        own = _any_of([self._index_words.sub(" ", word).strip() for word in stages])
        self._stages = re.compile(f"{words.STAGE.pattern}|{own.pattern}", re.IGNORECASE)
        known = (words.ROUND, self._stages, self._component_words, self._index_words)
        self._any_word = re.compile(
            "|".join([*(one.pattern for one in known), words.SCORE_WORDS]), re.IGNORECASE
        )
        self._parse, self._bare = cache(self._parse_in_full), cache(self._as_bare_name)

    def parse(self, text: str, **options: bool) -> Label:
        """See `_parse_in_full` for the options."""
        return (not options.get("filing") and self._bare(text)) or self._parse(text, **options)

    def _as_bare_name(self, text: str) -> Label | None:
        """Most headings are only a name, which a quick look shows."""
        plain = BARE_NAME.fullmatch(text) and not self._any_word.search(text)
        return Label(text) if plain else None

    def stage_of(self, text: str) -> str:
        """PRE or POST for a cast before or after treatment, or else the user's word for it."""
        found = None if self._bare(text) else self._stages.search(text)
        return (found.lastgroup or heading_key(found[0]).upper()) if found else ""

    def has_stages(self, texts: Iterable[str]) -> bool:
        return len(set(map(self.stage_of, texts)) - {""}) > 1

    def index(self, text: str) -> str | None:
        """The index that the whole of `text` names."""
        label = self.parse(text)
        return self._index.get(_squashed(text)) or (
            label.indices[0] if len(label.indices) == 1 and not label.rest else None
        )

    def component(self, index: str, text: str) -> str | None:
        return self._component.get((index, _squashed(text)))

    def is_item(self, text: str) -> bool:
        """Whether an index defines an item of this name."""
        return words.item_key(text) in self._items

    def is_own_word(self, text: str) -> bool:
        """Whether `text` is the name of an index or a component, even if it is also a word like Site."""
        return bool(self._index_words.fullmatch(text) or self._component_words.fullmatch(text))

    def is_score(self, cell: Cell) -> bool:
        """Whether the cell could be a score or an attempt at one, and so must not be passed over."""
        if not isinstance(cell.value, str):
            return isinstance(cell.value, int | float | Fault)
        return (
            cell.numeric
            or name_key(cell.text) in self.categories
            or re.fullmatch(r"\d[\d.,]*(?: ?[^\W\d]{0,2}\??| to [\d.,]+)", cell.text) is not None
        )

    def _parse_in_full(
        self,
        text: str,
        *,
        indices: bool = True,
        components: bool = False,
        filing: bool = False,
        stages: bool = False,
    ) -> Label:
        """`filing` is for a title, or the name of a tab, file or folder. Post is a name unless `stages`."""
        typed = unicodedata.normalize("NFC", text)
        rest, rounds = _take(words.ROUND, typed)
        stage = self.stage_of(rest) if stages else ""
        rest = self._stages.sub(GAP, rest) if stage else rest
        component = ""
        if components and (part := self._component_words.search(rest)) and not self._inside_index(part):
            rest, component = rest.replace(part[0], GAP, 1), part[0]
        rest, named = _take(self._index_words, rest) if indices else (rest, [])
        rest = _filed_name(rest) if filing else _headed_name(rest, component)
        return Label(
            _unbracketed(rest) if rest != typed else text,
            tuple(dict.fromkeys(self._index[_squashed(match[0])] for match in named)),
            component,
            _round(rounds[0]) if rounds else None,
            "total" in typed.casefold(),
            stage,
        )

    def _inside_index(self, part: re.Match[str]) -> bool:
        """True for "aesthetic" in "IOTN aesthetic"."""
        return any(
            index.start() < part.start() and part.end() <= index.end()
            for index in self._index_words.finditer(part.string)
        )


@lru_cache(maxsize=1 << 14)
def standard_strength(name: str) -> int:
    """SURE for a name of the standard, DOUBTFUL for a word such as Key that could be a person's, else 0."""
    outside = heading_key(re.sub(r"[(\[].*[)\]]", " ", name))
    inside = heading_key(" ".join(re.findall(r"[(\[](.*)[)\]]", name)))
    if words.STANDARD.fullmatch(outside) or words.STANDARD.fullmatch(inside):
        return SURE
    return DOUBTFUL if words.MAYBE_STANDARD.fullmatch(outside) else 0


def _headed_name(rest: str, component: str) -> str:
    """The name that is left in a heading. One with nothing to take out stays exactly as typed."""
    filler = f"{words.SCORE_WORDS}|component" if component else words.SCORE_WORDS
    bare = _trim(words.BRACKETED_NOTE.sub(GAP, rest), filler)
    if not bare or (component and bare[0] in "(["):
        return ""
    return bare if component else rest if bare == rest else _trim(rest, filler)


def _filed_name(rest: str) -> str:
    """The name in `Ana Silva - PAR calibration spring`: where dashes part it, the part with no other word."""
    rest = words.BRACKETED_NOTE.sub(GAP, rest).replace("_", " ")
    parts = [part.strip(" ") for part in re.split(" [-–—] ", rest)]
    plain = [part for part in parts if part and _trim(part, words.FILING_WORDS) == part]
    return " - ".join(plain) or _trim(rest, words.FILING_WORDS)


def _squashed(text: str) -> str:
    return heading_key(text).replace(" ", "")


def _any_of(phrases: Sequence[str]) -> re.Pattern[str]:
    """Finds the longest of `phrases` as whole words, whatever stands between the words."""
    spelt = {heading_key(phrase): unicodedata.normalize("NFC", phrase) for phrase in phrases}
    patterns = [
        r"[\W_]*".join(map(re.escape, spelling.split()))
        for key in sorted(filter(None, spelt), key=len, reverse=True)
        for spelling in (key, *([spelt[key]] if spelt[key].isalpha() else []))
    ]
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])", re.IGNORECASE)


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, list[re.Match[str]]]:
    return pattern.sub(GAP, text), list(pattern.finditer(text))


@cache
def _edges(filler: str) -> re.Pattern[str]:
    word = rf"(?<![^\W_])(?:{filler})(?![^\W_])"
    return re.compile(
        rf"^(?:{SEPARATORS}|{word})|(?:{SEPARATORS}|{word}|[(\[]\s*{word}[)\]])$", re.IGNORECASE
    )


@lru_cache(maxsize=1 << 12)
def _trim(text: str, filler: str) -> str:
    """Without separators and `filler` words at either end."""
    text = text[:300]
    while (shorter := _edges(filler).sub("", text)) != text:
        text = shorter
    return " ".join(text.split())


def _unbracketed(text: str) -> str:
    whole = re.fullmatch(r"[(\[]([^()\[\]]*)[)\]]", text)
    return whole[1].strip() if whole else text


def _round(match: re.Match[str]) -> int:
    return int(match[1]) if match[1] else words.ORDINALS[match[2].lower()]
