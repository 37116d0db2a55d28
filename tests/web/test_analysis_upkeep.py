"""Nothing in an analysis's form is lost or carried over unseen, and whatever was kept can be deleted."""

import json

import pytest

from calib.errors import InputError
from calib.web.amounts import read_amount, read_range
from calib.web.forms import conditions, entries
from tests.web.pages import TOKEN, at_fault, file, finished, form, plain_app, send, text

PRIORS = "/analyses/new/priors"
EXPERTS = b"expert,role,mean,sd\nA,specialist,1,1\nB,fellow,3,1\nC,resident,50,1\n"
BANK = b"item,a,b1,text,word1,word2\nQ1,1,0,Does it hurt?,No,Yes\nQ2,0.9,1,Does it itch?,No,Yes\n"


def results(client, begun):
    finished(client, begun.request.path)
    return json.loads(client.get(f"{begun.request.path}/files/results.json").data)


def test_ticks_outlast_a_half_typed_column_or_domain(client):
    files = {"responses": "simulated instrument/responses.csv", "domain_names": "A, B"}
    asked = send(client, "/analyses/new/bid", "ask", files)
    item = asked.text.split('name="domain|')[1].split('"')[0]
    ticks = {f"domain|{item}": "B", f"reverse|{item}": "on"}

    def table(kept, **typed):
        page = client.post("/analyses/items", data=files | kept | typed)
        page.data = b'<form><input name="form" value="t">' + page.data
        return {name: value for name, value in form(page, "t").items() if "|" in name}

    for typed in ({"categories": "nev"}, {"ignore": item}, {"domain_names": "A, "}):
        meanwhile = table(ticks, **typed)
        assert meanwhile != ticks and table(meanwhile) == ticks


def test_lists_keep_the_commas_inside_an_entry():
    assert conditions("role=specialist,fellow, years>=5") == ["role=specialist,fellow", "years>=5"]
    assert entries('Age, "Pain, at rest", 5" disc') == ["Age", "Pain, at rest", '5" disc']


def test_a_filter_with_a_comma_works_and_is_in_view_next_time(client):
    upload = {"answers.new": file("panel.csv", EXPERTS)}
    begun = send(client, PRIORS, "ask", upload, where="role=specialist,fellow")
    assert results(client, begun)["pools"]["all"]["mean"] == pytest.approx(2)
    again = client.get(f"{PRIORS}?like=1").text
    assert again.index('name="where"') < again.index("More options") < again.index('name="power"')


def test_the_examples_result_is_not_applied_to_ones_own_file(client):
    example = client.get(
        f"{PRIORS}?answers=simulated priors/answers.csv&estimate=-0.02&se=0.04&benefit=below"
    )
    asked = send(client, example, "ask", {"answers.new": file("panel.csv", EXPERTS)}, se="0.5")
    left = form(asked, "ask")
    assert (at_fault(asked), left["answers"], left["estimate"], left["se"]) == (
        ["estimate"],
        "panel.csv",
        "",
        "0.5",
    )
    assert send(client, asked, "ask", estimate="-0.02", benefit="below").request.path == "/analyses/1"


def test_a_test_shows_words_and_the_next_person_has_no_name(client, root):
    first = send(client, "/analyses/new/sitting", "ask", {"bank.new": file("bank.csv", BANK)}, name="Ana")
    assert "Does it hurt? Your answer No Yes" in text(first)
    assert "Does it itch?" in text(send(client, first, "answer", answer="Yes"))
    assert form(client.get("/analyses/new/sitting?like=1"), "ask")["name"] == ""
    refused = send(client, "/analyses/", "delete file")
    assert "Analysis 1 is not finished" in text(refused) and (root / ".calib/files/bank.csv").exists()


def test_pooling_again_takes_the_answers_as_they_stand(client):
    page = send(client, "/roulette", "question", quantity="Cost", span="0 to 10")
    send(client, page, "roulette", expert="Trial", bin9="7")
    send(client, page, "roulette", expert="Ann", bin0="7")
    assert len(results(client, send(client, send(client, "/roulette", "pool"), "ask"))["experts"]) == 2
    send(client, page, "roulette", expert="Bo", bin1="7")
    send(client, "/roulette", "forget", expert="Trial")
    again = results(client, send(client, f"{PRIORS}?like=1", "ask"))
    assert [expert["name"] for expert in again["experts"]] == ["Ann", "Bo"]


def test_deleting_leaves_nothing_and_no_number_is_used_twice(client, root):
    results(client, send(client, PRIORS, "ask", {"answers.new": file("panel.csv", EXPERTS)}))
    send(
        client,
        send(client, "/roulette", "question", quantity="Q", span="0 to 4"),
        "roulette",
        expert="A",
        bin0="1",
    )
    for address, name in (
        ("/analyses/", "delete file"),
        ("/analyses/", "delete 1"),
        ("/roulette", "delete 1"),
    ):
        assert "deleted" in text(send(client, address, name))
    assert [path for path in (root / ".calib").rglob("*") if path.is_file()] == []
    assert client.get("/analyses/1").status_code == 404
    assert send(client, "/roulette", "question", quantity="Q", span="0 to 4").request.path == "/roulette/2"


def test_runs_are_told_apart_also_after_a_restart(client, root):
    finished(client, send(client, "/analyses/new/plan", "ask", index="Nonesuch").request.path)
    running = send(client, "/analyses/new/plan", "ask", index="PAR", cases="900", tolerance="9")
    send(client, running, "cancel")
    later = plain_app(root).test_client()
    later.get(f"/?token={TOKEN}")
    for one in (client, later):
        listed = text(one.get("/analyses/"))
        assert "Cancelled Index: PAR; Number of cases: 900; Tolerance (±): 9" in listed
        assert "Failed Index: Nonesuch" in listed
    assert 'This failed. There is no index "Nonesuch"' in text(later.get("/analyses/1"))


@pytest.mark.parametrize(
    ("typed", "ends", "unit"),
    [
        ("1,000 to 5,000", (1000, 5000), ("", "")),
        ("1 000 to 5 000", (1000, 5000), ("", "")),
        ("0% to 50%", (0, 50), ("", "%")),
        ("0-50 %", (0, 50), ("", " %")),
        ("−6 to 6", (-6, 6), ("", "")),
        ("-6to-1", (-6, -1), ("", "")),
        ("-2, 2", (-2, 2), ("", "")),
        ("0 100", (0, 100), ("", "")),
        ("0,125 to 2,5", (0.125, 2.5), ("", "")),
        ("-£500 to £1,500.50", (-500, 1500.5), ("£", "")),
        ("0 mm to 4mm", (0, 4), ("", "mm")),
    ],
)
def test_a_range_is_read_as_people_write_it(typed, ends, unit):
    assert read_range(typed) == (ends, unit)


@pytest.mark.parametrize("typed", ["5", "1 cm to 50 mm", "low to high", "1 to 2 to 3", "1,00,0 to 5"])
def test_an_unclear_range_is_refused(typed):
    with pytest.raises(InputError):
        read_range(typed)


def test_the_experts_see_the_unit(client):
    assert read_amount("2,500") == 2500
    assert "5% to 10%" in text(
        send(client, "/roulette", "question", quantity="Q", span="0% to 50%", null="25%")
    )
    assert "1,000 to 1,500" in text(
        send(client, "/roulette", "question", quantity="Q", span="1,000 to 5,000")
    )
