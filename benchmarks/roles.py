"""How often a line that is no trainee or case goes unnoticed, and how often a clean room is asked about.

All the rooms are simulated. Run `python -m benchmarks.roles [ROOMS [FIRST_SEED]]`.
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from calib.errors import InputError
from calib.sheets.roles.precedence import STANDARD, Clues, give_roles
from tests import intruders


def rules_alone(seed, folder, *, graded=False, standard=True, clean=False):
    """The rules of precedence on a room's numbers, with no files. Copies of trainees are found elsewhere."""
    room = intruders.clean_room(seed, graded)
    messy, added = (room, {}) if clean else intruders.intruded(room, seed, standard)
    names = [None] * standard + messy.trainees
    values = np.array([[messy.scores[room.indices[0], who, c] for c in room.cases] for who in names], float)
    clues = [Clues(known="" if who else STANDARD) for who in names]
    cast = give_roles(values, clues, "trainee", measured=not graded)
    for who, line, one in zip(names, values, cast, strict=True):
        if who in room.trainees and one.role != "trainee":
            return "a trainee is lost"
        if (
            added.get(who, "copy of a trainee") != "copy of a trainee"
            and one.role == "trainee"
            and not one.doubtful
        ):
            alike = graded and (line != values[0]).sum() < 4
            return intruders.ALL_BUT_THE_STANDARD if alike else f"the {added[who]} is taken for a trainee"
    return "asked" if any(one.doubtful for one in cast) else "clean"


def clean_session(seed, folder, *, graded, roster, cases):
    room = intruders.clean_room(seed, graded, cases)
    found = intruders.judged(room, "plain", folder, room.trainees if roster else None)
    if len(found.trainees) != len(room.trainees):
        return "a trainee is lost"
    return "asked" if intruders.asks(found) else "clean"


def clean_panel(seed, folder, *, graded):
    room = intruders.clean_room(seed, graded)
    try:
        found = intruders.panel(room, intruders.PANEL_LAYOUTS[seed % 3], folder, seed % 2)
    except InputError:
        return "asked"
    return "clean" if len(found) == len(room.trainees) + seed % 2 else "a rater is lost"


def tally(title, trial, rooms, first):
    outcomes = Counter()
    for seed in range(first, first + rooms):
        with tempfile.TemporaryDirectory() as folder:
            outcomes[trial(seed, Path(folder))] += 1
    asked, clean = outcomes.pop("asked", 0), outcomes.pop("clean", 0)
    print(
        f"{title}: of {rooms}, {clean} clean, {asked} asked about, {outcomes.total()} silently wrong",
        flush=True,
    )
    for outcome, times in outcomes.most_common(12):
        print(f"    {times} × {outcome}")


def main(rooms=2000, first=200_000):
    """The rules were tuned on lower seeds."""
    count = partial(tally, first=first)
    count("The rules alone, measured", rules_alone, rooms)
    count("The rules alone, measured, with no standard", partial(rules_alone, standard=False), rooms)
    count("The rules alone, graded", partial(rules_alone, graded=True), rooms // 4)
    for graded, scale in ((False, "measured"), (True, "graded")):
        count(f"The rules alone, clean, {scale}", partial(rules_alone, graded=graded, clean=True), rooms // 4)
    count("Sessions with added lines, measured", intruders.session_outcome, rooms)
    count("Panels with added lines", intruders.panel_outcome, rooms)
    count("Sessions with added lines, graded", partial(intruders.session_outcome, graded=True), rooms)
    for graded, scale in ((False, "measured"), (True, "graded")):
        for cases, roster in ((30, False), (10, False), (30, True)):
            trial = partial(clean_session, graded=graded, roster=roster, cases=cases)
            count(f"Clean rooms, {scale}, {cases} cases{', with a roster' * roster}", trial, rooms // 4)
        count(f"Clean panels, {scale}", partial(clean_panel, graded=graded), rooms // 4)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
