"""The token, the cookie, and a browser that is handed to an expert or a test-taker."""

import urllib.request

import pytest
from playwright.sync_api import expect

from calib.web.app import create_app
from calib.web.passes import MOST_TRIES, Passes
from tests.web.pages import TOKEN, click, press, send, spring, take_back

PATH = "/secret"


@pytest.fixture
def window():
    return []


@pytest.fixture
def app(root, window):
    spring(root)
    app = create_app(root, Passes(TOKEN, PATH, window.append))
    yield app
    app.extensions["calib"].jobs.close()


@pytest.fixture(params=["expert", "test-taker"])
def guest(request, client):
    """The page that the trainer left open."""
    if request.param == "expert":
        return send(client, f"{PATH}/roulette", "question", quantity="Bias", span="-5 to 5")
    return send(client, f"{PATH}/analyses/new/sitting", "ask", bank="simulated item-bank/bank.csv", name="Di")


def test_the_printed_address_lets_in_a_program_with_a_cookie_jar(served, root):
    spring(root)
    with urllib.request.build_opener(urllib.request.HTTPCookieProcessor()).open(served.address) as reply:
        assert ("Spring" in reply.read().decode(), "token" in reply.url) == (True, False)


def test_neither_the_cookie_nor_the_path_gets_in_alone(app, client):
    cookie = client.get_cookie("calib-", path=f"{PATH}/")
    assert (cookie.http_only, cookie.same_site, TOKEN in cookie.value) == (True, "Strict", False)
    other = app.test_client(use_cookies=False)
    replayed = {"Cookie": f"calib-={cookie.value}", "Sec-Fetch-Site": "same-origin"}
    for address in ("/", "/sessions/spring/", "/guess/", "/analyses", f"/?token={cookie.value}"):
        response = other.get(address, headers=replayed)
        assert (response.status_code, PATH in f"{response.headers}{response.text}") == (403, False)
    assert other.get(f"{PATH}/").status_code == 403
    assert other.get(f"{PATH}/", headers=replayed).status_code == 200


def test_a_link_with_the_token_works_from_another_site(app):
    response = app.test_client().get(f"/log?token={TOKEN}&a=1", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.headers["Refresh"] == f"0; url={PATH}/log?a=1"


def test_a_guest_can_open_no_other_page(app, client, guest):
    values = {"key": "spring", "kind": "report", "number": 11, "entry": 1}
    for rule in app.url_map.iter_rules():
        if rule.endpoint != "static" and not rule.endpoint.startswith("look."):
            address = PATH + rule.build({name: values.get(name, "x") for name in rule.arguments})[1]
            for method in rule.methods:
                response = client.open(address, method=method)
                assert (response.status_code, "Spring" in response.text) == (403, False), address
    assert client.get(guest.request.path).status_code == 200


def test_the_code_or_the_printed_address_lets_the_trainer_back_in(client, guest, window):
    assert "not the code" in send(client, f"{PATH}/", "take back", trainer_code="").text
    assert "Spring" in send(client, f"{PATH}/", "take back", trainer_code=window[-1][-6:]).text
    client.get(guest.request.path)
    locked = client.get(f"{PATH}/")
    for _ in range(MOST_TRIES):
        send(client, locked, "take back", trainer_code="guess")
    assert send(client, locked, "take back", trainer_code=window[-1][-6:]).status_code == 403
    assert "Spring" in client.get(f"/?token={TOKEN}", follow_redirects=True).text


def test_the_address_in_the_browsers_history_dies_at_a_handover(app):
    client, opening = app.test_client(), f"/?token={app.extensions['passes'].opening_token}"
    assert client.get(opening, follow_redirects=True).status_code == 200
    send(client, f"{PATH}/roulette", "question", quantity="Bias", span="-5 to 5")
    assert client.get(opening, follow_redirects=True).status_code == 403


def test_the_back_button_shows_a_guest_nothing(page, look, served):
    click(page, "Analyses")
    click(page, "Ask experts with a roulette")
    page.get_by_label("What are the experts asked about?").fill("Bias")
    page.get_by_label("Values to offer").fill("-5 to 5")
    press(page, "Open the experts' screen")
    expect(page.get_by_label("Your name")).to_be_visible()
    for _ in range(3):
        page.go_back()
        expect(page.get_by_role("heading")).to_have_text("This page is for the trainer")
    look("handed-over")
    assert page.context.cookies(f"{served.host}/") == []
    take_back(page, served)
    expect(page.get_by_role("link", name="Start a session")).to_be_visible()
