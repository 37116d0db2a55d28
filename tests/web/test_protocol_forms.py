"""A protocol's session, set up and typed in without editing its settings file."""

import re

import pytest

from calib.day.blanks import current_blanks
from calib.workspace.editing import current_settings
from tests.web.pages import at_fault, file, form, send, text


def start(client, protocol, changes=()):
    page = send(client, f"/new?protocol={protocol}", "new", changes, title="Day", trainees="Ana\nBen\nCy")
    return page, page.request.path.rstrip("/")


def boxes(page):
    return [name for name in form(page, "grid") if name.startswith("score|")]


def test_the_rules_page_sets_every_setting_of_a_rating_scale(client, root):
    page, day = start(client, "rating-scale")
    assert "no pass rule yet for Rating scale" in text(page)
    typed = {
        "items": "Mood: critical, also Low mood\nSleep: 0 to 2, within 0\nEnergy, Worry",
        "within": "1",
        "min_percent_within": "80",
        "each_case": "on",
        "bands": "Bias: good 1, very poor 2.5",
    }
    send(client, f"{day}/rules", "rule Rating", {f"Rating scale.{key}": one for key, one in typed.items()})
    index = current_settings(root / "Day").index["Rating scale"]
    assert (index.margins, index.critical_items, index.each_case) == ([1, 0, 1, 1], ["Mood"], True)
    assert (index.range_of("Sleep"), index.bands) == ((0, 2), {"bias": {"good": 1, "very poor": 2.5}})
    shown = form(client.get(f"{day}/rules"), "rule Rating")["Rating scale.items"]
    send(
        client,
        f"{day}/rules",
        "rule Rating",
        {"Rating scale.items": f"{shown}\n\n", "was.Rating scale.items": ""},
    )
    assert current_settings(root / "Day").index["Rating scale"] == index

    address = f"{day}/type?whose=standard&index=Rating scale"
    scores = dict.fromkeys(boxes(client.get(address)), "1 to 2")
    assert len(scores) == 12
    refused = send(client, address, "grid", scores | {"score|2|Sleep|": "2 to 3"})
    assert at_fault(refused) == ["score|2|Sleep|"]
    assert "Saved Rating scale" in text(send(client, address, "grid", scores))
    address = f"{day}/type?trainee=Ana&index=Rating scale"
    assert len(at_fault(send(client, address, "grid", scores))) == 12
    send(client, address, "grid", dict.fromkeys(scores, "2"))
    assert "1 passed" in text(client.get(f"{day}/"))


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("items", "55: 3 to 1"),
        ("items", "55, 55"),
        ("counts", "d: Z"),
        ("bands", "tem: good"),
        ("positive", "Z"),
    ],
)
def test_a_bad_line_marks_its_field(client, key, typed):
    assert at_fault(start(client, "caries", {f"Caries.{key}": typed})[0]) == [f"Caries.{key}"]


def test_a_chart_is_typed_as_it_is_kept_with_duplicates_for_some(client, root):
    rule = {"Caries.min_kappa": "0.7", "Caries.standard": "consensus", "Caries.counts": "d: B, C"}
    page, day = start(client, "caries", rule | {"duplicates": "3"})
    assert "No standard is needed for Caries" in text(page)
    assert current_settings(root / "Day").index["Caries"].counts == {"d": ("B", "C")}
    assert current_blanks(root / "Day").forms["Caries"].again == ["1", "2", "3"]
    first, second = (client.get(f"{day}/type?trainee=Ben&index=Caries&round={n}") for n in (1, 2))
    assert (len(boxes(first)), len(boxes(second))) == (400, 60)
    assert 'data-across="20"' in first.text
    assert "needs no standard" in text(client.get(f"{day}/type?whose=standard&index=Caries"))


@pytest.mark.parametrize(
    ("field", "typed", "kept"),
    [
        ("Caries.min_sensitivity", "85%", 0.85),
        ("Caries.min_sensitivity", "0,85", 0.85),
        ("Caries.min_percent_exact", "85 %", 85),
        ("Caries.min_percent_exact", "0.85", None),
        ("Caries.max_count_bias", "85%", None),
    ],
)
def test_a_share_is_taken_as_it_is_meant_or_asked_about(client, root, field, typed, kept):
    page, _ = start(client, "caries", {field: typed})
    name, key = field.split(".")
    if kept is None:
        assert at_fault(page) == [field]
    else:
        assert getattr(current_settings(root / "Day").index[name], key) == kept


def test_a_rule_that_is_lacking_leads_to_the_rules_and_names_no_file(client, root):
    _, day = start(client, "caries")
    teeth = current_settings(root / "Day").index["Caries"].items
    rows = (f"{who},{child},{','.join('AB' * 10)}" for who in ("Standard", "Ana") for child in range(1, 21))
    chart = "\n".join([f"Examiner,Child,{','.join(teeth)}", *rows]).encode()
    page = send(client, f"{day}/sheets", "upload", files=file("caries.csv", chart))
    obstacle = re.search(r'id="obstacle".*?</section>', page.text, re.DOTALL)[0]
    assert re.findall(r'href="([^"]*)"', obstacle) == [f"{day}/rules"]
    assert ("no pass rule yet" in obstacle, "session.toml" in obstacle) == (True, False)
