"""Tells Qwen Code's own subagents from those whose calls run no hook of ours.

Those are other programs, such as its built-in `claude-code` and `codex`, and agents in a container.
"""

import os
from pathlib import Path

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.agent_files import agents_in
from sofagent_tui.core.vendors.qwen import VENDOR

_DEFAULT = "general-purpose"
_BUILT_IN = (_DEFAULT, "explore", "fork", "review-agent", "statusline-setup")


def is_gated(kind: object, cwd: str) -> bool:
    """Whether the calls of this kind of agent surely reach us. A file can also redefine a built-in one."""
    if os.environ.get("QWEN_AGENT_EXECUTION_BACKEND", "").strip():
        return False
    name, own = str(kind or _DEFAULT).lower(), Path(VENDOR.locate(VENDOR.folder, str(Path.home())))
    folders = Path(cwd, VENDOR.folder, "agents"), own / "agents", *own.glob("extensions/*/agents")
    try:
        agents = [agent for folder in folders for file in folder.glob("*.md") for agent in agents_in(file)]
    except EXPECTED:
        # Qwen Code may read what we cannot.
        return False
    named = [agent for agent in agents if str(agent.get("name")).lower() == name]
    if any(agent.keys() & {"executor", "executionBackend"} for agent in named):
        return False
    return name in _BUILT_IN or bool(named) and name not in ("claude-code", "codex")
