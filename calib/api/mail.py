"""Mailing results: a draft for each trainee, to be sent from the trainer's own mail program."""

from collections.abc import Mapping
from pathlib import Path

from calib.api.room import room_links
from calib.day.mail import (
    MERGE_LIST,
    Draft,
    Letter,
    Mailing,
    NotMailed,
    draft,
    letters,
    merge_list,
    shared_addresses,
)
from calib.day.output import Output, writing
from calib.day.run import RESULTS_JSON, as_last_run, publish
from calib.errors import InputError
from calib.files import safe_names
from calib.progress import Progress, silent
from calib.remedies import TakeStep, UseOption
from calib.session.folder import open_session


def draft_mail(
    session: Path | str,
    out: Path | str,
    *,
    links: bool = False,
    output: Path | str | None = None,
    progress: Progress = silent,
) -> Mailing:
    """Write an unsent .eml draft for each trainee, with their own PDFs, and a list for mail merge.

    It sends nothing, and leaves out anyone under review or with no address. The session must not have changed
    since its last run. `output` is the folder that `run` was given as `out`, if any.

    While a room is open, each draft has that person's link. With `links`, or before the first run, it has
    nothing else.
    """
    opened, out = open_session(session, out=output), Path(out)
    if out.resolve() in (opened.path.resolve(), opened.output.resolve()) or Output(out).has(RESULTS_JSON):
        problem = "The drafts cannot go among a session's sheets or results."
        raise InputError(problem, "Name a folder of their own.", UseOption("out"), file=str(out))
    own_links = room_links(session) if opened.path.is_dir() else {}
    has_run = bool(Output(opened.output).manifest.files)
    if own_links and (links or not has_run):
        note = "The drafts have each person's link for scoring, and no results."
        return _write(out, *letters(opened, None, own_links), {}, [note])
    if links:
        raise InputError("There are no links, since the room is not open.", "Open scoring first.")
    if not has_run:
        raise InputError(
            "The session has not been run.", "Run it, and look over the results.", TakeStep("run")
        )
    with writing(opened.output) as results:
        assessment, _ = as_last_run(session, results)
        written, left_out = letters(assessment.session, assessment, own_links)
        done = publish(assessment, results, bool(written), progress)  # which only adds PDFs that are lacking
        pdfs = {}
        for letter in written:
            kinds = ["report_pdf", "certificate_pdf"][: 1 + bool(letter.result and letter.result.certificate)]
            paths = [done.files[letter.name].get(kind, "") for kind in kinds]
            own = {done.folder.resolve() / path: pdf for path in paths if (pdf := results.read(path))}
            if len(own) == len(kinds):
                pdfs[letter.name] = own
            else:
                left_out.append(NotMailed(letter.name, "Their PDFs could not be made."))
    return _write(out, [one for one in written if one.name in pdfs], left_out, pdfs, done.problems)


def _write(
    out: Path,
    written: list[Letter],
    left_out: list[NotMailed],
    pdfs: Mapping[str, Mapping[Path, bytes]],
    notes: list[str],
) -> Mailing:
    files = [f"{stem}.eml" for stem in safe_names(letter.name for letter in written)]
    drafts = []
    with writing(out) as folder:
        folder.begin(dict.fromkeys([*files, MERGE_LIST]))  # which deletes the draft of anyone now left out
        for letter, file in zip(written, files, strict=True):
            own = pdfs.get(letter.name, {})
            folder.write(file, draft(letter, {path.name: pdf for path, pdf in own.items()}))
            drafts.append(Draft(letter.name, letter.address, out / file, list(own)))
        folder.write(MERGE_LIST, merge_list(written, drafts))
    return Mailing(drafts, left_out, out / MERGE_LIST, [*shared_addresses(written), *notes])
