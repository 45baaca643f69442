"""Codex."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="codex",
    title="Codex",
    programs=("codex",),
    folder=".codex",
    hook_files=("hooks.json", "config.toml", "*.config.toml"),
    logins=("auth.json", ".credentials.json"),
    managed=("/etc/codex",),
    instructions=("AGENTS.md",),
    notes=("memories",),
    references=("skills", "plugins"),
    folder_variable="CODEX_HOME",
    recognises=lambda payload: "turn_id" in payload,
)
