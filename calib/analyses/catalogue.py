"""One record for each analysis. Its libraries load only when its `parts` are asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from calib.analyses.agree.options import AgreeOptions
from calib.analyses.bid.options import BidOptions
from calib.analyses.irt.cat.options import LiveOptions, ReplayOptions
from calib.analyses.irt.options import IrtOptions
from calib.analyses.options import Options
from calib.analyses.plan.options import PlanOptions
from calib.analyses.priors.options import PriorsOptions
from calib.progress import Progress

WORKBOOK, BANK = "results.xlsx", "bank.json"


@dataclass(frozen=True)
class AnalysisParts:
    job: Callable[[Any, Progress], Any]  # from the options to the result
    page: Callable[[Any], Markup]
    section: Callable[..., Markup]
    downloads: Mapping[str, Callable[[Any], bytes]] = field(default_factory=dict)  # besides report and JSON


@dataclass(frozen=True)
class AnalysisKind:
    title: str
    purpose: str
    options: type[Options]
    parts: Callable[[], AnalysisParts]
    example: Mapping[str, str]  # what to type to try it on simulated data
    button: str = "Run the analysis"


def _bid() -> AnalysisParts:
    from calib.analyses.bid import job, report

    return AnalysisParts(job.assess_instrument, report.page, report.section)


def _priors() -> AnalysisParts:
    from calib.analyses.priors import job, report

    return AnalysisParts(lambda options, _: job.pool_answers(options), report.page, report.section)


def _irt() -> AnalysisParts:
    from calib.analyses.irt import bank_files, job, report, workbooks

    downloads = {WORKBOOK: workbooks.analysis_workbook, BANK: lambda done: bank_files.bank_bytes(done.bank)}
    return AnalysisParts(job.fit_items, report.page, report.section, downloads)


def _adaptive() -> AnalysisParts:
    from calib.analyses.irt import workbooks
    from calib.analyses.irt.cat import job, report

    def results(options: LiveOptions | ReplayOptions, _: Progress) -> Any:
        return job.live_step(options).so_far if isinstance(options, LiveOptions) else job.replay(options)

    return AnalysisParts(results, report.page, report.section, {WORKBOOK: workbooks.adaptive_workbook})


def _agree() -> AnalysisParts:
    from calib.analyses.agree import job, report

    return AnalysisParts(lambda options, _: job.compare_ratings(options), report.page, report.section)


def _plan() -> AnalysisParts:
    from calib.analyses.plan import job, report

    return AnalysisParts(job.plan_rules, report.page, report.section)


# The web app's stored records name these keys.
ANALYSES = {
    "bid": AnalysisKind(
        "Develop an instrument",
        "Reliability and item advice from experts' ratings and a small sample (BID).",
        BidOptions,
        _bid,
        {name: f"simulated instrument/{name}.csv" for name in ("responses", "experts", "domains")},
    ),
    "priors": AnalysisKind(
        "Pool experts' priors",
        "What experts expect, and how a result should change their minds.",
        PriorsOptions,
        _priors,
        {"answers": "simulated priors/answers.csv", "estimate": "-0.02", "se": "0.04", "benefit": "below"},
    ),
    "irt": AnalysisKind(
        "Analyse items",
        "The graded response model, latent classes, and items that work differently between groups.",
        IrtOptions,
        _irt,
        {name: f"simulated item-bank/{name}.csv" for name in ("responses", "questions")} | {"classes": "1-2"},
    ),
    "sitting": AnalysisKind(
        "Give an adaptive test",
        "Sit one person at this screen. Each answer chooses the next question.",
        LiveOptions,
        _adaptive,
        {"bank": "simulated item-bank/bank.csv", "name": "Example respondent"},
        "Begin the test",
    ),
    "cat": AnalysisKind(
        "Replay an adaptive test",
        "How short the test would have been for people who answered every item.",
        ReplayOptions,
        _adaptive,
        {"bank": "simulated item-bank/bank.json", "responses": "simulated item-bank/responses.csv"},
    ),
    "agree": AnalysisKind(
        "Measure agreement",
        "The statistics for any table of ratings, with or without a standard. No verdicts.",
        AgreeOptions,
        _agree,
        {"source": "simulated par-icon-day/scores.xlsx", "index": "PAR"},
    ),
    "plan": AnalysisKind(
        "Check a pass rule",
        "How often a rule fails a good rater or passes a poor one, and how many cases it needs.",
        PlanOptions,
        _plan,
        {"index": "PAR"},
    ),
}
