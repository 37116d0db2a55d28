"""Finding people by what someone types into a search: a name, a roster ID or a certificate's code."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from calib.sheets.cells import heading_key, name_key

Person = TypeVar("Person")
MISREAD = str.maketrans("OIL", "011")  # codes have none of these letters
SHORTEST_CODE_START = 3
SPELT_OUT = {"æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "'": "", "ʼ": "", "ʻ": ""}
# Unicode takes é apart, but not ø, ł or ı. Only their names tell the plain letter.
MARKED_LETTER = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?(\w)(?: WITH .*)?")


class KnownAs(NamedTuple):
    names: Sequence[str]
    id: str | None
    codes: Sequence[str]


def search(typed: str, people: Iterable[Person], known_as: Callable[[Person], KnownAs]) -> list[Person]:
    """Those with that very ID or code; or else with every word in their name; or else by a code's start."""
    words, letters, key = _words(typed), code_letters(typed), name_key(typed)

    def exactly(one: KnownAs) -> bool:
        return bool(one.id and key == name_key(one.id)) or letters in map(code_letters, one.codes)

    def by_name(one: KnownAs) -> bool:
        names = (" ".join(_words(name)) for name in one.names)
        return bool(words) and any(all(word in name for word in words) for name in names)

    def by_code(one: KnownAs) -> bool:
        return len(letters) >= SHORTEST_CODE_START and any(starts_code(typed, code) for code in one.codes)

    known = [(person, known_as(person)) for person in people]
    found = ([person for person, one in known if fits(one)] for fits in (exactly, by_name, by_code))
    return next(filter(None, found), [])


def starts_code(typed: str, code: str) -> bool:
    return bool(letters := code_letters(typed)) and code_letters(code).startswith(letters)


def code_letters(code: str) -> str:
    return re.sub(r"[\W_]", "", code).upper().translate(MISREAD)


def _words(text: str) -> list[str]:
    return heading_key("".join(map(_plain, unicodedata.normalize("NFKD", name_key(text))))).split()


@cache
def _plain(letter: str) -> str:
    if unicodedata.combining(letter):
        return ""
    marked = MARKED_LETTER.fullmatch(unicodedata.name(letter, ""))
    return marked[1].lower() if marked else SPELT_OUT.get(letter, letter)
