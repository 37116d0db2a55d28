"""Each analysis in a real browser, against the same job done without the app."""

import json

import psutil
import pytest
from playwright.sync_api import expect

import calib
from tests.web.pages import click, downloaded, press, take_back


def results(page):
    return json.loads(downloaded(page, "JSON")["buffer"])


def offer(page, title):
    click(page, "Analyses")
    click(page, title)


def test_an_instrument_by_point_and_click(page, look, examples):
    experts, responses = (examples / "instrument" / f"{name}.csv" for name in ("experts", "responses"))
    click(page, "Analyses")
    look("analyses-empty")
    click(page, "Develop an instrument")
    page.get_by_label("Experts' ratings: a file").set_input_files(experts)
    page.get_by_label("Participants' answers: a file").set_input_files(responses)
    page.get_by_label("Or name the domains here").fill("First, Second")
    expect(page.get_by_role("radio", name="belongs to Second")).to_have_count(12)
    for at in range(12):
        page.get_by_role("radio", name=f"belongs to {'First' if at < 5 else 'Second'}").nth(at).check()
    page.get_by_text("More options").click()
    page.get_by_label("to leave out").fill("Explains a score")
    expect(page.get_by_role("radio", name="belongs to Second")).to_have_count(11)
    page.get_by_label("to leave out").fill("")
    expect(page.get_by_role("radio", name="belongs to Second", checked=True)).to_have_count(7)
    page.get_by_label("Cohen's").check()
    page.get_by_label("As in the paper").check()
    look("ask-bid")
    press(page, "Run the analysis")
    items = results(page)["items"]
    look("bid")
    assert [item["domain"] for item in items] == ["First"] * 5 + ["Second"] * 7
    domains = {item["name"]: item["domain"] for item in items}
    direct = calib.develop_instrument(
        responses, experts=experts, domains=domains, cuts="cohen", priors="paper"
    )
    assert [item["rho"] for item in items] == [item["rho"] for item in direct.to_json()["items"]]


def test_experts_at_the_roulette_are_pooled(page, look, served):
    offer(page, "Ask experts with a roulette")
    page.get_by_label("What are the experts asked about?").fill("The room's mean bias, in PAR points")
    page.get_by_label("Values to offer").fill("-5 to 5")
    press(page, "Open the experts' screen")
    for expert, points in {"Ann": {"0 to 1": 6, "1 to 2": 2}, "Bo": {"−2 to −1": 4}}.items():
        expect(page.get_by_text("No points have been placed")).to_be_visible()
        for label, placed in points.items():
            page.locator(".bin", has_text=label).locator("i").nth(placed - 1).click()
        expect(page.get_by_role("row", name="Points placed")).to_contain_text(str(sum(points.values())))
        page.get_by_label("Your name").fill(expert)
        if expert == "Ann":
            look("roulette")
        press(page, "Save my answer")
        expect(page.get_by_role("status")).to_contain_text(f"Thank you, {expert}")
    click(page, "For the trainer")
    take_back(page, served)
    look("questions")
    press(page, "Pool the answers")
    page.get_by_label("Estimate", exact=True).fill("0.5")
    page.get_by_label("Standard error of the estimate").fill("0.4")
    page.get_by_label("Side that is a benefit").select_option("below")
    look("ask-priors")
    press(page, "Run the analysis")
    assert results(page)["pools"]["all"]["mean"] == pytest.approx((0.75 - 1.5) / 2)
    look("priors")


def test_an_item_analysis_gives_a_bank_that_tests_a_person(page, look, served, root):
    offer(page, "Analyse items")
    click(page, "Fill in an example")
    page.get_by_text("More options").click()
    page.get_by_label("Bootstrap replicates").fill("9999")
    look("ask-irt")
    press(page, "Run the analysis")
    expect(page.locator("progress[max]")).to_be_visible()
    look("running")
    workers = psutil.Process(served.process.pid).children(recursive=True)
    press(page, "Cancel")
    expect(page.get_by_text("This was cancelled")).to_be_visible()
    jobs = [one for one in workers if one.is_running() and "resource_tracker" not in " ".join(one.cmdline())]
    assert jobs_left(jobs) == []

    click(page, "Change the options")
    page.get_by_label("Latent classes to compare").fill("1")
    page.get_by_label("Bootstrap replicates").fill("")
    press(page, "Run the analysis")
    assert results(page)["chosen"] == 1
    look("irt")

    click(page, "Give a test from this bank")
    page.get_by_label("Who is taking the live test").fill("Ana")
    page.get_by_label("Greatest number of questions").fill("3")
    press(page, "Begin the test")
    look("sitting")
    answers = {}
    for number, answer in enumerate(["A little", "Fairly", "A little"], 1):
        expect(page.get_by_text(f"Question {number}")).to_be_visible()
        answers[page.locator("[name=item]").input_value()] = answer
        page.get_by_label(answer, exact=True).check()
        press(page, "Next")
    look("sitting-over")
    press(page, "show the result")
    take_back(page, served)
    direct = calib.next_question(root / ".calib/analyses/2/bank.json", answers, max_items=3)
    assert results(page)["people"][0]["theta"] == pytest.approx(direct.person.theta)
    look("cat")
    click(page, "Analyses")
    page.get_by_text("Delete…").last.click()
    look("analyses")
    press(page, "Delete for good")
    expect(page.get_by_role("status")).to_contain_text("Analysis 1 is deleted")


def jobs_left(processes):
    _, alive = psutil.wait_procs(processes, timeout=10)
    return [one for one in alive if one.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("title", "command"),
    [
        ("Measure agreement", "agree par-icon-day/scores.xlsx --index PAR"),
        ("Replay an adaptive test", "cat item-bank/bank.json --responses item-bank/responses.csv"),
        ("Check a pass rule", "plan --index PAR"),
    ],
)
def test_an_example_gives_the_commands_result(page, look, cli, examples, monkeypatch, title, command):
    offer(page, title)
    click(page, "Fill in an example")
    press(page, "Run the analysis")
    monkeypatch.chdir(examples)
    expected = cli(*command.split(), "--json").json
    assert results(page) == expected
    look(f"example-{command.split()[0]}")
