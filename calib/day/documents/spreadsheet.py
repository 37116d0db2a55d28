"""The tabs of results.xlsx."""

from collections.abc import Iterator
from dataclasses import astuple

from calib.agreement.graded import Graded
from calib.agreement.measured import Measured
from calib.report.explanations import criterion_rows
from calib.session.marks.frame import IndexScores
from calib.session.results import RESULTS_FORMAT, Assessment, IndexResult

Row = list[object]


def results_tabs(assessment: Assessment) -> dict[str, list[Row]]:
    settings = assessment.session.settings
    results = [(t.name, result) for t in assessment.trainees for result in t.indices.values()]
    tabs: dict[str, list[Row]] = {
        "Verdicts": list(_verdicts(assessment)),
        "Criteria": [["Trainee", "Index", "Criterion", "Rule", "Value", "Limit", "Met", "Missed on cases"]],
        "Measured": [
            [
                "Trainee",
                "Index",
                "Cases",
                "Method",
                "Bias",
                "SD",
                "RMS",
                "Largest difference",
                "Cases within",
                "Share within",
                "Constant lower",
                "Constant upper",
                "Normality p",
                "Trend p",
                "Spread p",
            ]
        ],
        "Graded": [
            [
                "Trainee",
                "Index",
                "Cases",
                "Exact agreement",
                "Higher",
                "Lower",
                "Weights",
                "Kappa",
                "Kappa low",
                "Kappa high",
                "Gwet's AC",
                "Sensitivity",
                "Specificity",
                "Duplicates",
                "Duplicate kappa",
            ]
        ],
        "Counts": [["Trainee", "Index", "Count", "Cases", "Bias", "SD", "Lower limit", "Upper limit"]],
        "Bands": [["Trainee", "Index", "Figure", "Band"]],
        "Teams": [["Index", "TEM within observers", "TEM between observers", "Total TEM", "Reliability"]],
        "Measurers": [
            ["Measurer", "Index", "TEM", "Reliability", "Bias from supervisor", "Bias from median"]
        ],
        "Findings": [["ID", "Kind", "Trainee", "Index", "Holds the verdict", "Dismissed", "Message"]],
        "Log": [["Entry", "Time", "By", "What", "Reason"]],
    }
    for name, result in results:
        for c, row in zip(result.criteria, criterion_rows(result), strict=True):
            cases = ", ".join(result.missed_cases.get(c.name, ())) or None
            tabs["Criteria"].append([name, result.name, c.name, row.asked, c.value, c.limit, c.met, cases])
        for counted, one in result.counts.items():
            tabs["Counts"].append([name, result.name, counted, one.n, one.bias, one.sd, *one.constant_limits])
        tabs["Bands"] += ([name, result.name, *band] for band in result.bands.items())
        if result.agreement:
            tabs["Graded" if result.index.graded else "Measured"].append(
                [name, result.name, *_statistics(result)]
            )
    for index, team in assessment.teams.items():
        tabs["Teams"].append([index, team.within_tem, team.between_tem, team.total_tem, team.reliability])
        people = [("Supervisor", team.supervisor), *team.raters.items()]
        tabs["Measurers"] += ([who, index, *astuple(own)] for who, own in people if own)
    for f in assessment.findings:
        tabs["Findings"].append([f.id, f.kind, f.trainee, f.index, f.holds, bool(f.dismissal), f.message])
    tabs["Log"] += (
        [e.number, e.time, e.by, e.summary, e.reason] for e in assessment.session.log.amendments()
    )
    tabs = {name: rows for name, rows in tabs.items() if len(rows) > 1}
    tabs |= {f"{name} scores": list(_scores(scores)) for name, scores in assessment.scores.items()}
    about = {
        "Format": RESULTS_FORMAT,
        "Method version": settings.method_version,
        "Title": settings.title,
        "Date": settings.date,
        "Trainer": settings.trainer,
    }
    tabs["About"] = [["Key", "Value"]]
    tabs["About"] += ([key, value] for key, value in about.items())
    return tabs


def _verdicts(assessment: Assessment) -> Iterator[Row]:
    names = list(assessment.indices)
    yield [
        "Trainee",
        "ID",
        "Attempt",
        "Verdict",
        *names,
        "Certificate",
        "Expires",
        "Ruled",
        "Borderline",
        "Group",
        "Date",
    ]
    for result in assessment.trainees:
        own, certificate = result.indices, result.certificate
        yield [
            *(result.name, result.trainee.id, result.trainee.attempt, result.verdict),
            *(own[name].verdict if name in own else None for name in names),
            *((certificate.code, certificate.expires) if certificate else (None, None)),
            ", ".join(f"{name} (computed: {one.computed_verdict})" for name, one in own.items() if one.ruling)
            or None,
            ", ".join(name for name, one in own.items() if one.borderline) or None,
            *(result.trainee.group, result.trainee.date or assessment.session.settings.date),
        ]


def _statistics(result: IndexResult) -> Row:
    one, weighting = result.agreement, result.index.weighting
    if isinstance(one, Measured):
        checks = one.checks.normality_p, one.checks.trend_p, one.checks.spread_p
        return [
            one.n,
            one.method,
            one.bias,
            one.sd,
            one.rms,
            one.largest,
            one.cases_within,
            one.share_within,
            *one.constant_limits,
            *checks,
        ]
    if isinstance(one, Graded):
        kappa = one.kappa[weighting]
        return [
            one.n,
            one.exact_agreement,
            one.higher,
            one.lower,
            weighting,
            kappa.value,
            *kappa.ci,
            one.gwet[weighting].value,
            *((one.sensitivity, one.specificity) if result.index.counted else (None, None)),
            *((twice.n, twice.kappa[weighting].value) if (twice := result.duplicates) else (None, None)),
        ]
    return []


def _scores(scores: IndexScores) -> Iterator[Row]:
    """As they were judged: totalled and corrected."""
    frame, room = scores.frame, scores.frame.index.standard
    heading = f"The room's {room}" if room else "Standard"
    yield ["Round", "Case", "Item", "Excluded", heading, *(trainee.name for trainee in scores.trainees)]
    values = [one.tolist() for one in (scores.reference, *scores.rounds)]
    for r, number in enumerate(frame.rounds):
        for c, case in enumerate(frame.cases):
            for i, item in enumerate(frame.items):
                row = [
                    frame.shown(rater[r][c][i]) if frame.index.graded else rater[r][c][i] for rater in values
                ]
                if not (r or room) and (ends := scores.standard.ranges.get((c, i))):
                    row[0] = " to ".join(map(frame.shown, ends))
                yield [number, case, item or None, case in frame.excluded, *row]
