import numpy as np
import pytest

import calib
from calib import InputError
from calib.day.records import preview_repair
from calib.sheets.writing import workbook_bytes
from tests.sessions import SIGNED, STANDARD, edit, kinds, par_session, rater, verdicts

LOW, HIGH = STANDARD.argmin(), STANDARD.argmax()


def swapped(scores):
    scores[LOW], scores[HIGH] = scores[HIGH], scores[LOW]
    return scores


def agreement(folder, name="Ana"):
    return calib.check(folder).trainee(name).indices["PAR"].agreement


@pytest.fixture
def held(tmp_path):
    return par_session(tmp_path, {"Ana": swapped(rater(0)), "Ben": rater(1), "Cy": rater(2, bias=14)})


@pytest.mark.parametrize(
    ("kind", "slip"),
    [("swapped", swapped), ("rotated", lambda s: s[7:] + s[:7]), ("rotated", lambda s: s[22:] + s[:22])],
)
def test_a_slip_is_held_until_its_repair_is_accepted(tmp_path, kind, slip):
    clean = agreement(par_session(tmp_path / "clean", {"Ana": rater(0)}))
    folder = par_session(tmp_path / "slipped", {"Ana": slip(rater(0))})
    before, assessment = (folder / "scores.xlsx").read_bytes(), calib.check(folder)
    assert (verdicts(assessment), kinds(assessment)) == ({"Ana": "review"}, [(kind, "Ana")])
    assert preview_repair(assessment, assessment.findings[0].id).verdict == "pass"
    assert not calib.log_entries(folder)

    calib.accept_repair(folder, assessment.findings[0].id, **SIGNED)
    assert agreement(folder).difference.tolist() == clean.difference.tolist()
    assert (folder / "scores.xlsx").read_bytes() == before


def test_a_rotation_names_the_case_at_which_the_trainee_began(tmp_path):
    scores = rater(0)
    assert (
        "began at case 8"
        in calib.check(par_session(tmp_path, {"Ana": scores[7:] + scores[:7]})).findings[0].message
    )


def test_a_skipped_case_is_followed_round_the_seating_plan(tmp_path):
    order, scores = [*range(20, 30), *range(20)], rater(0)
    written = [scores[case] for case in order if case != 24] + [None]
    par_session(tmp_path, {"Ben": rater(1)})
    rows = [["Case", "Score"], *zip(np.add(order, 1), written, strict=True)]
    (tmp_path / "Ana.xlsx").write_bytes(workbook_bytes({"PAR": rows}))
    finding = calib.check(tmp_path).findings[0]
    assert (finding.kind, finding.holds) == ("shifted", True)

    calib.accept_repair(tmp_path, finding.id, **SIGNED)
    assert calib.check(tmp_path).trainee("Ana").indices["PAR"].unscored == ("25",)
    calib.correct_score(tmp_path, "ana", "025", scores[24], **SIGNED)
    assert agreement(tmp_path).difference.tolist() == (scores - STANDARD).tolist()


def test_a_repair_moves_components_with_their_case(tmp_path):
    folder = calib.copy_example(tmp_path / "day", "own-sheets")
    for finding in calib.check(folder).findings:
        calib.accept_repair(folder, finding.id, **SIGNED)
    assessment = calib.check(folder)
    assert not assessment.findings
    assert assessment.trainee("Chloé Lefèvre").verdict == assessment.trainee("Ben Whitlock").verdict == "pass"
    assert max(part.rms for part in assessment.trainee("Chloé Lefèvre").indices["PAR"].components) < 3


def test_a_dropped_digit_is_suggested(tmp_path):
    scores = rater(0)
    meant, scores[HIGH] = scores[HIGH], scores[HIGH] // 10
    [finding] = calib.check(par_session(tmp_path, {"Ana": scores})).findings
    assert finding.kind == "slip"
    assert f"cell C{HIGH + 2}" in finding.message
    assert float(finding.repair[0].new) == pytest.approx(meant, abs=5)


