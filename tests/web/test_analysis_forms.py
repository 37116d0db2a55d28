import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import calib
from calib.workspace.elicitation import Questions
from tests.web.pages import at_fault, file, finished, form, send, text


def test_an_undeclared_code_brings_the_form_back_with_its_file(client, examples, tmp_path):
    table = np.loadtxt(examples / "item-bank" / "responses.csv", delimiter=",", dtype=str, max_rows=301)[
        :, :6
    ]
    table[5, 2] = "-99"
    np.savetxt(path := tmp_path / "answers.csv", table, "%s", ",")
    upload = {"responses.new": file("answers.csv", path.read_bytes())}
    begun = send(client, "/analyses/new/irt", "ask", upload, classes="1")
    refused = finished(client, begun.request.path)
    assert (at_fault(refused), form(refused, "ask")["responses"]) == (["missing"], "answers.csv")
    assert "--missing" not in refused.text
    address = send(client, refused, "ask", missing="-99").request.path
    finished(client, address)
    fit = json.loads(client.get(f"{address}/files/results.json").data)["fits"][0]
    assert fit["loglik"] == calib.analyse_items(path, classes=1, missing=[-99]).to_json()["fits"][0]["loglik"]


def test_domains_are_chosen_without_scripts(client):
    asked = send(
        client, "/analyses/new/bid", "ask", experts="simulated instrument/experts.csv", domain_names="A, B"
    )
    assert at_fault(asked) == ["domain_names"]
    assert asked.text.count('name="domain|') == 24


def test_a_second_answer_to_one_question_changes_nothing(client, root):
    first = send(client, "/analyses/new/sitting", "ask", bank="simulated item-bank/bank.csv", name="Ana")
    assert at_fault(send(client, first, "answer")) == ["answer"]
    send(client, first, "answer", answer="2")
    assert "Question 2" in send(client, first, "answer", answer="1").text
    kept = json.loads((root / ".calib/analyses/1/analysis.json").read_text())
    assert list(kept["options"]["answers_so_far"].values()) == ["2"]


def test_an_experts_answer_is_replaced_only_on_request(client, root):
    page = send(client, "/roulette", "question", quantity="Bias", span="0 to 4")
    send(client, page, "roulette", expert="Ann", bin0="7")
    refused = send(client, page, "roulette", expert="ann", bin1="5")
    assert (at_fault(refused), 'name="replace"' in refused.text) == (["expert"], True)
    send(client, refused, "roulette", replace="on")
    kept = json.loads((root / ".calib/questions/1/question.json").read_text())
    assert {name: points[:2] for name, points in kept["answers"].items()} == {"Ann": [0, 5]}


def test_answers_in_words_are_read_once_they_are_listed(client):
    rows = "".join(f"P{n},{'never' if n % 2 else 'often'},often,x\n" for n in range(12))
    upload = {"responses.new": file("words.csv", f"ID,Q1,Q2,Ward\n{rows}".encode())}
    refused = send(client, "/analyses/new/bid", "ask", upload, domain_names="A, B")
    assert "list them from lowest" in text(refused) and "--categories" not in refused.text
    asked = send(client, refused, "ask", categories="never, often", ignore="Ward")
    assert asked.text.count('name="domain|') == 4


def test_what_the_first_release_kept_still_opens(client, root):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "app-1", root / ".calib")
    client.post("/analyses/1")
    finished(client, "/analyses/1")
    assert json.loads(client.get("/analyses/1/files/results.json").data)["raters"]
    answers = Questions(root / ".calib" / "questions").get(1).sheet()
    (root / "answers.xlsx").write_bytes(answers)
    assert calib.pool_priors(root / "answers.xlsx").to_json()["pools"]["all"]["mean"] == pytest.approx(0.5)


def test_an_analysis_with_no_file_is_listed(app, client):
    app.extensions["calib"].analyses.add("plan", {}, {}, {})
    assert "1. Check a pass rule" in text(client.get("/analyses/"))


def test_the_planner_takes_a_rule_of_ones_own(client):
    rule = {"max_sd": 4, "cutoff": 20, "min_sensitivity": 0.5}
    assert at_fault(
        finished(client, send(client, "/analyses/new/plan", "ask", max_sd="-4").request.path)
    ) == ["max_sd"]
    address = send(client, "/analyses/new/plan", "ask", cases="12", **rule).request.path
    finished(client, address)
    assert (
        json.loads(client.get(f"{address}/files/results.json").data)
        == calib.plan(rule=rule, cases=12).to_json()
    )


def test_priors_can_be_pooled_from_one_form_of_answer(client):
    answers = "simulated priors/answers.csv"
    address = send(client, "/analyses/new/priors", "ask", answers=answers, answer_form="bins").request.path
    finished(client, address)
    experts = json.loads(client.get(f"{address}/files/results.json").data)["experts"]
    assert {expert["form"] for expert in experts} == {"bins"}
