import json
import shutil

import numpy as np
import pytest

import calib
from calib.day import sections
from calib.remedies import UseSetting


@pytest.fixture
def day(tmp_path, examples):
    folder = calib.copy_example(tmp_path / "day")
    for file in ("instrument/responses.csv", "instrument/experts.csv", "priors/expectations.csv"):
        shutil.copy(examples / file, folder)
    return folder


def add(day, tables):
    with (day / "session.toml").open("a") as settings:
        settings.write(f'ignore = ["*.csv"]\n{tables}')


def test_verdicts_do_not_wait_for_the_sampler_and_a_re_run_does_not_call_it(day, monkeypatch):
    add(
        day,
        '[instrument]\nresponses = "responses.csv"\nexperts = "experts.csv"\n'
        "item_analysis = true\nclasses = 1",
    )
    on_disk, real = [], sections._analysis

    def watched(*arguments):
        on_disk.append(len(json.loads((day / "output" / "results.json").read_text())["trainees"]))
        return real(*arguments)

    monkeypatch.setattr(sections, "_analysis", watched)
    pages = [calib.run(day, pdf=False).report.read_text("utf-8") for _ in range(2)]
    assert on_disk == [12, 12]  # once for each section
    assert pages[0] == pages[1]
    assert all(words in pages[0] for words in ("keep, revise or drop", "Item curves"))


def test_priors_use_the_rooms_biases_and_an_earlier_sessions_results(day):
    add(day, "")
    before = calib.run(day, pdf=False)
    shutil.copy(before.folder / "results.json", day / "earlier.json")
    with (day / "session.toml").open("a") as settings:
        settings.write('[priors]\nanswers = "expectations.csv"\nindex = "par"\nearlier = "earlier.json"')
    after = calib.run(day, pdf=False)
    assert (after.notes, after.to_json()["trainees"]) == ([], before.to_json()["trainees"])
    mean = np.mean([one.indices["PAR"].agreement.bias for one in after.assessment.trainees])
    section = after.report.read_text("utf-8").partition("against expectations")[2]
    assert f"{mean:.2f}" in section
    assert "Earlier session" in section


def test_a_section_that_cannot_be_made_costs_no_verdict(day):
    add(day, '[priors]\nanswers = "expectations.csv"')
    done = calib.run(day, pdf=False)
    assert done.notes[0].ways == (UseSetting("index", table=("priors",)),)
    assert len(done.files) == 12
