"""The command, the web form and the Python function offer the same options, with the same defaults."""

import inspect

import pytest
import typer

import calib
from calib.analyses.bid.options import BidOptions, BidSimulationOptions
from calib.analyses.catalogue import ANALYSES
from calib.analyses.irt.cat.options import CatSimulationOptions, LiveOptions, ReplayOptions
from calib.analyses.plan.options import RULE
from calib.cli import app
from calib.errors import InputError
from calib.remedies import UseOption
from calib.session.analysis_settings import InstrumentSettings, PriorsSettings
from calib.session.indices import Index
from calib.session.rule.requirements import CRITERIA
from tests.web.pages import TOKEN, form, plain_app

FUNCTIONS = {
    "agree": "agree",
    "plan": "plan",
    "bid": "develop_instrument",
    "priors": "pool_priors",
    "irt": "analyse_items",
    "cat": "adaptive_test",
    "sitting": "next_question",
    "simulate bid": "simulate_bid",
    "simulate cat": "simulate_cat",
}
MODELS = {kind: one.options for kind, one in ANALYSES.items()}
MODELS |= {"simulate bid": BidSimulationOptions, "simulate cat": CatSimulationOptions}
OUTPUTS = {"out", "no_pdf", "pdf_engine", "as_json", "draws", "save"}


def as_typed(default):
    if default is None or default is False or default is inspect.Parameter.empty:
        return ""
    if isinstance(default, tuple):
        return ",".join(map(str, default))
    return f"{default:g}" if isinstance(default, float) else str(default)


def in_python(kind):
    """What a user can give, with its default. A rule is given part by part."""
    parameters = inspect.signature(getattr(calib, FUNCTIONS[kind])).parameters
    own = {name: as_typed(one.default) for name, one in parameters.items()}
    own |= {one.name: "" for one in RULE if "rule" in own}
    return {name: text for name, text in own.items() if name not in ("progress", "rule", "answers_so_far")}


@pytest.mark.parametrize("kind", MODELS)
def test_the_function_takes_the_models_options(kind):
    parameters = dict(inspect.signature(getattr(calib, FUNCTIONS[kind])).parameters)
    parameters.pop("progress", None)
    expected = {
        name: (one.required, "" if one.required else as_typed(one.default))
        for name, one in MODELS[kind].described.items()
    }
    assert {name: (p.default is p.empty, as_typed(p.default)) for name, p in parameters.items()} == expected


@pytest.mark.parametrize("kind", sorted(MODELS.keys() - {"sitting"}))
def test_the_command_takes_the_functions_arguments(kind):
    command = typer.main.get_command(app)
    for word in kind.split():
        command = command.resolve_command(typer.Context(command), [word])[1]
    offered = {one.name: as_typed(one.default) for one in command.params if one.name not in {*OUTPUTS, "set"}}
    assert offered == in_python(kind) | (in_python("sitting") if kind == "cat" else {})
    for one in command.params:
        if one.name not in OUTPUTS and one.param_type_name == "option":
            assert str(UseOption(one.name)) in one.opts


@pytest.mark.parametrize("kind", ANALYSES)
def test_the_form_takes_the_functions_arguments(kind, tmp_path):
    client = plain_app(tmp_path).test_client()
    client.get(f"/?token={TOKEN}")
    page = client.get(f"/analyses/new/{kind}")
    sent = form(page, "ask")
    expected = {name: text for name, text in in_python(kind).items() if name not in ("workers", "dask")}
    if kind == "priors":
        expected["answer_form"] = expected.pop("form")
    if kind == "bid":
        expected["domain_names"] = expected.pop("reverse")
        assert 'name="reverse|' in client.get(page.request.path, query_string=ANALYSES[kind].example).text
    assert {name: text for name, text in sent.items() if text and name not in ("form", "once", "action")} == {
        name: text for name, text in expected.items() if text
    }
    assert [name for name in expected if f'name="{name}"' not in page.text] == []
    assert sent.keys() - expected.keys() <= {"form", "once", "action", *(f"{name}.new" for name in expected)}


def test_the_planner_offers_every_criterion():
    assert (
        {one.setting for one in CRITERIA.values() if one.has_field}
        <= {one.name for one in RULE}
        <= Index.model_fields.keys()
    )


def test_the_tables_of_session_toml_keep_their_released_shape():
    assert InstrumentSettings(missing_codes=[99], classes=2).model_dump_json() == (
        '{"responses":null,"experts":null,"domains":null,"reverse":[],"categories":[],"missing_codes":["99"],'
        '"ignore":[],"cuts":"equal","priors":"robust","item_analysis":false,"classes":"2"}'
    )
    assert PriorsSettings(answers="a").model_dump_json() == '{"answers":"a","index":null,"earlier":null}'


@pytest.mark.parametrize(
    ("model", "given"),
    [
        (BidOptions, {"cuts": "even"}),
        (BidOptions, {"seed": -1}),
        (BidSimulationOptions, {"items": [8, 2]}),
        (BidSimulationOptions, {"experts": []}),
        (BidSimulationOptions, {"contaminated": 7}),
        (BidSimulationOptions, {"truth": float("nan")}),
        (BidSimulationOptions, {"replicates": 2.5}),
        (ReplayOptions, {"target_se": 1}),
        (LiveOptions, {"max_items": 0}),
    ],
)
def test_a_refused_value_names_its_option_as_data(model, given):
    with pytest.raises(InputError) as caught:
        model.among({"bank": "", "responses": "", "answers_so_far": {}} | given)
    assert caught.value.ways == (UseOption(*given),)
    assert "--" not in caught.value.message


def test_the_sampler_reaches_the_result(cli, examples):
    done = cli("bid", "--experts", examples / "instrument" / "experts.csv", "--sampler", "nuts", "--json")
    assert done.json["sampler"] == "nuts"
