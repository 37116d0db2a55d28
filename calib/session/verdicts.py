"""One index's scores to one result per trainee."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.agreement.repeats import Repeats, compare_repeats
from calib.files import sha256
from calib.session.criteria import Criterion, Judgement
from calib.session.findings import Finding, cases_named, places
from calib.session.log import LogEntry
from calib.session.marks.components import component_errors
from calib.session.marks.frame import IndexScores, RaterScores
from calib.session.people import Trainee
from calib.session.results import IndexResult, Verdict, WithAllCases
from calib.session.rule.requirements import CRITERIA
from calib.session.screening.mixups import wrong_index
from calib.session.screening.room import same_throughout, screen
from calib.session.short_test import ShortTest
from calib.wording import count


def assess_index(
    scores: IndexScores, others: Iterable[IndexScores], dismissed: Mapping[str, LogEntry], method_version: int
) -> tuple[dict[Trainee, IndexResult], list[Finding]]:
    examiner = _Examiner(scores)
    found = [
        *wrong_index(scores, examiner.judgement, others),
        *screen(scores, examiner.judgement, dismissed, method_version),
    ]
    findings = [_unless_dismissed(finding, dismissed) for finding in found]
    held = {finding.trainee for finding in findings if finding.holds}
    results = {}
    for rater, (trainee, own) in enumerate(scores.trainees.items()):
        results[trainee] = examiner.result(rater, trainee, trainee.name in held)
        passes = method_version > 1 and results[trainee].computed_verdict == "pass"
        if passes and (same := same_throughout(scores, trainee)):
            findings.append(_unless_dismissed(same, dismissed))
            results[trainee] = examiner.result(rater, trainee, findings[-1].holds)
        findings += examiner.gaps(trainee, own, results[trainee])
    return results, findings


def _unless_dismissed(finding: Finding, dismissed: Mapping[str, LogEntry]) -> Finding:
    entry = dismissed.get(finding.id)
    return replace(finding, holds=False, dismissal=entry) if entry else finding


class _Examiner:
    def __init__(self, scores: IndexScores) -> None:
        self.scores, self.frame, self.index = scores, scores.frame, scores.frame.index
        self.judgement, self.short_test = scores.judgement, ShortTest(scores)

    @cached_property
    def with_all_cases(self) -> Judgement:
        return self.scores.with_all_cases

    def result(self, rater: int, trainee: Trainee, held: bool) -> IndexResult:
        frame, judgement, own = self.frame, self.judgement, self.scores.trainees[trainee]
        verdict, criteria, why = self._verdict(judgement, rater)
        stop = self.short_test.stop(trainee, judgement.differences[rater]) if self.index.short_test else None
        if stop:
            verdict, criteria, why = "pass" if stop.passed else "fail", stop.criteria, ""
        verdict = "review" if held else verdict
        standard, totals = judgement.totals
        unscored = ~np.isnan(standard) & np.isnan(totals[rater]) & ~own.faulty & (stop is None)
        items_matter = frame.has_items or (self.index.within is not None and not self.index.graded)
        return IndexResult(
            name=frame.name,
            index=self.index,
            computed_verdict=verdict,
            why_incomplete=why,
            basis=self._basis(own, verdict),
            borderline=judgement.borderline(rater) if verdict in ("pass", "fail") and not stop else (),
            agreement=judgement.agreement(rater),
            criteria=criteria,
            missed_cases={
                one.name: tuple(compress(frame.cases, one.missed_cases[rater]))
                for one in judgement.criteria
                if one.missed_cases is not None and one.missed_cases[rater].any()
            },
            items=judgement.items[rater] if items_matter else None,
            repeats=self._repeats(rater),
            duplicates=self._duplicates(rater),
            counts=self._counts(rater),
            bands=self._bands(rater),
            components=()
            if self.index.standard
            else component_errors(frame, self.scores.standard.components, own.components),
            unscored=tuple(frame.cases[case] for case in np.flatnonzero(unscored)),
            excluded=tuple(case for case in frame.cases if case in frame.excluded),
            with_all_cases=WithAllCases(*self._verdict(self.with_all_cases, rater)[:2])
            if frame.excluded and not stop
            else None,
            stopped=(stop.cases, stop.of) if stop else None,
            corrections=len(own.paper.corrected),
            written=self._written(own),
        )

    def _verdict(self, judgement: Judgement, rater: int) -> tuple[Verdict, tuple[Criterion, ...], str]:
        criteria = tuple(criterion[rater] for criterion in judgement.criteria)
        if why := self._why_incomplete(judgement, rater):
            return "incomplete", criteria, why
        if any(np.isnan(criterion.value) for criterion in criteria):
            return "review", criteria, ""
        return "pass" if judgement.passed[rater] else "fail", criteria, ""

    def _why_incomplete(self, judgement: Judgement, rater: int) -> str:
        index, (standard, totals) = self.index, judgement.totals
        cases, scored = (int((~np.isnan(values)).sum()) for values in (standard, standard + totals[rater]))
        if cases - scored > index.allow_missing:
            allowed = f"; at most {index.allow_missing} may be" if index.allow_missing else ""
            verb = "was" if cases - scored == 1 else "were"
            return f"{cases - scored} of {count(cases, 'case')} {verb} not scored{allowed}."
        if (compared := int((~np.isnan(judgement.differences[rater])).sum())) < index.min_cases:
            return f"A verdict needs at least {count(index.min_cases, 'case')}, and there are {compared}."
        if index.min_repeat_kappa is not None and not judgement.duplicates.n[rater]:
            return "The rule needs some cases scored twice, and there are none."
        if index.max_tem is not None:
            twice = int(((~np.isnan(judgement.rounds[rater])).sum(axis=0) > 1).any(axis=1).sum())
            if twice < index.min_cases:
                return f"The rule needs at least {index.min_cases} cases scored twice, and there are {twice}."
        return ""

    def _basis(self, own: RaterScores, verdict: Verdict) -> str:
        by_case = np.moveaxis(own.values, 1, 0).reshape(len(self.frame.cases), -1).round(9).tolist()
        return sha256(json.dumps([verdict, self.frame.cases, by_case]).encode())

    def _written(self, own: RaterScores) -> str:
        scores = own.values[~np.isnan(own.values)]
        return sha256(repr(scores.round(9).tolist()).encode()) if scores.size else ""

    def _repeats(self, rater: int) -> Repeats | None:
        if len(self.frame.rounds) < 2 or self.index.graded:
            return None
        standard = self.scores.reference.reshape(len(self.frame.rounds), -1).T
        if self.judgement.acceptable is not None:
            standard = self.judgement.nearest[rater].reshape(-1, 1)
        repeats = compare_repeats(standard, self.judgement.repeated()[rater])
        return repeats if repeats.rater.cases else None

    def _duplicates(self, rater: int) -> Graded | None:
        repeated = self.index.graded and self.frame.rounds[1:] and self.judgement.duplicates.n[rater]
        return self.judgement.duplicates[rater] if repeated else None

    def _counts(self, rater: int) -> dict[str, Measured]:
        by_name = self.judgement.count_agreement if self.frame.has_items else {}
        return {name: own for name, everyone in by_name.items() if (own := everyone[rater])}

    def _bands(self, rater: int) -> dict[str, str | None]:
        bands: dict[str, str | None] = {}
        for figure in self.index.bands:
            value = abs((self.judgement.bias if figure == "bias" else self.judgement.technical_error)[rater])
            bands[figure] = None if np.isnan(value) else self.index.band(figure, value)
        return bands

    def gaps(self, trainee: Trainee, own: RaterScores, result: IndexResult) -> Iterator[Finding]:
        """Unscored cases, and criteria that cannot be computed."""
        frame = self.frame
        if result.unscored:
            unscored = set(result.unscored)
            cells = frame.cells(own.paper, [at for at, case in enumerate(frame.cases) if case in unscored])
            blank = [cell for cell in cells if cell.blank or frame.index.means_missing(cell.text)]
            score = "complete score" if len(blank) < len(cells) else "score"
            message = (
                f"{places(blank) or trainee.name}: there is no {score} for {cases_named(result.unscored)}."
            )
            if frame.index.components and len(blank) < len(cells):
                message += " If a blank component is a zero, type 0."
            yield Finding("missing", trainee.name, frame.name, blank, message, ", ".join(result.unscored))
        for criterion in () if result.why_incomplete else result.criteria:
            if np.isnan(criterion.value):
                problem = CRITERIA[criterion.name].undefined
                message = f"{problem} Add cases that cover the scale, or rule on the verdict."
                yield Finding("undefined", trainee.name, frame.name, (), message, criterion.name, True)
