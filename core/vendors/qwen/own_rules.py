"""Reads Qwen Code's `permissions` and its older lists of tools, and offers them as rules of ours.

They look like Claude Code's, but a command without a star is a prefix, and a path is a plain glob.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.offers import CHANGING, Offer, Reach, Source, one_or_all
from sofagent_tui.core.vendors.qwen.installer import Qwen
from sofagent_tui.core.vendors.qwen.switches import project_file, settings_files, trusts
from sofagent_tui.core.vendors.qwen.tool_list import SHELL, current_name

_LISTS = {
    "permissions.allow": "pass",
    "permissions.ask": "park",
    "permissions.deny": "refuse",
    "tools.allowed": "pass",
    "tools.exclude": "refuse",
}
_ALIASES = {
    "bash": SHELL,
    "shell": SHELL,
    "read": "read_file",
    "write": "write_file",
    "grep": "grep_search",
    "search_files": "grep_search",
    "find_files": "glob",
    "list_files": "list_directory",
    "read_folder": "list_directory",
    "todo_list": "todo_write",
    "goal": "get_goal",
}
_FAMILIES = {
    SHELL: [SHELL, "monitor"],
    "read_file": ["read_file", "zoom_image", "grep_search", "glob", "list_directory"],
    "edit": ["edit", "write_file", "notebook_edit"],
}
"""A rule for the first tool covers them all."""
_GUARDED = (".git", ".qwen")


def offers(places: Places) -> Iterator[Offer]:
    qwen, mode = Qwen(places), None
    untrusted = None if trusts(qwen) else say("{agent} does not trust this project", agent=qwen.title)
    for file in dict.fromkeys(settings_files(qwen)):
        in_project = file == project_file(qwen) != qwen.file
        source = Source("qwen", file, places.repo, untrusted) if in_project else Source("qwen", file)
        settings = Document(file).get()
        for key, action in _LISTS.items():
            for entry in filter(str.strip, source.texts(settings, key)):
                yield from _permission(source, entry.strip(), action)
        for server in source.texts(settings, "mcp.excluded"):
            yield source.offer(f"mcp.excluded: {server}", "refuse", tool=_tool(f"mcp__{server}"))
        mode = mode if source.ignored else inner(settings, "tools").get("approvalMode", mode)
        for folder in source.texts(settings, "context.includeDirectories"):
            editable = mode in ("auto-edit", "yolo")
            yield from source.folder(f"includeDirectories: {folder}", folder, editable, _GUARDED)


def _permission(source: Source, text: str, action: str) -> Iterator[Offer]:
    match = re.fullmatch(r"(mcp__[\w.-]*\*?|\w+) *(?:\((.*)\))?", text)
    if not match or not text.isprintable():
        named = _tool("".join(re.findall(r"^[\w-]+", text)))
        reach = Reach(_FAMILIES.get(named, [named.removesuffix("*") + "*"]))
        yield source.inexact(text, action, say("it is not of the form Tool or Tool(pattern)"), reach)
        return
    tool, pattern = _tool(match[1]), match[2]
    tools = _FAMILIES.get(tool, [tool])
    if action == "pass" and not (tool.startswith("mcp__") or _is_its_spelling(match[1])):
        yield source.skip(text, say("{agent} does not follow this rule", agent="Qwen Code"))
    elif not pattern or pattern == "*" and tool in _FAMILIES[SHELL]:
        yield source.offer(text, action, tool=one_or_all(tools))
    elif tool in _FAMILIES[SHELL]:
        yield source.command(text, action, tools, pattern, exact=False)
    elif tool in _FAMILIES["read_file"] + _FAMILIES["edit"]:
        yield from _on_files(source, text, action, tools, pattern)
    elif tool == "web_fetch" and re.fullmatch(r"[\w.-]+", host := pattern.removeprefix("domain:").strip()):
        yield from (source.domain(text, action, tool, each) for each in (host, f"*.{host}"))
    elif action == "park":
        yield source.offer(text, action, tool=tool)
    else:
        why_not = say("our rules cannot match the arguments of {tool}", tool=tool)
        yield source.inexact(text, action, why_not, Reach(tools))


def _tool(name: str) -> str:
    """A tool as its hook names it. Rules may also say `WriteFile`, `WriteFileTool` or `Write`."""
    if name.startswith("mcp__"):
        whole_server = name.count("__") == 1 and not name.endswith("*")
        return name.replace(".", "_") + ("__*" if whole_server else "")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.removesuffix("Tool")).lower()
    return current_name(_ALIASES.get(words, words))


def _is_its_spelling(name: str) -> bool:
    """Qwen takes a tool's id, or a name in capitalised words. To it, `bash` or `BASH` names nothing."""
    return bool(re.fullmatch(r"(?:[A-Z][a-z]+)+", name)) or name.islower() and name not in _ALIASES


def _on_files(source: Source, text: str, action: str, tools: list[str], pattern: str) -> Iterator[Offer]:
    """Qwen spells the root `//`. Any other path starts at the folder in which it was started."""
    rooted = pattern.startswith(("//", "~/"))
    path = pattern.removeprefix("./").removeprefix("/")
    # A pattern of ours that matches a folder covers all in it. Qwen's does so only if it ends in `**`.
    reaches_further = not re.search(r"(?:^|/)\*\*$|\.\w+$", path)
    if re.search(r"[{(!$]|\.\./", path) or action == "pass" and reaches_further:
        why_not = say("our rules cannot spell its conditions")
        yield source.inexact(text, action, why_not, Reach([*tools, *_FAMILIES[SHELL]]))
    elif action == "pass":
        yield source.offer(text, action, tool=one_or_all(tools), path=path if rooted else f"./{path}")
    else:
        path, changes = path if rooted else f"**/{path}", tools[0] in _FAMILIES["edit"]
        # Qwen holds commands to these rules too. Those only park, as do searches, which may skip the file.
        direct = tools if changes else tools[:2]
        yield source.offer(text, action, tool=one_or_all(direct), path=path)
        others = [*tools[len(direct) :], *_FAMILIES[SHELL]]
        yield source.offer(text, "park", tool=others, path=path, effect=CHANGING if changes else None)
