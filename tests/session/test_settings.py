import pytest

from calib import InputError
from calib.session.indices import built_in
from calib.session.settings import check_settings, parse_settings


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("tittle = 'x'", "Did you mean title?"),
        ("[index.PAR]\nmax_bais = 2", "Did you mean max_bias?"),
        ("[index.PAR]\ntrainer = 'x'", "top of the file"),
        pytest.param("ignore = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="nested"),
        pytest.param("valid_months = " + "9" * 5000, "too long", id="long"),
        ("max_bias = 2", "under the index"),
        ("[index.X]\ntolerance = 1\ncomponents.a.wieght = 2", "Did you mean weight?"),
        ("[index.PAR]\ntolerance = -1", "greater than 0"),
        ("[index.PAR]\ntolerance = nan", "finite"),
        ("[index.PAR]\ntolerance = true", "number"),
        ("[index.PAR]\nmin_kappa = 0.6", "without categories"),
        ("[index.DHC]\nmax_rms = 0", "with categories"),
        ("[index.DHC]\ncutoff = 9", "one of the categories"),
        ("[index.X]\nrange = [0, 5]", "no pass rule"),
        ("[index.X]\ntolerance = 1\nrange = [5, 0]", "lowest value"),
        ("[index.X]\nmin_percent_within = 80", "needs a margin within"),
        ("[index.X]\ncategories = ['a', 'A']\nmin_kappa = 0.5", "each once"),
        ("[index.par]\n[index.PAR]", "two tables"),
        ("date = '12/03/2027'", "2027-03-12"),
        ("title = “Spring”", "straight quotes"),
        ('roster = "lists\\people.xlsx"', "write / for"),
        ('ignore = "old.xlsx"', "square brackets"),
        ("[index.IOTN]\nmin_kappa = 0.8", "IOTN is two indices"),
        ("format = 2", "newer calib"),
        ("[priors]", "priors.answers is missing"),
    ],
)
def test_a_mistake_is_explained(text, advice):
    with pytest.raises(InputError) as raised:
        parse_settings(text.encode())
    assert advice in str(raised.value)
    assert raised.value.file == "session.toml"


def test_a_table_adds_to_a_built_in_rule():
    settings = parse_settings("\ufeffallow_missing = 2\r\n[index.par]\r\nmax_bias = 2".encode())
    par, icon = (settings.known_indices()[name] for name in ("PAR", "ICON"))
    assert (par.tolerance, par.max_bias, par.allow_missing, icon.allow_missing) == (12, 2, 2, 2)


def test_resolved_settings_read_back_the_same():
    settings = parse_settings(b"date = 2027-03-12\n[index.PAR]\nmax_rms = 5")
    resolved = settings.model_copy(update={"index": settings.known_indices()})
    assert check_settings(resolved.model_dump(mode="json")) == resolved


@pytest.mark.parametrize("name", ["PAR", "ICON"])
def test_components_add_up_to_the_range(name):
    index = built_in()[name]
    ends = [sum(part.weight * part.range[end] for part in index.components.values()) for end in (0, 1)]
    assert tuple(ends) == index.range
