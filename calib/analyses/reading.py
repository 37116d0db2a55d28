"""How every analysis is told what its tables hold, and tells what it took them for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from calib.analyses.options import TableOptions, declared_columns, declared_layouts
from calib.sheets.coding import texts
from calib.sheets.declared import Declared


@contextmanager
def declarations(options: TableOptions, checked: bool = False) -> Iterator[Declared]:
    """Read every table in this block. A name that none has is then refused, unless `checked` already."""
    columns, layouts = declared_columns(options.column), declared_layouts(options.layout)
    declared = Declared(
        texts(options.ignore), texts(options.keep), columns, options.hidden, texts(options.tab), layouts
    )
    yield declared
    if not checked:
        declared.refuse_unseen()


def reading_notes(file: str, remarks: Sequence[str]) -> list[str]:
    """One note for the file, so that its titles do not crowd out the warnings that matter."""
    return [f"{file}: {'. '.join(remarks)}."] if remarks else []
