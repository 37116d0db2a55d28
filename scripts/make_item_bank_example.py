"""Write example_sessions/item-bank: a simulated questionnaire, answered by three classes of trainee."""

import csv
from pathlib import Path

import numpy as np

from calib import analyse_items
from calib.api.bank import save_bank
from calib.irt.bank import Bank
from calib.irt.model import GradedModel

FOLDER = Path(__file__).parents[1] / "example_sessions" / "item-bank"
PEOPLE, SHARES, SEED = 1500, np.array([0.25, 0.30, 0.45]), 2027
TASKS = {
    "occlusion": "seating a pair of casts in occlusion",
    "overjet": "measuring overjet",
    "reverse_overjet": "scoring a reverse overjet",
    "overbite": "grading overbite",
    "open_bite": "measuring an open bite",
    "centreline": "judging a centreline shift",
    "contact_points": "measuring contact point displacement",
    "crowding": "estimating crowding",
    "spacing": "estimating spacing",
    "crossbite": "recognising a crossbite",
    "buccal": "grading the buccal occlusion",
    "impaction": "deciding whether a tooth is impacted",
    "missing_teeth": "scoring a case with missing teeth",
    "mixed_dentition": "scoring the mixed dentition",
    "restorations": "allowing for restorations",
    "aesthetics": "using the aesthetic scale",
    "damaged_casts": "scoring a damaged cast",
    "scans": "scoring a digital scan",
    "weights": "applying the weights",
    "explaining": "explaining a score to a colleague",
}
SHORT_SCALE = 4  # the last items have four categories, and the rest five
WORDS = ["Not at all", "A little", "Fairly", "Very", "Completely"]


def true_model(random: np.random.Generator) -> GradedModel:
    shape = (len(SHARES), len(TASKS))
    slopes = random.uniform(2.8, 4.4, len(TASKS)) * random.lognormal(0, 0.15, shape)
    differs = random.random(len(TASKS)) < 0.7
    centre = random.normal(0, 0.35, len(TASKS)) + differs * random.normal(0, 0.48, shape)
    centre += np.array([[-0.35], [-0.2], [0.35]])
    thresholds = centre[..., None] + np.array([-1.2, -0.4, 0.4, 1.2])
    thresholds[:, -SHORT_SCALE:, -1] = np.nan
    return GradedModel.from_thresholds(slopes, thresholds, SHARES)


def write(name: str, columns: dict) -> None:
    with (FOLDER / name).open("w", newline="", encoding="utf-8") as file:
        ids = [f"T{number:04}" for number in range(1, PEOPLE + 1)]
        rows = [["respondent", *columns], *zip(ids, *columns.values(), strict=True)]
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_questions() -> None:
    rows = [["item", "question", *(f"word{n}" for n in range(1, len(WORDS) + 1))]]
    for at, (item, task) in enumerate(TASKS.items()):
        words = WORDS if at < len(TASKS) - SHORT_SCALE else [*WORDS[:-1], ""]
        rows.append([item, f"How confident are you in {task}?", *words])
    with (FOLDER / "questions.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    random = np.random.default_rng(SEED)
    membership = random.choice(len(SHARES), PEOPLE, p=SHARES)
    codes = true_model(random).draw(random.standard_normal(PEOPLE), membership, random)
    answers = np.where(random.random(codes.shape) < 0.01, "", (codes + 1).astype(str))
    role = np.where(random.random(PEOPLE) < np.array([0.7, 0.4, 0.3])[membership], "specialist", "general")
    years = random.poisson(np.array([8, 9, 7])[membership])
    write("responses.csv", dict(zip(TASKS, answers.T, strict=True)))
    write("groups.csv", {"role": role})
    write("covariates.csv", {"role": role, "years qualified": years})

    write_questions()

    bank = analyse_items(FOLDER / "responses.csv", classes="1-4", questions=FOLDER / "questions.csv").bank
    save_bank(bank, FOLDER / "bank.json")
    save_bank(Bank(bank.items, bank.one_class), FOLDER / "bank.csv")


if __name__ == "__main__":
    main()
