"""What a resit takes over from the session before it."""

from dataclasses import replace
from typing import Any

import numpy as np

from calib.agreement.consensus import FEWEST_OTHERS
from calib.errors import InputError
from calib.session.folder import Session
from calib.session.gathering import Paper, Papers, Spot
from calib.session.indices import own_table
from calib.session.marks.standards import room_standard
from calib.session.people import Trainee
from calib.session.results import Assessment
from calib.sheets.cells import Cell, heading_key
from calib.sheets.roster import DATES, Row
from calib.wording import listing

CARRIED_OVER = {
    "trainer",
    "issuer",
    "logo",
    "signature",
    "valid_months",
    "practice",
    "share_standard",
    "next_steps",
    "statement",
}


def still_to_pass(assessment: Assessment) -> list[Trainee]:
    """Each with only the indices that they did not pass, and their next attempt's number."""
    if held := [result.name for result in assessment.trainees if result.verdict == "review"]:
        raise InputError(
            f"It is not yet known whether {listing(held, 5)} must resit.", "Settle their findings first."
        )
    people = []
    for result in assessment.trainees:
        if indices := tuple(
            name
            for name, one in result.indices.items()
            if one.verdict != "pass" and name in assessment.scores
        ):
            # Someone who handed in nothing, or only practised, has not used an attempt.
            sat = any(one.sat for one in result.indices.values())
            sat &= not assessment.session.settings.practice
            people.append(replace(result.trainee, indices=indices, attempt=result.trainee.attempt + sat))
    if not people:
        raise InputError("Everyone passed, so nobody needs a resit.")
    return people


def resit_settings(assessment: Assessment, people: list[Trainee]) -> dict[str, Any]:
    """The tables of the new session.toml. The date is not among them."""
    settings = assessment.session.settings
    title = settings.title or assessment.session.path.resolve().stem
    wanted = {name for person in people for name in person.indices}
    return {
        "title": f"{title.removesuffix(', resit')}, resit",
        **settings.model_dump(mode="json", include=CARRIED_OVER, exclude_defaults=True),
        "index": {
            name: own_table(name, index) for name, index in assessment.indices.items() if name in wanted
        },
        "resit": {
            "of": title,
            "session": settings.id,
            "same_cases": True,
            "attempts": {person.id or person.name: person.attempt for person in people},
        },
    }


def room_as_standard(assessment: Assessment, papers: Papers) -> Papers:
    """With the scores of those who passed as a fixed standard. If they are too few, everyone's."""
    scores = assessment.scores[papers.name]
    frame, values = scores.frame, scores.truth
    passed = [assessment.trainee(one.name).indices[papers.name].verdict == "pass" for one in scores.trainees]
    if sum(passed) >= FEWEST_OTHERS:
        theirs = room_standard(frame.index, scores.rounds[passed])[0]
        values = np.where(np.isnan(theirs), values, theirs)
    standard = Paper()
    for case, item in np.argwhere(~np.isnan(values)).tolist():
        value = frame.shown(values[case, item]) if frame.index.graded else round(float(values[case, item]), 9)
        standard.add(Spot(frame.cases[case], frame.items[item], "", 1), Cell("", None, 1, 1, value))
    return replace(papers, index=papers.index.model_copy(update={"standard": None}), standard=standard)


def further_columns(session: Session) -> dict[str, Row]:
    """What else the roster says of each person, but for a date, which is that of the earlier attempt."""
    return {
        person.name: {
            heading: text for heading, text in person.others.items() if heading_key(heading) not in DATES
        }
        for person in session.roster
    }
