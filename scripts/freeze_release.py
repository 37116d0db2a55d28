"""Store simulated sessions as a release of calib ran them, with its verdicts and its sealed archives.

    PYTHONPATH=RELEASE python scripts/freeze_release.py tests/formats/release-N [--misread FOLDER]

RELEASE is a checkout of the released commit. Only public functions are called, and nothing is overwritten.
"""

import argparse
import csv
import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

import calib

SIGNED = {"by": "Course lead", "reason": "Checked on paper"}
SEALED = ("amended", "roster", "undated", "rounds")
FIGURES = ("n", "method", "bias", "sd", "constant_limits", "share_within", "exact_agreement")
CASES = range(1, 31)
GIVEN = ("Ana", "Ben", "Chloé", "Dev", "Elif", "Femi", "Gus", "Hana")
NAMES = [f"{given} {family}" for family in ("Silva", "Roe", "Yıldız", "O'Neil", "Park") for given in GIVEN]
MEASURED_RULES = {
    "Share": "tolerance = 12\nmin_share = 0.6\nmax_outliers = 0.1\nmethod = 'regression'",
    "Outliers": "tolerance = 12\nmax_outliers = 0",
    **{
        f"Fixed {method}": f"tolerance = 12\nmethod = '{method}'"
        for method in ("constant", "log", "regression", "percentile")
    },
    "Size": "tolerance = 12\ndefault_rule = false\nmax_rms = 5.3\nmax_sd = 5.1\nmax_difference = 12",
    "Margin": "max_bias = 1\nwithin = 6\nmin_percent_within = 80",
    "Need": "cutoff = 30\nmin_sensitivity = 0.9\nmin_specificity = 0.9",
}
GRADED_RULES = {
    "Gwet": "min_gwet = 0.68",
    "Quadratic": "weights = 'quadratic'\nmin_kappa = 0.86",
    "Bound": "min_kappa = 0.6\nmin_gwet = 0.6\non_lower_bound = true",
    "Exact": "min_percent_exact = 60\nwithin = 1\nmin_percent_within = 90\nmax_bias = 0.1",
    "Referral": "cutoff = 4\nmin_sensitivity = 0.85\nmin_specificity = 0.93",
    "Diagnosis": "nominal = true\nmin_kappa = 0.55\nmin_gwet = 0.55",
}
rng = np.random.default_rng(1)


def measurements(standard, sd, raters, lowest=1):
    """Raters take turns at errors that are normal, proportional, drifting and heavy-tailed."""
    size, relative = len(standard), standard / standard.mean()
    errors = (
        lambda: rng.normal(rng.normal(0, 0.15), 1, size),
        lambda: rng.normal(0, 0.75, size) * relative,
        lambda: rng.normal(0, 0.6, size) + relative - 1,
        lambda: 0.7 * rng.standard_t(3, size),
    )
    scores = [standard + sd * rng.uniform(0.85, 1.15) * errors[rater % 4]() for rater in range(raters)]
    return np.clip(np.round(scores), lowest, 128).astype(int)


def grades(standard, wrong, raters, lowest, highest):
    shape = (raters, *standard.shape)
    steps = rng.choice([-2, -1, 1, 2], shape, p=[0.12, 0.38, 0.38, 0.12]) * (rng.random(shape) < wrong)
    return np.clip(standard + steps, lowest, highest)


def par(raters, sd=5.3):
    standard = rng.integers(8, 52, len(CASES))
    return standard, measurements(standard, sd, raters)


def icon(raters, sd=8):
    standard = rng.integers(20, 100, len(CASES))
    return standard, measurements(standard, sd, raters, lowest=7)


def graded(raters, wrong):
    standard = rng.integers(1, 6, len(CASES))
    return standard, grades(standard, wrong, raters, 1, 5)


def write(path, rows, delimiter=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)


def across(path, standard, scores, names=NAMES):
    heading = ["Case", "Standard", *names[: len(scores)]]
    write(path, [heading, *zip(CASES, standard, *scores, strict=True)])


def down(path, standard, scores):
    rows = ([name, *row] for name, row in zip(["Standard", *NAMES], [standard, *scores], strict=False))
    write(path, [["Trainee", *(f"Case {case}" for case in CASES)], *rows], ";")


def settings(folder, text="", *, dated=True):
    top = f'title = "Simulated: {folder.name}"\ntrainer = "Course lead"\nvalid_months = 24\n'
    (folder / "session.toml").write_bytes((top + "date = 2027-03-12\n" * dated + text).encode())


def tables(rules, shared=""):
    return "".join(f'\n[index."{name}"]\n{shared}{rule}\n' for name, rule in rules.items())


def near_the_line(folder):
    across(folder / "PAR.csv", *par(40))
    across(folder / "ICON.csv", *icon(40))
    settings(folder)


def measured_criteria(folder):
    for name in MEASURED_RULES:
        across(folder / f"{name}.csv", *par(12, sd=6.3 if name == "Share" else 5.3))
    settings(folder, tables(MEASURED_RULES))


