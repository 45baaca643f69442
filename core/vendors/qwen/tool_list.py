"""What each of Qwen Code's built-in tools does. Its MCP tools are already named `mcp__server__tool`.

Left unknown, as their work outlasts the session, leaves the machine or is a script of their own:
`cron_create`, `create_sub_session`, `workflow`, `artifact`, `image_gen`, `read_mcp_resource`, `save_memory`,
`team_plan_approval`, and the `omni_` tools for media.
"""

from __future__ import annotations

from typing import Any

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.vendors import tools
from sofagent_tui.core.vendors.call import Effects

SHELL = "run_shell_command"
_RENAMED = {"search_file_content": "grep_search", "replace": "edit", "task": "agent"}
_INERT = (
    "ask_user_question", "enter_plan_mode", "exit_plan_mode", "todo_write", "skill", "tool_search",
    "get_goal", "update_goal", "propose_goal", "structured_output", "report_findings", "record_artifact",
    "record_source", "list_agents", "task_create", "task_update", "task_list", "task_stop", "team_create",
    "team_delete", "request_shutdown", "cron_list", "cron_delete", "loop_wakeup", "enter_worktree",
    "omni_recall_media_memory",
    # These two only call other tools, and each such call comes through the gate.
    "tool_call", "exec",
)  # fmt: skip
_ESCAPED = r"""\\([ \t()\[\]{};|*?$`'"#&<>!~,])"""


def current_name(tool: str) -> str:
    return _RENAMED.get(tool, tool)


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    found = _effects(current_name(tool), arguments)
    return found._replace(
        reads=_with_unescaped(found.reads),
        searches=_with_unescaped(found.searches),
        lists=_with_unescaped(found.lists),
        writes=_with_unescaped(found.writes),
    )


def _effects(tool: str, arguments: dict[str, Any]) -> Effects:
    if tool in ("web_search", "web_fetch"):
        return tools.read_web(tool, arguments)
    purpose, path = text(arguments, "description") or "", text(arguments, "file_path")
    if tool in (SHELL, "monitor") and (command := text(arguments, "command")):
        folder = text(arguments, "directory")
        return Effects("shell", command, folder=folder, purpose=purpose, remarks=("description",))
    if tool in ("read_file", "zoom_image", "display_image") and path:
        return tools.read_file(path)
    if tool == "write_file" and path:
        return tools.write_file(path, arguments)
    if tool == "edit" and path:
        return tools.edit_file(path, [arguments])
    if tool == "notebook_edit" and (notebook := text(arguments, "notebook_path")):
        return Effects("files", writes=tools.possible_paths(notebook), contents=("new_source",))
    if tool == "grep_search":
        return tools.look_in(arguments.get("path"), [arguments.get("glob")], content=True)
    if tool in ("glob", "list_directory"):
        return tools.look_in(arguments.get("path"), [arguments.get("pattern")])
    if tool == "lsp":
        source = text(arguments, "filePath")
        return tools.read_file(source) if source else tools.look_in(None)
    if _is_housekeeping(tool, arguments):
        return Effects("inert", purpose=purpose)
    return tools.unknown_tool(tool, arguments)


def _is_housekeeping(tool: str, arguments: dict[str, Any]) -> bool:
    """Whether a call only arranges the agent's own work. Whatever follows from it comes through the gate."""
    if tool == "agent":
        # A subagent's calls name its parent's folder, wherever it has been told to work.
        return not arguments.get("working_dir")
    if tool == "send_message":
        # Any name may be that of another session, which need not be gated. `*` is its own team.
        return arguments.get("to") in (None, "", "*")
    if tool == "exit_worktree":
        return arguments.get("action") == "keep"
    return tool in _INERT


def _with_unescaped(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Qwen takes `a\\ b` for `a b`. In an editor's session, it does so after the hook has seen the path."""
    if not any("\\" in path for path in paths):
        return paths
    import re

    return tuple(dict.fromkeys([*paths, *(re.sub(_ESCAPED, r"\1", path) for path in paths)]))
