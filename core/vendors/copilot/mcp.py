"""Tells the server of an MCP tool. Copilot CLI joins the two names with a dash, which either may hold."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.copilot import VENDOR
from sofagent_tui.core.vendors.installing.document import Document

_BUILT_IN = ("github-mcp-server", "githubiq")


def qualified(tool: str, cwd: str) -> str:
    """`mcp__server__tool` if exactly one known server fits. Else the name stays, and the tool is unknown."""
    fitting = {server for server in _servers(cwd) if tool.startswith(f"{spelt(server)}-")}
    if len(fitting) != 1:
        return tool
    server = fitting.pop()
    return f"mcp__{server}__{tool[len(server) + 1 :]}"


def spelt(name: str) -> str:
    """A server's or a tool's name as it stands in the name that the model calls."""
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _servers(cwd: str) -> Iterator[str]:
    yield from _BUILT_IN
    own = Path(VENDOR.locate(VENDOR.folder, os.path.expanduser("~")), "mcp-config.json")
    folders = (Path(cwd), *Path(cwd).parents) if cwd else ()
    for file in own, *(folder / name for folder in folders for name in (".mcp.json", ".github/mcp.json")):
        with contextlib.suppress(*EXPECTED, ValueError):
            settings = Document(file).get()
            yield from inner(settings, "mcpServers") or settings
