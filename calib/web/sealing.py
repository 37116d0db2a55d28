"""Sealing a session, and fetching its archives."""

from flask import Blueprint, Response, g, url_for

from calib.api.keys import signing_key
from calib.archive.keys import SigningKey
from calib.errors import InputError
from calib.web.forms import Field, typed
from calib.web.views import BOTH, app_state, awaited, download, found, page, standing, submitted
from calib.workspace.downloads import Download

pages = Blueprint("sealing", __name__)
SEALER = Field("by", "Your name", hint="It goes into the archive.", required=True)


@pages.route("/seal", methods=BOTH)
def seal() -> Response:
    job = g.folder, "seal"

    def act() -> str:
        if typed("do") == "cancel":
            app_state().jobs.cancel(job)
        else:
            app_state().jobs.start(job, app_state().sealer.seal, g.folder, typed("state"), SEALER.read())
        return url_for(".seal")

    return submitted(act) or page(
        "seal", job=awaited(job), sealer=app_state().sealer, name=SEALER, **_fingerprint()
    )


def _fingerprint() -> dict[str, object]:
    try:
        return {"fingerprint": _key().fingerprint, "key_problem": None}
    except InputError as error:
        return {"key_problem": error}


def _key() -> SigningKey:
    return signing_key(app_state().sealer.key, passphrase=app_state().sealer.passphrase)


@pages.get("/archives/<int:entry>")
def archive(entry: int) -> Response:
    sealed = next((one for one in standing().seals if one.number == entry), None)
    return download(app_state().sealer.archive(found(sealed)))


@pages.get("/public-key")
def public_key() -> Response:
    return download(Download("trainer.pub", f"{_key().public_key}\n".encode()))
