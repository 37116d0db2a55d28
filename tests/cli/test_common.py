import subprocess
import sys

import numpy as np
import pytest

from calib.cli.common import console, print_table
from tests.sessions import rater, sheet, write_session


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_report_is_written_though_no_one_reads_the_summary(examples, tmp_path, options):
    table = examples / "ratings" / "heights.csv"
    command = [sys.executable, "-m", "calib", "agree", table, "--out", tmp_path, "--no-pdf", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as running:
        running.stdout.close()
    assert running.returncode == 0
    assert (tmp_path / "agreement.html").exists()


def test_the_verdicts_split_no_word_at_80_columns(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(console(), "size", (80, 24))
    indices = ["Periodontal", "Recession", "Attachment", "Overjet"]
    names = ["Maximiliana Featherstonehaugh", "Oluwadamilare Okonkwo-Fernández", "Venkatanarasimha Rao"]
    scores = [rater(0), rater(1, 12), [*rater(2)[:-3], None, None, None]]
    settings = "".join(f"[index.{name}]\ntolerance = 12\n" for name in indices)
    tabs = dict.fromkeys(indices, sheet(dict(zip(names, scores, strict=True))))
    folder = write_session(tmp_path / "day", tabs, settings)

    shown = cli("run", folder, "--no-pdf").out
    table = shown[shown.index(" Trainee ") : shown.index("3 trainees:")]
    code = cli("check", folder, "--json").json["trainees"][0]["certificate_code"]
    expected = {"Trainee", "Overall", "Certificate", "pass", "fail", "incomplete", code, *indices}
    assert set(table.replace("─", "").split()) == expected | set(" ".join(names).split())
    assert max(map(len, table.splitlines())) <= 80


@pytest.mark.parametrize("seed", range(30))
def test_a_table_of_any_width_keeps_its_words_and_figures_whole(seed, capsys, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(console(), "size", (int(random.integers(50, 120)), 24))

    def phrase():
        return " ".join("".join(random.choice(list("abcé"), size)) for size in random.integers(1, 20, 3))

    header = [phrase() for _ in range(random.integers(2, 10))]
    figures = [f"{low} to {low + 1}" for low in random.integers(10**5, size=4)]
    rows = [[*(phrase() for _ in header[1:]), figure] for figure in figures]
    print_table(header, rows, words=range(len(header) - 1))
    shown = capsys.readouterr().out
    assert set(shown.replace("─", "").split()) == {
        word for row in [header, *rows] for word in " ".join(row).split()
    }
    assert all(figure in shown for figure in figures)
