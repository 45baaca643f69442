"""Gemini CLI."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="gemini",
    title="Gemini CLI",
    programs=("gemini",),
    folder=".gemini",
    hook_files=("settings.json", "policies"),
    logins=("oauth_creds.json",),
    managed=("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
    instructions=("GEMINI.md",),
    home_variable="GEMINI_CLI_HOME",
    file_variables=("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
    recognises=lambda payload: payload.get("hook_event_name") in ("BeforeTool", "AfterTool", "AfterAgent"),
)
