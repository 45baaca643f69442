"""The command lines of AI agents. Another agent may work unasked, and need not be behind the gate."""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.meaning import Meaning, Programs, Subcommands
from sofagent_tui.core.policy.meanings.packaging import GLOBAL, LOGIN
from sofagent_tui.core.vendors.table import VENDORS

_SETTINGS = "mcp|plugin|plugins|extensions|skills|config|hooks|features"

PROGRAMS: Programs = {
    " ".join(program for vendor in VENDORS.values() for program in vendor.programs): Subcommands(
        {
            "-h|--help": "read",
            ". -v|-V|--version": "read",
            f"{_SETTINGS} list|ls|validate": "read",
            "plugin|plugins marketplace list": "read",
            "login|auth status": "read",
            f"{_SETTINGS} get": LOGIN,
            _SETTINGS: Meaning(("steer",), say("changes an agent's settings, tools or plugins")),
            "login|logout|auth|setup-token": LOGIN,
            "update|upgrade|install": GLOBAL,
            "": Meaning(("machine",), say("starts another agent, which may act without asking")),
        },
        "-pmc= --prompt= --model= --config=",
    ),
}
