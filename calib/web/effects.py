"""What a change did to the room. One correction or rule can move anyone's verdict."""

from collections.abc import Iterator

from calib.session.record.comparison import moved_verdicts
from calib.session.results import Assessment
from calib.wording import count, listing
from calib.workspace.rehearsal import new_recalls


def effects(before: Assessment | None, now: Assessment) -> Iterator[str]:
    if moved := moved_verdicts(before, now) if before else []:
        yield f"{count(len(moved), 'verdict')} changed: {'; '.join(moved[:8])}{'; …' if moved[8:] else '.'}"
    if holders := [recall.holder for recall in new_recalls(before, now)]:
        yield f"Recall any certificate that was handed to {listing(holders, 8)}: it no longer stands."
