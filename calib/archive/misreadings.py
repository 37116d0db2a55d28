"""What an auditor is told where the first release saw something else in a sealed file."""

from collections.abc import Iterator
from dataclasses import replace

from calib.errors import InputError
from calib.session.asking.first_reading import (
    EMPTY_DUPLICATE,
    NO_VALUE,
    NOT_IGNORED,
    Reread,
    in_words,
    rereads,
)
from calib.session.folder import is_ignored
from calib.session.marks.frame import RaterScores
from calib.session.results import Assessment
from calib.wording import listing


def read_otherwise(sealed: Assessment) -> Iterator[tuple[str, bool]]:
    """Each remark, and whether it is a fault: a verdict that was computed from a cell with no score in it."""
    session = sealed.session
    if not session.first_read:
        return
    try:
        found = rereads(replace(session, first_read=frozenset()), session.first_read)
    except InputError as error:
        yield f"This calib would refuse a file that the first release read. {error.message}", False
        return
    doubled = (cell for one in sealed.findings if one.kind == "duplicate" for cell in one.cells if cell.blank)
    found += [Reread(EMPTY_DUPLICATE, cell.file, None, cell) for cell in doubled]
    found += [Reread(NOT_IGNORED, name) for name in session.sheet_files if is_ignored(name, session.settings)]
    for line in in_words(found):
        yield f"{line} calib no longer does, but the verdicts were recomputed as it was read then.", False
    # Where it took the text that a cell shows, it took what the trainer saw.
    no_scores = {
        one.then: one
        for one in found
        if one.cause in NO_VALUE and one.then and not isinstance(one.then.value, str)
    }
    computed = {
        (one.name, name)
        for one in sealed.trainees
        for name, result in one.indices.items()
        if not result.ruling and result.verdict in ("pass", "fail")
    }

    def counted(own: RaterScores, cases: list[str]) -> list[Reread]:
        spots = (spot for spot in own.paper.cells if spot.case in cases and spot not in own.paper.corrected)
        return [no_scores[cell] for spot in spots for cell in own.paper.cells[spot] if cell in no_scores]

    for name, scores in sealed.scores.items() if no_scores else ():
        cases = [case for case in scores.frame.cases if case not in scores.frame.excluded]
        standard = counted(scores.standard, cases)
        unfounded = {
            trainee.name: cells
            for trainee, own in scores.trainees.items()
            if (trainee.name, name) in computed and (cells := counted(own, cases) or standard)
        }
        if unfounded:
            causes = " ".join(in_words([one for cells in unfounded.values() for one in cells]))
            yield f"The sheets do not bear out the {name} verdict of {listing(unfounded, 8)}. {causes}", True
