"""What bears on verdicts or certificates is shown before it is saved, signed, and can be withdrawn."""

import shutil

import pytest

import calib
from calib.archive import sealing
from tests.sessions import SIGNED, par_session, rater, verdicts
from tests.web.pages import SETTINGS, at_fault, file, form, propose, send, spring, text

AT = "/sessions/spring/"


@pytest.fixture
def day(root):
    folder = spring(root)
    calib.run(folder, pdf=False)
    return folder


def files(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.suffix != ".lock"}


def code(folder, name="Ana"):
    return calib.check(folder).trainee(name).certificate.code


def test_a_printed_fact_is_announced_signed_and_withdrawn(client, day):
    before, first = files(day), code(day)
    asked = propose(client, f"{AT}settings", "details", valid_months="6")
    assert all(words in text(asked) for words in ("valid_months: none → 6", f"Ana, {first}: it is replaced"))
    unsigned = propose(client, asked, "confirm", by="Dr Roy")
    assert at_fault(unsigned) == ["reason"]
    assert files(day) == before
    for _ in range(2):  # a double click
        saved = propose(client, unsigned, "confirm", reason="New policy")
        assert "Recall any certificate that was handed to Ana" in text(saved)
    [entry] = [one for one in calib.log_entries(day) if one.kind == "edit"]
    assert (entry.by, entry.reason, entry.details) == ("Dr Roy", "New policy", ("valid_months: none → 6",))
    assert first in text(client.get(AT)).partition("Recall any copy")[2][:100]
    send(client, f"{AT}log", "undo", SIGNED, entry=str(entry.number))
    assert ((day / "session.toml").read_text(), code(day)) == (SETTINGS, first)


def test_a_rule_is_signed_even_if_no_verdict_moves_and_other_words_are_not(client, root):
    spring(root)
    asked = propose(client, f"{AT}rules", "rule PAR", {"PAR.tolerance": "11.5"})
    assert "reason" in form(asked, "confirm")
    assert "Saved." in text(propose(client, f"{AT}settings", "details", next_steps="Ask."))


def test_a_rule_cannot_go_unsigned_by_way_of_settings_that_do_not_open(client, day):
    loose = "[index.PAR]\ntolerance = 60\n"
    send(client, f"{AT}settings", "text", text=f'{SETTINGS}roster = "gone.csv"\n{loose}')
    send(client, f"{AT}settings", "text", text=SETTINGS + loose)
    entry = calib.log_entries(day)[-1]
    assert (entry.by, "Ben on PAR, from fail to pass" in entry.details) == (SIGNED["by"], True)


def test_the_recalls_are_those_of_the_session_as_it_stands(client, day):
    seen = []
    for tolerance in ("11", "12", "11"):
        send(client, f"{AT}rules", "rule PAR", {"PAR.tolerance": tolerance})
        recalled = text(client.get(AT))
        assert f"Certificate {code(day)} of" not in recalled
        assert all(f"Certificate {old} of Ana is withdrawn" in recalled for old in seen[-1:])
        seen.append(code(day))
        calib.run(day, pdf=False)


def test_withdrawing_a_ruling_that_no_longer_fits_tells_of_the_recalls(client, day):
    ruling = calib.decide(day, "Cy", "PAR", "pass", **SIGNED)
    calib.run(day, pdf=False)
    asked = propose(client, f"{AT}rules", "rule PAR", {"PAR.max_rms": "1"})
    assert f"no verdicts or certificates until this is put right. log.jsonl: Entry {ruling.number}" in text(
        asked
    )
    propose(client, asked, "confirm", SIGNED)
    asked = propose(client, f"{AT}log", "undo", SIGNED, entry=str(ruling.number))
    assert "2 certificates will be withdrawn" in text(asked)
    assert "handed to Ana and Cy" in text(propose(client, asked, "confirm"))


def test_a_correction_that_voids_a_certificate_is_announced_and_not_signed_twice(client, day):
    logged = calib.log_entries(day)
    asked = propose(client, f"{AT}corrections", "ruling", SIGNED, trainee="Ana", index="PAR", verdict="fail")
    assert ("reason" in form(asked, "confirm"), calib.log_entries(day)) == (False, logged)
    propose(client, asked, "confirm")
    assert [one.kind for one in calib.log_entries(day)[len(logged) :]] == ["ruling"]


def test_an_upload_that_voids_a_certificate_is_announced_and_not_lost(client, day):
    rows = "".join(f"{case},{score}\n" for case, score in enumerate(rater(5), 1))
    asked = propose(client, AT, "upload", files=file("Ana.csv", f"Case,PAR\n{rows}".encode()))
    assert "Ana on PAR, from pass to review" in text(asked)
    assert "Added 1 file" in text(propose(client, asked, "confirm"))
    assert (day / "sheets" / "Ana.csv").read_text().endswith(rows)


