"""Charts with items across, and standards in two columns, give what the plain long table gives."""

import datetime

import numpy as np
import pytest

import calib
from calib import InputError
from calib.sheets.writing import workbook_bytes

NAMES = ["Ana Silva", "Ben Okoro", "Cy Marsh", "Dee Wong"]
TEETH = [55, 54, 53, 52, 51, 61, 62, 63, 64, 65]
CARIES = '[index.Caries]\ncategories = ["A", "B", "D"]\nnominal = true\nmin_kappa = 0.5\n'
ITEMS = ["Mood", "Sleep", "Guilt", "Energy", "Appetite", "Worry", "Focus", "Confidence"]
SCALE = "[index.Scale1]\nrange = [0, 4]\nmin_cases = 1\nwithin = 0\nmin_percent_within = 70\n"


def check(folder, settings, files, roster=False):
    if roster:
        settings = f'roster = "roster.csv"\n{settings}'
        (folder / "roster.csv").write_text("\n".join(["Name", *NAMES]))
    (folder / "session.toml").write_text(settings)
    for name, tabs in files.items():
        (folder / f"{name}.xlsx").write_bytes(
            workbook_bytes(tabs if isinstance(tabs, dict) else {"Sheet1": tabs})
        )
    return calib.check(folder)


def read(assessment, index):
    assert [finding.message for finding in assessment.findings if finding.holds] == []
    scores = assessment.scores[index]
    assert sorted(one.name for one in scores.trainees) == NAMES
    return scores, np.array(
        [own.values for _, own in sorted(scores.trainees.items(), key=lambda p: p[0].name)]
    )


def declared(items):
    return "".join(f'items."{item}" = {{}}\n' for item in items)


@pytest.mark.parametrize("defined", [True, False])
@pytest.mark.parametrize("layout", ["files", "tabs", "blocks", "one table"])
@pytest.mark.parametrize(
    "teeth",
    [TEETH, [f"{t}{s}" for t in (16, 26) for s in "MODBL"], [f"U{s}{n}" for s in "RL" for n in range(2, 7)]],
    ids=["numbers", "surfaces", "quadrants"],
)
def test_a_chart_has_a_child_in_each_row(tmp_path, teeth, layout, defined):
    random = np.random.default_rng(1)
    truth = random.choice(3, (12, 10), p=[0.7, 0.2, 0.1])
    given = np.where(random.random((4, 12, 10)) < 0.08, random.integers(0, 3, (4, 12, 10)), truth)
    header = ["Child", "Age", *teeth, "dmft"]
    rows = {
        name: [
            [at + 1, 5, *("ABD"[code] for code in row), int((row > 0).sum())] for at, row in enumerate(own)
        ]
        for name, own in zip(["Standard", *NAMES], [truth, *given], strict=True)
    }
    files = {
        "files": {name: [header, *own] for name, own in rows.items()},
        "tabs": {"scores": {name: [header, *own] for name, own in rows.items()}},
        "blocks": {
            "scores": [r for name, own in rows.items() for r in (["Examiner:", name], header, *own, [])]
        },
        "one table": {"scores": [["Examiner", *header], *([name, *r] for name in rows for r in rows[name])]},
    }[layout]
    scores, values = read(check(tmp_path, CARIES + declared(teeth) * defined, files), "Caries")
    assert scores.frame.items == list(map(str, teeth))
    assert (scores.truth == truth).all()
    assert (values[:, 0] == given).all()


def test_surfaces_may_stand_under_their_tooth(tmp_path):
    given = np.random.default_rng(2).choice(3, (12, 10))
    head = [["Child", 16, *[None] * 4, 26, *[None] * 4], [None, *"MODBL" * 2]]
    rows = [[at + 1, *("ABD"[code] for code in row)] for at, row in enumerate(given)]
    items = declared(f"{tooth}{surface}" for tooth in (16, 26) for surface in "MODBL")
    found = check(tmp_path, CARIES + items, {name: [*head, *rows] for name in ["Standard", *NAMES]})
    assert (found.scores["Caries"].truth == given).all()


def ratings(videos, seed=3):
    random = np.random.default_rng(seed)
    least = random.integers(0, 4, (videos, len(ITEMS)))
    greatest = least + (random.random(least.shape) < 0.5)
    given = np.clip(least + random.choice([-1, 0, 1], (4, *least.shape), p=[0.1, 0.6, 0.3]), 0, 4)
    return least, greatest, given


