"""Codex."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="codex",
    title="Codex",
    programs=("codex",),
    folder=".codex",
    hook_files=("hooks.json", "config.toml", "*.config.toml", ".env"),
    logins=("auth.json", ".credentials.json", "secrets", ".env"),
    managed=("/etc/codex",),
    has_transcripts=True,
    instructions=("AGENTS.md",),
    lists_instructions=True,
    notes=("memories",),
    references=("skills", "plugins"),
    imports_rules=True,
    folder_variable="CODEX_HOME",
    ids_start_alike=True,
    has_steering=True,
    recognises=lambda payload: "turn_id" in payload,
)
