"""Gemini CLI's policy files, and the lists of tools and folders in its settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.vendors.gemini.installer import Gemini
from sofagent_tui.core.vendors.gemini.switches import trust
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.offers import Offer, Reach, Source, one_or_all, overlap

_ACTIONS = {"allow": "pass", "ask_user": "park", "deny": "refuse"}
_SHELL = "run_shell_command"
_RENAMED = {"ShellTool": _SHELL, "search_file_content": "grep_search"}
_LEFT_TO_THE_GATE = {"*", _SHELL, "write_file", "replace"}
"""`connect` advises allowing these whole, so that only the gate asks. Imported, nobody would ask."""
_LISTS = {
    "tools.allowed": ("allow", 300),
    "tools.confirmationRequired": ("ask_user", 350),
    "tools.exclude": ("deny", 400),
}
"""Each with the decision and the priority that Gemini gives it."""
_NARROWING = {"argsPattern", "commandRegex", "subagent", "toolAnnotations", "interactive"}
_GUARDED = (".git", ".gemini")


class _Rule(NamedTuple):
    """One of Gemini's rules, with the keys of its policy files."""

    source: Source
    original: str
    fields: dict[str, Any]

    @property
    def priority(self) -> int:
        return priority if type(priority := self.fields.get("priority")) is int else -1


def offers(places: Places) -> Iterator[Offer]:
    gemini = Gemini(places)
    own, local = Source("gemini", gemini.file), places.repo / ".gemini" / "settings.json"
    sources = [own]
    if local != own.file:
        untrusted = say("{agent} does not trust this project", agent=gemini.title)
        sources.append(Source("gemini", local, places.repo, None if trust(gemini) else untrusted))
    mode = None
    rules: list[_Rule] = []
    policies: list[Source] = []
    for source in sources:
        settings = Document(source.file).get()
        mode = inner(settings, "general").get("defaultApprovalMode", mode)
        for folder in source.texts(settings, "context.includeDirectories"):
            yield from source.folder(f"includeDirectories: {folder}", folder, mode == "auto_edit", _GUARDED)
        rules += _listed(source, settings)
        policies += _policy_files(source, settings, places.repo)
    rules += (rule for source in policies for rule in _policy(source))
    allows = [
        (rule.priority, _reach(rule.fields)) for rule in rules if rule.fields.get("decision") == "allow"
    ]
    for rule in rules:
        # Among our rules a refusal always wins, so a deny that has exceptions in Gemini only parks.
        reach = _reach(rule.fields)
        excepted = rule.fields.get("decision") == "deny" and any(
            priority > rule.priority and overlap(other, reach) for priority, other in allows
        )
        yield _translated(rule, excepted)


def _listed(source: Source, settings: dict[str, Any]) -> Iterator[_Rule]:
    for key, (decision, priority) in _LISTS.items():
        for entry in source.texts(settings, key):
            fields = {"decision": decision, "priority": priority, "toolName": entry.strip()}
            if match := re.fullmatch(r"([\w-]+)\((.*)\)", entry.strip()):
                is_shell = _RENAMED.get(match[1], match[1]) == _SHELL and match[2].strip()
                fields |= {"toolName": match[1], "commandPrefix" if is_shell else "argsPattern": match[2]}
            yield _Rule(source, f"{key}: {entry}", fields)
    for server in source.texts(settings, "mcp.excluded"):
        yield _Rule(
            source, f"mcp.excluded: {server}", {"decision": "deny", "priority": 900, "mcpName": server}
        )


def _policy_files(source: Source, settings: dict[str, Any], repo: Path) -> Iterator[Source]:
    """Paths in `policyPaths` take the place of the user's own folder. A project's folder is never loaded."""
    paths = [repo / os.path.expanduser(path) for path in source.texts(settings, "policyPaths")]
    for path in paths:
        yield from source.files_in(path, ".toml") if os.path.isdir(path) else [source._replace(file=path)]
    if paths or source.repo:
        source = source._replace(ignored=say("{agent} does not follow this rule", agent="Gemini CLI"))
    if (folder := source.file.parent / "policies") not in paths:
        yield from source.files_in(folder, ".toml")