def graded_criteria(folder):
    down(folder / "IOTN DHC.csv", *graded(12, wrong=0.6))
    standard = rng.integers(3, 9, len(CASES))
    down(folder / "IOTN AC.csv", standard, grades(standard, 0.65, 12, 1, 10))
    for name in GRADED_RULES:
        down(folder / f"{name}.csv", *graded(12, wrong=0.45))
    settings(folder, tables(GRADED_RULES, "categories = [1, 2, 3, 4, 5]\n"))


def items(folder):
    standard = rng.integers(2, 9, (12, 4))
    scores = grades(standard, 0.45, 8, 0, 15)
    rows = ([c + 1, "MBDL"[i], standard[c, i], *scores[:, c, i]] for c, i in np.ndindex(standard.shape))
    write(folder / "Depth.csv", [["Case", "Item", "Standard", *NAMES[:8]], *rows])
    rule = (
        "range = [0, 15]\nwithin = 1\nmin_percent_within = 87\nmin_percent_within_item = 80\nmax_bias = 0.6"
    )
    settings(folder, tables({"Depth": rule}))


def rounds(folder):
    """Some raters' bias changes in the second round, so that it matters which rounds a criterion uses."""
    biases = np.array([[0, 0.1, 0.6, 0.2, -0.3], [0, 0.9, 0, 0.7, -0.3]])
    rules = {"Height": "max_tem = 0.65\nmax_bias = 0.4", "Arm": "tolerance = 1.2\nmax_tem = 0.55"}
    for name in rules:
        standard = rng.uniform(65, 110, 12).round(1)
        scores = (standard[:, None] + biases[:, None] + rng.normal(0, 0.42, (2, 12, 5))).round(1)
        rows = ([c + 1, r + 1, standard[c], *scores[r, c]] for r, c in np.ndindex(2, 12))
        write(folder / f"{name}.csv", [["Case", "Round", "Standard", *NAMES[:5]], *rows])
    settings(folder, tables(rules, 'unit = "cm"\n'))


def components(folder):
    parts = {
        "PAR": (["UA", "LA", "RB", "LB", "Overjet", "Overbite", "Centreline"], 0, [12, 9, 4, 4, 4, 3, 2]),
        "ICON": (
            ["Aesthetic", "Crowding", "Crossbite", "Vertical", "Buccal"],
            [1, 0, 0, 0, 0],
            [10, 5, 1, 4, 4],
        ),
    }
    for index, (headings, lowest, highest) in parts.items():
        standard = rng.integers(lowest, np.add(highest, 1), (len(CASES), len(headings)))
        scores = grades(standard, 0.37, 4, lowest, highest)
        for name, sheet in zip(["Standard", "Ana", "Ben", "Dev", "Elif"], [standard, *scores], strict=True):
            rows = ([case, *row] for case, row in zip(CASES, sheet, strict=True))
            write(folder / name / f"{index}.csv", [["Case", *headings], *rows])
    settings(folder)


def forms(folder):
    standard, scores = par(4)
    write(folder / "standard.csv", [["Case", "PAR"], *zip(CASES, standard, strict=True)])
    rows = (["2027-03-12 10:30", name, *row] for name, row in zip(NAMES, scores, strict=False))
    write(folder / "answers.csv", [["Timestamp", "Name", *(f"PAR case {case}" for case in CASES)], *rows])
    settings(folder, "share_standard = true\n")


def gaps_and_slips(folder):
    """Its findings are left open, and so it cannot be sealed."""
    standard, scores = par(8, sd=3)
    low, high = standard.argmin(), standard.argmax()
    scores[0, [low, high]] = scores[0, [high, low]]
    scores[1] = np.roll(scores[1], 4)
    scores[2, 3], scores[3, 3:7] = 999, 999
    scores[5] = scores[4]
    people = zip(["Standard", *NAMES], [standard, *scores], strict=False)
    rows = ([name, "PAR", *pair] for name, row in people for pair in zip(CASES, row, strict=True))
    write(folder / "long.tsv", [["Rater", "Index", "Case", "Score"], *rows], "\t")
    settings(folder, "allow_missing = 2\nmissing_codes = [999]\n\n[index.PAR]\nmin_cases = 25\n")


def roster(folder):
    """Ben, Chloé and Dev sit PAR alone. Elif is not listed, and Femi never came."""
    across(folder / "PAR.csv", *par(5, sd=1.8))
    across(folder / "ICON.csv", *icon(2, sd=4), names=[NAMES[0], NAMES[4]])
    listed = zip([*NAMES[:4], NAMES[5]], ["", "", "PAR", "PAR, ICON", "PAR"], strict=True)
    rows = ([name, f"00{number}", indices] for number, (name, indices) in enumerate(listed, 1))
    write(folder / "roster.csv", [["name", "id", "indices"], *rows])
    settings(folder, 'roster = "roster.csv"\n')


