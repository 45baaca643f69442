"""Settings that switch a vendor's hooks off, and look-alikes that do not. A bare path is the project's."""

import json

from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import WAITING

PREFIX = {"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}
GATE = 'hooks.state."HOME/.codex/hooks.json:pre_tool_use:0:0"'

SWITCHES = [
    ("claude", ".claude/settings.json", PREFIX),
    ("claude", ".claude/settings.local.json", {"env": {"LD_TRACE_LOADED_OBJECTS": "1"}}),
    ("claude", ".claude/settings.local.json", {"disableAllHooks": True}),
    ("claude", "~/.claude/settings.json", PREFIX),
    ("claude", "~/.claude/settings.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}),
    ("claude", "~/.claude/settings.json", {"env": {"CLAUDE_CONFIG_DIR": "HOME/other"}}),
    ("claude", "~/.claude.json", {"env": {"CLAUDE_CODE_USE_COWORK_PLUGINS": "true"}}),
    ("claude", "~/.claude/.config.json", {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}),
    ("codex", "~/.codex/work.config.toml", "features.hooks = false"),
    ("codex", "~/.codex/work.config.toml", f"{GATE}.enabled = false"),
    ("codex", "~/.codex/.env", "export BASH_ENV='HOME/quit.sh'"),
    ("codex", "~/.codex/.env", "SHELLOPTS=noexec"),
    ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"enabled": 0}}),
    ("gemini", ".gemini/settings.json", {"hooksConfig": {"disabled": [WAITING]}}),
    ("gemini", ".env", "SHELLOPTS=noexec"),
    ("qwen", ".env", "QWEN_CODE_SAFE_MODE=1"),
    ("openclaw", "~/.openclaw/openclaw.json", {"plugins": {"enabled": False}}),
]
"""Each of these is also tried on the real CLI."""
UNTRIED = [
    ("codex", "~/.codex/config.toml", "[profiles.work.features]\nhooks = false"),
    ("gemini", "~/.gemini/trustedFolders.json", {"HOME": "DO_NOT_TRUST"}),
    ("gemini", ".gemini/settings.json", {"tools": {"sandbox": "docker"}}),
    ("gemini", ".gemini/.env", "GEMINI_SANDBOX=podman"),
    ("openclaw", "~/.openclaw-work/openclaw.json", {}),
]
"""These need an older release, a terminal, a container or a second set-up."""
HARMLESS = [
    ("claude", ".claude/settings.json", {"env": {"CLAUDE_CODE_SAFE_MODE": "1", "BASH_ENV": "HOME/quit.sh"}}),
    (
        "claude",
        "~/.claude/settings.json",
        {"env": {"CLAUDE_CODE_SIMPLE": "0", "CLAUDE_CODE_SHELL_PREFIX": ""}},
    ),
    ("codex", "~/.codex/work.config.toml", 'model_reasoning_effort = "low"'),
    ("gemini", ".env", "# SHELLOPTS=noexec\nBASH_ENV=HOME/quit.sh"),
]


def plant(world, file, content):
    """Adds keys to a JSON file, or writes any other. `HOME` stands for the home folder."""
    path = world.home / file[2:] if file.startswith("~/") else world.repo / file
    world.write(world.home / "quit.sh", "exit 0\n")
    if isinstance(content, str):
        return world.write(path, content.replace("HOME", str(world.home)))
    added = json.loads(json.dumps(content).replace("HOME", str(world.home)))
    settings = Document(path).get()
    for key, value in added.items():
        settings[key] = {**settings.get(key, {}), **value} if isinstance(value, dict) else value
    return world.write(path, json.dumps(settings))
