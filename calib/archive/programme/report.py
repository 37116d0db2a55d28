"""A programme in words, tables and charts, for the terminal and the page alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from calib.archive.programme.cases import SET_SIZE, SetHistory
from calib.archive.programme.reading import Status
from calib.archive.programme.result import Programme
from calib.report.charts import FULL, Axis, Chart
from calib.report.marks import BLUE, DOTTED, GREY, ORANGE, Labels, Mark, Points, Rule, Segments
from calib.report.pages import render, report_page
from calib.session.findings import cases_named
from calib.session.rule.requirements import CRITERIA
from calib.wording import NO_VALUE, count, exact, listing, number, percent, signed

Rows = tuple[list[str], list[list[str]]]
CONFIDENTIAL = "This report holds the standard. It is for the course lead and the auditor alone."
STATUSES: dict[Status, str] = {
    "verified": "Verified",
    "unconfirmed": "Intact, but its signer is not confirmed",
    "unsealed": "A session that is not sealed as it stands",
    "superseded": "Superseded",
    "failed": "Failed its verification, and is left out",
    "unusable": "Cannot be judged, and is left out",
}
LABELS = {one.setting: one.label for one in CRITERIA.values()}


@dataclass(frozen=True)
class ProgrammeView:
    programme: Programme

    @property
    def headline(self) -> str:
        courses = self.programme.courses
        dates = [course.date for course in courses if course.date]
        span = f", from {min(dates)} to {max(dates)}" if dates[1:] else ""
        return f"{count(len(courses), 'course')}{span}."

    @property
    def attention(self) -> list[str]:
        """What the reader should look at first."""
        programme = self.programme
        lines = [
            f"{one.file}: {STATUSES[one.status].lower()}. {one.problem}"
            for one in programme.sources
            if one.status in ("failed", "unusable")
        ]
        if unconfirmed := sum(one.status == "unconfirmed" for one in programme.sources):
            lines.append(f"The signer of {count(unconfirmed, 'archive')} is not confirmed.")
        if programme.changes:
            lines.append(f"{count(len(programme.changes), 'change')} of rule or standard between courses.")
        for cases in programme.sets:
            for advice in ("rescore", "retire"):
                if found := [one.case for one in cases.cases if one.advice == advice]:
                    lines.append(f"{self.title(cases)}: {advice} {cases_named(found)}.")
        if drifted := list(dict.fromkeys(one.name for one in programme.drift)):
            lines.append(f"The lean of {listing(drifted, 8)} has drifted between sittings.")
        return lines + [f"The first attempt before {one.name} is missing." for one in programme.orphan_resits]

    def title(self, cases: SetHistory) -> str:
        several = sum(one.index == cases.index for one in self.programme.sets) > 1
        return f"{cases.index}, set {cases.number}" if several else cases.index

    def pass_rates(self, *, overall: bool) -> Rows:
        rows = [
            [
                one.course or "All tests",
                one.index,
                str(one.attempt),
                f"{one.passed} of {one.judged}",
                percent(one.rate),
                " to ".join(map(percent, one.rate_ci)) if one.judged else NO_VALUE,
                str(one.undecided),
            ]
            for one in self.programme.pass_rates
            if overall == (one.course is None)
        ]
        return ["Course", "Index", "Attempt", "Passed", "Rate", "95% interval", "Undecided"], rows

    @property
    def changes(self) -> Rows:
        rows = [
            [one.course, one.index, _setting(one.setting, one.case), _value(one.old), _value(one.new)]
            for one in self.programme.changes
        ]
        return ["From the course", "Index", "What changed", "Before", "After"], rows

    def cases(self, cases: SetHistory) -> Rows:
        places = _decimals(cases)
        rows = [
            [
                one.case,
                one.standard,
                *map(str, (one.used, one.shown, one.raters)),
                signed(one.offset, places),
                number(one.difficulty, 1),
                f"{one.advice.capitalize()}. {one.why}" if one.why else "",
            ]
            for one in cases.cases
        ]
        return ["Case", "Standard", "Used", "Shown", "Raters", "Offset", "Difficulty", "Advice"], rows

    def recommendation(self, cases: SetHistory) -> str:
        if len(cases.recommended) == SET_SIZE:
            return f"These {SET_SIZE} sound cases cover the scale best: {listing(cases.recommended)}."
        short = count(SET_SIZE - len(cases.recommended), "more case")
        return (
            f"The sound cases are: {listing(cases.recommended) or 'none'}. A set of {SET_SIZE} needs {short}."
        )

    def chart(self, cases: SetHistory) -> Chart:
        marks: list[Mark | Labels] = [Rule(y=0, colour=GREY, width=0.8)]
        marks += [Rule(y=side * cases.matters, colour=GREY, dash=DOTTED) for side in (-1, 1)]
        for flagged, colour in ((False, BLUE), (True, ORANGE)):
            own = [one for one in cases.cases if (one.advice == "rescore") == flagged and one.raters > 1]
            if own:
                level, offset, low, high = np.transpose([(c.level, c.offset, *c.offset_ci) for c in own])
                marks += [
                    Segments(level, level, low, high, colour=colour),
                    Points(level, offset, colour=colour),
                ]
                marks += [
                    Labels(level, offset, [f"\u00a0\u00a0{c.case}" for c in own], anchor="start")
                ] * flagged
        caption = (
            "Each case with its 95% interval. Beyond the dotted lines an offset is large enough to matter."
        )
        return Chart(
            "How far raters put each case from its standard",
            Axis("The case's place on the scale"),
            Axis("Offset"),
            marks,
            caption,
            FULL,
        )

    @property
    def drift(self) -> Rows:
        places = {cases.index: _decimals(cases) for cases in self.programme.sets}
        rows = [
            [
                f"{one.name} ({one.id or 'linked by name'})",
                one.index,
                "; ".join(f"{signed(at.lean, places[one.index])} at {at.course}" for at in one.sittings),
            ]
            for one in self.programme.drift
        ]
        return ["Rater", "Index", "Lean at each sitting"], rows

    @property
    def decisions(self) -> Rows:
        rows = [
            [
                f"{course.name}, entry {entry.number}",
                "; ".join([entry.summary, *[one for one in entry.details if one not in entry.summary][:5]])
                + " (since withdrawn)" * withdrawn,
                entry.by or "Not signed",
                entry.reason or "",
            ]
            for course in self.programme.courses
            for entry, withdrawn in course.decisions
        ]
        return ["Course", "What", "By", "Reason"], rows

    @property
    def sources(self) -> Rows:
        rows = [
            [one.file, one.course.name if one.course else "", f"{STATUSES[one.status]}. {one.problem}"]
            for one in self.programme.sources
        ]
        return ["File or folder", "Course", "State"], rows


def _decimals(cases: SetHistory) -> int:
    return 1 if cases.matters >= 1 else 2


def _setting(setting: str, case: str | None) -> str:
    if case is not None:
        return ", ".join([f"The standard of case {case}", *setting.split(".", 1)[1:]])
    return LABELS.get(setting) or setting.replace("_", " ").replace(".", ": ").capitalize()


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_value(own)}" for key, own in value.items() if own)
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else value if isinstance(value, str) else exact(value)


def section(programme: Programme) -> Markup:
    return render("archive/programme.html", view=ProgrammeView(programme))


def page(programme: Programme) -> Markup:
    return report_page("The programme", section(programme), CONFIDENTIAL)
