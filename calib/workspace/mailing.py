"""A session's mail drafts as one download."""

import tempfile
from pathlib import Path

from calib.api.mail import draft_mail
from calib.workspace.downloads import Download, zipped


def mail_drafts(folder: Path, *, links: bool) -> Download:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        mailing = draft_mail(folder, scratch, links=links)
        files = [*(one.file for one in mailing.drafts), mailing.merge_list]
        contents = [Download(file.name, file.read_bytes()) for file in files]
    left_out = "".join(f"{one.name}: {one.reason}\r\n" for one in mailing.left_out).encode()
    return zipped("mail-drafts.zip", contents + [Download("left-out.txt", left_out)] * bool(left_out))
