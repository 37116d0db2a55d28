"""A session's pages: each trainee's report and certificate, and the trainer's report."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import jinja2

from calib.day.documents import trainer
from calib.day.documents.checklist import checklists
from calib.day.documents.debrief import debriefs
from calib.day.documents.feedback import feedback, occasion
from calib.day.documents.logo import as_address
from calib.errors import InputError
from calib.files import safe_names
from calib.report.explanations import rule_in_words
from calib.report.pages import environment
from calib.session.folder import TEMPLATES, Session
from calib.session.record.certificates import recalls
from calib.session.results import Assessment, TraineeResult

MOST_DEBRIEFS_PRINTED = 40  # a room; more are not gone over in person, and would slow every run


def own_templates(session: Session) -> dict[str, bytes]:
    prefix = f"{TEMPLATES}/"
    return {
        name.removeprefix(prefix): file for name, file in session.files.items() if name.startswith(prefix)
    }


class Documents:
    """The same assessment always gives the same pages, so an unchanged page needs no new PDF."""

    def __init__(self, assessment: Assessment) -> None:
        self.assessment, self.settings = assessment, assessment.session.settings
        self.logo, self.signature = (
            as_address(file, assessment.session.named(file)) if file else None
            for file in (self.settings.logo, self.settings.signature)
        )
        self.overrides = own_templates(assessment.session)
        self.templates = environment(self.overrides)

    @cached_property
    def folders(self) -> dict[str, str]:
        names = sorted(result.name for result in self.assessment.trainees)
        return dict(zip(names, safe_names(names), strict=True))

    def stem(self, name: str, kind: str) -> str:
        """Where a report or certificate goes. The file has the name too, for when it is mailed."""
        return f"{self.folders[name]}/{self.folders[name]}-{kind}"

    @cached_property
    def trainee_pages(self) -> dict[str, str]:
        pages = {}
        for result in self.assessment.trainees:
            pages[self.stem(result.name, "report")] = self.trainee_report(result)
            if certificate := self.certificate(result):
                pages[self.stem(result.name, "certificate")] = certificate
        return pages

    def trainee_report(self, result: TraineeResult) -> str:
        return self._render("session/trainee.html", report=feedback(self.assessment, result))

    def certificate(self, result: TraineeResult) -> str | None:
        if result.certificate is None:
            return None
        printed = result.certificate.printed
        indices = [
            dict(
                passed,
                name=name,
                rule=rule_in_words(result.indices[name].index),
                standard=passed.rule.get("standard"),
            )
            for name, passed in printed.indices.items()
        ]
        facts = dict(printed, indices=indices, code=result.certificate.code, expires=printed.expires)
        return self._render("session/certificate.html", signature=self.signature, **facts)

    def trainer_report(self, sections: Mapping[str, str], *, in_full: bool) -> str:
        """`in_full` adds every trainee's figures and cases, which the PDF leaves out."""
        assessment = self.assessment
        # Where the standard is shown, each trainee's own report has the cases to revisit.
        spared = in_full or self.settings.shows_standard or assessment.trainees[MOST_DEBRIEFS_PRINTED:]
        printed = [] if spared else assessment.trainees
        return self._render(
            "session/trainer.html",
            assessment=assessment,
            title=self.settings.title or "Calibration",
            occasion=occasion(assessment, title=False),
            tally=trainer.tally(assessment),
            to_recall=recalls(assessment),
            overviews=self._overviews,
            sections=sections,
            details=[(t, trainer.details(assessment, t)) for t in assessment.trainees] if in_full else [],
            debriefs=[(t, debriefs(assessment, t)) for t in printed],
            method_version=self.settings.method_version,
            checklists=checklists(assessment),
        )

    @cached_property
    def _overviews(self) -> list[trainer.IndexOverview]:
        return [trainer.overview(self.assessment, name) for name in self.assessment.indices]

    def _render(self, template: str, **context: Any) -> str:
        try:
            return self.templates.get_template(template).render(context, logo=self.logo)
        except (jinja2.TemplateError, UnicodeDecodeError) as error:
            if not self.overrides:
                raise
            problem = f"The session's own templates cannot be used for {template}: {error}."
            raise InputError(problem, "Correct or remove them.", file=TEMPLATES) from error
