"""Whether a document was sealed and, if it is a certificate, whether it still stands."""

import contextlib
import io
import re
from collections.abc import Mapping

from calib.archive.bag import Bag
from calib.archive.contents import OUTPUT, Contents
from calib.archive.register.rows import certificate_rows
from calib.archive.verification import DocumentCheck, Withdrawal
from calib.errors import InputError
from calib.files import sha256

CODE = re.compile(r"\b[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}\b")
PAGES_READ = 2


def withdrawals(contents: Contents) -> dict[str, Withdrawal]:
    """The certificates that the sealed log takes back, by code."""
    try:
        rows = [row for row in certificate_rows(contents) if row.get("withdrawn")]
    except InputError:  # recomputing reports it
        return {}
    return {row["code"]: Withdrawal(row["withdrawn"], row["name"], row["reason"]) for row in rows}


def check_document(bag: Bag, contents: Contents, file: str, content: bytes) -> DocumentCheck:
    digest = sha256(content)
    sealed_as = next((name for name, listed in bag.hashes.items() if listed == digest), None)
    code = _sealed_codes(contents).get(sealed_as) if sealed_as else _printed_code(content)
    return DocumentCheck(file, sealed_as, code)


def _sealed_codes(contents: Contents) -> Mapping[str, str | None]:
    with contextlib.suppress(InputError):
        return {
            f"{OUTPUT}{name}": trainee.certificate_code
            for trainee in contents.outcomes.trainees
            for kind, name in trainee.files.items()
            if kind.startswith("certificate")
        }
    return {}


def _printed_code(content: bytes) -> str | None:
    """A certificate that was taken back is in no later archive, so only its own text can name it."""
    text = _pdf_text(content) if content.startswith(b"%PDF") else content.decode(errors="replace")
    codes = set(CODE.findall(text))
    return codes.pop() if len(codes) == 1 else None


def _pdf_text(content: bytes) -> str:
    from pypdf import PdfReader

    try:
        return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages[:PAGES_READ])
    except Exception:  # a damaged PDF fails in many ways, and is "not sealed" in any case
        return ""
