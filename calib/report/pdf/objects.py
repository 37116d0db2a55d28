"""The objects of a PDF that WeasyPrint has made, but not yet written."""

from typing import Any

import pydyf


class Verbatim(pydyf.Object):  # type: ignore[misc]
    data, compressible = b"", True

    def __init__(self, data: bytes, compressible: bool = True) -> None:
        super().__init__()
        self.data, self.compressible = data, compressible


def followed(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


def remove(pdf: Any, one: Any) -> None:
    """pydyf miscounts objects that are marked as free, so an empty one takes its place."""
    _replace(pdf, one, Verbatim(b"null"))


def spell_out(pdf: Any) -> None:
    """Otherwise each is spelt out and compressed twice: for the file, and for its identifier."""
    for one in pdf.objects[1:]:
        if not isinstance(one, Verbatim):
            _replace(pdf, one, Verbatim(one.data, one.compressible))


def _replace(pdf: Any, old: Any, new: Verbatim) -> None:
    new.number, pdf.objects[old.number] = old.number, new
