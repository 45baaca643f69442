"""Each private name of Textual's that the source uses or overrides still exists."""

import ast
import re
from pathlib import Path

import textual

ROOT = Path(__file__).parents[2]
NOT_TEXTUALS = {
    "_replace",
    "_asdict",
    "_fields",
    "_make",
    "_positionals",
    "_optionals",
    "_SubParsersAction",
    "_attempt",
}
"""Those of named tuples, of argparse, and of our own base class."""


def private_names(folders):
    """The private names that the code uses but never defines, and the methods that only Textual calls."""
    used, defined, methods = set(), set(), set()
    for file in (file for folder in folders for file in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "super()":
                used.add(f"super().{node.attr}")
            elif isinstance(node, ast.Attribute):
                (defined if isinstance(node.ctx, ast.Store) else used).add(node.attr)
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("textual"):
                used.update(node.module.split("."), (alias.name for alias in node.names))
            elif isinstance(node, ast.ClassDef):
                methods.update(each.name for each in node.body if hasattr(each, "args"))
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                defined.add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                defined.add(node.id)
    borrowed = {name.removeprefix("super().") for name in used - defined} | (methods - used)
    return {name for name in borrowed if re.match("_[A-Za-z]", name)}


def test_private_names_that_we_borrow_exist():
    borrowed = private_names([ROOT / "tui", ROOT / "widgets"]) - NOT_TEXTUALS
    source = "\n".join(file.read_text() for file in Path(textual.__file__).parent.rglob("*.py"))
    assert {"_display", "_handle_exception", "_run_input_thread"} <= borrowed
    assert not borrowed - set(re.findall(r"\b_\w+", source))
