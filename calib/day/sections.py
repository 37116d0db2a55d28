"""The analyses that a session can add to the trainer's report. None of them can change a verdict."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from markupsafe import Markup, escape

from calib.agreement.measured import Measured
from calib.day.output import Output
from calib.errors import InputError
from calib.files import sha256
from calib.progress import Progress
from calib.session.analysis_settings import InstrumentSettings, PriorsSettings
from calib.session.people import indices_called
from calib.session.results import Assessment
from calib.session.settings import SETTINGS_FILE
from calib.wording import listing

WAITING = "This section is still being computed. The verdicts are final."
CODING = ("categories", "missing_codes", "ignore")


@dataclass(frozen=True)
class Section:
    title: str
    file: str  # where its body is kept between runs
    source: str  # all that it is made from
    make: Callable[[Progress], Markup]
    body: Markup | None = None
    problem: str | None = None

    @property
    def shown(self) -> Markup:
        return self.body or escape(self.problem or WAITING)

    def kept_in(self, output: Output) -> "Section":
        kept = output.read(self.file, self.source)
        return self if kept is None else replace(self, body=Markup(kept.decode()))

    def made(self, progress: Progress) -> "Section":
        try:
            return replace(self, body=self.body or self.make(progress))
        except InputError as error:
            return replace(self, problem=f"{self.title} could not be added to the report. {error}")


def sections_of(assessment: Assessment) -> Iterator[Section]:
    session = assessment.session
    instrument, priors = session.settings.instrument, session.settings.priors

    def section(
        title: str, name: str, facts: object, files: list[str | None], make: Callable[[Progress], Markup]
    ) -> Section:
        from importlib.metadata import version

        source = json.dumps(
            [version("calib-audit"), facts, [file and sha256(session.named(file)) for file in files]]
        )
        return Section(title, f".sections/{name}.html", source, make)

    if instrument:
        files = [instrument.responses, instrument.experts, instrument.domains]
        facts = instrument.model_dump(include={"reverse", "cuts", "priors", *CODING})
        yield section(
            "The instrument", "instrument", facts, files, lambda p: _instrument(session.folder, instrument, p)
        )
    if instrument and instrument.item_analysis:
        yield section(
            "Item analysis",
            "items",
            instrument.model_dump(include={"classes", *CODING}),
            [instrument.responses],
            lambda p: _items(session.folder, instrument, p),
        )
    if priors:
        biases = [priors.index, {name: _biases(assessment, name) for name in assessment.indices}]
        yield section(
            "The room's bias against expectations",
            "priors",
            biases,
            [priors.answers, priors.earlier],
            lambda _: _priors(assessment, priors),
        )


def _within(folder: Path, name: str | None) -> Path | None:
    return folder / name if name else None


def _instrument(folder: Path, settings: InstrumentSettings, progress: Progress) -> Markup:
    from calib.analyses.bid.job import develop_instrument
    from calib.analyses.bid.report import section

    result = develop_instrument(
        _within(folder, settings.responses),
        experts=_within(folder, settings.experts),
        domains=_within(folder, settings.domains),
        reverse=settings.reverse,
        cuts=settings.cuts,
        priors=settings.priors,
        categories=settings.categories,
        missing=settings.missing_codes,
        ignore=settings.ignore,
        progress=progress,
    )
    return section(result, level=3)


def _items(folder: Path, settings: InstrumentSettings, progress: Progress) -> Markup:
    from calib.analyses.irt.job import analyse_items
    from calib.analyses.irt.report import section

    if settings.responses is None:
        raise InputError(
            "item_analysis needs responses.", "Name the file under [instrument].", file=SETTINGS_FILE
        )
    result = analyse_items(
        folder / settings.responses,
        classes=settings.classes,
        categories=settings.categories,
        missing=settings.missing_codes,
        ignore=settings.ignore,
        progress=progress,
    )
    return section(result, level=3)


def _biases(assessment: Assessment, index: str) -> list[float]:
    """Sheets that are incomplete or under review say nothing reliable about the room."""
    results = (trainee.indices[index] for trainee in assessment.trainees if index in trainee.indices)
    return [
        result.agreement.bias
        for result in results
        if result.computed_verdict in ("pass", "fail") and isinstance(result.agreement, Measured)
    ]


def _priors(assessment: Assessment, settings: PriorsSettings) -> Markup:
    from calib.analyses.priors.job import room_bias
    from calib.analyses.priors.report import section

    measured = {name: index for name, index in assessment.indices.items() if not index.graded}
    names = indices_called(settings.index, measured) if settings.index else list(measured)
    if len(names) != 1:
        remedy = f"Set index under [priors] to a measured index: {listing(measured, last='or')}."
        raise InputError(
            "It is not clear which index the expectations are about.", remedy, file=SETTINGS_FILE
        )
    folder = assessment.session.folder
    biases, earlier = _biases(assessment, names[0]), _within(folder, settings.earlier)
    return section(room_bias(folder / settings.answers, biases, index=names[0], earlier=earlier), level=3)
