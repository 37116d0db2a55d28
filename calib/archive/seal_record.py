"""seal.json: what an archive says about itself."""

import datetime

from pydantic import AwareDatetime, BaseModel

from calib.wording import long_date

HASH_SHOWN = 32  # half, so that it fits on a line


class SessionFacts(BaseModel):
    id: str
    title: str | None
    date: datetime.date | None
    trainer: str | None

    @property
    def name(self) -> str:
        return self.title or self.id


class Predecessor(BaseModel):
    file: str
    sha256: str


class SealRecord(BaseModel):
    """seal.json. The name and the time are the sealer's own word."""

    format: int
    session: SessionFacts
    sealed_at: AwareDatetime
    sealed_by: str | None
    method_version: int
    log_head: str | None  # the hash of the log's last entry
    supersedes: list[Predecessor]  # every earlier archive of the session, oldest first
    software: dict[str, str]
    renamed: dict[str, str] = {}  # each input's own name, by the more portable one that it is stored under

    def facts(self) -> list[tuple[str, str]]:
        session, time = self.session, self.sealed_at
        facts = [
            ("Session", session.name),
            ("Held on", long_date(session.date) if session.date else "not stated"),
            ("Trainer", session.trainer or "not stated"),
            ("Sealed", f"{long_date(time)}, {time:%H:%M %Z}"),
            ("Sealer's name, as given", self.sealed_by or "not stated"),
            ("Software", f"calib {self.software.get('calib')}, method version {self.method_version}"),
        ]
        earlier = [f"{old.file} (SHA-256 {old.sha256[:HASH_SHOWN]}…)" for old in self.supersedes]
        return facts + [("Supersedes", one) for one in earlier]
