"""The words that people put on score sheets."""

import re
from enum import Enum
from functools import lru_cache

from calib.sheets.cells import CASE_WORDS, heading_key


class Role(Enum):
    """What the labels under a heading name."""

    CASE = "case"
    RATER = "trainee"
    INDEX = "index"
    ROUND = "round"
    ITEM = "item"
    COMPONENT = "component"
    STAGE = "stage"
    GROUP = "group"
    ANY = "heading"
    CHART = "heading of an item"


RATER_WORDS = (
    "trainee|rater|candidate|delegate|student|examiner|observer|assessor|scorer|judge|participant|enumerator"
)
ROUND_WORDS = "round|replicate|repeat|repetition|rep|occasion|trial|reading"
AGAIN = re.compile(f"(?:is )?(?:{ROUND_WORDS}|duplicate|retest)")
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_CODE = "(?: ?(?:ids?|no|nr|num|number|code|name|ref))?"

NAME_PART = re.compile("(?:first|given|last|family) ?name|surname|forename")

# Where two columns have one role, the one that comes earlier here is used.
KEY_HEADINGS = [
    (Role.CASE, re.compile(f"cases?{_CODE}|(?:which|what) (?:is the )?case[^0-9]*")),
    (Role.CASE, re.compile(f"(?:{CASE_WORDS}|child)s?{_CODE}")),
    (
        Role.RATER,
        re.compile(f"(?:(?:{RATER_WORDS})(?: s)? ?)?(?:full )?name ?2?|(?:.* )?your (?:full )?name"),
    ),
    (Role.RATER, re.compile("trainee|candidate|delegate")),
    (Role.RATER, re.compile(f"name of (?:{RATER_WORDS})|(?:{RATER_WORDS})s?|scored by")),
    (Role.RATER, NAME_PART),
    (Role.RATER, re.compile(f"(?:{RATER_WORDS}){_CODE}|initials")),
    (Role.INDEX, re.compile("index|indices|index name|measure|scale")),
    (Role.ROUND, re.compile(f"(?:{ROUND_WORDS}){_CODE}")),
    (Role.ITEM, re.compile(f"(?:item|tooth|site|surface|symptom|question){_CODE}")),
    (Role.COMPONENT, re.compile("components?")),
    (Role.CASE, re.compile(r"(\w+ )?id|(s )?no|nr|number|code|unnamed 0")),
]
WEAK_CASE_RANK = len(KEY_HEADINGS) - 1