def wide(headings, standard, given):
    places = np.ndindex(given.shape[1:])
    rows = [[v + 1, ITEMS[i], *(end[v, i] for end in standard), *given[:, v, i]] for v, i in places]
    return [["Video", "Item", *headings, *NAMES], *rows]


@pytest.mark.parametrize("videos", [1, 3])
@pytest.mark.parametrize("layout", ["wide", "long", "own file"])
@pytest.mark.parametrize(
    "pair",
    [
        ("Standard min", "Standard max"),
        ("Min", "Max"),
        ("Lowest acceptable", "Highest acceptable"),
        ("Von", "Bis"),
    ],
)
def test_two_columns_are_the_acceptable_range(tmp_path, pair, layout, videos):
    least, greatest, given = ratings(videos)
    header, *rows = table = wide(pair, (least, greatest), given)
    files = {
        "wide": {"scores": table},
        "long": {
            "scores": [
                ["Rater", *header[:4], "Score"],
                *([name, *row[:4], row[4 + at]] for at, name in enumerate(NAMES) for row in rows),
            ]
        },
        "own file": {"standard": [row[:4] for row in table], "scores": [row[:2] + row[4:] for row in table]},
    }[layout]
    said = f'[sheet."{next(iter(files))}.xlsx"]\ncolumns = {{ least = "Von", greatest = "Bis" }}\n'
    found = check(tmp_path, SCALE + declared(ITEMS) + said * ("Von" in pair), files, roster=videos == 3)
    read(found, "Scale1")
    inside = 100 * ((least <= given) & (given <= greatest)).mean(axis=(1, 2))
    assert [one.indices["Scale1"].criteria[0].value for one in found.trainees] == pytest.approx(inside)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("pair", [("Min", "Max"), ("Von", "Bis")])
def test_a_doubtful_pair_beside_the_standard_gives_no_verdict(tmp_path, pair, long):
    least, greatest, given = ratings(3)
    table = wide(("Standard", *pair), (least, np.maximum(least - (greatest == least), 0), greatest), given)
    if long:
        rows = ([*row[:5], name, row[5 + at]] for at, name in enumerate(NAMES) for row in table[1:])
        table = [[*table[0][:5], "Rater", "Score"], *rows]
    try:
        verdicts = {one.verdict for one in check(tmp_path, SCALE, {"scores": table}).trainees}
    except InputError as error:
        verdicts = {"review"} if error.cell == "D1" else set()
    assert verdicts == {"review"}


def test_a_poor_rater_of_one_video_fails_without_a_question(tmp_path):
    least, _, given = ratings(1)
    given[0] = np.clip(3 - least, 0, 3)
    found = check(tmp_path, SCALE + declared(ITEMS), {"scores": wide(["Standard"], [least], given)})
    assert found.trainee(NAMES[0]).verdict == "fail"


def test_the_rooms_own_extremes_are_no_range(tmp_path):
    least, _, given = ratings(3)
    table = wide(("Standard", "Min", "Max"), (least, given.min(axis=0), given.max(axis=0)), given)
    assert read(check(tmp_path, SCALE, {"scores": table}), "Scale1")[0].acceptable is None


@pytest.mark.parametrize(
    ("row", "column", "value", "cell", "words"),
    [
        (2, 1, "Slep", "B3", "not an item"),
        (2, 2, 4, "C3", "upside down"),
        (2, 3, datetime.datetime(2027, 3, 4), "D3", "date"),
        (2, 3, None, "D3", "missing"),
    ],
)
def test_a_bad_item_or_range_names_its_cell(tmp_path, row, column, value, cell, words):
    least, greatest, given = ratings(3)
    table = wide(("Standard low", "Standard high"), (least, greatest), given)
    table[row][column] = value
    with pytest.raises(InputError, match=words) as caught:
        check(tmp_path, SCALE + declared(ITEMS), {"scores": table})
    assert caught.value.cell == cell


