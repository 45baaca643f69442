"""Claude Code."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="claude",
    title="Claude Code",
    programs=("claude",),
    folder=".claude",
    hook_files=("settings.json", "settings.local.json", ".config.json", ".claude.json"),
    hook_files_beside=(".claude.json",),
    logins=(".credentials.json",),
    managed=("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    has_transcripts=True,
    instructions=("CLAUDE.md", "CLAUDE.local.md"),
    lists_instructions=True,
    notes=("plans", "todos", "tasks", "teams", "projects/*/memory", "agent-memory"),
    references=("skills", "plugins", "agents", "commands", "projects/*/*/tool-results"),
    scratch=("claude", "claude-*"),
    folder_variable="CLAUDE_CONFIG_DIR",
    imports_rules=True,
    asks_about_edits=True,
    has_steering=True,
    has_window=True,
)
