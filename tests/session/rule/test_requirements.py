"""Each criterion of the table is a setting, is enforced, is worded and has a field."""

import numpy as np
import pytest

from calib.report.explanations import requirement, rule_in_words
from calib.session.criteria import Judgement
from calib.session.indices import Index
from calib.session.rule.requirements import CRITERIA
from calib.web.rules.form import RuleForm

STANDARD = np.resize(np.arange(5.0), (40, 1))
WILD = np.random.default_rng(0).integers(0, 3, (2, 40, 1)).astype(float)


def test_every_bound_that_an_index_takes_is_in_the_table():
    bounds = {name for name in Index.model_fields if name.startswith(("min_", "max_"))} - {"min_cases"} | {
        "max_critical_misses"
    }
    assert bounds == {one.setting for one in CRITERIA.values()}


@pytest.mark.parametrize("one", CRITERIA.values(), ids=CRITERIA)
def test_a_criterion_that_is_printed_is_enforced_and_can_be_set_in_the_app(one):
    scale = {"categories": list("01234")} if one.scale == "graded" else {"tolerance": 1} if one.bound else {}
    bound = 0.1 if one.is_ceiling else 90 if one.shown == "percent" else 0.9
    asked = {one.setting: bound} if one.has_field else {"items": {"Risk": {"critical": True}}}
    index = Index(**scale, within=0, cutoff=2, **asked)
    judged = Judgement(index, STANDARD, np.array([[STANDARD, STANDARD], WILD]))
    assert {c.name: c.met.tolist() for c in judged.criteria}[one.name] == [True, False]
    assert judged.passed.tolist() == [True, False]
    assert rule_in_words(index) == [requirement(index, criterion.name) for criterion in judged.criteria]
    assert not one.has_field or one.setting in [field.name for field in RuleForm("Index", index).fields]
