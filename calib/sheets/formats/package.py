"""The XML inside an .xlsx or .ods file, which is a zip archive."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from xml.parsers import expat
from zipfile import ZipFile

from calib.sheets.limits import MAX_CELLS, MAX_UNPACKED_BYTES, refuse_beyond

CELL_TAGS = (b"<c ", b"<table:table-cell", b"<si>")
ELEMENTS_PER_CELL = 4
PIECES_BEFORE_ROOT, PIECE_BYTES = 64, 512


def elements(package: ZipFile, part: str) -> Iterator[Element]:
    """Each element as it ends, so that the root comes last."""
    with package.open(part) as source:
        # Entities, which can expand without end, are declared before the root. Checking that far
        # lets the rest go through the C parser, where defusedxml would use Python's.
        opened: list[str] = []
        prolog = expat.ParserCreate()
        prolog.StartDoctypeDeclHandler = _refuse_doctype
        prolog.StartElementHandler = lambda name, _: opened.append(name)
        for piece in range(PIECES_BEFORE_ROOT + 1):
            prolog.Parse(source.read(PIECE_BYTES), piece == PIECES_BEFORE_ROOT)
            if opened:
                break
        source.seek(0)
        for _, element in iterparse(source):
            yield element


def _refuse_doctype(*_: object) -> None:
    raise ValueError("No spreadsheet declares a document type")


def refuse_oversized(package: ZipFile, file: str) -> None:
    """Counting tags takes a fraction of the time of parsing them, so a refusal is quick."""
    refuse_beyond(MAX_UNPACKED_BYTES, sum(p.file_size for p in package.infolist()), "bytes unpacked", file)
    cells = tags = 0
    for entry in package.infolist():
        with package.open(entry) as part:
            while chunk := part.read(1 << 22):
                cells += max(map(chunk.count, CELL_TAGS))
                tags += chunk.count(b"<") - chunk.count(b"</")
                refuse_beyond(MAX_CELLS, max(cells, tags // ELEMENTS_PER_CELL), "cells", file)
