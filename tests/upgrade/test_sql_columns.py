"""An INSERT that names no columns breaks as soon as a migration adds one."""

import ast
import re

from tests.support.needs import ROOT

POSITIONAL = re.compile(r"\b(INSERT|REPLACE)\b[A-Z\s]*\bINTO\s+[^\s(]+\s+(VALUES|SELECT)\b")


def test_every_insert_names_its_columns():
    assert POSITIONAL.search("INSERT OR IGNORE INTO facts VALUES (?, ?)")
    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for package in ("core", "tui", "widgets")
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Constant | ast.JoinedStr) and POSITIONAL.search(ast.unparse(node))
    ]
    assert found == []
