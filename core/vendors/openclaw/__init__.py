"""OpenClaw."""

from sofagent_tui.core.vendors.vendor import Vendor

VENDOR = Vendor(
    name="openclaw",
    title="OpenClaw",
    programs=("openclaw",),
    folder=".openclaw",
    hook_files=("openclaw.json", "extensions"),
    logins=("credentials", "state", "secrets.json", ".env", "agents/*/agent"),
    managed=(),
    instructions=("AGENTS.md",),
    lists_instructions=True,
    folder_variable="OPENCLAW_STATE_DIR",
    home_variable="OPENCLAW_HOME",
    file_variables=("OPENCLAW_CONFIG_PATH",),
)
