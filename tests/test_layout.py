"""The source stays easy to find one's way in."""

import ast
from collections import Counter
from pathlib import Path

MODULES = list((Path(__file__).parents[1] / "calib").rglob("*.py"))


def test_no_folder_is_crowded():
    sizes = Counter(module.parent for module in MODULES)
    assert {folder.name: n for folder, n in sizes.items() if n > (20 if folder.name == "api" else 24)} == {}


def test_no_two_classes_share_a_name():
    tops = (node for module in MODULES for node in ast.parse(module.read_bytes()).body)
    names = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, n in names.items() if n > 1] == []
