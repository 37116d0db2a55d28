"""A session's pages: each trainee's report and certificate, and the trainer's report."""

import base64
import io
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePath
from typing import Any

import jinja2

from calib.day.documents import trainer
from calib.day.documents.checklist import checklists
from calib.day.documents.feedback import feedback, occasion
from calib.errors import InputError
from calib.files import safe_names
from calib.report.explanations import rule_in_words
from calib.report.pages import environment
from calib.session.folder import TEMPLATES
from calib.session.results import Assessment, TraineeResult
from calib.session.settings import SETTINGS_FILE

# Not from mimetypes, which on Windows gives whatever other programs left in the registry.
LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
LARGEST_LOGO = 1200, 300  # pixels; over 300 to the inch on a certificate


class Documents:
    """The same assessment always gives the same pages, so an unchanged page needs no new PDF."""

    def __init__(self, assessment: Assessment) -> None:
        self.assessment, self.settings = assessment, assessment.session.settings
        self.logo = self._logo()
        prefix, files = f"{TEMPLATES}/", assessment.session.files
        self.overrides = {
            name.removeprefix(prefix): file for name, file in files.items() if name.startswith(prefix)
        }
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
        passed = [result.indices[name] for name in result.certificate.indices]
        return self._render(
            "session/certificate.html",
            holder=result.name,
            holder_id=result.trainee.id,
            code=result.certificate.code,
            expires=result.certificate.expires,
            indices=[
                {
                    "name": one.name,
                    "title": one.index.title,
                    "rule": rule_in_words(one.index),
                    "ruled_by": one.ruling and one.ruling.by,
                }
                for one in passed
            ],
            **self.settings.model_dump(include={"title", "date", "trainer", "issuer", "valid_months"}),
        )

    def trainer_report(self, sections: Mapping[str, str], *, in_full: bool) -> str:
        """`in_full` adds every trainee's figures and cases, which the PDF leaves out."""
        assessment = self.assessment
        return self._render(
            "session/trainer.html",
            assessment=assessment,
            title=self.settings.title or "Calibration",
            occasion=occasion(assessment, title=False),
            tally=trainer.tally(assessment),
            to_recall=trainer.to_recall(assessment.session.log),
            overviews=self._overviews,
            sections=sections,
            details=[(t, trainer.details(assessment, t)) for t in assessment.trainees] if in_full else [],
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

    def _logo(self) -> str | None:
        if self.settings.logo is None:
            return None
        kind = LOGO_TYPES.get(PurePath(self.settings.logo).suffix.lower())
        if kind is None:
            raise InputError(
                f"The logo {self.settings.logo} cannot be used.",
                "Give a PNG, JPEG or SVG file.",
                file=SETTINGS_FILE,
            )
        picture = self.assessment.session.named(self.settings.logo)
        if kind != "image/svg+xml":
            kind, picture = "image/png", _as_png(picture, self.settings.logo)
        return f"data:{kind};base64,{base64.b64encode(picture).decode()}"


def _as_png(picture: bytes, file: str) -> bytes:
    """In RGB, which PDF/A needs, and no larger than print can show, since every document embeds it."""
    from PIL import Image, ImageOps

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(picture))).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("The logo cannot be read.", "Save it again as PNG or JPEG.", file=file) from error
    image.thumbnail(LARGEST_LOGO)
    image.save(png := io.BytesIO(), "PNG", icc_profile=None)
    return png.getvalue()