def _policy(source: Source) -> list[_Rule]:
    tables = [each if isinstance(each, dict) else {} for each in source.items(read_toml(source.file), "rule")]
    rules = [_Rule(source, _in_short(fields), fields) for fields in tables]
    if all(str(rule.fields.get("decision")) in _ACTIONS and 0 <= rule.priority <= 999 for rule in rules):
        return rules
    ignored = say("a rule in this file has no valid decision or priority, so Gemini CLI skips the file")
    return [rule._replace(source=source._replace(ignored=ignored)) for rule in rules]


def _in_short(fields: dict[str, Any]) -> str:
    keys = "mcpName", "toolName", "commandPrefix", "commandRegex", "argsPattern"
    return " ".join(
        (f"{fields.get('decision')}:", *("|".join(_each(fields[k])) for k in keys if k in fields))
    )


def _translated(rule: _Rule, excepted: bool) -> Offer:
    source, original, fields = rule
    action, reach = _ACTIONS.get(str(fields.get("decision"))), _reach(fields)
    if action is None:
        return source.skip(original, say("its decision must be allow, ask_user or deny"), reach)
    prefixes = _each(fields.get("commandPrefix"))
    exact = (
        _NARROWING.isdisjoint(fields)
        and "default" in (_each(fields.get("modes")) or ["default"])
        and _tools(fields) is not None
    )
    if not exact and not (prefixes and action != "pass"):
        return source.inexact(original, action, say("our rules cannot spell its conditions"), reach)
    if action == "pass" and not prefixes and not _LEFT_TO_THE_GATE.isdisjoint(reach.tools):
        return source.skip(original, say("it leaves a whole tool to the gate, which must then go on asking"))
    return source.offer(
        original,
        "park" if excepted or not exact else action,
        tool=one_or_all(reach.tools),
        command=one_or_all(prefixes) if prefixes else None,
        reason=fields.get("denyMessage"),
    )


def _reach(fields: dict[str, Any]) -> Reach:
    tools = _tools(fields) or ["mcp__*" if "mcpName" in fields or "mcp_" in str(fields) else "*"]
    regex = str(fields.get("commandRegex", ""))
    if "\\(" in regex or "|" in re.sub(r"\([^()]*\)", "", regex):
        return Reach(tools)
    plain = "".join(re.findall(r"^(?:[\w /-](?![?*{]))+", regex))
    return Reach(tools, plain or os.path.commonprefix(_each(fields.get("commandPrefix"))))


def _tools(fields: dict[str, Any]) -> list[str] | None:
    """The rule's tools as our rules name them, or None if they cannot."""
    names = [_RENAMED.get(name, name) for name in _each(fields.get("toolName"))]
    if "commandPrefix" in fields or "commandRegex" in fields:
        return [_SHELL] if set(names) <= {_SHELL} and "mcpName" not in fields else None
    if server := fields.get("mcpName"):
        tools = [
            "mcp__*" if (server, name) == ("*", "*") else f"mcp__{server}__{name}" for name in names or "*"
        ]
    else:
        tools = [tool for name in names for tool in _spellings(name)]
    return tools if tools and not any("*" in tool[:-1] for tool in tools) else None


def _spellings(name: str) -> list[str]:
    """In `mcp_a_b_c`, the server's name may end at either underscore."""
    if not name.startswith("mcp_"):
        return [name]
    rest = name.removeprefix("mcp_")
    splits = [f"mcp__{rest[: at.start()]}__{rest[at.end() :]}" for at in re.finditer("_", rest[:200])]
    return splits or [f"mcp__{rest}"]


def _each(value: object) -> list[str]:
    return [] if value is None else list(map(str, value if isinstance(value, list) else [value]))
