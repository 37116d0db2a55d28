import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
USED_BY_NAME = {
    "bcrypt": "what cryptography opens a key's passphrase with",
    "h5netcdf": "xarray's engine for saving draws",
    "h5py": "what h5netcdf writes with",
    "numba": "PyTensor's linker, which needs no C compiler",
}
PART_OF = {"pydantic-core": "pydantic"}  # which pins it


def canonical(requirement):
    return re.sub("[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def imported_modules():
    for file in (ROOT / "calib").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_what_is_imported_is_what_is_declared():
    providers = packages_distributions()
    modules = set(imported_modules()) - sys.stdlib_module_names - {"calib"}
    imported = {canonical(providers.get(module, [module])[0]) for module in modules}
    extras = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
    declared = set(map(canonical, PROJECT["dependencies"] + extras))
    assert {PART_OF.get(name, name) for name in imported} | set(USED_BY_NAME) == declared
