"""Copilot CLI's tools: what each is called here, what its arguments are, and what it does."""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.base.fields import required_object, text
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Effects

PATCH = "input"
"""The key under which a patch is kept. Copilot sends it as bare text."""
_INERT = (
    "read_bash", "stop_bash", "list_bash", "read_powershell", "stop_powershell", "list_powershell",
    "task", "read_agent", "write_agent", "list_agents", "search_code_subagent", "execution_subagent",
    "exit_plan_mode", "task_complete", "update_todo", "report_intent", "skill",
    "fetch_copilot_cli_documentation", "get_context_remaining", "session_history", "new_context",
    "context_board", "read_inbox", "send_inbox", "read_memories", "submit_security_review_scope",
    # The session's own to-do database, in which Copilot blocks ATTACH, and a read-only index of past ones.
    "sql", "session_store_sql",
)  # fmt: skip
_ALIASES = {"rg": "grep"}
"""Some models are offered the same tool under another name."""
_WEB = ("web_fetch", "web_search", "semantic_code_search", "lexical_code_search")
_EDITOR_COMMANDS = {"view": "view", "create": "create", "str_replace": "edit", "insert": "edit"}
"""What `str_replace_editor` does, by the tool that does the same."""


def name_of(tool: str, cwd: str, transcript: str) -> str:
    """An MCP tool gets the name that it has with the other vendors, so that one rule covers it."""
    if "-" not in tool:
        return _ALIASES.get(tool, tool)
    from sofagent_tui.core.vendors.copilot import mcp

    return mcp.by_settings(tool, cwd) or mcp.by_transcript(tool, transcript) or tool


def call_started(started: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The tool and the arguments in a transcript's `tool.execution_start`, as the hook has them."""
    from sofagent_tui.core.vendors.copilot import mcp

    tool = text(started, "toolName") or "?"
    try:
        arguments = arguments_of(tool, started, "arguments")
    except UserError:
        arguments = {}
    return mcp.named_in(started) or _ALIASES.get(tool, tool), arguments


def arguments_of(tool: str, values: dict[str, Any], key: str) -> dict[str, Any]:
    """The arguments at `key`, which are an object, its JSON text, or a patch."""
    if (given := text(values, key)) is None:
        return required_object(values, key)
    is_patch = tool == "apply_patch" and not given.lstrip().startswith("{")
    return {PATCH: given} if is_patch else parse_object(given, key)


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    purpose, path = text(arguments, "description") or "", text(arguments, "path")
    if tool == "bash" and (command := text(arguments, "command")):
        return Effects("shell", command, purpose=purpose, remarks=("description",))
    does = _EDITOR_COMMANDS.get(text(arguments, "command") or "") if tool == "str_replace_editor" else tool
    if does == "view" and path:
        return tools.read_file(path)
    if does == "create" and path:
        return tools.write_file(path, arguments, "file_text")
    if does == "edit" and path:
        return tools.edit_file(path, [arguments], "old_str", "new_str")
    if tool == "apply_patch" and len(keys := [key for key in (PATCH, "patch") if text(arguments, key)]) == 1:
        return tools.apply_patch(arguments[keys[0]], keys[0])
    if tool in ("grep", "glob"):
        return _search(tool, arguments)
    if tool == "lsp" and arguments.get("operation") != "rename" and (source := text(arguments, "file")):
        return tools.read_file(source)
    if tool in _WEB:
        return tools.read_web(tool, arguments)
    if tool == "ask_user":
        return Effects("inert", purpose=text(arguments, "question") or text(arguments, "message") or "")
    if tool in _INERT or tool == "manage_schedule" and arguments.get("action") in ("list", "stop", "wakeup"):
        return Effects("inert", purpose=purpose)
    return tools.unknown_tool(tool, arguments)


def _search(tool: str, arguments: dict[str, Any]) -> Effects:
    """`paths` is one folder or a list. Copilot also takes `path`, which its schema does not mention."""
    paths, content = arguments.get("paths"), tool == "grep"
    folders = (paths or [None]) if isinstance(paths, list) else [paths]
    if (path := arguments.get("path")) is not None:
        folders = [path] if paths is None else [*folders, path]
    each = [tools.look_in(one, [arguments.get("glob" if content else "pattern")], content) for one in folders]
    return Effects(
        "files" if all(found.kind == "files" for found in each) else "other",
        searches=tuple(folder for found in each for folder in found.searches),
        lists=tuple(folder for found in each for folder in found.lists),
        globs=each[0].globs,
    )
