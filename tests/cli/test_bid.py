import shutil

import pandas as pd
import pytest


@pytest.fixture
def example(examples, monkeypatch):
    monkeypatch.chdir(examples / "instrument")
    return "bid", "responses.csv", "--experts", "experts.csv", "--domains", "domains.csv"


def test_the_example_shows_its_two_planted_faults(cli, example, tmp_path):
    outcome = cli(*example, "--out", tmp_path, "--no-pdf")
    assert outcome.status == 0
    assert "Drop Works quickly." in outcome.out
    assert "reverse-keyed: “Often guesses”" in outcome.err
    html = (tmp_path / "instrument.html").read_text(encoding="utf-8")
    assert html.count("Both (posterior)") == 2
    assert "Simulated expert 7" in html


def test_json_holds_the_documented_keys(cli, example):
    document = cli(*example, "--reverse", "Often guesses", "--json").json
    item = document["items"][9]
    assert (item["name"], item["domain"], item["i_cvi"]) == ("Often guesses", "Judging", 1)
    assert item["rho"]["mean"] == pytest.approx(0.7, abs=0.1)
    assert item["expert"]["g_sd"] ** -2 > item["prior"]["worth"] == pytest.approx(35)
    ratio = document["data_only"]["reliability"]["sd"] / document["reliability"]["sd"]
    assert document["participants_saved"] == pytest.approx(60 * (ratio**2 - 1))


def test_experts_alone_give_content_validity(cli, example, tmp_path):
    document = cli("bid", "--experts", "experts.csv", "--json", "--out", tmp_path, "--no-pdf").json
    assert document["content_validity"]["s_cvi_ua"] == pytest.approx(8 / 12)
    assert document["reliability"] is None
    assert "The experts support 10 of 12 items" in (tmp_path / "instrument.html").read_text(encoding="utf-8")
    assert cli("bid", "--experts", "experts.csv", "--draws", tmp_path / "draws.nc").status == 2


def test_simulate_prints_and_draws_the_study(cli, tmp_path):
    outcome = cli("simulate", "bid", "--n", "77", "--replicates", 50, "--out", tmp_path, "--no-pdf")
    assert "0.079654" in outcome.out
    assert (tmp_path / "bid-simulation.html").read_text(encoding="utf-8").count("<svg") == 4
    assert cli("simulate", "bid", "--items", "eight").status == 2


def test_draws_never_replace_a_table(cli, examples, tmp_path):
    table = (examples / "instrument" / "responses.csv").read_bytes()
    (tmp_path / "answers.csv").write_bytes(table)
    done = cli("bid", tmp_path / "answers.csv", "--draws", tmp_path / "answers.csv")
    assert done.status == 2 and "ends in .nc" in done.err
    assert (tmp_path / "answers.csv").read_bytes() == table


def test_the_command_and_a_session_read_words_codes_and_other_columns_alike(cli, examples, tmp_path):
    words = ["never", "seldom", "sometimes", "often", "always"]
    numbers = pd.read_csv(examples / "instrument" / "responses.csv")
    form = numbers.replace(dict(enumerate(words, 1))).fillna("unsure").assign(Age=range(len(numbers)))
    form.to_csv(tmp_path / "form.csv", index=False)
    options = "--categories", ",".join(words), "--missing", "unsure", "--ignore", "Age"
    expected = cli("bid", examples / "instrument" / "responses.csv", "--json").json
    found = cli("bid", tmp_path / "form.csv", *options, "--json").json
    assert found | {"notes": None} == expected | {"notes": None}  # which name the file

    shutil.copy(examples / "par-icon-day" / "scores.xlsx", tmp_path)
    (tmp_path / "session.toml").write_text(
        f'[instrument]\nresponses = "form.csv"\ncategories = {words}\nmissing_codes = ["unsure"]\n'
        'ignore = ["Age"]\nitem_analysis = true\n'
    )
    assert cli("run", tmp_path, "--no-pdf").status == 0
    report = "".join(page.read_text(encoding="utf-8") for page in (tmp_path / "output").glob("*.html"))
    assert f"Reliability: {expected['reliability']['mean']:.2f}" in report and "Item curves" in report
