"""A simulated class, and every way in which a trainer might have written it down.

`write_class(make_class(seed), "long", folder)` gives files that must read back as `Class.expected()`.
"""

import csv
import io
import random
from dataclasses import dataclass
from pathlib import Path

from calib.sheets.writing import workbook_bytes

NAMES = ["Ana Silva", "Ben O'Neil", "Chloé Müller", "李明", "Max", "Min", "Dev", "Mark", "Jean-Luc", "Olu"]
CASE_HEADINGS = ["Case", "case ", "MODEL", "Cast", "Subject", "Case no.", "Case ID"]
STANDARDS = ["Standard", "Gold standard", " reference", "KEY"]
FORMATS = ["xlsx", "csv", "tsv", "ods", "xls"]


@dataclass(frozen=True)
class Class:
    indices: list[str]
    trainees: list[str]
    cases: list[int]
    scores: dict  # by (index, trainee, case); the standard's trainee is None

    def expected(self):
        return {(index, who, str(case)): score for (index, who, case), score in self.scores.items()}


def make_class(seed, trainees=5, cases=12, indices=("PAR", "ICON"), halves=False):
    rng = random.Random(seed)
    names = (
        rng.sample(NAMES, trainees) if trainees <= len(NAMES) else [f"Trainee {n}" for n in range(trainees)]
    )
    scores = {}
    for index in indices:
        for case in range(1, cases + 1):
            truth = scores[index, None, case] = rng.randint(15, 60)
            for name in names:
                scores[index, name, case] = truth + rng.randint(-4, 4) + (halves and rng.choice([0, 0.5]))
    return Class(list(indices), names, list(range(1, cases + 1)), scores)


class Hand:
    """One person's habits. With no seed, the tidy ones."""

    def __init__(self, seed=None):
        self.messy = seed is not None
        self.rng = random.Random(seed)
        self.case = self.pick(CASE_HEADINGS)
        self.standard = self.pick(STANDARDS)

    def pick(self, choices):
        return self.rng.choice(choices) if self.messy else choices[0]

    def sometimes(self):
        return self.messy and self.rng.random() < 0.5

    def shuffled(self, things):
        return self.rng.sample(things, len(things)) if self.messy else list(things)

    def name(self, who):
        return self.standard if who is None else self.pick([who, f" {who} "])

    def ids(self, cases):
        spelling = self.pick([int, "{:02d}".format, "Case {}".format, " {} ".format, "{}.0".format])
        return [(case, case if isinstance(case, str) else spelling(case)) for case in self.shuffled(cases)]

    def score(self, value):
        return self.pick([value, value, f" {value} ", str(value).replace(".", ",")])

    def dressed(self, rows, headers=1, top=()):
        """With titles, empty rows and columns, a column of comments and summary rows."""
        rows = [list(row) for row in rows]
        width = len(rows[headers - 1])
        if self.sometimes():
            rows[headers - 1].append(self.pick(["Notes", "Comments"]))
            rows[-1].append("hard to see, 2 chips")
        if self.sometimes():
            rows.insert(self.rng.randint(headers, len(rows)), [])
        if self.sometimes():
            rows += [[], *([label] + [None] * (width - 2) + [3.25] for label in ("Mean", "SD"))]
        rows = [*top, *rows]
        if self.sometimes():
            rows = [["Spring calibration day"], ["Date:", "12 March"], [], *rows]
        return [[None, *row] for row in rows] if self.sometimes() else rows


def _wide(room, hand, index, people):
    people = hand.shuffled(people)
    body = [
        [text, *(hand.score(room.scores[index, p, case]) for p in people)]
        for case, text in hand.ids(room.cases)
    ]
    return [[hand.case, *map(hand.name, people)], *body]


def _own(room, hand, who):
    ids = hand.ids(room.cases)
    body = [[text, *(hand.score(room.scores[i, who, case]) for i in room.indices)] for case, text in ids]
    return [[hand.case, *room.indices], *body]


def _single(room, hand, index, who):
    return [[hand.case, "Score"], *_wide(room, hand, index, [who])[1:]]


def _everyone(room):
    return [None, *room.trainees]


def _standard_file(room, hand):
    return {"standard": {"Sheet1": hand.dressed(_own(room, hand, None))}}


def plain(room, hand):
    return {"scores": {i: hand.dressed(_wide(room, hand, i, _everyone(room))) for i in room.indices}}


def across(room, hand):
    tabs = {}
    for index in room.indices:
        rows = [list(row) for row in zip(*_wide(room, hand, index, _everyone(room)), strict=True)]
        rows[0][0] = hand.pick(["Trainee", "Case", "Rater", None])
        tabs[index] = hand.dressed(rows)
    return {"scores": tabs}


def standard_apart(room, hand):
    tabs = {i: hand.dressed(_wide(room, hand, i, room.trainees)) for i in room.indices}
    return {"scores": tabs} | _standard_file(room, hand)


def standard_tab(room, hand):
    tabs = {i: hand.dressed(_wide(room, hand, i, room.trainees)) for i in room.indices}
    return {"scores": tabs | {hand.standard.strip(): hand.dressed(_own(room, hand, None))}}