def undated(folder):
    """There is no roster either, and Chloé sits PAR alone."""
    across(folder / "PAR.csv", *par(3, sd=4))
    across(folder / "IOTN DHC.csv", *graded(2, wrong=0.4))
    settings(folder, dated=False)


def no_settings(folder):
    across(folder / "PAR.csv", *par(4))


def amended(folder):
    """Ana's score is corrected, Ben's swap dismissed, Chloé ruled a pass and Dev's certificate revoked."""
    standard, scores = par(5, sd=2.5)
    low, high = standard.argmin(), standard.argmax()
    meant, scores[0, low] = scores[0, low], 120
    scores[1, [low, high]] = scores[1, [high, low]]
    scores[2] = measurements(standard, 8, 1)[0]
    across(folder / "PAR.csv", standard, scores)
    write(folder / "roster.csv", [["name", "id"], *((name, f"R{n}") for n, name in enumerate(NAMES[:5], 1))])
    settings(folder, 'roster = "roster.csv"\n')
    first = calib.run(folder, pdf=False).to_json()
    calib.correct_score(folder, NAMES[0], str(low + 1), str(meant), **SIGNED)
    [swap] = (finding for finding in first["findings"] if finding["kind"] == "swapped")
    calib.dismiss_finding(folder, swap["id"], **SIGNED)
    calib.decide(folder, NAMES[2], "PAR", "pass", by="Course lead", reason="Two casts were chipped")
    [code] = (one["certificate_code"] for one in first["trainees"] if one["name"] == NAMES[3])
    calib.revoke_certificate(folder, code, by="Course lead", reason="Someone else scored the cases")


SESSIONS = (near_the_line, measured_criteria, graded_criteria, items, rounds, components, forms)
SESSIONS += (gaps_and_slips, roster, undated, no_settings, amended)


def record(results):
    """A line for each trainee, sheet and finding: the results without their bulk."""
    for one in results["trainees"]:
        yield {"trainee": one["name"]} | {
            key: one[key] for key in ("id", "attempt", "verdict", "certificate_code", "certificate_expires")
        }
        for index, result in one["indices"].items():
            agreement = result["agreement"] or {}
            figures = {key: agreement[key] for key in FIGURES if key in agreement}
            for key in {"kappa", "gwet"} & set(agreement):
                figures[key] = {name: {"value": each["value"]} for name, each in agreement[key].items()}
            kept = ("verdict", "computed_verdict", "borderline", "criteria", "unscored")
            line = {"trainee": one["name"], "index": index} | {key: result[key] for key in kept}
            yield line | {"agreement": dict(sorted(figures.items())) or None}
    for finding in results["findings"] + results["dismissed_findings"]:
        yield (
            {"finding": finding["id"]}
            | {key: finding[key] for key in ("kind", "trainee", "index", "cells", "holds")}
            | {"dismissed": finding in results["dismissed_findings"]}
        )


def freeze(session, archive=None):
    if archive:
        for finding in calib.check(session).to_json()["findings"]:
            if finding["holds"]:
                calib.dismiss_finding(session, finding["id"], **SIGNED)
    done = calib.run(session, pdf=False)
    if archive:
        calib.seal(session, archive, by="Course lead")
    rounded = json.loads(
        json.dumps(list(record(done.to_json()))), parse_float=lambda x: float(f"{float(x):.9g}")
    )
    lines = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in rounded)
    folder = session if session.is_dir() else session.parent
    folder.with_suffix(".jsonl").write_bytes("".join(lines).encode())
    # The documents are most of the bulk, and the archives have them.
    for file in [*done.folder.rglob("*.html"), *done.folder.glob("results.*"), *folder.rglob(".*.lock")]:
        file.unlink()


def freeze_misread(source, root):
    for given in sorted(source.iterdir()):
        folder = root / "misread" / given.stem
        folder.mkdir(parents=True)
        for file in given.iterdir() if given.is_dir() else [given]:
            shutil.copyfile(file, folder / file.name)
        session = folder if given.is_dir() else folder / given.name
        freeze(session, root / "archives" / f"misread-{given.stem}.zip")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--misread", type=Path, help="session folders and bare sheets that are read wrongly")
    given = parser.parse_args()
    if given.out.exists():
        parser.error(f"{given.out} exists, and a release's samples are never rewritten")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CALIB_HOME"] = str(Path(scratch, "home"))  # the private key is lost with it
        os.environ.pop("CALIB_KEY", None)
        root = Path(scratch, "corpus")
        (root / "archives").mkdir(parents=True)
        for make in SESSIONS:
            folder = root / "sessions" / make.__name__.replace("_", "-")
            make(folder)
            freeze(folder, root / "archives" / f"{folder.name}.zip" if folder.name in SEALED else None)
        if given.misread:
            freeze_misread(given.misread, root)
        calib.signing_key(out=root / "archives" / "signer.pub")
        shutil.copytree(root, given.out)
    print(f"{given.out} was written by the calib in {Path(calib.__file__).parent}")


if __name__ == "__main__":
    main()