def test_a_far_score_that_no_keystroke_explains_is_reported_with_no_repair(tmp_path):
    scores = rater(0)
    scores[STANDARD.tolist().index(21)] = 59
    [finding] = calib.check(par_session(tmp_path, {"Ana": scores})).findings
    assert (finding.kind, finding.repair, finding.holds) == ("slip", (), False)


def test_a_dismissed_finding_holds_nobody_and_can_be_reopened(held):
    entry = calib.dismiss_finding(held, calib.check(held).findings[0].id, **SIGNED)
    assert verdicts(calib.check(held))["Ana"] == "fail"
    calib.undo(held, entry.number, **SIGNED)
    assert verdicts(calib.check(held))["Ana"] == "review"
    assert [one.kind for one in calib.log_entries(held)] == ["input", "dismiss", "undo"]


def test_an_unreadable_cell_cannot_be_dismissed(held):
    edit(held, "D2", "?")
    [finding] = [one for one in calib.check(held).findings if one.kind == "unreadable"]
    with pytest.raises(InputError, match="Correct the score"):
        calib.dismiss_finding(held, finding.id, **SIGNED)


def test_an_entry_that_no_longer_fits_stops_the_run_until_it_is_withdrawn(held):
    entry = calib.correct_score(held, "Ben", 1, 30, **SIGNED)
    assert float(entry.changes[0].old) == rater(1)[0]
    edit(held, "D2", 31)
    with pytest.raises(InputError, match=f"--undo {entry.number}"):
        calib.run(held, pdf=False)
    calib.undo(held, entry.number, **SIGNED)
    assert agreement(held, "Ben").difference[0] == 31 - STANDARD[0]


def test_a_faulty_standard_can_be_corrected_or_excluded(held):
    edit(held, "B2", "?")
    edit(held, "B3", None)
    calib.correct_score(held, None, 1, STANDARD[0], **SIGNED)
    calib.exclude_case(held, 2, **SIGNED)
    assert agreement(held, "Ben").n == 29


def test_reports_show_the_result_with_and_without_exclusions(held):
    for case in (LOW, HIGH):
        calib.exclude_case(held, case + 1, **SIGNED)
    done = calib.run(held, pdf=False)
    result = done.assessment.trainee("Ana").indices["PAR"]
    assert (result.verdict, result.with_all_cases.verdict) == ("pass", "fail")
    assert "you would not pass" in (done.folder / done.files["Ana"]["report_html"]).read_text("utf-8")
    assert "the result would be fail" in done.report.read_text("utf-8")


def test_a_ruling_is_marked_and_falls_with_the_scores_it_was_made_on(held):
    calib.decide(held, "Cy", "par", "pass", by="Dr Reyes", reason="Ben saw the wrong ruler")
    done = calib.run(held, pdf=False)
    result = done.to_json()["trainees"][2]["indices"]["PAR"]
    assert (result["verdict"], result["computed_verdict"], result["ruling"]["by"]) == (
        "pass",
        "fail",
        "Dr Reyes",
    )
    for document in ("report_html", "certificate_html"):
        page = (done.folder / done.files["Cy"][document]).read_text("utf-8")
        assert "ruling" in page
        assert "Ben" not in page

    with pytest.raises(InputError, match="rests on these scores"):
        calib.correct_score(held, "Cy", 1, 5, **SIGNED)
    edit(held, "E2", 100)
    with pytest.raises(InputError, match="changed since the ruling"):
        calib.check(held)


