"""Tells the server of an MCP tool. Copilot CLI joins the two names with a dash, which either may hold."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.copilot import VENDOR
from sofagent_tui.core.vendors.copilot.session_files import wait_until_written
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.window import entries_with, transcript_end

_BUILT_IN = ("github-mcp-server", "githubiq")


def by_settings(tool: str, cwd: str) -> str | None:
    """`mcp__server__tool`, if exactly one server in the user's or the project's settings fits."""
    fitting = [server for server in set(_servers(cwd)) if tool.startswith(f"{spelt(server)}-")]
    return f"mcp__{fitting[0]}__{tool[len(fitting[0]) + 1 :]}" if len(fitting) == 1 else None


def by_transcript(tool: str, transcript: str) -> str | None:
    """The same for any server, such as a plugin's. At a tool's first call it may take a moment."""

    def starts() -> list[dict[str, Any]]:
        entries = entries_with(transcript_end(transcript), f'"toolName":"{tool}"')
        return [inner(each, "data") for each in entries if each.get("type") == "tool.execution_start"]

    wait_until_written(transcript, lambda: bool(starts()))
    return next(map(named_in, starts()), None)


def named_in(started: dict[str, Any]) -> str | None:
    server, tool = text(started, "mcpServerName"), text(started, "mcpToolName")
    return f"mcp__{server}__{spelt(tool)}" if server and tool else None


def spelt(name: str) -> str:
    """A server's or a tool's name as it stands in the name that the model calls."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _servers(cwd: str) -> Iterator[str]:
    yield from _BUILT_IN
    own = Path(VENDOR.locate(VENDOR.folder, os.path.expanduser("~")), "mcp-config.json")
    folders = Path(cwd), *Path(cwd).parents
    for file in own, *(folder / name for folder in folders for name in (".mcp.json", ".github/mcp.json")):
        with contextlib.suppress(*EXPECTED, ValueError):
            settings = Document(file).get()
            yield from inner(settings, "mcpServers") or settings
