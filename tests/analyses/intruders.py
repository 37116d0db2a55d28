"""Simulated tables for the analyses, clean or with lines under nonsense headings that are no data.

Each trial gives "clean", "asked", or what was read wrongly in silence. No model is fitted.
"""

import csv
import io
import random

import numpy as np

from calib.analyses.bid.answers import check_answers
from calib.analyses.bid.ratings import read_ratings
from calib.analyses.irt.answers import read_sample, read_stored_answers
from calib.analyses.irt.bank_files import read_bank
from calib.analyses.irt.people import read_covariates, read_groups
from calib.analyses.priors.answers import read_answers
from calib.errors import InputError
from calib.sheets.declared import Declared
from calib.sheets.grids import read_sheets
from calib.sheets.responses import read_responses
from calib.sheets.roster import read_roster
from tests.intruders import SUMMARIES, nonsense

BOOKKEEPING = ("difference", "counter", "constant", "IDs", "age", "section", "code", "date", "remark", "copy")
ALIKE = "only valid answers: "  # starts the outcomes in which the added line could have been given as data


def as_sheet(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return read_sheets("table.csv", content=text.getvalue().encode())[0]


def labels(rng, size, stem):
    if rng.random() < 0.5:
        return [f"{stem}{at + 1:02}" for at in range(size)]
    return list(dict.fromkeys(f"{nonsense(rng)} {nonsense(rng)}" for _ in range(2 * size)))[:size]


def add_columns(rng, rows, kinds=(*SUMMARIES, *BOOKKEEPING)):
    """To a table whose first row and column are labels. Returns the kind of each, by its heading."""
    body, added = [row[1:] for row in rows[1:]], {}
    size, width = len(body), len(body[0])
    for _ in range(rng.randint(1, 3)):
        kind, (one, other) = rng.choice(kinds), rng.choices(range(width), k=2)
        start = rng.randrange(max(width - 2, 1))
        run = range(start, min(start + rng.randint(3, 8), width))
        some = rng.choice([range(width), run, rng.sample(range(width), min(3, width))])
        if kind in SUMMARIES:
            column = [SUMMARIES[kind]([row[at] for at in some]) for row in body]
        else:
            column = {
                "difference": [row[one] - row[other] for row in body],
                "counter": range(1, size + 1),
                "constant": [rng.choice([0, 1, 100, 2027])] * size,
                "IDs": rng.sample(range(1000, 9999), size),
                "age": [rng.randint(21, 65) for _ in body],
                "section": [1 + 2 * at // size for at in range(size)],
                "code": [rng.randint(1, 2) for _ in body],
                "date": [f"2027-03-{rng.randint(10, 28)}" for _ in body],
                "remark": [nonsense(rng) for _ in body],
                "copy": [row[one] for row in body],
            }[kind]
        place = rng.choice([len(rows[0]), rng.randint(1, len(rows[0]))])
        for row, value in zip(rows, [heading := nonsense(rng), *column], strict=True):
            row.insert(place, value)
        added[heading] = kind
    return added


def add_rows(rng, rows):
    body, added = rows[1:], {}
    for kind in rng.sample(list(SUMMARIES), rng.randint(1, 2)):
        columns = list(zip(*body, strict=True))[1:]
        summary = ("" if isinstance(column[0], str) else SUMMARIES[kind](column) for column in columns)
        rows.append([heading := nonsense(rng), *summary])
        added[heading] = f"{kind} row"
    return added


def intrude(rng, rows, **how):
    chosen = rng.random()
    return (add_columns(rng, rows, **how) if chosen < 0.8 else {}) | (
        add_rows(rng, rows) if chosen > 0.6 else {}
    )


def laid_out(rows, layout):
    header, *body = rows
    if layout == "across":
        return list(zip(*rows, strict=True))
    if layout == "long":
        long = (
            [row[0], item, value] for row in body for item, value in zip(header[1:], row[1:], strict=True)
        )
        return [[header[0], "item", "score"], *long]
    if layout == "R":
        return [["", *header], *([at, *row] for at, row in enumerate(body, 1))]
    if layout == "REDCap":
        return [["record_id", *header[1:], "form_complete"], *([*row, 2] for row in body)]
    if layout == "KoBo":
        own = ([f"2027-03-01T09:{at % 60:02}", *row, 5000 + at, at] for at, row in enumerate(body, 1))
        return [["start", "name", *header[1:], "_submission_time", "_index"], *own]
    if layout == "Qualtrics":
        header = ["Status", "Progress", "Finished", "ResponseId", *header[1:]]
        ids = [f'{{"ImportId":"{one}"}}' for one in header]
        return [header, [f"{one}?" for one in header], ids, *([0, 100, 1, *row] for row in body)]
    return rows


def answers(rng):
    people, items, top = rng.choice([30, 60, 120, 250]), rng.randint(4, 20), rng.choice([2, 4, 5, 5, 7])
    draw = np.random.default_rng(rng.getrandbits(32))
    loadings = draw.uniform(0.2, 0.85, items)
    latent = draw.normal(size=(people, 1)) * loadings + draw.normal(size=(people, items)) * np.sqrt(
        1 - loadings**2
    )
    values = np.clip(((latent + draw.normal(0, 0.4, items)) * top / 4 + (top + 1) / 2).round(), 1, top)
    rows = zip(labels(rng, people, "P"), values.astype(int).tolist(), strict=True)
    return [[nonsense(rng), *labels(rng, items, "Q")], *([name, *row] for name, row in rows)]


def outcome(read, right, added, alike=lambda name: False):
    """`read` gives the names that were taken for data, and their values."""
    try:
        names, values = read()
    except InputError:
        return "asked"
    if extra := [name for name in names if name in added]:
        return ALIKE * all(map(alike, extra)) + f"the {added[extra[0]]} is read"
    return "clean" if np.array_equal(values, right) else f"the values change with {sorted(added.values())}"


def valid(rows, right, added):
    """Whether a line holds only values that the data hold, leaving aside where added lines cross it."""
    lines = {
        line[0]: {value for label, value in zip(table[0][1:], line[1:], strict=True) if label not in added}
        for table in (rows, list(zip(*rows, strict=True)))
        for line in table
    }
    return lambda name: lines[name] <= set(np.ravel(right))


def responses(seed, messy, reader="bid"):
    rng = random.Random(seed)
    rows = answers(rng)
    items, right = rows[0][1:], [row[1:] for row in rows[1:]]
    added = intrude(rng, rows) if messy else {}
    source = as_sheet(laid_out(rows, ("plain", "long", "R", "REDCap", "KoBo", "Qualtrics")[seed % 6]))
    if reader == "irt":  # which leaves out an item that everyone answered alike, and says so
        right = np.array(right)[:, np.ptp(right, axis=0) > 0]

    def read():
        if reader == "cat":
            bank = [["item", "a", *(f"b{at}" for at in range(1, 7))], *([one, 1, *range(6)] for one in items)]
            stored = read_stored_answers(source, read_bank(as_sheet(bank)))
            return stored.people, stored.values
        if reader == "irt":
            sample = read_sample(source)
            values = [
                np.array(one.categories)[codes]
                for one, codes in zip(sample.items, sample.codes.T, strict=True)
            ]
            return [*sample.people, *(one.name for one in sample.items)], np.transpose(values)
        check_answers(found := read_responses(source))
        return [*found.people, *found.items], found.values

    return outcome(read, right, added, valid(rows, right, added))


def experts(seed, messy, bare=False):
    """A `bare` panel's labels are single words, as the added ones are. Its experts are mild, and differ."""
    rng = random.Random(seed)
    items, panel = labels(rng, rng.randint(6, 25), "Q"), labels(rng, rng.randint(3, 10), "Expert ")
    worth = [rng.uniform(2, 4.3) for _ in items]
    mildness = [rng.gauss(0.4, 0.3) if bare else 0 for _ in panel]
    right = [[min(max(round(rng.gauss(own + mild, 0.65)), 1), 4) for mild in mildness] for own in worth]
    if bare:
        items, panel = ([nonsense(rng) for _ in names] for names in (items, panel))
    rows = [["item", *panel], *([item, *row] for item, row in zip(items, right, strict=True))]
    added = intrude(rng, rows) if messy else {}
    layout = ("plain", "across", "R")[seed % 3]
    rows[0][0] = "expert" if layout == "across" else "item"

    def read():
        found = read_ratings(as_sheet(laid_out(rows, layout)))
        return [*found.experts, *(cell.text for cell in found.items)], found.values

    return outcome(read, right, added, valid(rows, right, added))


def priors(seed, messy):
    rng = random.Random(seed)
    names, form = labels(rng, rng.randint(4, 25), "E"), ("normal", "bins", "quartiles")[seed % 3]
    header = {"normal": ["mean", "sd"], "quartiles": ["q25", "q50", "q75"]}.get(form)
    right = []
    for _ in names:
        mean, sd, chips = rng.gauss(0, 3), rng.uniform(1, 4), rng.choices(range(5), (1, 3, 5, 3, 1), k=20)
        given = {"normal": [mean, sd], "quartiles": [mean - sd, mean, mean + sd]}.get(form)
        right.append([round(one, 1) for one in given] if given else [5 * chips.count(at) for at in range(5)])
    header = header or [f"{at} to {at + 1}" for at in range(5)]
    rows = [["expert", *header], *([name, *row] for name, row in zip(names, right, strict=True))]
    added = intrude(rng, rows) if messy else {}
    if messy and form == "bins" and rng.random() < 0.5:  # a real bin, under a heading that says nothing
        lost = rng.randrange(5)
        if any(row[lost] for row in right):
            rows[0][rows[0].index(header[lost])] = nonsense(rng)

    def read():
        found = read_answers(as_sheet(laid_out(rows, ("plain", "R", "KoBo", "Qualtrics")[seed % 4])))
        return found.names, found.numbers[form]

    return outcome(read, right, added)


def facts(seed, messy):
    """Known groups and covariates. An age or a code would be a covariate, so neither is added."""
    rng = random.Random(seed)
    people, grouped = labels(rng, 150, "P"), seed % 2
    right = [[rng.randint(0, 1) if grouped else rng.randint(20, 60) for _ in range(3)] for _ in people]
    rows = [[nonsense(rng), "x", "y", "z"], *([name, *row] for name, row in zip(people, right, strict=True))]
    kinds = (*SUMMARIES, "difference", "counter", "constant", "IDs", "date", "remark", "copy")
    added = intrude(rng, rows, kinds=kinds) if messy else {}
    source = as_sheet(laid_out(rows, ("plain", "R", "REDCap")[seed % 3]))

    def read():
        if grouped:
            found = read_groups(source, people, Declared())[0]
            return [one.name for one in found], np.transpose([one.members for one in found])
        found = read_covariates(source, people, Declared())[0]
        return list(found), np.transpose(list(found.values()))

    return outcome(read, right, added)


def bank(seed, messy):
    rng = random.Random(seed)
    items = labels(rng, rng.randint(5, 40), "Q")
    right = [
        [round(rng.uniform(0.8, 3), 2), *(round(rng.uniform(at - 2, at - 1.1), 2) for at in range(3))]
        for _ in items
    ]
    rows = [["item", "a", "b1", "b2", "b3"], *([item, *row] for item, row in zip(items, right, strict=True))]
    added = intrude(rng, rows) if messy else {}

    def read():
        found = read_bank(as_sheet(laid_out(rows, ("plain", "R")[seed % 2])))
        return found.names, np.column_stack([found.model.slopes[0], found.model.thresholds[0]]).round(2)

    return outcome(read, right, added)


def roster(seed, messy):
    rng = random.Random(seed)
    names = [f"{nonsense(rng)} {nonsense(rng)}" for _ in range(rng.randint(3, 30))]
    width, added = seed % 3 + 1, {}
    rows = [
        ["Name", "ID", "Fee"],
        *([name, f"T{at + 100}", rng.randint(50, 90)] for at, name in enumerate(names)),
    ]
    if messy:
        word, size = nonsense(rng), len(names)
        kind, row = rng.choice(
            [
                ("count in the label", [f"{word}: {size}", "", ""]),
                ("count first", [f"{size} {word}", "", ""]),
                ("note", [" ".join(nonsense(rng).lower() for _ in range(6)) + ".", "", ""]),
                *[("count beside the label", [word, size, ""])] * (width > 1),
                *[("sum", [word, "", sum(row[2] for row in rows[1:])])] * (width > 2),
            ]
        )
        rows.insert(len(rows) if kind != "note" else rng.randint(1, len(rows)), row)
        added[row[0]] = kind

    def read():
        found = [person.name for person in read_roster(as_sheet([row[:width] for row in rows]))]
        return found, found

    return outcome(read, names, added)


TRIALS = {
    "bid responses": responses,
    "irt responses": lambda seed, messy: responses(seed, messy, "irt"),
    "cat responses": lambda seed, messy: responses(seed, messy, "cat"),
    "experts": experts,
    "experts with one-word labels": lambda seed, messy: experts(seed, messy, bare=True),
    "priors": priors,
    "groups and covariates": facts,
    "banks": bank,
    "rosters": roster,
}
