"""GitHub Copilot CLI."""

from typing import Any

from sofagent_tui.core.vendors.vendor import Vendor


def _recognises(payload: dict[str, Any]) -> bool:
    """It runs a project's hooks for Claude Code too, mostly with Claude's keys. Claude sends no time."""
    return "timestamp" in payload and (
        "sessionId" in payload or "transcript_path" not in payload or "stop_reason" in payload
    )


VENDOR = Vendor(
    name="copilot",
    title="Copilot CLI",
    programs=("copilot",),
    folder=".copilot",
    project_folder=".github/copilot",
    hook_files=(
        "hooks",
        "settings.json",
        "settings.local.json",
        "config.json",
        "permissions-config.json",
        "installed-plugins",
        "extensions",
    ),
    hook_files_beside=(".github/hooks", ".github/extensions"),
    steered_by=(
        ".github/instructions",
        ".github/agents",
        ".github/skills",
        ".github/mcp.json",
        ".github/lsp.json",
    ),
    # Its MCP servers' keys stand in their `env` and `headers`.
    logins=("config.json", "mcp-config.json", "mcp-oauth-config", "mcp-secrets"),
    logins_beside=(".config/github-copilot/apps.json", ".config/github-copilot/hosts.json"),
    managed=("/etc/github-copilot", "/Library/Application Support/GitHubCopilot"),
    instructions=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
    notes=("session-state/*/plan.md", "session-state/*/files", "session-state/*/research"),
    references=("skills", "installed-plugins", "session-state/*/checkpoints"),
    folder_variable="COPILOT_HOME",
    recognises=_recognises,
    runs_hooks_of=("claude",),
    imports_rules=True,
    dates_its_calls=True,
    has_steering=True,
    has_window=True,
    has_transcripts=True,
)
