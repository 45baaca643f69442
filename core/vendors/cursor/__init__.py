"""Cursor."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="cursor",
    title="Cursor",
    programs=("cursor", "cursor-agent"),
    folder=".cursor",
    hook_files=("hooks.json",),
    logins=("auth.json",),
    logins_beside=(".config/cursor/auth.json",),
    managed=("/etc/cursor", "/Library/Application Support/Cursor/hooks.json"),
    instructions=("AGENTS.md", ".cursorrules"),
    lists_instructions=True,
    recognises=lambda payload: "cursor_version" in payload,
)