def long(room, hand):
    ids = dict(hand.ids(room.cases))
    rows = [
        [hand.name(who), index, ids[case], hand.score(v)] for (index, who, case), v in room.scores.items()
    ]
    return {
        "scores": {"Sheet1": hand.dressed([["Rater", "Index", hand.case, "Score"], *hand.shuffled(rows)])}
    }


def file_per_trainee(room, hand):
    files = {
        who: {i: hand.dressed(_single(room, hand, i, who)) for i in room.indices} for who in room.trainees
    }
    return files | _standard_file(room, hand)


def tab_per_trainee(room, hand):
    return {
        "scores": {hand.name(who).strip(): hand.dressed(_own(room, hand, who)) for who in _everyone(room)}
    }


def name_cells(room, hand):
    files = {}
    for number, who in enumerate(_everyone(room)):
        top = [hand.pick([["Name:", hand.name(who)], [f"Trainee: {hand.name(who)}"]])]
        files[f"upload {number}"] = {
            i: hand.dressed(_single(room, hand, i, who), top=top) for i in room.indices
        }
    return files


def two_row_header(room, hand):
    people = hand.shuffled(_everyone(room))
    columns = [(index, who) for index in room.indices for who in people]
    upper = [index if who == people[0] else None for index, who in columns]
    lower = [hand.name(who) for _, who in columns]
    corner = hand.pick([(None, hand.case), (hand.case, None)])
    body = [
        [text, *(hand.score(room.scores[i, who, case]) for i, who in columns)]
        for case, text in hand.ids(room.cases)
    ]
    return {"scores": {"Sheet1": hand.dressed([[corner[0], *upper], [corner[1], *lower], *body], headers=2)}}


def stacked(room, hand):
    rows = [row for i in room.indices for row in [[i], *_wide(room, hand, i, _everyone(room)), []]]
    return {"scores": {"Sheet1": rows}}


def _form(room, hand, headings, values, question):
    columns = [(index, case) for index in room.indices for case in hand.shuffled(room.cases)]
    rows = [[*headings, *(question.format(index, case) for index, case in columns)]]
    for number, who in enumerate(room.trainees, 1):
        rows.append([*values(number, who), *(hand.score(room.scores[i, who, case]) for i, case in columns)])
    return {"Calibration (Responses)": {"Form Responses 1": rows}} | _standard_file(room, hand)


def google_form(room, hand):
    def values(number, who):
        return ["12/03/2027 10:15:02", f"t{number}@example.org", who]

    question = hand.pick(["{} case {}", "{} [Case {}]", "What is the {} score for case {}?"])
    return _form(room, hand, ["Timestamp", "Email Address", "Your name"], values, question)


def microsoft_form(room, hand):
    def values(number, who):
        return [number, "3/12/27 10:01", "3/12/27 10:55", "anonymous", None, who]

    headings = ["ID", "Start time", "Completion time", "Email", "Name", "Full name"]
    return _form(room, hand, headings, values, "Case {1} - {0}")


LAYOUTS = {
    layout.__name__: layout
    for layout in (
        *(plain, across, standard_apart, standard_tab, long, file_per_trainee, tab_per_trainee, name_cells),
        *(two_row_header, stacked, google_form, microsoft_form),
    )
}


def write_class(room, layout, folder, format="xlsx", mess=None):
    """Writes the files and returns their paths. `mess` seeds the untidy habits."""
    files = LAYOUTS[layout](room, Hand(mess))
    return [path for stem, tabs in files.items() for path in write_tabs(Path(folder), stem, tabs, format)]


def write_tabs(folder, stem, tabs, format="xlsx"):
    """One workbook, or for text formats a file for each tab."""
    folder.mkdir(parents=True, exist_ok=True)
    if format in ("csv", "tsv"):
        delimiter = "\t" if format == "tsv" else ";"
        named = {
            stem if len(tabs) == 1 and not _is_index(tab) else f"{stem} - {tab}": rows
            for tab, rows in tabs.items()
        }
        contents = {name: _text(rows, delimiter) for name, rows in named.items()}
    else:
        contents = {stem: {"xlsx": workbook_bytes, "ods": _ods, "xls": _xls}[format](tabs)}
    for name, content in contents.items():
        (folder / f"{name}.{format}").write_bytes(content)
    return [folder / f"{name}.{format}" for name in contents]


def _is_index(tab):
    return not tab.startswith(("Sheet", "Form"))


def _text(rows, delimiter):
    text = io.StringIO()
    width = max(map(len, rows))
    csv.writer(text, delimiter=delimiter).writerows([*row, *[None] * (width - len(row))] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _xls(tabs):
    import xlwt

    book, file = xlwt.Workbook(), io.BytesIO()
    for name, rows in tabs.items():
        sheet = book.add_sheet(name)
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                sheet.write(r, c, value)
    book.save(file)
    return file.getvalue()


def _ods(tabs):
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.table import Table, TableCell, TableRow
    from odf.text import P

    book, file = OpenDocumentSpreadsheet(), io.BytesIO()
    for name, rows in tabs.items():
        book.spreadsheet.addElement(table := Table(name=name))
        for row in rows:
            table.addElement(line := TableRow())
            for value in row:
                number = isinstance(value, int | float)
                line.addElement(cell := TableCell(valuetype="float", value=value) if number else TableCell())
                if isinstance(value, str):
                    cell.addElement(P(text=value))
    book.write(file)
    return file.getvalue()
