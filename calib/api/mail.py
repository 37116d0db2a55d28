"""Mailing results: a draft for each trainee, to be sent from the trainer's own mail program."""

from pathlib import Path, PurePosixPath

from calib.day.documents.pages import Documents
from calib.day.mail import MERGE_LIST, Draft, LeftOut, Mailing, draft, letters, merge_list, shared_addresses
from calib.day.output import Output, writing
from calib.day.run import RESULTS_JSON, as_last_run, publish
from calib.errors import InputError
from calib.progress import Progress, silent
from calib.remedies import TakeStep, UseOption
from calib.session.folder import open_session


def draft_mail(
    session: Path | str, out: Path | str, *, output: Path | str | None = None, progress: Progress = silent
) -> Mailing:
    """Write an unsent .eml draft for each trainee, with their own PDFs, and a list for mail merge.

    It sends nothing, and leaves out anyone under review or with no address. The session must not have changed
    since its last run. `output` is the folder that `run` was given as `out`, if any.
    """
    opened, out = open_session(session, out=output), Path(out)
    if out.resolve() in (opened.path.resolve(), opened.output.resolve()) or Output(out).has(RESULTS_JSON):
        problem = "The drafts cannot go among a session's sheets or results."
        raise InputError(problem, "Name a folder of their own.", UseOption("out"), file=str(out))
    if not Output(opened.output).manifest.files:
        raise InputError(
            "The session has not been run.", "Run it, and look over the results.", TakeStep("run")
        )
    with writing(opened.output) as results:
        assessment, _ = as_last_run(session, results)
        written, left_out = letters(assessment)
        done = publish(assessment, results, bool(written), progress)  # which only adds PDFs that are lacking
        folders, drafts, contents = Documents(assessment).folders, [], {}
        for letter in list(written):
            name = letter.result.name
            kinds = ["report_pdf", "certificate_pdf"][: 1 + bool(letter.result.certificate)]
            paths = [done.files[name].get(kind, "") for kind in kinds]
            pdfs = {PurePosixPath(path).name: pdf for path in paths if (pdf := results.read(path))}
            if len(pdfs) < len(kinds):
                written.remove(letter)
                left_out.append(LeftOut(name, "Their PDFs could not be made."))
                continue
            contents[file := f"{folders[name]}.eml"] = draft(letter, pdfs)
            drafts.append(Draft(name, letter.address, out / file, [done.folder.resolve() / p for p in paths]))
    contents[MERGE_LIST] = merge_list(written, drafts)
    with writing(out) as folder:
        folder.begin(dict.fromkeys(contents))  # which deletes the earlier draft of anyone now left out
        for file, content in contents.items():
            folder.write(file, content)
    return Mailing(drafts, left_out, out / MERGE_LIST, [*shared_addresses(written), *done.problems])
