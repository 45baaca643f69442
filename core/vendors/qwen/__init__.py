"""Qwen Code."""

from typing import Any

from sofagent_tui.core.vendors.vendor import Vendor


def _is_its_own(payload: dict[str, Any]) -> bool:
    """Its payloads have Claude Code's keys, and Gemini CLI's time stamp. Only it has both, and this place."""
    transcript = f"/chats/{payload.get('session_id')}.jsonl"
    stamped = "timestamp" in payload and "permission_mode" in payload
    return stamped and str(payload.get("transcript_path")).endswith(transcript)


VENDOR = Vendor(
    name="qwen",
    title="Qwen Code",
    programs=("qwen",),
    folder=".qwen",
    # An extension brings hooks of its own, and `updates` holds the release that it runs next.
    hook_files=("settings.json", ".env", "trustedFolders.json", "extensions", "extension-store", "updates"),
    logins=(
        "oauth_creds.json",
        "mcp-oauth-tokens.json",
        "mcp-oauth-tokens-v2.json",
        "extension-secrets-v1.json",
        "extensions/*/.env",
        "extensions/*/.qwen-extension-git-credentials.json",
        "channels",
        "sessions",
        ".env",
        # Its `/auth` saves API keys in the settings, of which it keeps these copies.
        "settings.json",
        "settings.json.orig",
        "settings.json.corrupted",
    ),
    managed=("/etc/qwen-code", "/Library/Application Support/QwenCode"),
    instructions=("QWEN.md", "AGENTS.md"),
    notes=("plans", "todos", "tasks", "teams", "memories", "projects/*/memory"),
    references=("skills", "extensions", "agents", "commands", "workflows", "tmp", "projects/*/subagents"),
    folder_variable="QWEN_HOME",
    file_variables=(
        "QWEN_CODE_SYSTEM_SETTINGS_PATH",
        "QWEN_CODE_SYSTEM_DEFAULTS_PATH",
        "QWEN_CODE_TRUSTED_FOLDERS_PATH",
    ),
    recognises=_is_its_own,
    lists_instructions=True,
    imports_rules=True,
    has_steering=True,
    has_window=True,
    has_transcripts=True,
)
