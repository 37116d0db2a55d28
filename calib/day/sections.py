"""The analyses that a session can add to the trainer's report. None of them can change a verdict."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from calib.agreement.measured import Measured
from calib.analyses.catalogue import ANALYSES
from calib.analyses.options import Options
from calib.analyses.priors.options import RoomBiasOptions
from calib.day.output import Output
from calib.errors import InputError
from calib.files import sha256
from calib.progress import Progress
from calib.remedies import Notice, UseOption, UseSetting
from calib.session.folder import Session
from calib.session.people import indices_called
from calib.session.results import Assessment
from calib.wording import listing

WAITING = "This section is still being computed. The verdicts are final."


@dataclass(frozen=True)
class Section:
    title: str
    file: str  # where its body is kept between runs
    source: str  # all that it is made from
    make: Callable[[Progress], Markup]
    settings: dict[str, UseSetting]  # each option's key in session.toml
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
            ways = (self.settings.get(way.name) if isinstance(way, UseOption) else way for way in error.ways)
            problem = f"{self.title} could not be added to the report. {error.message}"
            return replace(self, problem=Notice(problem, *filter(None, ways)))


def sections_of(assessment: Assessment) -> Iterator[Section]:
    session = assessment.session
    instrument = session.settings.instrument
    if instrument:
        make = partial(_analysis, "bid")
        yield _section(session, "The instrument", "instrument", "instrument", ANALYSES["bid"].options, make)
    if instrument and instrument.item_analysis:
        yield _section(session, "Item analysis", "items", "instrument", ANALYSES["irt"].options, _items)
    if session.settings.priors:
        biases = {name: _biases(assessment, name) for name in assessment.indices}
        title, make = "The room's bias against expectations", partial(_priors, assessment)
        yield _section(session, title, "priors", "priors", RoomBiasOptions, make, biases)


def _section(
    session: Session,
    title: str,
    name: str,
    table: str,
    model: type[Options],
    make: Callable[[dict[str, Any], Progress], Markup],
    facts: object = None,
) -> Section:
    """`table` of session.toml gives the options. The section is made again when they or `facts` change."""
    from importlib.metadata import version

    options = [one for one in model.described.values() if one.setting]
    values = {one.name: getattr(getattr(session.settings, table), one.setting) for one in options}
    files = {one.name: values[one.name] for one in options if one.kind == "file"}
    hashes = {key: file and sha256(session.named(file)) for key, file in files.items()}
    paths = {key: session.folder / file if file else None for key, file in files.items()}
    return Section(
        title,
        f".sections/{name}.html",
        json.dumps([version("calib-audit"), values | hashes, facts]),
        partial(make, values | paths),
        {one.name: UseSetting(one.setting, table=(table,)) for one in options},
    )


def _analysis(
    kind: str, values: dict[str, Any], progress: Progress, job: Callable[[Any, Progress], Any] | None = None
) -> Markup:
    parts = ANALYSES[kind].parts()
    return parts.section((job or parts.job)(ANALYSES[kind].options(**values), progress), level=3)


def _items(values: dict[str, Any], progress: Progress) -> Markup:
    from calib.analyses.irt.job import fit_items

    if values["responses"] is None:
        raise InputError("It needs the participants' answers.", "Name their file.", UseOption("responses"))
    return _analysis("irt", values, progress, partial(fit_items, checked=True))


def _biases(assessment: Assessment, index: str) -> list[float]:
    """Sheets that are incomplete or under review say nothing reliable about the room."""
    results = (trainee.indices[index] for trainee in assessment.trainees if index in trainee.indices)
    return [
        result.agreement.bias
        for result in results
        if result.computed_verdict in ("pass", "fail") and isinstance(result.agreement, Measured)
    ]


def _priors(assessment: Assessment, values: dict[str, Any], _: Progress) -> Markup:
    from calib.analyses.priors.job import room_bias
    from calib.analyses.priors.report import section
    from calib.analyses.reading import declarations

    options = RoomBiasOptions(**values)
    measured = {name: index for name, index in assessment.indices.items() if not index.graded}
    names = indices_called(options.index, measured) if options.index else list(measured)
    if len(names) != 1:
        remedy = f"Name a measured index: {listing(measured, last='or')}."
        raise InputError(
            "It is not clear which index the expectations are about.", remedy, UseOption("index")
        )
    biases = _biases(assessment, names[0])
    with declarations(options) as declared:
        result = room_bias(
            options.answers, biases, index=names[0], earlier=options.earlier, declared=declared
        )
    return section(result, level=3)
