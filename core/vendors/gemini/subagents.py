"""Tells Gemini CLI's local subagents from remote ones, whose calls never come through the gate.

A call names only the agent. Its kind stands in the front matter of a Markdown file in an `agents` folder.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.agent_files import agents_in
from sofagent_tui.core.vendors.gemini import VENDOR

_BUILT_IN = ("codebase_investigator", "cli_help", "generalist")
"""Its own `browser_agent` is left out, as it acts on other machines through a browser."""


def is_local(name: str, cwd: str) -> bool:
    """Whether the agent of this name surely runs here. A file can also redefine a built-in agent."""
    known = name in _BUILT_IN
    for file in _files(cwd):
        try:
            named = [agent for agent in agents_in(file) if agent.get("name") == name]
        except EXPECTED:
            # Gemini CLI may read what we cannot.
            return False
        if any(agent.keys() & {"agent_card_url", "agent_card_json"} for agent in named):
            return False
        known = known or bool(named)
    return known


def _files(cwd: str) -> Iterator[Path]:
    """The definitions of the project, the user and the user's extensions."""
    own = Path(os.environ.get(VENDOR.home_variable or "") or Path.home(), VENDOR.folder)
    for folder in Path(cwd, VENDOR.folder, "agents"), own / "agents", *own.glob("extensions/*/agents"):
        yield from folder.glob("[!_]*.md")
