"""Write the simulated caries, anthropometry and rating-scale days in example_sessions/.

Run: python scripts/make_protocol_examples.py
"""

from pathlib import Path

import numpy as np

from calib.files import write_whole
from calib.session.protocols import protocols
from calib.sheets.writing import workbook_bytes

EXAMPLES = Path(__file__).parents[1] / "example_sessions"


def caries(random):
    """A tab for each examiner, with a child in each row. Five children are examined again."""
    teeth = list(protocols()["caries"].index["Caries"]["items"])
    molar = np.array([tooth[1] in "45" for tooth in teeth])
    risk = random.permutation(np.linspace(0.02, 0.45, 20))[:, None] * np.where(molar, 1.6, 0.4)
    truth = np.where(
        random.random(risk.shape) < risk, random.choice([*"BCDE"], risk.shape, p=[0.65, 0.05, 0.2, 0.1]), "A"
    )
    # The chances of overlooking decay, and of finding it in a sound tooth.
    habits = {
        "Amara Okafor": (0.05, 0.005),
        "Ben Whitlock": (0.08, 0.01),
        "Chloé Lefèvre": (0.45, 0.002),
        "Dafydd Pritchard": (0.04, 0.01),
        "Elif Yıldız": (0.03, 0.09),
        "Farid Haidari": (0.07, 0.005),
    }

    def chart(number, codes):
        return [[number, child + 1, *row] for child, row in enumerate(codes.tolist())]

    def seen(codes, overlooks, imagines):
        luck = random.random(codes.shape)
        codes_seen = np.where((codes == "B") & (luck < overlooks), "A", codes)
        return np.where((codes == "A") & (luck < imagines), "B", codes_seen)

    header = ["Round", "Child", *teeth]
    tabs = {"Benchmark": [header, *chart(1, truth)]}
    for name, habit in habits.items():
        tabs[name] = [header, *chart(1, seen(truth, *habit)), *chart(2, seen(truth[:5], *habit))]
    return {"charts.xlsx": tabs}


def anthropometry(random):
    """Ten children, measured twice by a supervisor and six enumerators."""
    height = random.permutation(np.linspace(72, 108, 10)) + random.normal(0, 1, 10)
    truth = np.array([0.2 * height - 5.5 + random.normal(0, 0.8, 10), height, random.normal(148, 11, 10)]).T
    usual = np.array([0.04, 0.25, 1.3])
    # Each one's bias, and their scatter as a multiple of the usual.
    habits = {
        "Supervisor": (0, 0.6),
        "Grace Mwangi": (0, 1),
        "Hugo Almeida": ([0, 1.2, 0], 1),
        "Ingrid Sørensen": (0, 0.9),
        "José Núñez": (0, [1, 1, 3.5]),
        "Noor Rahman": ([0, -0.2, 1], 1.2),
        "Priya Nair": (0, 1.1),
    }
    rows = [
        ["Enumerator", "Child", *(f"{name} {n}" for name in ("Weight", "Height", "MUAC") for n in (1, 2))]
    ]
    for name, (bias, scatter) in habits.items():
        both = np.stack([truth + bias + random.normal(0, usual * scatter, truth.shape) for _ in range(2)], -1)
        both = np.concatenate([both[:, :2].round(1), both[:, 2:].round()], axis=1)
        rows += [[name, child + 1, *own.ravel()] for child, own in enumerate(both)]
    return {"measurements.xlsx": {"Sheet1": rows}}


def rating_scale(random):
    """Three videos of ten items, with a least and a greatest acceptable score. The last two run to 2."""
    tops = np.array([4] * 8 + [2] * 2)
    least = random.binomial(tops, np.array([[0.25], [0.5], [0.7]]))
    greatest = np.minimum(least + (random.random(least.shape) < 0.3), tops)
    habits = {
        "Maya Lindqvist": (0, 0.4),
        "Oscar Dubois": (0, 1.5),
        "Quentin Marsh": (0.1, 0.45),
        "Rosa Bianchi": (0, 0.35),
        "Katarzyna Wójcik": (1.3, 0.5),
        "Liam O'Connell": (-0.1, 0.45),
    }
    given = [
        np.clip((least + greatest) / 2 + random.normal(*habit, least.shape) * tops / 4, 0, tops).round()
        for habit in habits.values()
    ]
    rows = [["Video", "Item", "Standard min", "Standard max", *habits]]
    for video, item in np.ndindex(least.shape):
        rows.append([video + 1, f"Item {item + 1}", *(own[video, item] for own in (least, greatest, *given))])
    return {"ratings.xlsx": {"Rating scale": rows}}


if __name__ == "__main__":
    for seed, make in enumerate((caries, anthropometry, rating_scale)):
        for file, tabs in make(np.random.default_rng(seed)).items():
            write_whole(EXAMPLES / make.__name__.replace("_", "-") / file, workbook_bytes(tabs))
