"""Every command: its module in this folder, and its line in `--help`.

The module has a function `add_<command>(parser)`, which adds the arguments and sets `run`.
"""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say

COMMANDS: dict[str, tuple[str, str]] = {
    "demo": ("demo", say("open the panel on a throw-away workspace with scripted agents")),
    "setup": ("setup", say("connect your agents step by step, up to a test call")),
    "connect": ("connect", say("add our hook to an agent's settings, or to this git repository")),
    "disconnect": ("connect", say("remove that hook again")),
    "hook": ("ask", say("the gate, as an agent runs it: a payload in, a reply out")),
    "mcp": ("mcp", say("the gate, as a proxy before an MCP server")),
    "ask": ("ask", say("the gate, for any script: exits 0 only if the call may run")),
    "calls": ("calls", say("list the calls that are parked")),
    "approve": ("calls", say("let one parked call run")),
    "deny": ("calls", say("deny one parked call")),
    "waive": ("waivers", say("approve a call, and calls like it for a while")),
    "waivers": ("waivers", say("list the waivers in force")),
    "revoke": ("waivers", say("end a waiver")),
    "halt": ("calls", say("deny every call until resumed")),
    "resume": ("calls", say("end a halt")),
    "profile": ("profile", say("show or choose the profile, which decides what parks")),
    "rules": ("rules", say("list the policy's rules, or import an agent's own")),
    "explain": ("explain", say("say what the gate would do with a command, and why")),
    "checkpoints": ("undo", say("list this workspace's checkpoints")),
    "changes": ("undo", say("list what differs from a checkpoint")),
    "undo": ("undo", say("put files back as a checkpoint has them")),
    "hosts": ("hosts", say("list the other hosts, and whether they can be reached")),
    "serve": ("hosts", say("answer a panel on another machine, on stdin and stdout")),
    "tasks": ("feed", say("list task-log records")),
    "notices": ("feed", say("list notices")),
    "loop": ("loop", say("show sofagent's schedules, failure ledger, skill scores and A/B results")),
    "sessions": ("sessions", say("list the sessions, or message, answer, stop or resume one")),
    "status": ("status", say("print one line for a status bar")),
    "agents": ("agents", say("list the agents seen, and whether they live")),
    "projects": ("projects", say("list the projects that agents have worked in")),
    "usage": ("usage", say("show tokens and cost by day, project, model or session")),
    "audits": ("audits", say("list audit reports")),
    "audit": ("audit", say("audit a commit, a range or the staged changes")),
    "report": ("report", say("write this project's report on a period, as Markdown, HTML or CSV")),
    "findings": ("findings", say("waive an audit finding")),
    "config": ("findings", say("accept a changed sofagent config.yml")),
    "verify": ("audits", say("check the evidence chains")),
    "doctor": ("doctor", say("run the health checks")),
    "think": ("think", say("list and change the lessons in think.md")),
    "hub": ("hub", say("list, check, deploy and roll back workflow templates")),
    "completion": ("completion", say("print the completion script for bash, zsh or fish")),
}
ON_HOSTS = (
    *("calls", "approve", "deny", "waive", "waivers", "revoke", "halt", "resume", "agents"),
    *("checkpoints", "changes", "undo", "projects", "sessions", "usage", "status"),
)
"""The commands that take `--host`. They get their node from `nodes.py`, where `gather` adds `--all-hosts`."""
NEED_A_FOLDER = ("ask", "mcp", "audit", "audits", "report", "findings", "config", "think", "hub")
"""The commands that are about the working folder, and cannot run once it has been deleted."""
