"""Simulated rooms, clean or with lines under nonsense headings that are no trainee and no case."""

import random
import statistics
from dataclasses import replace

import calib
from calib.errors import InputError
from tests.layouts import LAYOUTS, Class, write_class, write_tabs

SUMMARIES = {
    "mean": lambda values: round(statistics.fmean(values), 1),
    "exact mean": statistics.fmean,
    "whole mean": lambda values: round(statistics.fmean(values)),
    "sum": sum,
    "SD": lambda values: round(statistics.stdev(values), 2),
    "median": statistics.median,
    "least": min,
    "greatest": max,
}
OTHERS = ("difference", "count", "constant", "IDs", "noise", "copy of the standard", "copy of a trainee")
ALL_BUT_THE_STANDARD = "a line that is all but the standard, as a good trainee's grades may be"
PANEL_LAYOUTS = ("down", "across", "long")


def nonsense(rng):
    alphabet = rng.choice(["bdfgklmnprstvz aeiou", "бвгдклмнпрст аеиоу", "βγδκλμνπρστ αεηιου"]).split()
    return "".join(rng.choice(letters) for _ in range(rng.randint(3, 4)) for letters in alphabet).title()


def clean_room(seed, graded=False, cases=30):
    """Of 3 to 30 trainees, of whom about one in six is poor."""
    rng = random.Random(seed)
    index, ids = "IOTN DHC" if graded else "PAR", list(range(1, cases + 1))
    names = sorted({f"{nonsense(rng)} {nonsense(rng)}" for _ in range(rng.randint(3, 30))})
    scores = {(index, None, case): rng.randint(1, 5) if graded else rng.randint(5, 50) for case in ids}
    for name in names:
        poor = rng.random() < 1 / 6
        if graded:
            bias, spread = 0, rng.uniform(0.6, 0.9) if poor else rng.uniform(0.3, 0.55)
        else:
            bias, spread = (
                (rng.gauss(0, 3), rng.uniform(5, 8)) if poor else (rng.gauss(0, 1), rng.uniform(1.5, 4))
            )
        for case in ids:
            score = round(scores[index, None, case] + rng.gauss(bias, spread))
            scores[index, name, case] = min(max(score, 1), 5) if graded else max(score, 0)
    return Class([index], names, ids, scores)


def intruded(room, seed, standard=True):
    """The room with one to three lines added, and what each of them is, by its heading."""
    rng, index = random.Random(-seed - 1), room.indices[0]
    scores, names, cases, added = dict(room.scores), list(room.trainees), list(room.cases), {}
    for _ in range(rng.randint(1, 3)):
        heading, kind = nonsense(rng), rng.choice([*SUMMARIES, *OTHERS])
        if kind in SUMMARIES and rng.random() < 0.25:
            cases.append(heading)
            added[heading] = f"{kind} of the cases"
            continue
        start = rng.randrange(len(room.trainees) - 2)
        run = room.trainees[start : start + rng.randint(3, 10)]
        scattered = rng.sample(room.trainees, rng.randint(3, len(room.trainees)))
        group = rng.choice([room.trainees, [None] * standard + room.trainees, run, scattered])
        one, ids = rng.choice(room.trainees), rng.sample(range(100, 999), len(room.cases))
        truth = [scores[index, None, case] for case in room.cases]
        for at, case in enumerate(room.cases):
            own = scores[index, one, case]
            other = scores[index, None if standard else next(n for n in room.trainees if n != one), case]
            scores[index, heading, case] = {
                **{
                    name: summary([scores[index, who, case] for who in group])
                    for name, summary in SUMMARIES.items()
                    if name == kind
                },
                **dict(
                    zip(
                        OTHERS,
                        [own - other, at + 1, 2, ids[at], rng.choice(truth), truth[at], own],
                        strict=True,
                    )
                ),
            }[kind]
        if kind == "copy of the standard" and not standard:
            continue
        places = [len(names), len(names), rng.randint(0, len(names)), names.index(group[-1]) + 1]
        names.insert(rng.choice(places[3:] if group is run else places), heading)
        added[heading] = kind
    for case in cases[len(room.cases) :]:
        summary = SUMMARIES[added[case].removesuffix(" of the cases")]
        for who in (None, *names):
            scores[index, who, case] = summary([scores[index, who, one] for one in room.cases])
    scores = {key: value for key, value in scores.items() if key[1] is None or key[1] in names}
    return replace(room, trainees=names, cases=cases, scores=scores), added


def judged(room, layout, folder, roster=None):
    write_class(room, layout, folder, "xlsx" if "tab" in layout else "csv")
    if roster:
        write_tabs(folder, "roster", {"Sheet1": [["Name"], *([name] for name in roster)]}, "csv")
        (folder / "session.toml").write_text('roster = "roster.csv"')
    return calib.check(folder)


def asks(assessment):
    return any(finding.kind in ("question", "unlisted") for finding in assessment.findings)


def session_outcome(seed, folder, graded=False):
    """ "clean", "asked", or what went wrong in silence. No roster helps."""
    room, layout = clean_room(seed, graded), list(LAYOUTS)[seed % len(LAYOUTS)]
    messy, added = intruded(room, seed)
    try:
        found = judged(messy, layout, folder / "messy")
    except InputError:
        return "asked"
    right = {one.name: one for one in judged(room, "plain", folder / "clean").trainees}
    for one in found.trainees:
        if one.verdict != "review" and one.name not in right:
            index = room.indices[0]
            gaps = [
                messy.scores[index, one.name, case] != room.scores[index, None, case] for case in room.cases
            ]
            if graded and sum(gaps) < 4:
                return ALL_BUT_THE_STANDARD
            return f"{layout}: the {added[one.name]} is judged as a trainee"
        if one.verdict != "review" and _figures(one) != _figures(right[one.name]):
            return f"{layout}: a trainee's figures change with {sorted(added.values())}"
    if right.keys() - {one.name for one in found.trainees}:
        return f"{layout}: a trainee is lost with {sorted(added.values())}"
    return "asked" if asks(found) or len(found.trainees) > len(right) else "clean"


def _figures(result):
    return [one.figures() for one in result.indices.values()]


def panel(room, layout, folder, standard):
    index, people = room.indices[0], [None] * standard + room.trainees
    rows = [[case, *(room.scores[index, who, case] for who in people)] for case in room.cases]
    rows.insert(0, ["Case", *(who or "Standard" for who in people)])
    if layout == "across":
        rows = [list(row) for row in zip(*rows, strict=True)]
        rows[0][0] = "Rater"
    elif layout == "long":
        long = (
            [who, row[0], value] for row in rows[1:] for who, value in zip(rows[0][1:], row[1:], strict=True)
        )
        rows = [["Rater", "Case", "Score"], *long]
    result = calib.agree(*write_tabs(folder, "panel", {"Sheet1": rows}, "csv"))
    return {name: list(scores) for name, scores in result.scores.items()}


def panel_outcome(seed, folder):
    room, layout, standard = clean_room(seed), PANEL_LAYOUTS[seed % 3], seed % 2
    messy, added = intruded(room, seed, standard)
    try:
        found = panel(messy, layout, folder, standard)
    except InputError:
        return "asked"
    index, people = room.indices[0], [None] * standard + room.trainees
    right = {who or "Standard": [room.scores[index, who, case] for case in room.cases] for who in people}
    return "clean" if found == right else f"{layout}: the panel changes with {sorted(added.values())}"
