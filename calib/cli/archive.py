from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from calib.cli import register
from calib.cli.common import AsJson, NoPdf, Out, note, print_json, progress_bar, save_report, say
from calib.cli.register import Signer
from calib.errors import InputError

if TYPE_CHECKING:
    from calib.archive.batch import Verifications
    from calib.archive.keys import PublicKey
    from calib.archive.verification import Verification

app = typer.Typer()
app.add_typer(register.app, name="register")
PrivateKey = Annotated[
    Path | None,
    typer.Option(
        "--key",
        metavar="PRIVATE_KEY",
        envvar="CALIB_KEY",
        help="Your OpenSSH Ed25519 key. [default: calib's own]",
    ),
]
MOST_DETAILS = 20
T = TypeVar("T")


def with_passphrase(job: Callable[[str | None], T]) -> T:
    from calib.archive.keys import PassphraseNeeded

    try:
        return job(None)
    except PassphraseNeeded as needed:
        try:
            passphrase = typer.prompt(f"Passphrase for {needed.file}", hide_input=True, err=True)
        except typer.Abort:
            raise needed from None
        return job(passphrase)


@app.command()
def key(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the public key here.")] = None,
    private_key: PrivateKey = None,
    trust: Annotated[str | None, typer.Option(metavar="PUBLIC_KEY", help="Trust a trainer's key.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="With --trust: whose key it is.")] = None,
    distrust: Annotated[str | None, typer.Option(metavar="PUBLIC_KEY", help="Stop trusting a key.")] = None,
    trusted: Annotated[bool, typer.Option("--trusted", help="List the keys that you trust.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or export your public key. Also manages the keys that you trust."""
    from calib.api import keys

    if name is not None and trust is None:
        raise InputError("--name goes with --trust.", "It labels a key that you trust.")
    if trust is not None:
        keys.trust_key(trust, name)
    if distrust is not None:
        keys.distrust_key(distrust)
    if trusted or trust is not None or distrust is not None:
        _show_trusted(keys.trusted_keys(), as_json)
        return
    own = with_passphrase(lambda passphrase: keys.signing_key(private_key, out=out, passphrase=passphrase))
    if as_json:
        print_json(own.to_json())
    else:
        say(own.public_key)
    note(f"Fingerprint: {own.fingerprint}")
    note(f"Give the auditor {out or 'the public key'} yourself, not together with an archive.")
    note(f"The private key {'was made' if own.created else 'is'} in {own.private_key_file}. Keep it secret.")


def _show_trusted(keys: "list[PublicKey]", as_json: bool) -> None:
    if as_json:
        print_json({"trusted": keys})
        return
    say("You trust these keys:" if keys else "You trust no keys.")
    for one in keys:
        say(f"{one.fingerprint} {one.name}")


@app.command()
def seal(
    session: Annotated[Path, typer.Argument(metavar="SESSION", help="A session folder, or one sheet file.")],
    out: Annotated[Path, typer.Option(metavar="A.zip", help="The archive to write. It must be new.")],
    private_key: PrivateKey = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who seals. [default: the trainer]")] = None,
    run_output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder that `calib run` was given as --out.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put a finished session into a signed archive. Its certificates go into the register."""
    from calib.api.archive import seal as seal_session

    sealed = with_passphrase(
        lambda phrase: seal_session(
            session, out, key=private_key, passphrase=phrase, by=by, output=run_output
        )
    )
    if as_json:
        print_json(sealed.to_json())
    else:
        say(f"Sealed {sealed.files} files in {sealed.path}")
        say(f"SHA-256: {sealed.sha256}")
        say(f"Signed with the key {sealed.fingerprint}. `calib key` exports it for the auditor.")
        for earlier in sealed.seal.supersedes[-1:]:
            say(f"It supersedes {earlier.file}. Keep both.")
    for line in sealed.notes:
        note(line)


@app.command()
def verify(
    archives: Annotated[list[Path], typer.Argument(metavar="A.zip", help="Archives, or folders of them.")],
    signer: Signer = None,
    document: Annotated[
        list[Path] | None,
        typer.Option("--document", "--pdf", metavar="FILE", help="Was this file sealed? May be repeated."),
    ] = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    as_json: AsJson = False,
) -> None:
    """Check an archive's files, signer and verdicts.

    The exit status is 0 if all is confirmed, 1 if a check failed, and 3 if no key confirms the signer.
    Several archives get a line each, and the worst status.
    """
    from calib.api import archive
    from calib.archive import batch, verification
    from calib.report.pages import report_page

    found: Verification | Verifications
    if archives[1:] or archives[0].is_dir():
        with progress_bar() as progress:
            found = archive.verify_archives(
                archives, signer=signer, documents=document or (), progress=progress
            )
    else:
        found = archive.verify(archives[0], signer=signer, documents=document or ())
    if as_json:
        print_json(found.to_json())
    else:
        _show_each(found) if isinstance(found, batch.Verifications) else _show(found)
    if out:
        body = batch.section(found) if isinstance(found, batch.Verifications) else verification.section(found)
        save_report(out, "verification", report_page("Archive verification", body), no_pdf=no_pdf)
    raise typer.Exit(found.exit_status)


def _one_line(text: str) -> None:
    """An archive's own text must not be able to pass for a line of calib's."""
    say(text.replace("\n", " "))


def _show_each(found: "Verifications") -> None:
    for one in found.archives:
        _one_line(f"{one.file}: {one.line}")
    for check in found.document_checks:
        _one_line(f"{check.title}: {check.word}. {check.summary}")
    note(found.headline)


def _show(verification: "Verification") -> None:
    for label, value in verification.seal.facts() if verification.seal else []:
        _one_line(f"{label}: {value}")
    if verification.decisions:
        say(f"Corrections and rulings: {len(verification.decisions)} (--out DIR lists them)")
    for check in verification.checks:
        say()
        _one_line(f"{check.title}: {check.word}. {check.summary}")
        for line in check.details[:MOST_DETAILS]:
            _one_line(f"    {line}")
        if check.details[MOST_DETAILS:]:
            say(f"    --json lists {len(check.details[MOST_DETAILS:])} more.")
    say()
    _one_line(" ".join([verification.headline, *verification.notes]))