@pytest.mark.parametrize("roster", [True, False])
@pytest.mark.parametrize("videos", [1, 3])
def test_an_indexs_items_may_be_named_columns(tmp_path, videos, roster):
    least, greatest, given = ratings(videos)
    standard = np.where(
        least < greatest, np.char.add(np.char.add(least.astype(str), "-"), greatest.astype(str)), least
    )
    keys = ["Rater", "Video"][: 1 + (videos > 1)]
    everyone = zip(["Standard", *NAMES], [standard.tolist(), *given.tolist()], strict=True)
    rows = [[*[name, at + 1][: len(keys)], *row] for name, own in everyone for at, row in enumerate(own)]
    settings = SCALE + declared(ITEMS)
    scores, values = read(check(tmp_path, settings, {"scores": [[*keys, *ITEMS], *rows]}, roster), "Scale1")
    assert (values[:, 0] == given).all()
    assert (scores.acceptable[:, 0] == [least, greatest]).all()
    with pytest.raises(InputError, match="Moood") as caught:
        check(tmp_path, settings, {"scores": [[*keys, "Moood", *ITEMS[1:]], *rows]}, roster)
    assert caught.value.cell == "BC"[videos > 1] + "1"


@pytest.mark.parametrize("roster", [True, False])
@pytest.mark.parametrize("supervisor", [True, False])
@pytest.mark.parametrize("layout", ["one table", "tabs"])
def test_children_measured_twice(tmp_path, layout, supervisor, roster):
    random = np.random.default_rng(4)
    truth = np.repeat([random.normal(13, 2, 10), random.normal(92, 8, 10)], 2, axis=0).T
    names = ["Supervisor"] * supervisor + NAMES
    given = (truth + random.normal(0, [0.05, 0.05, 0.3, 0.3], (len(names), 10, 4))).round(1)
    header = ["Child", "Weight 1", "Weight 2", "Height 1", "Height 2"]
    rows = {
        name: [[at + 1, *row] for at, row in enumerate(own)] for name, own in zip(names, given, strict=True)
    }
    tabs = {
        "one table": [["Enumerator", *header], *([name, *row] for name in names for row in rows[name])],
        "tabs": {name: [header, *own] for name, own in rows.items()},
    }[layout]
    rule = "max_tem = 0.6\n" + 'standard = "median"\n' * (not supervisor)
    found = check(tmp_path, f"[index.Weight]\n{rule}[index.Height]\n{rule}", {"scores": tabs}, roster)
    assert (read(found, "Height")[1][..., 0] == given[-4:, :, 2:].transpose(0, 2, 1)).all()


@pytest.mark.parametrize(
    "layout",
    ["one video", "one video each", "videos across", "rows", "declared rows", "tabs", "unknown heading"],
)
def test_other_ways_to_lay_out_a_rating_scale(tmp_path, layout):
    least, greatest, given = ratings(1 if "one video" in layout else 3)
    ends = ["Von", "Bis"] if "declared" in layout else ["Standard min", "Standard max"]
    everyone = dict(zip([*ends, *NAMES], [least, greatest, *given], strict=True))
    rows = {name: [[at + 1, *row] for at, row in enumerate(own)] for name, own in everyone.items()}
    chart = [[name, *row] for name in rows for row in rows[name]]
    videos = [f"Video {at + 1}" for at in range(len(least))]
    down = {
        name: [[item, *row] for item, row in zip(ITEMS, own.T, strict=True)] for name, own in everyone.items()
    }
    tabs = {
        "one video": [row[1:] for row in wide(ends, (least, greatest), given)],
        "one video each": {name: [["Item", "Score"], *own] for name, own in down.items()},
        "videos across": {name: [["Item", *videos], *own] for name, own in down.items()},
        "tabs": {name: [["Video", *ITEMS], *own] for name, own in rows.items()},
        "unknown heading": [["Rater", "Interview", *ITEMS], *chart],
    }.get(layout, [["Rater", "Video", *ITEMS], *chart])
    said = '[sheet."scores.xlsx"]\ncolumns = { least = "Von", greatest = "Bis" }' * ("Von" in ends)
    scores, values = read(check(tmp_path, SCALE + declared(ITEMS) + said, {"scores": tabs}), "Scale1")
    assert (values[:, 0] == given).all()
    assert (scores.acceptable[:, 0] == [least, greatest]).all()


@pytest.mark.parametrize("pair", [("Min", "Max"), ("Von", "Bis")])
def test_doubtful_rows_beside_the_standard_give_no_verdict(tmp_path, pair):
    least, greatest, given = ratings(3)
    everyone = zip(["Standard", *pair, *NAMES], [least, least - (least > 2), greatest, *given], strict=True)
    rows = [[name, at + 1, *row] for name, own in everyone for at, row in enumerate(own)]
    found = check(tmp_path, SCALE + declared(ITEMS), {"scores": [["Rater", "Video", *ITEMS], *rows]})
    assert {one.verdict for one in found.trainees} == {"review"}
