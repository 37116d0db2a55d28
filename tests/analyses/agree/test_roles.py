"""What `agree` takes each row and column for. All the tables are simulated."""

import pytest

import calib
from calib.errors import InputError
from calib.remedies import UseOption
from tests import intruders

A, B = [10, 20, 33, 41, 50, 61], [12, 19, 30, 44, 49, 60]


def table(tmp_path, text):
    (tmp_path / "table.csv").write_text(text.replace("|", "\n"), "utf-8")
    return tmp_path / "table.csv"


def rows(header, *lines):
    return "|".join(
        [
            header,
            *(
                line.format(n=n, id=[131, 108, 157, 112, 140, 125][n - 1], a=a, b=b)
                for line in lines
                for n, a, b in zip(range(1, 7), A, B, strict=True)
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(18))
def test_added_lines_leave_the_clean_result_or_a_question(seed, tmp_path):
    assert intruders.panel_outcome(seed, tmp_path) in ("clean", "asked")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (rows("Participant,Ana,Ben", "P{n},{a},{b}"), {}),
        (rows("Student,Marker 1,Marker 2", "{n},{a},{b}"), {}),
        (rows("Kennung,Ana,Ben", "{id},{a},{b}"), {}),
        (rows("Surgeon1,Surgeon2", "{a},{b}"), {}),
        (rows("ID,V1,V2", "{n},{a},{b}"), {}),
        (rows("Lfd,Case,Ana,Ben", "{n},{id},{a},{b}"), {}),
        (rows('"",Case,Ana,Ben', "{n},{id},{a},{b}"), {}),
        (rows("record_id,Ana,Ben,form_complete", "{n},{a},{b},2"), {}),
        (rows("Case,Ana,Ben,Fertig", "{n},{a},{b},2"), {}),
        (rows("start,Child,Enumerator,height,_index", "noon,{n},Ana,{a},{n}", "noon,{n},Ben,{b},1{n}"), {}),
        (rows("meth,item,y", "A,{n},{a}", "B,{n},{b}"), {"column": ["trainee=meth"]}),
        (
            rows("e,c,w,h", "1,{n},{a},9{n}", "2,{n},{b},9{n}"),
            {"column": {"trainee": "e", "case": "c", "score": "w"}},
        ),
        ("Rater,a,b,c,d,e,f|Ana,10,20,33,41,50,61|Ben,12,19,30,44,49,60", {}),
        ("Wer,a,b,c,d,e,f|Ana,10,20,33,41,50,61|Ben,12,19,30,44,49,60", {"layout": "cases-across"}),
    ],
)
def test_two_raters_are_read_as_two_raters(tmp_path, text, options):
    found = calib.agree(table(tmp_path, text), **options)
    assert [sorted(scores) for scores in found.scores.values()] == [A, B]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Case,Mild,Moderate,Severe|1,5,0,0|2,0,5,0|3,0,0,5|4,4,1,0|5,0,1,4", "layout"),
        ("rater_1,rater_2,n|1,1,80|1,2,5|2,1,7|2,2,30", "raters"),
        (rows("Case,Ref,Ana,Ben", "{n},{id},{a},{b}"), "standard"),
        (rows("Rater,Case,weight,height", "Ana,{n},{a},2{a}", "Ben,{n},{b},2{b}"), "column"),
        ("Wer,a,b,c,d,e,f|Ana,10,20,33,41,50,61|Ben,12,19,30,44,49,60|Cy,11,21,31,42,52,60", "layout"),
    ],
)
def test_a_doubt_is_a_refusal_that_names_its_option(tmp_path, text, option):
    with pytest.raises(InputError) as refusal:
        calib.agree(table(tmp_path, text))
    assert isinstance(refusal.value.ways[0], UseOption)
    assert refusal.value.ways[0].name == option


def test_counts_give_fleiss_kappa(tmp_path):
    text = "Case,Mild,Moderate,Severe,Total|1,5,0,0,5|2,0,5,0,5|3,0,0,5,5|4,4,1,0,5|5,0,1,4,5"
    agreed, by_chance = (3 + 2 * 12 / 20) / 5, (9**2 + 7**2 + 9**2) / 25**2
    found = calib.agree(table(tmp_path, text), layout="counts")
    assert found.panel.fleiss_kappa == pytest.approx((agreed - by_chance) / (1 - by_chance))


def test_a_dot_is_a_blank(tmp_path):
    dotted = "Case,A,B|1,1,1|2,2,.|3,2,2|4,.,.|5,1,1|6,.,.|7,1,2"
    assert calib.agree(table(tmp_path, dotted), nominal=True).panel.krippendorff_alpha == pytest.approx(
        8 / 15
    )
