"""How every analysis tells what it left out of a table."""

from collections.abc import Sequence


def reading_notes(file: str, remarks: Sequence[str]) -> list[str]:
    """One note for the file, so that its titles do not crowd out the warnings that matter."""
    return [f"{file}: {'. '.join(remarks)}."] if remarks else []