STANDARD = re.compile(
    r"(the )?((gold|reference|expert) ?)?standard|gold std|reference"
    r"|answer ?key|(correct|model) answers?|ground truth"
)
MAYBE_STANDARD = re.compile(
    "key|gold|ref|std|expert|master|consensus|correct|truth|true|answers|benchmark|supervisor"
)
SURE_RATER = re.compile("(rater|examiner|observer|assessor|scorer|judge|enumerator)s?")  # never the rated
NUMBERED_RATER = re.compile(rf"(?:{RATER_WORDS}|expert|coder|reader|r|t) ?\d+")
ROUND = re.compile(
    rf"(?<![^\W_])(?:(?:{ROUND_WORDS})[ _.#-]*(\d{{1,3}})"
    rf"|({'|'.join(ORDINALS)})[ _-](?:{ROUND_WORDS}))(?![^\W_])",
    re.IGNORECASE,
)
NAMED_CASE = re.compile(
    rf"(?<![^\W_])(?:{CASE_WORDS})[ _.:#-]*(?:(?:number|no|nr|id)\b[ .:]*)?"
    r"([a-z]{0,3}-?\d+(?:\.\d+)?[a-z]?|(?<= )[a-z])(?![^\W_])",
    re.IGNORECASE,
)
NAMED_ITEM = re.compile(r"(?<![^\W_])(?:item|site|question)[ _.#-]*(\d+)(?![^\W_])", re.IGNORECASE)
SCORE_WORDS = "(?:your |my )?(?:score|rating|grade|value|result|measurement|total)s?|(?:un)?weighted"
ATTEMPT = re.compile(r"(?:about|approx|ca?\.)?\W*\d", re.IGNORECASE)
FULL_DATE = re.compile(r"20\d\d([-/.])\d\d?\1\d|\d\d?([-/.])\d\d?\2(?:20\d\d)")
# Such as (0-25), (x6), (mm) and (UK weights), and x6 after a component.
BRACKETED_NOTE = re.compile(
    r"[(\[](?:(?:[\d\s.,/x×*–−-]|to|out of|max)+"
    r"|[^()\[\]]*(?:weight|%|\b(?:mm|cm|kg|points)\b)[^()\[\]]*)[)\]]|(?<=\t)\s*[x×*] ?\d+$",
    re.IGNORECASE,
)
# Words in the name of a tab, file or folder that name neither a person nor an index.
FILING_WORDS = (
    rf"{SCORE_WORDS}|(?:score ?|work)?sheets? ?\d*|(?:tabelle"
    r"|feuil|feuille|hoja|blad|foglio|planilha|ark|arkusz"
    r"|list|лист|table|book|workbook) ?\d+"
    r"|(?:form )?responses(?: \d)?|form ?\d|calibration|course|session"
    r"|data|final|copy(?: of)?|export|untitled|spreadsheet|blank|template"
    r"|all|and|for|trainees|raters|returned|returns"
    r"|(?:group|day|part|room|class)[ _-]?(?:\d+|[a-z](?![a-z]))|morning|afternoon|v\d+|components"
    r"|20\d\d(?:[ _.-]?\d\d){2}|20\d\d|dataframe|array"
)
# Columns that a form or quiz adds beside each answer.
FORM_EXTRA = re.compile(r"(points|feedback) - .*|.*\[(score|feedback)\]", re.IGNORECASE)
# What REDCap, KoBo and Qualtrics add to an export.
BOOKKEEPING = re.compile(
    r"redcap_\w+|\w+_(complete|timestamp)|_\w+|meta/\w+|start|end|today|deviceid|(Start|End|Recorded)Date"
    r"|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|ResponseId|ExternalReference|UserLanguage"
    r"|Recipient[A-Z]\w+|Location(Lat|Long)itude|DistributionChannel"
)
STAGE = re.compile(
    r"(?<![^\W_])(?:(?P<PRE>pre|before)|(?P<POST>post|after))(?:[ _-]?(?:treatment|tx|op))?(?![^\W_])",
    re.IGNORECASE,
)
NOBODY = re.compile(r"(spare|example|sample|test|dummy|(your )?name( here)?)( \d+)?")
ABOUT_THE_CASE = re.compile("age|sex|gender|order|seat|confidence|duration|minutes|time taken")
UNDER_HEADINGS = re.compile("weights?|weightings?|multiplier|units?")
QUESTION_NUMBER = re.compile(r"^Q?\d{1,3}[.):] +(?=.*name)", re.IGNORECASE)
QUIZ_SCORE = re.compile("score|(.* )?total( score)?")
COULD_BE_TRAINER = re.compile("examiner|assessor|judge|observer", re.IGNORECASE)
LABELLED = re.compile(r"([^\W\d][^:]{0,30}):(?!//)\s*(.*)", re.DOTALL)


@lru_cache(maxsize=1 << 16)
def key_heading(text: str) -> tuple[Role, int] | None:
    """The role and rank of a heading such as `Case` or `Trainee name`."""
    key = "no" if text == "#" else heading_key(QUESTION_NUMBER.sub("", text))
    for rank, (role, pattern) in enumerate(KEY_HEADINGS):
        if pattern.fullmatch(key):
            return role, rank
    return None


@lru_cache(maxsize=1 << 14)
def item_key(text: str) -> str:
    """Equal for `16 M`, `16m` and `Tooth 16 / M`, and for `Item 03` and `3`."""
    return re.sub(r"^(?:item|question|site|tooth|t|q)? ?0*(?=\d)| ", "", heading_key(text))


@lru_cache(maxsize=1 << 10)
def round_number(text: str) -> int | None:
    key = heading_key(text)
    number = re.fullmatch(rf"(?:(?:{ROUND_WORDS}|r) ?)?(\d{{1,3}})(?: 0+)?", key)
    return int(number[1]) if number else ORDINALS.get(key.partition(" ")[0])


def names_case(text: str) -> bool:
    return NAMED_CASE.search(text) is not None


@lru_cache(maxsize=1 << 14)
def has_digit(text: str) -> bool:
    return re.search(r"\d", text) is not None
