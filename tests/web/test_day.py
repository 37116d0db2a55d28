"""A calibration day in a real browser."""

import io
import zipfile

import openpyxl
import pypdf
from playwright.sync_api import expect

import calib
from tests.sessions import STANDARD, rater, verdicts
from tests.web.pages import BYTES, click, downloaded, dropped, press, spring, swapped


def pdf_text(file):
    return " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file["buffer"])).pages)


def filled(name, blank, scores):
    """The blank workbook, with a score beside each case."""
    book, content = openpyxl.load_workbook(io.BytesIO(blank)), io.BytesIO()
    for case, score, *_ in book["PAR"].iter_rows():
        if str(case.value).isdecimal():
            score.value = scores[int(case.value) - 1]
    book.save(content)
    return {"name": name, "mimeType": BYTES, "buffer": content.getvalue()}


def type_scores(page, scores, first=1):
    expect(page.get_by_label(f"Case {first}", exact=True)).to_be_focused()
    scores = [*scores[first - 1 :], *scores[: first - 1]]
    page.keyboard.type("".join(f"{score}\n" for score in scores))


def test_the_whole_day(page, look, root):
    look("home-empty")
    click(page, "Start a session")
    page.get_by_label("Title").fill("Spring course")
    page.get_by_label("Date").fill("2027-03-12")
    page.get_by_label("Trainer", exact=True).fill("Course lead")
    page.get_by_role("checkbox", name="ICON").uncheck()
    rule = page.get_by_role("group", name="PAR", exact=True)
    rule.get_by_label("Tolerance (±)").fill("11")
    expect(rule.locator(".live")).to_contain_text("±11")
    expect(rule.locator("svg")).to_be_visible()
    page.get_by_label("Trainees", exact=True).fill("Ana Silva; 204117\nBen Okoro\nChloé Roy\nDev Rao")
    look("new")
    press(page, "Start the session")

    look("prepare")
    assert "Chloé Roy" in pdf_text(downloaded(page, "Seating plan"))
    blanks = zipfile.ZipFile(io.BytesIO(downloaded(page, "Workbooks")["buffer"]))
    standard = downloaded(page, "Download its workbook")
    handed_in = {"Ana-Silva": rater(0), "Ben-Okoro": rater(1, 12), "Chloé-Roy": swapped(rater(2))}
    pile = [filled(f"{who}.xlsx", blanks.read(f"{who}.xlsx"), scores) for who, scores in handed_in.items()]
    page.get_by_label("Drop the score sheets").set_input_files(
        [*pile, filled(standard["name"], standard["buffer"], STANDARD)]
    )
    expect(page.get_by_role("status")).to_contain_text("The blank workbook for the standard is set aside")
    page.get_by_label("Drop more sheets").set_input_files(
        filled(standard["name"], standard["buffer"], rater(9))
    )
    expect(page.get_by_text("not in use yet")).to_be_visible()
    look("waiting")
    press(page, "Keep the earlier one")
    expect(page.get_by_text("1 passed, 1 did not pass, 1 incomplete and 1 held")).to_be_visible()

    click(page, "type a sheet in")
    page.get_by_label("Trainee", exact=True).fill("dev rao")
    look("whose")
    press(page, "Open the grid")
    scores = [int(score) for score in rater(3)]
    type_scores(page, [*scores[:4], "1O", *scores[5:]], first=23)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Case 5", exact=True)).to_be_focused()
    expect(page.get_by_label("Case 30", exact=True)).to_have_value(str(scores[29]))
    look("grid")
    page.get_by_label("Case 5", exact=True).fill(str(scores[4]))
    press(page, "Save the sheet")
    expect(page.get_by_role("status")).to_contain_text("Saved PAR for Dev Rao")

    click(page, "Findings")
    look("findings")
    click(page, "Swapped: Chloé Roy")
    expect(page.locator("mark")).to_have_count(2)
    expect(page.get_by_role("heading", name="After the repair")).to_contain_text("Pass")
    page.get_by_label("Accept the repair").check()
    page.get_by_label("Reason").fill("The casts were in each other's boxes")
    look("finding")
    press(page, "Log the decision")
    expect(page.get_by_role("status").first).to_contain_text("Repair accepted")

    click(page, "Verdicts")
    expect(page.get_by_text("3 passed and 1 did not pass")).to_be_visible()
    everyone = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download everyone's")["buffer"]))
    assert sum(name.endswith("certificate.pdf") for name in everyone.namelist()) == 3
    look("verdicts")
    judged = calib.check(root / "Spring-course")
    assert verdicts(judged) == {
        "Ana Silva": "pass",
        "Ben Okoro": "fail",
        "Chloé Roy": "pass",
        "Dev Rao": "pass",
    }
    assert judged.indices["PAR"].tolerance == 11
    code = judged.trainee("Chloé Roy").certificate.code

    click(page, "Chloé Roy")
    look("trainee")
    click(page, "Preview what they get")
    expect(page.frame_locator("iframe.certificate").get_by_text(code)).to_be_visible()
    look("preview")
    certificate = downloaded(page, "Download the certificate")
    assert code in pdf_text(certificate)
    click(page, "Back to the trainer's view")

    click(page, "Seal")
    look("seal")
    press(page, "Seal the session")
    expect(page.get_by_text("The session is sealed.")).to_be_visible()
    look("sealed")
    archive, key = downloaded(page, "Download the archive"), downloaded(page, "Download the public key")

    click(page, "Verify")
    look("verify")
    page.get_by_label("Drop the archive").set_input_files(archive)
    press(page, "Verify")
    expect(page.get_by_text("its signer is not confirmed")).to_be_visible()
    page.get_by_label("The trainer's public key").set_input_files(key)
    page.get_by_label("Certificates or reports").set_input_files(certificate)
    press(page, "Verify again")
    expect(page.get_by_text("The archive is verified.")).to_be_visible()
    expect(page.get_by_text("byte for byte")).to_be_visible()
    expect(page.get_by_text("The casts were in each other's boxes")).to_be_visible()
    look("verified")

    click(page, "Register")
    page.get_by_label("Certificate code").fill(code.lower())
    press(page, "Search")
    expect(page.get_by_role("heading", name="1 certificate")).to_be_visible()
    look("register")
    click(page, "Chloé Roy")
    look("person")


