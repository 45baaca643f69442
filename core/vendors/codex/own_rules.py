"""Codex's `.rules` files, and the folders in which its sandbox may write.

The files are Starlark, whose syntax Python's parser reads. They are never run: only calls with plain values
are understood.
"""

from __future__ import annotations

import ast
import itertools
import math
import os
import shlex
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.vendors.codex.installer import Codex
from sofagent_tui.core.vendors.offers import Offer, Reach, Source, one_or_all

_ACTIONS = {"allow": "pass", "prompt": "park", "forbidden": "refuse", "deny": "refuse"}
_PARAMETERS = {
    "prefix_rule": ("pattern", "decision", "match", "not_match", "justification"),
    "network_rule": ("host", "protocol", "decision", "justification"),
    "host_executable": ("name", "paths"),
}
_MOST_COMMANDS = 256
"""How many commands one pattern's alternatives may spell."""
_GUARDED = (".git", ".codex", ".agents")
"""Folders that stay read-only in a writable root."""


def offers(places: Places) -> Iterator[Offer]:
    own, local = Codex(places).folder / "config.toml", places.repo / ".codex" / "config.toml"
    sources = [Source("codex", own)]
    if local != own:
        untrusted = say("{agent} does not trust this project", agent="Codex")
        ignored = None if _is_trusted(read_toml(own), places.repo) else untrusted
        sources.append(Source("codex", local, places.repo, ignored))
    mode = None
    for source in sources:
        config = read_toml(source.file)
        mode = config.get("sandbox_mode", mode)
        for root in source.texts(config, "sandbox_workspace_write.writable_roots"):
            yield from source.folder(f"writable_roots: {root}", root, mode != "read-only", _GUARDED)
        for each in source.files_in(source.file.parent / "rules", ".rules"):
            yield from _rules_in(each)


def _is_trusted(config: dict[str, Any], repo: Path) -> bool:
    projects = inner(config, "projects")
    folders = str(repo), os.path.realpath(repo), project_of(str(repo))
    levels = (inner(projects, folder).get("trust_level") for folder in folders)
    return next(filter(None, levels), None) == "trusted"


def _rules_in(source: Source) -> Iterator[Offer]:
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(text := read_text(source.file, MB)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = say("not valid Starlark: {cause}", cause=getattr(error, "msg", str(error)))
        raise FileError(source.file, message, getattr(error, "lineno", None)) from None
    lines = text.split("\n")
    for statement in statements:
        try:
            yield from _statement(source, statement)
        except (ValueError, TypeError, KeyError, RecursionError):
            why_not = say("line {line} is not a rule with plain values", line=statement.lineno)
            yield source.skip(
                "".join(lines[statement.lineno - 1 : statement.lineno]), why_not, Reach(["Bash"])
            )


def _statement(source: Source, statement: ast.stmt) -> Iterator[Offer]:
    """Raises a `ValueError`, `TypeError` or `KeyError` for what it does not understand."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(name), positional, named)):
            nodes = dict(zip(_PARAMETERS[name], positional, strict=False))
            nodes |= {str(keyword.arg): keyword.value for keyword in named}
        case ast.Expr(ast.Constant()):
            return
        case _:
            raise ValueError
    if nodes.keys() - _PARAMETERS[name]:
        raise ValueError
    values = {key: ast.literal_eval(node) for key, node in nodes.items()}
    decision = values.get("decision", "allow")
    if name == "prefix_rule":
        yield _prefix_rule(source, values["pattern"], decision, values.get("justification"))
    elif name == "network_rule":
        yield source.domain(f"{decision}: {values['host']}", _ACTIONS[decision], "Bash", str(values["host"]))


def _prefix_rule(source: Source, pattern: object, decision: str, reason: object) -> Offer:
    if not isinstance(pattern, list) or not pattern:
        raise ValueError
    choices = [each if isinstance(each, list) else [each] for each in pattern]
    original, action = f"{decision}: {' '.join('|'.join(each) for each in choices)}", _ACTIONS[decision]
    if not 0 < math.prod(map(len, choices)) <= _MOST_COMMANDS:
        fixed = itertools.takewhile(lambda each: len(each) == 1, choices)
        why_not = say("it spells more than {n} commands", n=_MOST_COMMANDS)
        return source.inexact(original, action, why_not, Reach(["Bash"], "".join(f"{w} " for (w,) in fixed)))
    commands = [shlex.join(words) for words in itertools.product(*choices)]
    return source.offer(original, action, tool="Bash", command=one_or_all(commands), reason=reason)
