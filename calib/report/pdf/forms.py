"""A pile of forms, such as score sheets, with each kind laid out once and copied for everyone.

Such a document holds nothing but `<section data-form>`s. Those of one kind differ only in their fields, which
are marked `data-field`: a paragraph, and table cells that change places within their column. WeasyPrint sets
every word, and a copy only puts the words in other places.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import pydyf

FORM = re.compile(r"<section data-form>.*?</section>", re.DOTALL)
FIELD = re.compile(r"<(?:p|td) data-field.*?</(?:p|td)>", re.DOTALL)
WORDS = re.compile(rb"(BT\n(?:\S+ ){4}(\S+) (\S+) Tm\n.*?)(?=\nEMC\n)", re.DOTALL)
TAG_NUMBER = re.compile(rb"(\d+(?= 0 R)|(?<=\()\d+(?=-))")  # in a reference, or in a table heading's ID


class CannotCopyError(Exception):
    """A field has more or fewer lines than the one whose place it takes, which would move all below it."""


class Pile:
    """Write its `document` with `fill` as the finisher."""

    def __init__(self, html: str, lay_out: Callable[[str], Any]) -> None:
        head, *_, tail = FORM.split(html)

        def laid_out(forms: str) -> tuple[Any, list[_SetPage]]:
            numbers = count()
            named = FIELD.sub(lambda found: found[0].replace(" ", f' id="{next(numbers)}" ', 1), forms)
            document, fields = lay_out(head + named + tail), FIELD.findall(forms)
            return document, [_SetPage(page, fields) for page in document.pages]

        self._kinds: dict[object, list[_SetPage]] = {}
        self._copies: list[tuple[object, _SetPage, list[str]]] = []
        blanks, paragraphs = [], set[str]()
        for form in FORM.findall(html):
            fields = FIELD.findall(form)
            own = {one for one in fields if one.startswith("<p")}
            kind = FIELD.sub("\0", form), frozenset(fields) - own
            if kind not in self._kinds:
                _, self._kinds[kind] = laid_out(form)
            for model in self._kinds[kind]:
                self._copies.append((kind, model, fields))
                blanks.append(f"<section data-form>{''.join(own - paragraphs)}</section>")
                paragraphs |= own
        # Each copy goes on a blank page, which brings its number and any paragraph that is new.
        document, self._blanks = laid_out("".join(blanks))
        self._models = [model for models in self._kinds.values() for model in models]
        for blank, (_, model, _) in zip(self._blanks, self._copies, strict=True):
            blank.page.bookmarks = model.bookmarks
        self.document = document.copy([sheet.page for sheet in (*self._blanks, *self._models)])

    def fill(self, _document: Any, pdf: Any) -> None:
        """Draw and tag each blank page as its model, with its own fields, and take the models out."""
        tree = _followed(pdf, pdf.catalog["StructTreeRoot"])
        top, parents = _followed(pdf, tree["K"][0]), _followed(pdf, tree["ParentTree"])
        tags = defaultdict(list)
        for tag in [one for one in pdf.objects if isinstance(one, dict) and "Pg" in one]:
            tags[tag["Pg"]].append(tag)
            _remove(pdf, tag)
        pages, outermost = [_followed(pdf, page) for page in pdf.page_references], set(top["K"])
        for sheet, page, marked in zip(
            (*self._blanks, *self._models), pages, parents["Nums"][1::2], strict=True
        ):
            sheet.read(_followed(pdf, page["Contents"]))
            sheet.tags = _Tags(tags[page.reference], outermost, marked)
            _remove(pdf, _followed(pdf, page["Contents"]))
        paragraphs = _settings(self._blanks)
        settings = {kind: paragraphs | _settings(models) for kind, models in self._kinds.items()}
        rulings = {model: _added_stream(pdf, model.between[0]) for model in self._models}

        top["K"], parents["Nums"] = pydyf.Array(), pydyf.Array()
        for blank, page, (kind, model, fields) in zip(self._blanks, pages, self._copies, strict=False):
            drawing = model.drawing([settings[kind].get(one, []) for one in fields], blank)
            page["Contents"] = pydyf.Array([rulings[model], _added_stream(pdf, drawing)])
            own, marked = model.tags.copy_to(pdf, page)
            top["K"].append(own)
            parents["Nums"] += [page["StructParents"], b"[%b]" % marked]
        for page in pages[len(self._blanks) :]:
            _remove(pdf, page)
        pdf.pages["Kids"] = pydyf.Array(page.reference for page in pages[: len(self._blanks)])
        pdf.pages["Count"] = len(self._blanks)


class _Words(NamedTuple):
    """A line of a field, or a part of one in a single style."""

    drawing: bytes
    x: float
    y: float


class _SetPage:
    """A page as WeasyPrint laid it out."""

    tags: "_Tags"

    def __init__(self, page: Any, fields: list[str]) -> None:
        self.page, self.fields = page, fields
        self.rectangles, self.bookmarks = page.anchors, page.bookmarks
        page.anchors, page.bookmarks = {}, []

    def read(self, stream: Any) -> None:
        """Once it is painted. The last words are the page's number."""
        lines = (one if isinstance(one, bytes) else _as_bytes(one) for one in stream.stream)
        parts = WORDS.split(b"\n".join(lines))
        self.between = parts[::4]
        self.words = [
            _Words(parts[at], float(parts[at + 1]), float(parts[at + 2])) for at in range(1, len(parts), 4)
        ]
        self.places = {
            int(number): [
                at for at, one in enumerate(self.words) if left - 1 < one.x < right and top < one.y < bottom
            ]
            for number, (left, top, right, bottom) in self.rectangles.items()
        }

    def drawing(self, fields: list[list[_Words]], blank: "_SetPage") -> bytes:
        """From the first words on, with these fields and the blank page's number in the place of its own."""
        words = [*self.words[:-1], *blank.words[-1:]]
        for number, places in self.places.items():
            if not places or len(places) != len(fields[number]):
                raise CannotCopyError
            for at, new in zip(places, fields[number], strict=True):
                words[at] = new
        return b"".join(
            b"q 1 0 0 1 0 %f cm\n%b\nQ%b" % (old.y - new.y, new.drawing, after)
            for old, new, after in zip(self.words, words, self.between[1:], strict=True)
        )


