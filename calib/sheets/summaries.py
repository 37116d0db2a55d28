"""Telling a row or column of summaries or remarks from one of data."""

import re
from functools import lru_cache

from calib.sheets.cells import heading_key

SUMMARY = re.compile(
    r"((class|group|room|overall|grand|trainee|absolute|abs|row|column|item) )?"
    r"(means?|averages?|avg|median|totals?|subtotal|sum|count|sd|s d|st ?dev|std dev|std deviation"
    r"|standard (deviation|error)|variance|minimum|maximum|range|diffs?|differences?|deviation|errors?"
    r"|abs|bias|rms|rmse|summary|total points|correlation|pass|pass fail|verdict"
    r"|overall|(upper|lower) limit|limits of agreement|loa|kappa|icc)"
    r"( (scores?|diffs?|differences?|errors?|sd|abs|absolute|points|row|\d+|(of|from|to|vs|for|per) .*))*"
)
REMARK = re.compile(
    r"(.* )?(notes?|comments?|remarks?|feedback|time ?stamp|e ?mail|email address|signature|signed)( \d+)?"
    r"|(notes?|comments?|remarks?|feedback) .*"
    r"|((start|completion|last modified|submission) )?(time|date)|date (of|scored).*|description"
)
DIFFERENCE = re.compile(
    r".+ (diff|difference|error|deviation)|(diff|difference|error) .+|.+ (minus|vs) (gold )?standard"
)
INSTRUCTIONS_TAB = re.compile(r"(.* )?instructions?|read ?me|help|guide|guidance|example|lists")
PEOPLE_TAB = re.compile(
    r"summary|results?|verdicts|analysis|roster|attendance|register|delegates|trainees|candidates"
)
PEOPLE_HEADING = re.compile(r"[\w ]*name|trainee|candidate|delegate", re.IGNORECASE)
NOTES_TAB = re.compile(
    r"(.* )?(instructions?|read ?me|notes?|help|about|info|information|guide|guidance"
    r"|codebook|legend|cover|lists)"
)


# Words that are also people's names or initials count only where the numbers bear them out.
PROVABLE = ("max", "min", "n", "dev", "sd", "s d", "rms", "sum")


@lru_cache(maxsize=1 << 14)
def is_summary(text: str) -> bool:
    """For a label that cannot be a person's name, such as a case ID."""
    key = heading_key(text)
    return key in PROVABLE or bool(SUMMARY.fullmatch(key) or DIFFERENCE.fullmatch(key))


def is_sure_summary(text: str) -> bool:
    """For a label that could be a person's name."""
    return is_summary(text) and heading_key(text) not in PROVABLE


@lru_cache(maxsize=1 << 14)
def is_remark(text: str) -> bool:
    return REMARK.fullmatch(heading_key(text)) is not None


def is_instructions_tab(text: str) -> bool:
    return INSTRUCTIONS_TAB.fullmatch(heading_key(text)) is not None


def is_notes_tab(text: str) -> bool:
    return NOTES_TAB.fullmatch(heading_key(text)) is not None
