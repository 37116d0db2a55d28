"""The fields for a session's settings. Each is named as its key in session.toml."""

from calib.session.rule.requirements import CRITERIA, Scale
from calib.web.forms import Field
from calib.web.rules.listed_fields import BANDS, COUNTS, ITEMS

TITLE = Field("title", "Title", hint="Printed on reports and certificates.", required=True)
DATE = Field("date", "Date", "date", "Left empty, certificates have a line to fill in.")
TRAINER = Field("trainer", "Trainer", hint="Who signs the certificates.")
PRACTICE = Field("practice", "This is practice", "tick", "Trainees see the standard. Nobody is certified.")
OCCASION = [TITLE, DATE, TRAINER]
THE_DAY = [*OCCASION, PRACTICE]
DETAILS = [
    *THE_DAY,
    Field("issuer", "Issued by", hint="The school or course."),
    Field("valid_months", "Certificates last (months)", "whole", "Left empty, they do not expire."),
    Field("hours", "Hours of professional development", "number", "Printed on certificates."),
    Field("next_steps", "Next steps for those who do not pass", "long"),
    Field("allow_missing", "Cases that may be left unscored", "whole", more=True),
    Field("missing_codes", "Entries that mean “not scored”", "list", "Such as NA, 99.", more=True),
    Field(
        "method_version",
        "Version of the method",
        "whole",
        "2 is the latest. A session keeps the one it began under.",
        more=True,
    ),
    Field("share_standard", "Show trainees the standard", "tick", "Though it is a test.", more=True),
]
PICTURES = [
    Field("logo", "Logo", "upload", "PNG, JPEG or SVG, for reports and certificates."),
    Field("signature", "Signature", "upload", "A picture of the trainer's, for certificates."),
]
REMOVALS = {one.name: Field(f"no_{one.name}", f"Remove the {one.name}", "tick") for one in PICTURES}
ANOTHER_RESIT = Field("another", "Start another resit all the same", "tick")
TRAINEES = Field(
    "trainees",
    "Trainees",
    "people",
    "One on each line. To link a person across sessions, add an ID after a semicolon: Ana Silva; 204117",
)
ROSTER = Field(
    "roster_file",
    "Add trainees from a spreadsheet",
    "upload",
    "With the column Name. ID and any others are kept.",
)
CASES = Field(
    "cases", "Cases", hint="How many, or their IDs, such as 1-20, 25, 31.", default="30", required=True
)
BLANKS = [
    CASES,
    Field("components", "Ask for components in place of totals", "tick"),
    Field("items", "Items in each case", "list", "Such as teeth or sites, with commas.", more=True),
    Field("rounds", "Times each case is scored", "choice", "", {n: n for n in "12345"}, "1", more=True),
    Field("duplicates", "Cases that come again", "whole", "Left empty, all of them do.", more=True),
]
STATEMENT = [
    Field("raters", "Who the raters were", "long"),
    Field("cases", "How the cases were chosen", "long"),
    Field("standard", "How the standard was set", "long"),
    Field("procedure", "How the scoring was done", "long"),
    Field("blinding", "What the raters could not see", "long"),
    Field("sampling", "How the raters were chosen", "long"),
    Field("background", "What was known before", "long"),
    Field("sample_size", "Why this number of cases", "long"),
    Field("tolerance", "Why this tolerance", "long"),
]


def _criteria(scale: Scale) -> list[Field]:
    return [
        Field(one.setting, one.label, "number", more=not one.usual)
        for one in CRITERIA.values()
        if one.has_field and one.scale in (scale, "ordered", "any")
    ]


PASS_RULES = {"agreement": "Agreement: limits fit, or scores stay close", "limits": "Limits alone (stricter)"}
BIAS_ROUNDS = {"all": "Every round", "first": "The first round alone"}
STANDARDS = {
    "": "Given by the trainer",
    "median": "The median of the other raters",
    "consensus": "What most of the other raters gave",
}
_ANY_SCALE = [
    Field("standard", "The standard is", "choice", choices=STANDARDS, more=True),
    ITEMS,
    Field("each_case", "Hold every case to the rule by itself", "tick", more=True),
    BANDS,
    Field("bias_rounds", "The mean difference is taken over", "choice", choices=BIAS_ROUNDS, more=True),
    Field("min_cases", "Fewest cases for a verdict", "whole", more=True),
    Field("within", "A score is close if within", "number", more=True),
]
_NOTES = Field(
    "notes",
    "Your notes on cases",
    "named",
    "One line for each case, such as “7: The upper canine is impacted.” "
    "In practice, a trainee sees it on their phone after scoring that case. A test never shows it.",
    more=True,
)
_ADVICE = Field(
    "advice",
    "Your own advice",
    "named",
    "One line for each component, item or grade, such as “Overjet: Measure to the most prominent incisor.” "
    "A trainee sees it if their report points to that part. It changes no verdict or certificate.",
    more=True,
)
MEASURED = [
    Field("tolerance", "Tolerance (±)", "number", "The largest difference that is clinically acceptable."),
    Field("rule", "How the tolerance is met", "choice", choices=PASS_RULES),
    Field("range", "Possible scores", "span", "Such as 0 to 15.", more=True),
    Field("unit", "Unit", more=True),
    *_ANY_SCALE,
    Field("cutoff", "Cut-off for treatment", "number", more=True),
    *_criteria("measured"),
    Field(
        "short_test", "Stop once the verdict is all but certain", "tick", "For scoring on phones.", more=True
    ),
    Field("default_rule", "Hold the limits of agreement to the tolerance", "tick", more=True),
    Field("already_weighted", "Components on the sheets are already weighted", "tick", more=True),
    _ADVICE,
    _NOTES,
]
WEIGHTS = {weights: weights.capitalize() for weights in ("linear", "quadratic", "unweighted")}
GRADED = [
    Field("categories", "Grades, lowest first", "list", "With commas: none, mild, severe."),
    Field("weights", "Kappa's weights", "choice", choices=WEIGHTS, more=True),
    *_ANY_SCALE,
    Field("cutoff", "First grade that needs treatment", more=True),
    Field("positive", "Grades that count as positive", "list", "In place of a cut-off: B, C, D.", more=True),
    COUNTS,
    *_criteria("graded"),
    Field("nominal", "The grades have no order", "tick", more=True),
    Field("on_lower_bound", "Judge the lower end of the 95% interval", "tick", more=True),
    _ADVICE,
    _NOTES,
]
INDEX_NAME = Field("name", "Name of the index", hint="As the sheets have it.", required=True)

SHEET = [
    Field("index", "The scores are for the index"),
    Field("trainee", "They belong to", hint="A name, or Standard."),
    Field("round", "Round", "whole"),
    Field("ignore", "Leave out", "list", "Headings of columns or rows, or tabs, with commas."),
    Field("trainees", "Names that are people", "list", "Whatever their scores look like. With commas."),
    Field("cases", "Labels that are cases", "list", "Though they look like summaries. With commas."),
    Field(
        "hidden",
        "Hidden and struck-through scores",
        "choice",
        "",
        {"": "Ask", "count": "Count", "skip": "Skip"},
    ),
]
LABELS = {one.name: one.label for one in (*SHEET, *GRADED, *MEASURED, *DETAILS)}
