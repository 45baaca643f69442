"""Codex."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="codex",
    title="Codex",
    programs=("codex",),
    folder=".codex",
    hook_files=("hooks.json", "config.toml"),
    logins=("auth.json",),
    managed=("/etc/codex",),
    instructions=("AGENTS.md",),
    folder_variable="CODEX_HOME",
    recognises=lambda payload: "turn_id" in payload,
)
