from tests.web.pages import finished, send, spring, text


def test_the_programme_is_reported_for_the_sessions_here(client, root):
    spring(root)
    send(client, "/programme/", "programme")
    assert "1 course." in text(finished(client, "/programme/"))
    assert client.get("/programme/files/programme.json").json["pass_rates"][0]["passed"] == 1
    assert client.get("/programme/files/section.html").status_code == 404
