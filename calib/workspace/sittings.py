"""One person at an adaptive test. Every answer is saved at once, so the test can be taken up again."""

from calib.api.cat import next_question
from calib.files import locked
from calib.irt.results import LiveStep
from calib.workspace.analyses import Analyses, Analysis

ANSWERS = "answers_so_far"


def step(analyses: Analyses, sitting: Analysis) -> LiveStep:
    return next_question(**analyses.arguments(sitting.record))


def answer(analyses: Analyses, sitting: Analysis, item: str, given: str) -> LiveStep:
    """An answer to anything but the open question, as from a second tab, changes nothing."""
    with locked(sitting.folder / ".lock"):
        sitting = analyses.get(sitting.number) or sitting
        now = step(analyses, sitting)
        if now.question and now.question.name == item and not sitting.finished:
            sitting.record.options[ANSWERS][item] = given
            now = step(analyses, sitting)
            sitting.save()
    return now
