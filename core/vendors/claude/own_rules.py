"""Reads Claude Code's `permissions` and the limits of its sandbox, and offers them as rules of ours."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.vendors.claude.installer import Claude
from sofagent_tui.core.vendors.offers import CHANGING, Offer, Reach, Source, literal

_ACTIONS = {"allow": "pass", "ask": "park", "deny": "refuse"}
_FILE_TOOLS = {
    "Read": ["Read", "Grep", "Glob"],
    "Edit": ["Edit", "MultiEdit", "Write", "NotebookEdit"],
    "Write": ["Write"],
}
_GUARDED = (".git", ".claude", ".husky", ".vscode", ".idea")
"""What stays parked in an added folder that may be edited. Claude protects these and more by itself."""


def offers(places: Places) -> Iterator[Offer]:
    own = Claude(places).file
    sources = {own: Source("claude", own)}
    for name in "settings.json", "settings.local.json":
        file = places.repo / ".claude" / name
        sources.setdefault(file, Source("claude", file, places.repo))
    mode = None
    sandbox: dict[str, Any] = {}
    for source in (each for each in sources.values() if os.path.lexists(each.file)):
        text = read_text(source.file)
        settings = parse_object(text, source.file) if text.strip() else {}
        for key, action in _ACTIONS.items():
            for entry in source.items(settings, f"permissions.{key}"):
                yield from _permission(source, entry, action)
        # Each file overrides the one before it.
        mode = inner(settings, "permissions").get("defaultMode", mode)
        sandbox = {**sandbox, **inner(settings, "sandbox")}
        for folder in source.texts(settings, "permissions.additionalDirectories"):
            editable = mode in ("acceptEdits", "bypassPermissions")
            yield from source.folder(f"additionalDirectories: {folder}", folder, editable, _GUARDED)
        yield from _sandbox_limits(source, settings, sandbox)


def _permission(source: Source, entry: object, action: str) -> Iterator[Offer]:
    text = str(entry).strip()
    match = re.fullmatch(r"([\w-]+\*?)(?:\((.+)\))?", text) if isinstance(entry, str) else None
    if not match or not text.isprintable():
        tools = "".join(re.findall(r"^[\w-]+", text)) + "*"
        why_not = say("it is not of the form Tool or Tool(pattern)")
        yield source.inexact(text, action, why_not, Reach([tools]))
    elif match[2] in (None, "*"):
        yield _whole_tool(source, text, action, match[1])
    elif match[1] in _FILE_TOOLS:
        yield from _on_files(source, text, action, match[1], match[2])
    elif match[1] == "Bash":
        yield source.command(text, action, ["Bash"], match[2], exact=True)
    elif match[1] == "WebFetch" and match[2].startswith("domain:"):
        yield source.domain(text, action, "WebFetch", match[2].removeprefix("domain:").strip())
    elif action == "park":
        yield source.offer(text, action, tool=match[1])
    else:
        why_not = say("our rules cannot match the arguments of {tool}", tool=match[1])
        yield source.inexact(text, action, why_not, Reach([match[1]]))


def _whole_tool(source: Source, text: str, action: str, tool: str) -> Offer:
    if tool.endswith("*"):
        if action == "pass" and not re.match(r"mcp__.+__", tool):
            return source.skip(text, say("{agent} does not follow this rule", agent="Claude Code"))
    elif tool.startswith("mcp__") and tool.count("__") == 1:
        tool += "__*"
    family = _FILE_TOOLS[tool] if tool in ("Read", "Edit") and action != "pass" else tool
    return source.offer(text, action, tool=family)


def _on_files(source: Source, text: str, action: str, tool: str, pattern: str) -> Iterator[Offer]:
    if tool == "Write" and action == "pass":
        yield source.skip(text, say("{agent} does not follow this rule", agent="Claude Code"))
        return
    # Claude spells the root `//`, and means by `/` the folder that the settings belong to.
    root = literal(source.repo or source.file.parent)
    path = pattern[1:] if pattern.startswith("//") else root + pattern if pattern[0] == "/" else pattern
    if action == "pass":
        yield source.offer(text, action, tool=_FILE_TOOLS[tool], path=path)
        return
    if re.fullmatch(r"[^/*~]+/\*\*", path):
        path = f"**/{path}"
    # Claude holds commands to these rules too. Those only park, as do searches, which may skip the file.
    if tool == "Read":
        yield source.offer(text, action, tool="Read", path=path)
        yield source.offer(text, "park", tool=["Grep", "Glob", "Bash"], path=path)
    else:
        yield source.offer(text, action, tool=_FILE_TOOLS[tool], path=path)
        yield source.offer(text, "park", tool="Bash", path=path, effect=CHANGING)


def _sandbox_limits(source: Source, settings: dict[str, Any], sandbox: dict[str, Any]) -> Iterator[Offer]:
    if sandbox.get("enabled") is not True or sandbox.get("autoAllowBashIfSandboxed") is False:
        source = source._replace(ignored=say("these settings do not let its sandbox run commands unasked"))
    for key, action in ("allowedDomains", "pass"), ("deniedDomains", "refuse"):
        for host in source.texts(settings, f"sandbox.network.{key}"):
            yield source.domain(f"{key}: {host}", action, "Bash", host)
    for key, effects in ("denyRead", None), ("denyWrite", CHANGING):
        for path in source.texts(settings, f"sandbox.filesystem.{key}"):
            whole = os.path.join(literal(source.repo or source.file.parent), os.path.expanduser(path))
            whole = "/" + os.path.normpath(whole).lstrip("/")
            yield source.offer(f"{key}: {path}", "park", tool="Bash", path=whole, effect=effects)