def _settings(sheets: list[_SetPage]) -> dict[str, list[_Words]]:
    """How each field on these pages was set."""
    return {
        sheet.fields[number]: [sheet.words[at] for at in places]
        for sheet in sheets
        for number, places in sheet.places.items()
    }


class _Tags:
    """A page's tags, which tell a screen reader what is a heading, a row or a cell."""

    def __init__(self, tags: list[Any], outermost: set[bytes], marked: list[bytes]) -> None:
        own = (tag.reference for tag in tags if tag.reference in outermost)
        self._parts = TAG_NUMBER.split(
            b"\0".join([b" ".join(own), b" ".join(marked), *(tag.data for tag in tags)])
        )
        self._numbers, self._page = [b"%d" % tag.number for tag in tags], tags[0]["Pg"].split()[0]

    def copy_to(self, pdf: Any, page: Any) -> tuple[bytes, bytes]:
        """Returns the references to the outermost tags, and to that of each marked piece of the drawing."""
        new = {old: b"%d" % number for number, old in enumerate(self._numbers, len(pdf.objects))}
        new[self._page] = b"%d" % page.number
        parts = self._parts.copy()
        parts[1::2] = [new.get(number, number) for number in parts[1::2]]
        own, marked, *tags = b"".join(parts).split(b"\0")
        for tag in tags:
            pdf.add_object(_Verbatim(tag))
        return own, marked


class _Verbatim(pydyf.Object):  # type: ignore[misc]
    data = b""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self.data = data


def _as_bytes(item: Any) -> bytes:
    return item.encode() if isinstance(item, str) else item.data


def _added_stream(pdf: Any, drawing: bytes) -> bytes:
    pdf.add_object(stream := pydyf.Stream([drawing], compress=True))
    return bytes(stream.reference)


def _followed(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


def _remove(pdf: Any, one: Any) -> None:
    """pydyf miscounts objects that are marked as free, so an empty one takes its place."""
    pdf.objects[one.number] = _Verbatim(b"null")
    pdf.objects[one.number].number = one.number
