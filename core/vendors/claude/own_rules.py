"""Claude Code's `permissions`.

Its `ask` rules come along as park rules. A pass rule of ours answers Claude's prompt too, so without them an
imported `git:*` would skip the question that `git push:*` was there to raise.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, UserError, problem_of
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.vendors.offers import Offer, Written

_ACTIONS = {"allow": "pass", "ask": "park"}
_FILE_TOOLS = {
    "Read": ["Read", "Grep", "Glob"],
    "Edit": ["Edit", "MultiEdit", "Write", "NotebookEdit"],
    "Write": ["Write"],
}


def offers(places: Places) -> tuple[list[Offer], list[Problem]]:
    own = Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or places.user_home / ".claude"))
    files: dict[Path, Path | None] = {own / "settings.json": None}
    for name in "settings.json", "settings.local.json":
        files.setdefault(places.repo / ".claude" / name, places.repo)
    found, problems = [], []
    for file, repo in files.items():
        try:
            found += _read(file, repo) if os.path.lexists(file) else []
        except EXPECTED as error:
            problems.append(problem_of(file, error))
    return found, problems


def _read(file: Path, repo: Path | None) -> list[Offer]:
    permissions, found = read_object(file).get("permissions") or {}, []
    for key, action in _ACTIONS.items():
        entries = permissions.get(key) or [] if isinstance(permissions, dict) else None
        if not isinstance(entries, list):
            raise FileError(file, say("'permissions.{key}' is not a list", key=key))
        for entry in entries:
            offer = Offer(str(file), repo is not None, mask(str(entry)), None)
            try:
                conditions = _conditions(entry, repo or file.parent, widen=action == "park")
                rule = {"action": action, "vendor": "claude", **conditions}
                if repo:
                    rule["workspace"] = str(repo)
                found.append(offer._replace(rule=rule))
            except UserError as error:
                found.append(offer._replace(why_not=error.message))
    return found


def _conditions(entry: object, root: Path, widen: bool) -> Written:
    """With `widen`, a pattern that our rules cannot spell becomes one that matches more."""
    match = re.fullmatch(r"([\w-]+\*?)(?:\((.+)\))?", entry.strip()) if isinstance(entry, str) else None
    if not match or not match[0].isprintable():
        raise UserError(say("it is not of the form Tool or Tool(pattern)"))
    tool, pattern = match[1], match[2]
    if mask(match[0]) != match[0]:
        raise UserError(say("it holds a secret"))
    if pattern in (None, "*"):
        whole_server = tool.startswith("mcp__") and tool.count("__") == 1 and not tool.endswith("*")
        return {"tool": f"{tool}__*" if whole_server else tool}
    if tool in _FILE_TOOLS:
        # Claude spells the root `//`, and means by `/` the folder that the settings belong to.
        path = (
            pattern[1:] if pattern.startswith("//") else f"{root}{pattern}" if pattern[0] == "/" else pattern
        )
        return {"tool": _FILE_TOOLS[tool], "path": path}
    if tool != "Bash" and widen:
        return {"tool": tool}
    if tool != "Bash":
        raise UserError(say("our rules cannot match the arguments of {tool}", tool=tool))
    command = re.sub(r"[: ]\*$", "", pattern)
    if re.search(r"[*$`<>|;&]", re.sub(r"'[^']*'|\"[^\"$`]*\"", "", command)):
        if widen:
            start = "".join(re.findall(r"^(?:[\w./-]+ )+", command)).strip()
            return {"tool": tool, **({"command": start} if start else {})}
        raise UserError(say("it has a wildcard inside, or is more than one plain command"))
    return {"tool": tool, "command": command, **({"exact": True} if command == pattern else {})}
