"""A report opened from a folder, where the browser draws it in a typeface of its own."""

from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import Points
from calib.report.pages import environment, report_page

WIDE = "* { font-family: 'DejaVu Sans', Verdana !important }"
LINES = """heading => {
    const words = document.createRange();
    words.selectNodeContents(heading);
    return words.getClientRects().length;
}"""


def test_a_wide_typeface_cuts_no_label_and_breaks_no_word(browser):
    parts = environment().get_template("parts.html").module
    names = Axis(categories=["Measures upper and lower overjet", "Age"])
    chart = parts.chart(Chart("Items", Axis("Correlation"), names, [Points([0, 1], [0, 1])], width=FULL))
    table = parts.table(["Item", "Participants", "Advice"], [["Age", "35", "keep"]], widths=(60, 5, 35))
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(report_page("Instrument", chart + table))
        page.add_style_tag(content=WIDE)
        assert page.get_by_text("Measures upper").evaluate("label => label.getBBox().x") >= 0
        assert page.get_by_role("columnheader", name="Participants").evaluate(LINES) == 1
