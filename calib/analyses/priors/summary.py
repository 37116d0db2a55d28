"""A priors result in words and table rows, for the terminal and the report alike."""

import math
from dataclasses import dataclass

from calib.priors.appraisal import Side, Summary
from calib.priors.result import Pool, PriorsResult
from calib.report.rows import Rows
from calib.wording import (
    NO_VALUE,
    bare_p,
    beside,
    chance,
    count,
    exact,
    listing,
    number,
    p_value,
    percent,
)

FORMS = {"normal": "Mean and SD", "bins": "Points over bins", "quartiles": "Quartiles"}
FLAT = "Flat: data alone"


def decimals_for(sd: float) -> int:
    return min(12, max(1, 1 - math.floor(math.log10(max(sd, 1e-12)))))


@dataclass(frozen=True)
class PriorsSummary:
    result: PriorsResult

    @property
    def who(self) -> str:
        return "trainer" if self.result.question.room else "expert"

    @property
    def side(self) -> Side:
        return self.result.question.benefit or "above"

    @property
    def event(self) -> str:
        return "scoring high" if self.result.question.room else "benefit"

    @property
    def decimals(self) -> int:
        return decimals_for((self.result.flat or self.result.pools[0].before).sd)

    def figure(self, value: float) -> str:
        return number(value, self.decimals)

    def span(self, summary: Summary) -> str:
        null = self.result.question.null
        return " to ".join(beside(end, null, self.decimals) for end in summary.interval)

    def label(self, pool: Pool) -> str:
        labels = {
            "all": f"All {self.who}s",
            "extreme": f"{pool.name.capitalize()} 10%",
            "form": FORMS.get(pool.name, ""),
            "group": f"Group {pool.name}",
            "objective": "Earlier session" if self.result.question.room else "Pilot study",
            "robust": "Robust version",
        }
        return labels[pool.kind]

    def conclusion(self, summary: Summary) -> str:
        if self.result.question.room:
            words = {
                "above": "the room scores high",
                "below": "the room scores low",
                None: "no clear lean high or low",
            }
            return words[summary.side]
        return (
            "no clear effect" if summary.side is None else "benefit" if summary.side == self.side else "harm"
        )

    @property
    def title(self) -> str:
        result = self.result
        if result.flat is None:
            return f"The {self.who}s expect {self.figure(result.pools[0].before.mean)} on average"
        if result.question.room:
            if result.dissenting:
                return "Whether the room leans high or low depends on what was expected"
            return f"{self.conclusion(result.flat).capitalize()}, whatever was expected"
        if result.dissenting:
            return "The conclusion depends on the prior"
        return f"The conclusion does not depend on the prior: {self.conclusion(result.flat)}"

    @property
    def sentences(self) -> list[str]:
        result, everyone = self.result, self.result.pools[0]
        said = [
            f"Pooled, {count(len(result.experts), self.who)} expected {self.figure(everyone.before.mean)} "
            f"(95% range {self.span(everyone.before)}), and put the chance of {self.event} at "
            f"{chance(everyone.before.chance(self.side))}."
        ]
        if result.flat and everyone.after:
            room = result.question.room
            source = f"The biases of {count(room.trainees, 'trainee')}" if room else "The data"
            said[0] += (
                f" {source} alone give {self.figure(result.flat.mean)} ({self.span(result.flat)})."
                f" Together they give {self.figure(everyone.after.mean)} ({self.span(everyone.after)})."
            )
            said.append(self._sensitivity(result.flat))
        return said

    def _sensitivity(self, flat: Summary) -> str:
        result = self.result
        chances = [flat.chance(self.side), *(p.after.chance(self.side) for p in result.pools if p.after)]
        low, high = chance(min(chances)), chance(max(chances))
        extent = (
            f"is {low} under every prior" if low == high else f"runs from {low} to {high} across the priors"
        )
        spread = f"The chance of {self.event} {extent}."
        if not result.dissenting:
            where = f"lies {flat.side}" if flat.side else "includes"
            return f"{spread} Every 95% interval {where} {exact(result.question.null)}."
        others: dict[str, list[str]] = {}
        for pool in result.dissenting:
            others.setdefault(self.conclusion(pool.after or flat), []).append(self.label(pool))
        turns = " ".join(f"It becomes “{word}” with: {'; '.join(labels)}." for word, labels in others.items())
        return f"{spread} From the data alone the conclusion is “{self.conclusion(flat)}”. {turns}"

    @property
    def warnings(self) -> list[str]:
        result, everyone = self.result, self.result.pools[0]
        if result.conflict:
            evidence = (
                f"p {p_value(everyone.conflict_p)}" if everyone.in_conflict else "it surprises every one"
            )
            return [
                f"Prior–data conflict: the result is far from what the {self.who}s expected ({evidence}). "
                "Check its sign and units. If they are right, rely on the robust version or the data alone."
            ]
        labels = [self.label(pool) for pool in result.pools if pool.in_conflict]
        return [f"The result conflicts with these priors (p < 0.05): {listing(labels)}."] if labels else []

    @property
    def direction(self) -> str:
        question = self.result.question
        if question.room:
            return (
                "Bias is the trainee's score minus the standard, so above 0 is scoring high. "
                "Priors never change a verdict."
            )
        assumed = " (assumed)" if question.benefit_assumed else ""
        return f"Benefit means a value {self.side} {exact(question.null)}{assumed}."

    def _figures(self, summary: Summary) -> list[str]:
        return [
            self.figure(summary.mean),
            self.figure(summary.sd),
            self.span(summary),
            chance(summary.chance(self.side)),
        ]

    @property
    def priors(self) -> Rows:
        header = ["Prior", f"{self.who.capitalize()}s", "Mean", "SD", "95% range", f"Chance of {self.event}"]
        pools = self.result.pools
        rows = [[self.label(p), f"{p.experts or NO_VALUE}", *self._figures(p.before)] for p in pools]
        return Rows(header, rows)

    @property
    def posteriors(self) -> Rows:
        header = [
            "Starting from",
            "Mean",
            "SD",
            "95% credible interval",
            f"Chance of {self.event}",
            "Conflict p",
        ]
        flat, pools = self.result.flat, self.result.pools
        rows = [[self.label(p), *self._figures(p.after), bare_p(p.conflict_p)] for p in pools if p.after]
        return Rows(header, [[FLAT, *self._figures(flat), NO_VALUE], *rows] if flat else [])

    @property
    def implications(self) -> list[tuple[str, str]]:
        facts = [("Agreement" if self.result.question.room else "Equipoise", self._equipoise())]
        facts += [("The prior's worth", self._worth()), ("Sample size", self._sample_size())]
        return [(label, words) for label, words in facts if words]

    def _equipoise(self) -> str:
        result, split = self.result, self.result.equipoise
        if result.question.room:
            return (
                f"Expecting the room to score high: {split.above}; low: {split.below}; neither: {split.at}."
            )
        good, bad = (split.below, split.above) if self.side == "below" else (split.above, split.below)
        verdict = (
            "Holds: the pooled 95% range includes"
            if result.pools[0].before.side is None
            else ("In doubt: the pooled 95% range excludes")
        )
        counts = f"Experts expecting benefit: {good}; harm: {bad}; neither: {split.at}."
        return f"{verdict} {exact(result.question.null)}. {counts}"

    def _worth(self) -> str:
        worth = self.result.pools[0].worth
        unit = "trainees" if self.result.question.room else "observations"
        amounts = [
            f"about {number(worth.observations, 0 if worth.observations > 10 else 1)} {unit}"
            if worth.observations
            else "",
            f"{percent(worth.share_of_study, 1)} of the data's information" if worth.share_of_study else "",
        ]
        return f"The pool counts as {', or '.join(filter(None, amounts))}." if any(amounts) else ""

    def _sample_size(self) -> str:
        plan, question = self.result.plan, self.result.question
        if question.room:
            return ""
        if question.unit_sd is None:
            return "Needs the number of observations behind the estimate, or the outcome's SD."
        if plan is None:
            return "The pool expects no effect, so it implies none."
        done = f" This study had {chance(plan.study_power)} power for it." if plan.study_power else ""
        return (
            f"{plan.observations:,} observations in all give {percent(plan.power)} power for the expected "
            f"effect of {self.figure(plan.effect)}. Allowing for the experts' uncertainty, the chance of a "
            f"significant result in that direction is {chance(plan.assurance)}.{done}"
        )
