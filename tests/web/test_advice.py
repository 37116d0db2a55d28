"""The trainer's own advice, and the debrief."""

import calib
from tests.web.pages import form, send, spring, text

RULES = "/sessions/spring/rules"


def test_advice_is_added_changed_and_removed_with_no_new_certificate(client, root):
    folder = spring(root)
    before = calib.run(folder, pdf=False).assessment.trainee("Ana").certificate
    for typed, saved in [
        (
            "Overjet: Hold it level: always.\nCL: Look twice.",
            {"Overjet": "Hold it level: always.", "CL": "Look twice."},
        ),
        ("Overbite: <b>Look.</b>", {"Overbite": "<b>Look.</b>"}),
        ("", {}),
    ]:
        assert "Recall" not in text(send(client, RULES, "rule PAR", {"PAR.advice": typed}))
        assessment = calib.check(folder)
        assert (assessment.indices["PAR"].advice, assessment.trainee("Ana").certificate) == (saved, before)
        assert form(client.get(RULES), "rule PAR")["PAR.advice"] == typed


def test_advice_with_no_name_is_refused(client, root):
    spring(root)
    assert "with a colon" in text(send(client, RULES, "rule PAR", {"PAR.advice": "Try harder"}))


def test_the_debrief_is_on_the_trainers_page_alone(client, root):
    spring(root)
    assert "Case to revisit" in text(client.get("/sessions/spring/trainee?name=Ana"))
    assert "revisit" not in client.get("/sessions/spring/trainee/report.html?name=Ana").text
