"""What the result of Bayesian Instrument Development means, in plain words."""

from collections import Counter
from dataclasses import dataclass

from calib.analyses.bid.cautions import figure, helped, of_domains, quoted, warnings
from calib.bid.advice import USEFUL_CORRELATION
from calib.bid.result import BidResult, Fits, ItemResult, Reason
from calib.wording import chance, count, interval, number, percent

SURE = 0.9
VERDICTS = {"good": "very likely above", "bad": "very likely below", "caution": "too close to call against"}


@dataclass(frozen=True)
class BidSummary:
    result: BidResult

    @property
    def title(self) -> str:
        return self._headline()[0]

    @property
    def tone(self) -> str:
        return self._headline()[1]

    def _headline(self) -> tuple[str, str]:
        items, fits = self.result.items, self.result.fits
        if fits is None:
            kept = sum(item.advice == "keep" for item in items)
            tone = "good" if kept == len(items) else "caution"
            return f"The experts support {kept} of {count(len(items), 'item')}", tone
        if not fits.reliable:
            return "These figures are unreliable: the sampling did not settle", "bad"
        if backwards := [item.name for item in items if item.looks_reversed]:
            return f"Check the scoring of {quoted(backwards, 3)} before using these figures", "caution"
        if self.result.warnings:
            return "Check the unusual answers named below before using these figures", "caution"
        title, tone = self._reliability_headline(fits)
        if tone == "good" and helped(self.result, fits):
            return f"{title}, but only with the experts' help", "caution"
        return title, tone

    def _reliability_headline(self, fits: Fits) -> tuple[str, str]:
        chances = [domain.p_above_0_8 for domain in fits.main.domain_reliability]
        tone = "good" if min(chances) >= SURE else "bad" if max(chances) <= 1 - SURE else "caution"
        if chances[1:]:
            sure = sum(share >= SURE for share in chances)
            if tone == "bad":
                return "Reliability is very likely below the usual 0.8 in every domain", tone
            if not sure:
                return "No domain's reliability is clearly above the usual 0.8", tone
            return f"Reliability is very likely above 0.8 in {sure} of {len(chances)} domains", tone
        return f"Reliability is {figure(fits.main.reliability.mean)}, {VERDICTS[tone]} the usual 0.8", tone

    @property
    def sentences(self) -> list[str]:
        result, fits, lines = self.result, self.result.fits, []
        if fits:
            lines += [self._domain_sentence(fits, at) for at in range(len(result.domains))]
            lines += self._saving(fits)
        if content := result.content:
            lines.append(
                f"On average {percent(content.s_cvi_ave)} of the {count(len(result.experts), 'expert')} "
                "called an item relevant (S-CVI/Ave; 90% is the usual goal)."
            )
        if not fits:
            lines.append("Reliability needs participants' answers, which were not given.")
        advice = Counter(item.advice for item in result.items)
        return [*lines, f"Items: keep {advice['keep']}, revise {advice['revise']}, drop {advice['drop']}."]

    def _domain_sentence(self, fits: Fits, at: int) -> str:
        joined, alone = fits.main.domain_reliability[at], fits.data_only.domain_reliability[at]
        sentence = (
            f"Reliability{of_domains(self.result, [self.result.domains[at]])}: {figure(joined.mean)} "
            f"(95% interval {interval(joined.ci)}; chance above 0.8: {chance(joined.p_above_0_8, 0)})."
        )
        if self.result.experts:
            sentence += (
                f" Without the experts: {figure(alone.mean)} (chance: {chance(alone.p_above_0_8, 0)})."
            )
        return sentence

    def _saving(self, fits: Fits) -> list[str]:
        saved, error = fits.participants_saved, fits.participants_saved_se
        if saved is None or error is None:
            return []
        if saved < max(1, 2 * error):
            return ["The experts did not make the reliability measurably more precise."]
        more = count(round(saved), "more participant")
        return [f"The experts add as much precision as about {more}, if they are right."]

    @property
    def warnings(self) -> list[str]:
        return warnings(self.result)

    @property
    def changes(self) -> list[tuple[ItemResult, str]]:
        """The items to drop, then those to revise, each with why."""
        found = [
            (item, " ".join(self._why(reason, at) for reason in item.reasons))
            for at, item in enumerate(self.result.items)
            if item.reasons
        ]
        return sorted(found, key=lambda change: change[0].advice)

    def _why(self, reason: Reason, at: int) -> str:
        content, fits = self.result.content, self.result.fits
        if reason in ("not_relevant", "relevance_doubted"):
            assert content
            return f"{content.relevant[at]} of {count(int(content.raters[at]), 'expert')} called it relevant."
        assert fits
        rho, alone = fits.main.rho[at], fits.data_only.rho[at]
        span = f"{number(rho.mean)}, 95% interval {interval(rho.ci)}"
        return {
            "reversed": f"It runs against its domain ({number(alone.mean)}): check its scoring.",
            "weak": f"It hardly follows its domain ({span}).",
            "uncertain": f"Its correlation could be under {USEFUL_CORRELATION} ({span}).",
            "experts_only": f"It passes only with the experts' help ({number(alone.mean)} without them).",
        }[reason]
