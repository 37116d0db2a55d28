import pytest

from calib.sheets.searching import KnownAs, search

PEOPLE = {
    "Chloé Roy": ("A1", "7KPM-YH86-3265"),
    "Emre Yıldız": ("A10", "7KPQ-0000-1111"),
    "İpek Şahin": (None, "R0YA-2222-3333"),
    "Ben Whitlock": (None, "4444-5555-6666"),
    "Søren Łęcki-O’Brien": (None, "8888-9999-AAAA"),
    "Đức Strauß Kjær": (None, "BBBB-CCCC-DDDD"),
    "王芳": (None, "EEEE-FFFF-GGGG"),
}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("chloe", ["Chloé"]),
        ("CHLOE\u0301", ["Chloé"]),
        ("Yildiz", ["Emre"]),
        ("ipek sahin", ["İpek"]),
        ("Whitlock, Ben", ["Ben"]),
        ("whit ben", ["Ben"]),
        ("obrien lecki soren", ["Søren"]),
        ("O'Brien", ["Søren"]),
        ("duc strauss kjaer", ["Đức"]),
        ("芳", ["王芳"]),
        ("a1", ["Chloé"]),
        ("7kp", ["Chloé", "Emre"]),
        ("7kpq oo", ["Emre"]),
        ("roy", ["Chloé"]),
        ("Ben Roy", []),
        ("YH86", []),
        (" , ", []),
    ],
)
def test_what_people_type_finds_whom_they_mean(typed, expected):
    found = search(typed, PEOPLE, lambda name: KnownAs([name], PEOPLE[name][0], [PEOPLE[name][1]]))
    assert [name.split()[0] for name in found] == expected
