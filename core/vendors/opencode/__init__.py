"""OpenCode."""

from sofagent_tui.core.vendors.vendor import Vendor

DATA = ".local/share/opencode"
SETTINGS = ("opencode.json", "opencode.jsonc")
_CODE = ("plugin", "plugins", "tool", "tools", "node_modules", "package.json")
"""What it runs in its own process, beside our plugin."""

VENDOR = Vendor(
    name="opencode",
    title="OpenCode",
    programs=("opencode",),
    folder=".config/opencode",
    project_folder=".opencode",
    data_folders=(DATA,),
    hook_files=(*SETTINGS, "config.json", "config", "tui.json", "tui.jsonc", *_CODE),
    hook_files_beside=(*SETTINGS, ".cache/opencode/packages", ".cache/opencode/bin"),
    steered_by=("tui.json", "tui.jsonc"),
    # The database holds the tokens of its own accounts, beside the sessions.
    logins=("auth.json", "mcp-auth.json", "opencode.db", "opencode.db-wal"),
    managed=("/etc/opencode", "/Library/Application Support/opencode"),
    instructions=("AGENTS.md", "CLAUDE.md", "CONTEXT.md"),
    lists_instructions=True,
    notes=("plans",),
    references=("tool-output", "skill", "skills"),
    scratch=("opencode",),
    # It loads these as well as `folder`, and not in its place.
    file_variables=("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_TUI_CONFIG"),
    imports_rules=True,
    ids_start_alike=True,
    has_steering=True,
    has_window=True,
    has_transcripts=True,
)