def test_the_demo_and_every_page_of_a_session(page, look):
    press(page, "Open the demo")
    expect(page.get_by_role("progressbar")).to_be_visible()
    look("verdicts-working")
    press(page, "Cancel")
    expect(page.get_by_text("are not made yet")).to_be_visible()
    click(page, "The room on PAR")
    look("index")
    for name in ("Sheets", "scores.xlsx", "Corrections", "Rules", "Settings", "Log"):
        click(page, name)
        if name == "Rules":
            expect(page.locator(".live svg")).to_have_count(2)
        if name == "Corrections":
            page.get_by_text("Correct a score").click()
        look(name.lower())
    click(page, "Verdicts")
    click(page, "Start a resit")
    look("resit")
    press(page, "Start the resit")
    expect(page.get_by_text("PAR: given")).to_be_visible()
    click(page, "Sessions")
    look("home")


def test_a_restart_loses_nothing_that_was_typed(page, look, served, root):
    folder = spring(root)
    page.goto(f"{served.origin}/sessions/spring/type?index=PAR&trainee=Dev")
    type_scores(page, rater(3))
    served.stop()
    served.start()
    page.keyboard.press("Enter")
    expect(page.get_by_text("still in this tab")).to_be_visible()
    look("refused")
    page.context.new_page().goto(served.address)
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Saved PAR for Dev")
    assert verdicts(calib.check(folder))["Dev"] == "pass"


def test_a_file_can_be_dropped_anywhere_on_the_page(page, look, served, root):
    spring(root)
    page.goto(f"{served.origin}/sessions/spring/")
    sheet = "Case,Standard,Dev\n" + "".join(f"{case},3,4\n" for case in range(1, 13))
    dropped(page, "header", {"BPE.csv": sheet.encode()})
    expect(page.get_by_text("There are no verdicts until")).to_be_visible()
    look("obstacle")
    press(page, "Set the file aside")
    click(page, "Verdicts")
    expect(page.get_by_text("3 trainees")).to_be_visible()


def test_every_file_of_a_dropped_pile_is_read(page, served, root):
    folder = spring(root)
    page.goto(f"{served.origin}/sessions/spring/sheets")
    pile = {
        f"PAR {name}.csv": "\n".join(
            [f"Case,{name}", *(f"{n},{s:g}" for n, s in enumerate(scores, 1))]
        ).encode()
        for name, scores in {"Dev": rater(3), "Zoë": rater(4, 12)}.items()
    }
    dropped(page, ".drop", pile)
    expect(page.get_by_role("status").first).to_be_visible()
    assert verdicts(calib.check(folder)).items() >= {"Dev": "pass", "Zoë": "fail"}.items()


def test_a_change_is_shown_before_it_is_saved(page, look, served, root):
    folder = spring(root)
    calib.run(folder, pdf=False)
    page.goto(f"{served.origin}/sessions/spring/settings")
    page.get_by_label("Certificates last").fill("6")
    press(page, "Save the details")
    expect(page.get_by_text("1 certificate will be withdrawn")).to_be_visible()
    assert calib.check(folder).settings.valid_months is None
    page.get_by_label("Reason").fill("The college's new policy")
    look("announcement")
    press(page, "Save the change")
    expect(page.get_by_text("Recall any certificate that was handed to Ana")).to_be_visible()
    click(page, "Log")
    expect(page.get_by_role("cell", name="valid_months: none → 6")).to_be_visible()
    look("log-of-a-change")
