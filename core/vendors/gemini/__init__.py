"""Gemini CLI."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="gemini",
    title="Gemini CLI",
    programs=("gemini",),
    folder=".gemini",
    hook_files=("settings.json", "policies", "trustedFolders.json", ".env"),
    logins=(
        "oauth_creds.json",
        "gemini-credentials.json",
        "mcp-oauth-tokens.json",
        "a2a-oauth-tokens.json",
        ".env",
    ),
    managed=("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
    has_transcripts=True,
    instructions=("GEMINI.md",),
    lists_instructions=True,
    notes=("tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory"),
    references=("skills", "tmp/*/tool-outputs"),
    imports_rules=True,
    has_steering=True,
    has_window=True,
    home_variable="GEMINI_CLI_HOME",
    file_variables=(
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
    ),
    recognises=lambda payload: payload.get("hook_event_name") in ("BeforeTool", "AfterTool", "AfterAgent"),
)
