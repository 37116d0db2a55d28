import pytest
from pytest import approx


@pytest.fixture
def example(examples):
    return examples / "item-bank"


def test_from_answers_to_a_report_a_bank_and_the_papers_test(cli, example, tmp_path):
    responses, bank = example / "responses.csv", tmp_path / "bank.json"
    people = "--groups", example / "groups.csv", "--covariates", example / "covariates.csv"
    found = cli(
        "irt",
        responses,
        *people,
        "--starts",
        4,
        "--vlmr",
        "--save",
        bank,
        "--out",
        tmp_path,
        "--no-pdf",
        "--json",
    ).json
    assert found["chosen"] == 3
    assert found["fits"][2].keys() >= {"classes", "loglik", "parameters", "bic", "entropy", "shares"}
    assert found["fits"][2]["shares"] == approx([0.25, 0.30, 0.45], abs=0.03)
    assert [table["by"] for table in found["dif"]] == ["latent class", "role"]
    assert found["covariates"]["role: specialist (against general)"]["odds_ratios"][1]["ci"][0] > 2
    html = (tmp_path / "item-analysis.html").read_text(encoding="utf-8")
    for part in (
        "Scree plot",
        "Test information",
        "Explained item variance",
        "Item curves",
        "merely",
        "had none",
    ):
        assert part in html

    known = "--class-probabilities", tmp_path / "item-analysis.xlsx"
    tested = cli("cat", bank, "--responses", responses, *known, "--json").json["people"]
    assert tested[0].keys() >= {"name", "items", "theta", "se"}
    gaps = [abs(short["theta"] - full["theta"]) for short, full in zip(tested, found["people"], strict=True)]
    assert sum(gaps) / len(gaps) < 0.15


def test_the_summary_with_a_bootstrap(cli, example, tmp_path):
    rows = (example / "responses.csv").read_text().splitlines()[:301]
    (tmp_path / "few.csv").write_text("\n".join(",".join(row.split(",")[:9]) for row in rows))
    done = cli("irt", tmp_path / "few.csv", "--starts", 1, "--bootstrap", 20, "--workers", 1)
    assert "Boot. p" in done.out and "20 replicates" in done.out
    assert "too small for 3 classes" in done.err


def test_the_bank_is_never_saved_over_the_answers(cli, tmp_path):
    (tmp_path / "answers.csv").write_text("precious")
    done = cli("irt", tmp_path / "answers.csv", "--save", tmp_path / "answers.csv")
    assert done.status == 2 and "cannot be saved here" in done.err


def test_a_live_test_asks_again_after_a_slip_and_can_skip(cli, example, tmp_path):
    options = "--max-items", 3, "--first-item", "overjet", "--out", tmp_path, "--no-pdf", "--json"
    done = cli("cat", example / "bank.csv", *options, typed="7\n4\n\n2\n3\n")
    (person,) = done.json["people"]
    assert (person["answers"], person["stopped"]) == ([4, 2, 3], "longest")
    assert done.err.count("measuring overjet") == 2
    assert "The score as the test went on" in (tmp_path / "adaptive-test.html").read_text(encoding="utf-8")


def test_a_live_test_with_no_input_gives_no_score(cli, example):
    done = cli("cat", example / "bank.json")
    assert done.status == 0 and "there is no score" in done.out and "ended early" in done.err


def test_a_replay_writes_its_report(cli, example, tmp_path):
    done = cli(
        "cat", example / "bank.json", "--responses", example / "responses.csv", "--out", tmp_path, "--no-pdf"
    )
    assert "1,500 people answered" in done.out
    assert "Test lengths" in (tmp_path / "adaptive-test.html").read_text(encoding="utf-8")


def test_the_simulation(cli, example, tmp_path):
    size = "--people", 300, "--datasets", 4, "--workers", 1
    command = "simulate", "cat", example / "bank.json", "--responses", example / "responses.csv", *size
    methods = cli(*command, "--out", tmp_path, "--no-pdf", "--json").json["methods"]
    assert methods["conventional_cat"]["differences"]["5"] < methods["mixture_cat"]["differences"]["5"] < 0
    assert sum(methods["new_person_cat"]["length_shares"]) == approx(1)
    assert (tmp_path / "cat-simulation.html").read_text(encoding="utf-8").count("<svg") == 11


@pytest.mark.parametrize(
    "option", [("--se", "nan"), ("--se", 1), ("--max-items", 0), ("--datasets", 10**9), ("--people", 5)]
)
def test_senseless_settings_are_refused(cli, option):
    done = cli("simulate", "cat", *option)
    assert done.status == 2 and done.err.startswith("Error")


def test_a_row_of_averages_is_not_taken_for_an_item(cli, tmp_path):
    (tmp_path / "bank.csv").write_text("item,a,b1\nq1,1,0\nq2,2,1\nMean,1.5,0.5\n")
    done = cli("cat", tmp_path / "bank.csv")
    assert done.status == 2 and '"Mean" in A4 is no item' in done.err


def test_a_short_simulation_says_that_chance_adds_to_its_biases(cli):
    notes = cli("simulate", "cat", "--datasets", 2, "--people", 100, "--workers", 1, "--json").json["notes"]
    assert "chance makes every bias look larger" in notes[-1]