def test_a_revoked_certificate_is_withdrawn(held):
    code = calib.run(held, pdf=False).assessment.trainee("Ben").certificate.code
    calib.revoke_certificate(held, code.lower(), **SIGNED)
    done = calib.run(held, pdf=False)
    assert code in done.notes[0]
    assert not list(done.folder.rglob("*certificate*"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(("Anna", 1, 5), "Did you mean Ana"), (("Ana", 31, 5), "no case 31"), (("Ana", 1, 500), "0 to 128")],
)
def test_a_mistaken_correction_is_refused_and_not_logged(held, arguments, words):
    with pytest.raises(InputError, match=words):
        calib.correct_score(held, *arguments, **SIGNED)
    with pytest.raises(InputError, match="a name and a reason"):
        calib.correct_score(held, "Ana", 1, 5, by="X", reason=" ")
    assert not calib.log_entries(held)


@pytest.mark.parametrize(
    "tamper", [lambda lines: lines[1:], lambda lines: [*lines[:-1], lines[-1].replace("paper", "air")]]
)
def test_an_edited_log_stops_the_run(held, tamper):
    calib.exclude_case(held, 1, **SIGNED)
    log = held / "log.jsonl"
    log.write_text("\n".join(tamper(log.read_text("utf-8").splitlines())), "utf-8")
    with pytest.raises(InputError, match="was edited"):
        calib.check(held)


def test_a_bare_workbook_is_sent_to_a_folder_and_keeps_its_codes(held):
    code = calib.check(held / "scores.xlsx").trainee("Ben").certificate.code
    with pytest.raises(InputError, match="a new folder called scores"):
        calib.exclude_case(held / "scores.xlsx", 1, **SIGNED)
    (held / "scores").mkdir()
    (held / "scores.xlsx").rename(held / "scores" / "scores.xlsx")
    assert calib.check(held / "scores").trainee("Ben").certificate.code == code


def test_the_commands(cli, held):
    signed = "--by", "Lead", "--reason", "Checked"
    finding = cli("check", held, "--json").json["findings"][0]
    assert finding["cells"] == [f"C{row + 2}" for row in sorted([LOW, HIGH])]
    assert cli("amend", held, "--accept", finding["id"], *signed).status == 0
    assert cli("amend", held, "--trainee", "Ben", "--case", 3, "--score", "", *signed).status == 0
    assert cli("decide", held, "Cy", "PAR", "pass", *signed).status == 0
    assert cli("amend", held, "--standard", 5, "--exclude", 2, *signed).status == 2
    results = cli("run", held, "--no-pdf", "--json").json
    assert [one["verdict"] for one in results["trainees"]] == ["pass", "incomplete", "pass"]
    assert [one["kind"] for one in cli("log", held, "--json").json["entries"]][1:4] == [
        "repair",
        "score",
        "ruling",
    ]


def test_copying_and_a_doubtful_standard_go_to_the_trainer_and_change_no_verdict(tmp_path):
    truth = STANDARD + 9 * (np.arange(30) == 4)
    trainees = {f"Trainee {n}": rater(n, standard=truth) for n in range(8)}
    echo = [*trainees["Trainee 3"][:-1], trainees["Trainee 3"][-1] + 1]  # an exact copy would be asked about
    done = calib.run(par_session(tmp_path, trainees | {"Echo": echo}), pdf=False)
    findings = {finding.kind: finding for finding in done.assessment.findings}
    assert [cell.address for cell in findings["doubtful_standard"].cells] == ["B6"]
    assert "Trainee 3 and Echo" in findings["copied"].message
    assert set(verdicts(done.assessment).values()) == {"pass"}
    assert "copi" not in (done.folder / done.files["Echo"]["report_html"]).read_text("utf-8")


@pytest.mark.parametrize("first", [29, 0, 11])
def test_a_trainee_who_went_round_the_wrong_way_is_held_and_repaired(tmp_path, first):
    scores = rater(0)
    folder = par_session(tmp_path, {"Ana": [scores[first - row] for row in range(30)]})
    [finding] = calib.check(folder).findings
    assert (finding.kind, finding.holds, "reversed" in finding.message) == ("rotated", True, True)
    calib.accept_repair(folder, finding.id, **SIGNED)
    assert agreement(folder).difference.tolist() == (scores - STANDARD).tolist()
