import re
import socket

import psutil
import pytest

import calib
from calib.sheets.writing import workbook_bytes
from tests.sessions import par_session, rater
from tests.web.pages import TOKEN, file, send, spring, text

MARKUP = '<img src=x onerror=alert(1)> {{ 7*7 }} & "Q"'


def test_it_listens_on_loopback_alone_and_prints_its_address(served):
    listening = [one.laddr for one in psutil.Process(served.process.pid).net_connections() if not one.raddr]
    assert listening == [("127.0.0.1", served.port)]
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", served.address)


def test_a_busy_port_is_explained(cli, root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", root, "--no-browser", "--port", taken.getsockname()[1])
    assert outcome.status == 2
    assert "cannot be used" in outcome.err


def test_every_address_needs_the_token(app, root):
    spring(root)
    stranger, values = app.test_client(), {"key": "spring", "kind": "report", "number": 1, "entry": 1}
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static" and not rule.endpoint.startswith("look."):
            address = rule.build({name: values.get(name, "x") for name in rule.arguments})[1]
            for method in rule.methods:
                response = stranger.open(f"{address}?token=wrong", method=method)
                assert (response.status_code, "Spring" in response.text) == (403, False), address


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1.example.test:80"])
def test_a_foreign_host_is_refused_even_with_the_token(client, host):
    assert client.get(f"/?token={TOKEN}", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_post_from_elsewhere_does_nothing(client, root, headers):
    response = client.post(f"/?token={TOKEN}", data={"example": "par-icon-day"}, headers=headers)
    assert (response.status_code, list(root.iterdir())) == (403, [])
    assert "reload" not in response.text


def test_pages_and_documents_have_strict_policies(client, root):
    spring(root)
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    report = client.get("/sessions/spring/trainee/report.html?name=Ana")
    assert report.headers["Content-Security-Policy"].startswith("sandbox;")
    assert report.headers["Cache-Control"] == "no-store"


def test_uploads_are_bounded(app, client, root):
    folder = spring(root)
    app.config["MAX_CONTENT_LENGTH"] = 10_000
    response = send(client, "/sessions/spring/", "upload", files=file("big.csv", b"1" * 20_000))
    assert (response.status_code, list(folder.rglob("*.csv"))) == (413, [])


def test_nothing_outside_the_folder_is_served_or_written(client, root):
    folder, outside = spring(root), par_session(root.parent / "outside", {"Secret": rater()}, "")
    (root / "linked").symlink_to(outside)
    for address in (
        "/sessions/linked/",
        "/sessions/../",
        "/sessions/spring/sheets/original?name=../../outside/scores.xlsx",
        f"/sessions/spring/sheets/file?name={outside / 'scores.xlsx'}",
        "/sessions/spring/output/..%2Fscores.xlsx",
        "/sessions/spring/handouts/..%2Fsession.toml",
        "/static/../forms.html",
    ):
        assert client.get(address).status_code in (404, 422), address
    send(client, "/sessions/spring/", "upload", files=file("../../../PAR.csv", b"Case,Dev\n1,2\n"))
    assert list(root.parent.rglob("PAR.csv")) == [folder / "sheets" / "PAR.csv"]


def test_users_text_stays_text(client, root):
    folder = par_session(root / "spring", {MARKUP: rater(1, 12), "Ana": rater()}, f"title = '{MARKUP}'")
    calib.decide(folder, MARKUP, "PAR", "pass", by=MARKUP, reason=MARKUP)
    pages = [
        "",
        "sheets",
        "sheets/file?name=scores.xlsx",
        "corrections",
        "log",
        "settings",
        "index?name=PAR",
        "type",
    ]
    responses = [client.get(address) for address in ("/", *(f"/sessions/spring/{page}" for page in pages))]
    responses += [
        client.get(f"/sessions/spring/{page}", query_string={"name": MARKUP})
        for page in ("trainee", "trainee/preview")
    ]
    for response in responses:
        assert "<img" not in response.text
        assert MARKUP in text(response), response.request.path


def test_an_expert_or_a_respondent_sees_nothing_of_the_sessions_or_of_each_other(client, root):
    spring(root)
    roulette = send(client, "/roulette", "question", quantity="Bias", span="-5 to 5")
    send(client, roulette, "roulette", expert="Prof Earlier", bin3="7")
    bank = file("bank.xlsx", workbook_bytes({"Bank": [["item", "a", "b1"], ["Q1", 1.5, 0], ["Q2", 1.2, 1]]}))
    first = send(client, "/analyses/new/sitting", "ask", {"bank.new": bank}, name="Dev")
    last = send(client, send(client, first, "answer", answer="1"), "answer", do="skip")
    assert "Thank you" in last.text
    for page in (client.get("/roulette/1"), first, last, client.get("/test/9")):
        assert not re.search(r'Spring|Ana\b|Earlier|href="/(sessions|register|")', page.text)
