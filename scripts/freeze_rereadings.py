"""Write tests/formats/release-1/reread: simulated sessions whose cells the first release saw otherwise.

Put a checkout of that release on PYTHONPATH, and give the folder to fill.
"""

import io
import json
import os
import shutil
import sys
import tempfile
import unicodedata
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from openpyxl import Workbook

import calib

SIGNED = {"by": "Course lead", "reason": "Checked on paper"}
STANDARD = np.random.default_rng(0).integers(5, 50, 12)
OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


def scores(seed):
    return (STANDARD + np.random.default_rng(seed).integers(-2, 3, 12)).tolist()


def rows(columns):
    return [["Case", *columns], *map(list, zip(range(1, 13), *columns.values(), strict=True))]


def room(**more):
    return rows({"Standard": STANDARD.tolist(), "Ana": scores(1), "Ben": scores(2), **more})


def text(path, table):
    path.write_text("\n".join(",".join(map(str, row)) for row in table), encoding="utf-8")


def workbook(path, table, changes=()):
    """`changes` are made to the text of every part, and to its name."""
    book, saved = Workbook(), io.BytesIO()
    book.active.title = "PAR"
    for row in table:
        book.active.append(row)
    book.active["C3"].number_format = "yyyy-mm-dd" if table[2][2:3] == [46115] else "General"
    book.save(saved)
    with ZipFile(saved) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            content, renamed = old.read(name).decode(), name
            for was, now in changes:
                content, renamed = content.replace(was, now), renamed.replace(was, now)
            new.writestr(renamed, content)


def ods(path, odd):
    """`odd` stands in place of Ana's second score."""

    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    cells = [list(map(cell, row)) for row in room()]
    cells[2][2] = odd
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in cells)
    spaces = " ".join(f'xmlns:{part}="{OFFICE}:{part}:1.0"' for part in ("office", "table", "text"))
    with ZipFile(path, "w") as package:
        package.writestr("META-INF/manifest.xml", "application/vnd.oasis.opendocument.spreadsheet")
        table = f'<table:table table:name="PAR">{body}</table:table>'
        package.writestr("content.xml", f"<office:document {spaces}>{table}</office:document>")


def line_break(folder):
    workbook(folder / "scores.xlsx", room(**{"Cy_x000D_\nRoe": [*scores(3)[:11], 400]}))
    calib.correct_score(folder, "Cy_x000D_ Roe", "12", str(STANDARD[11]), index="PAR", **SIGNED)


def strict(folder):
    text(folder / "PAR.csv", room())
    spaces = [
        ("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
        ("schemas.openxmlformats.org/officeDocument/2006/rel", "purl.oclc.org/ooxml/officeDocument/rel"),
    ]
    workbook(folder / "Cy.xlsx", rows({"Score": scores(3)}), spaces)


def uncalculated(folder):
    own = scores(3)
    own[STANDARD.argmin()] = "=30+5"
    workbook(
        folder / "scores.xlsx",
        room(Cy=own),
        [(f"</f>{v}", "</f><v>0</v>") for v in ("<v />", "<v/>", "<v></v>")],
    )


def corrected_date(folder):
    table = room()
    table[2][2] = 46115
    workbook(folder / "scores.xlsx", table, [("styles.xml", "looks.xml")])
    calib.correct_score(folder, "Ana", "2", str(STANDARD[1]), index="PAR", **SIGNED)


def commas(folder):
    text(folder / "PAR.csv", room())
    (folder / "roster.csv").write_text("name\nAna\nBen\nRoe, Cy\n")
    return 'roster = "roster.csv"\n'


def decomposed(folder):
    text(folder / "PAR.csv", room())
    text(folder / unicodedata.normalize("NFD", "Zoë - PAR.csv"), rows({"Score": scores(3)}))
    return 'ignore = ["Zoë - PAR.csv"]\n'


def empty_duplicate(folder):
    text(folder / "Cy - PAR.csv", rows({"Score": [""] * 11 + [scores(3)[11]]}))
    text(folder / "PAR.csv", room(Cy=[*scores(3)[:11], ""]))
    calib.decide(folder, "Cy", "PAR", "pass", **SIGNED)


def ods_error(folder):
    error = 'office:value-type="float" office:value="0"><text:p>#REF!</text:p>'
    ods(folder / "scores.ods", f"<table:table-cell {error}</table:table-cell>")


def ods_time(folder):
    time = f'office:value-type="time" office:time-value="PT{STANDARD[1]}H"><text:p>{STANDARD[1]}</text:p>'
    ods(folder / "scores.ods", f"<table:table-cell {time}</table:table-cell>")


def ods_covered(folder):
    value = f'office:value-type="float" office:value="{STANDARD[1]}"'
    ods(folder / "scores.ods", f"<table:covered-table-cell {value}/>")


def main(out):
    os.environ["CALIB_HOME"] = tempfile.mkdtemp()
    makers = line_break, strict, uncalculated, corrected_date, commas, decomposed, empty_duplicate
    given = {}
    for make in (*makers, ods_error, ods_time, ods_covered):
        folder = out / make.__name__.replace("_", "-")
        folder.mkdir(parents=True)
        settings = 'title = "Simulated"\ndate = 2026-03-12\n'
        (folder / "session.toml").write_text(settings)
        (folder / "session.toml").write_text(settings + (make(folder) or ""), encoding="utf-8")
        trainees = calib.run(folder, pdf=False).assessment.trainees
        given[folder.name] = {one.name: one.verdict for one in trainees}
        calib.seal(folder, folder.with_suffix(".zip"))
        shutil.rmtree(folder / "output")
    calib.signing_key(out=out / "signer.pub")
    (out / "verdicts.json").write_text(json.dumps(given, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