def test_a_change_is_shown_again_if_the_session_moved_on(client, day):
    asked = propose(client, f"{AT}settings", "details", trainer="Dr Roy")
    calib.decide(day, "Ben", "PAR", "pass", **SIGNED)
    calib.run(day, pdf=False)
    again = text(propose(client, asked, "confirm", SIGNED))
    assert "The session changed meanwhile" in again
    assert "2 certificates will be withdrawn" in again


def test_a_merge_is_suggested_logged_and_withdrawn(client, root):
    folder = par_session(root / "spring", {"Ana": rater(0), "Benn": rater(1)}, 'roster = "roster.csv"\n')
    (folder / "roster.csv").write_text("Name\nAna\nBen\nCy\n")
    [finding] = [one for one in calib.run(folder, pdf=False).assessment.findings if one.kind == "unlisted"]
    assert form(client.get(f"{AT}findings/{finding.id}"), "rename")["meant"] == "Ben"
    send(client, f"{AT}findings/{finding.id}", "rename", meant="Cy")
    entry = calib.log_entries(folder)[-1]
    assert entry.by == SIGNED["by"]
    assert entry.details == ("names.Benn: none → Cy", "Cy on PAR, from incomplete to pass, as Benn")
    calib.undo(folder, entry.number, **SIGNED)
    assert verdicts(calib.check(folder))["Cy"] == "incomplete"


def test_a_retyped_sheet_is_signed_score_by_score(client, day):
    def typed(scores):
        return {f"score|{case}||": f"{score:g}" for case, score in enumerate(scores, 1)}

    grid = f"{AT}type?index=PAR&trainee=Di"
    assert "Saved PAR for Di" in text(propose(client, grid, "", typed(rater(3, 12))))
    send(client, grid, "", typed(rater(3)))
    entry = calib.log_entries(day)[-1]
    assert entry.reason == SIGNED["reason"]
    assert f"Di's PAR score for case 1: {rater(3, 12)[0]:g} → {rater(3)[0]:g}" in entry.summary
    assert entry.summary.endswith("Di on PAR, from fail to pass")
    send(client, f"{AT}log", "undo", SIGNED, entry=str(entry.number))
    assert verdicts(calib.check(day))["Di"] == "fail"


def test_an_older_log_is_restored_on_the_log_page(client, day):
    early = (day / "log.jsonl").read_bytes()
    calib.revoke_certificate(day, code(day), **SIGNED)
    (day / "log.jsonl").write_bytes(early)
    assert "The log lacks entries" in text(client.get(AT))
    assert "1 entry was missing" in text(send(client, f"{AT}log", "restore", SIGNED))
    assert calib.check(day).trainee("Ana").certificate is None


def test_archives_are_numbered_from_the_log(app, root):
    folder, sealer = par_session(root / "day", {"Ana": rater(0)}), app.extensions["calib"].sealer
    calib.run(folder, pdf=False)
    calib.seal(folder, root / "archives" / "day-1.zip")
    shutil.rmtree(root / "archives")
    sealer.seal(folder, calib.check(folder).state, "Lead", lambda *_: None)
    assert [path.name for path in (root / "archives").iterdir()] == ["day-2.zip"]


def test_a_seal_that_was_cut_short_is_finished_and_not_doubled(app, root, monkeypatch):
    folder, sealer = par_session(root / "day", {"Ana": rater(0)}), app.extensions["calib"].sealer
    state, deposit = calib.run(folder, pdf=False).assessment.state, sealing.deposit

    def killed(*arguments):
        deposit(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sealing, "deposit", killed)
        calib.seal(folder, root / "archives" / "day-1.zip")
    assert "cut short is finished" in sealer.seal(folder, state, "Lead", lambda *_: None)[-1]
    assert [one.file for one in calib.log_entries(folder) if one.kind == "sealed"] == ["day-1.zip"]


def test_a_revocation_outlasts_a_corrected_name_and_a_merge(client, day):
    send(client, f"{AT}settings", "trainees", trainees="Ana\nBen\nCy")
    calib.run(day, pdf=False)
    send(client, f"{AT}corrections", "revoke", SIGNED, code=code(day))
    send(client, f"{AT}settings", "trainees", trainees="Joana\nBen\nCy")
    [finding] = [one for one in calib.check(day).findings if one.kind == "unlisted"]
    send(client, f"{AT}findings/{finding.id}", "rename", meant="Joana")
    joana = calib.run(day, pdf=False).assessment.trainee("Joana")
    assert (joana.verdict, joana.certificate) == ("pass", None)
    assert "none goes to Joana" in text(client.get(AT))
