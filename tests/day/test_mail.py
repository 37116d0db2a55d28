import email
import email.policy
import random
from dataclasses import replace

import openpyxl
import pytest

import calib
from calib.day import output
from calib.day.mail import Letter, draft, one_address
from calib.report.pdf import PrintedPdf
from calib.sheets.writing import workbook_bytes
from tests.sessions import SIGNED, edit, par_session, rater

SETTINGS = 'title = "Spring & co"\ndate = 2027-03-12\ntrainer = "Dr Lead"\nroster = "roster.xlsx"'
ROSTER = [
    ["Name", "E-mail", "Organisation"],
    ["Zoë O'Neil", "zoe@example.org", "=HYPERLINK(1)"],
    ["=Bo", "Bo B <bo@example.org>", "Leeds"],
    ["Cy", "", ""],
    ["Di", "di@example.org\nBcc: all@example.org", ""],
    ["Ed", "ed@example.org", ""],
]


@pytest.fixture
def session(tmp_path, monkeypatch):
    """Its PDFs are the pages themselves, so a test can read whose they are."""
    monkeypatch.setattr(output, "print_many", lambda many: [PrintedPdf(html.encode()) for html in many])
    scores = {row[0]: rater(at, sd=9 if at == 1 else 2) for at, row in enumerate(ROSTER[1:])}
    folder = par_session(tmp_path / "day", scores, SETTINGS)
    (folder / "roster.xlsx").write_bytes(workbook_bytes({"Roster": ROSTER}))
    edit(folder, "G2", "twelve")
    calib.run(folder, pdf=False)
    return folder


def read(content):
    return email.message_from_bytes(content, policy=email.policy.default)


def attached(one):
    return {
        part.get_filename(): part.get_content() for part in read(one.file.read_bytes()).iter_attachments()
    }


def test_each_draft_has_one_persons_documents(session, tmp_path):
    mailing = calib.draft_mail(session, tmp_path / "mail")
    zoe, bo = mailing.drafts
    assert [(one.name, one.reason[-12:]) for one in mailing.left_out] == [
        ("Cy", "ss for them."),
        ("Di", "ail address."),
        ("Ed", "nder review."),
    ]
    assert list(attached(zoe)) == ["Zoë-O-Neil-report.pdf", "Zoë-O-Neil-certificate.pdf"]
    assert attached(bo) == {"Bo-report.pdf": (session / "output/Bo/Bo-report.pdf").read_bytes()}
    message = read(zoe.file.read_bytes())
    assert (message["X-Unsent"], message["Subject"]) == ("1", "Your results: Spring & co")
    assert [(to.display_name, to.addr_spec) for to in message["To"].addresses] == [("Zoë O'Neil", zoe.email)]
    assert "Dear Zoë O'Neil" in message.get_body().get_content()
    assert "certificate" not in read(bo.file.read_bytes()).get_body().get_content()

    sheet = openpyxl.load_workbook(mailing.merge_list).active
    rows = [dict(zip(next(sheet.values), row, strict=True)) for row in list(sheet.values)[1:]]
    assert [(row["Email"], row["Organisation"], bool(row["Certificate"])) for row in rows] == [
        ("zoe@example.org", "=HYPERLINK(1)", True),
        ("bo@example.org", "Leeds", False),
    ]
    assert not any(cell.data_type == "f" for row in sheet for cell in row)


def test_nothing_stale_is_attached_or_left_lying(session, tmp_path, cli):
    out = session / "drafts"
    assert "Left out Cy" in cli("mail", session, "--out", out).out
    calib.revoke_certificate(session, calib.check(session).trainees[0].certificate.code, **SIGNED)
    edit(session, "D2", "unclear")
    assert "stale" in cli("mail", session, "--out", out).err
    calib.run(session)
    [zoe] = calib.draft_mail(session, out).drafts
    assert list(attached(zoe)) == ["Zoë-O-Neil-report.pdf"]
    assert list(out.glob("*.eml")) == [zoe.file]


def test_a_name_that_reads_like_a_header_is_only_a_name(session, tmp_path):
    odd = "Eve\nBcc: all@example.org"
    (session / "roster.xlsx").write_bytes(workbook_bytes({"Roster": [*ROSTER, [odd, "eve@example.org"]]}))
    calib.run(session)
    message = read(calib.draft_mail(session, tmp_path / "mail").drafts[-1].file.read_bytes())
    assert ([to.addr_spec for to in message["To"].addresses], message["Bcc"]) == (["eve@example.org"], None)


def test_an_open_room_puts_each_persons_own_link_in_their_draft(session, tmp_path):
    with pytest.raises(calib.InputError, match="not open"):
        calib.draft_mail(session, tmp_path / "mail", links=True)
    with calib.open_room(session, port=0) as room:
        for links, names in ((True, 3), (False, 2)):
            drafts = calib.draft_mail(session, tmp_path / "mail", links=links).drafts
            assert len(drafts) == names
            for one in drafts:
                body = read(one.file.read_bytes()).get_body().get_content()
                assert [name for name, link in room.links.items() if link in body] == [one.name]
                assert bool(attached(one)) != links


def test_the_results_are_not_written_over(session):
    for out in (session, session / "output"):
        with pytest.raises(calib.InputError, match="cannot go among"):
            calib.draft_mail(session, out)


def test_a_session_has_its_own_message(session, tmp_path):
    own = session / "templates" / "session" / "mail.txt"
    own.parent.mkdir(parents=True)
    own.write_bytes(b"Subject: Hello {{ name }}\r\n\r\nYou work at {{ organisation }}.")
    calib.run(session)
    message = read(calib.draft_mail(session, tmp_path / "mail").drafts[1].file.read_bytes())
    assert (message["Subject"], message.get_body().get_content().strip()) == (
        "Hello =Bo",
        "You work at Leeds.",
    )
    own.write_text("Subject: {{ standard }}")
    calib.run(session)
    with pytest.raises(calib.InputError, match="'standard' is undefined"):
        calib.draft_mail(session, tmp_path / "mail")


@pytest.mark.parametrize(
    "typed",
    [
        "a@x.org, b@x.org",
        "a@x.org; b@x.org",
        "a@x.org <b@x.org>",
        "a@x",
        "a b@x.org",
        "é@x.org",
        "a@x.org\rCc:",
        "-",
    ],
)
def test_what_is_not_one_address(typed):
    assert one_address(typed) is None


def test_addresses_as_people_paste_them():
    typed = [" o'neil+x@nhs.net ", "mailto:a@x.org", "Lee, Ann <a@x.org>", "a@zürich.ch"]
    assert list(map(one_address, typed)) == ["o'neil+x@nhs.net", "a@x.org", "a@x.org", "a@xn--zrich-kva.ch"]


def test_no_name_or_subject_breaks_out_of_its_header():
    pieces = ["\r\n", "\n", "\u2028", "\x85", "\x00", "Bcc: x@y.org", ",", '"', "<x@y.org>", "\\", "(", "李"]
    pieces += ["=?utf-8?q?=0D=0ABcc:_x@y.org?=", "=?", "=", "?", "é" * 30, " ", "a" * 80, ".", ";"]
    rng, plain = random.Random(0), Letter("", None, None, "to@example.org", "", "Body\n")
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        content = draft(replace(plain, name=text, subject=text), {"é.pdf": b"%PDF"})
        message = read(content)
        assert sorted(message) == ["Content-Type", "MIME-Version", "Subject", "To", "X-Unsent"], text
        assert [to.addr_spec for to in message["To"].addresses] == ["to@example.org"], text
        assert content.isascii()
        assert max(map(len, content.splitlines())) <= 998
