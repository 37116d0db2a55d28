"""Which standards were shown to whom, as the register keeps it.

A score is easily guessed from a plain hash. The fingerprints are made with a key that is kept outside the
register, so the register alone gives no standard away.
"""

import datetime
import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from calib.archive.contents import RULES, Contents
from calib.archive.recomputing import rejudged
from calib.archive.rules import SealedRules
from calib.day.showings import Showing, Viewer, showings_in
from calib.errors import InputError
from calib.files import data_home, locked, write_whole


def fingerprint_key() -> bytes:
    path = data_home() / "register-fingerprints.key"
    with locked(data_home() / ".fingerprints.lock"):
        if not path.exists():
            write_whole(path, secrets.token_hex(32), mode=0o600)
    return path.read_bytes()


def showing_rows(contents: Contents) -> Iterator[dict[str, Any]]:
    with suppress(InputError):  # an archive of a later method is imported unread
        settings = contents.parsed(RULES, SealedRules).to_settings()
        if settings.shows_standard:
            for one in showings_in(rejudged(contents).session, fingerprint_key()):
                yield {
                    "session_id": one.session_id,
                    "practice": one.practice,
                    "index": one.index,
                    "viewers": json.dumps(one.viewers),
                    "fingerprints": json.dumps(one.fingerprints),
                }


def showing_from(row: Mapping[str, Any]) -> Showing:
    return Showing(
        row["session_id"],
        row["session"],
        datetime.date.fromisoformat(row["date"]) if row["date"] else None,
        bool(row["practice"]),
        row["index"],
        [Viewer(*viewer) for viewer in json.loads(row["viewers"])],
        json.loads(row["fingerprints"]),
        fingerprint_key(),
    )
