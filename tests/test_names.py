"""The conventions for classes that ruff cannot check."""

import ast
from collections import Counter

from support import ROOT


def classes_in(*folders):
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    return [node for file in files for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ClassDef)]


def test_each_class_has_a_docstring():
    assert [node.name for node in classes_in("edge", "web", "models") if not ast.get_docstring(node)] == []


def test_no_two_classes_share_a_name():
    names = Counter(node.name for node in classes_in("edge", "web"))
    assert [name for name, count in names.items() if count > 1] == []
