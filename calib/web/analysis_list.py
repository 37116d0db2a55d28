"""The analyses on offer, those that were run, and their files."""

from flask import Response

from calib.analyses.catalogue import ANALYSES
from calib.web.analysis_fields import choices_made
from calib.web.forms import Field, typed
from calib.web.views import app_state, done, found, page, submitted
from calib.workspace.analyses import Analysis
from calib.workspace.deleting import delete_analysis, delete_file


def offers() -> Response:
    store, jobs = app_state().analyses, app_state().jobs

    def delete() -> str:
        if typed("file"):
            delete_file(store, typed("file"))
            return done(".offers", f"{typed('file')} is deleted from calib.")
        analysis = found(store.get(Field("number", "", "whole", required=True).read()))
        if job := jobs.get(analysis.number):
            job.cancel()
            job.kill()
        delete_analysis(store, analysis)
        return done(".offers", f"Analysis {analysis.number} is deleted.")

    if response := submitted(delete):
        return response
    analyses = store.all()
    files = {
        key: [str(one.number) for one in reversed(analyses) if key in one.record.files.values()]
        for key in store.uploaded()
    }
    return page("analyses", offers=ANALYSES, analyses=analyses, files=files, subject=subject, state=state)


def subject(analysis: Analysis) -> str:
    """Whom or what it was about. One with no file is known by the choices that were made."""
    record = analysis.record
    named = record.options.get("name") or next(iter(record.files.values()), "")
    return named or "; ".join(choices_made(ANALYSES[record.kind].options, record.form)) or "The usual choices"


def state(analysis: Analysis) -> str:
    """Done, running, failed, cancelled or unfinished."""
    job = app_state().jobs.get(analysis.number)
    if analysis.finished:
        return "done"
    return job.state if job else analysis.record.stopped or "unfinished"
