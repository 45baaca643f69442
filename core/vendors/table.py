"""The table of vendors, and the way from a vendor's name to its parts."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from sofagent_tui.core.vendors.call import Call, Effects
from sofagent_tui.core.vendors.tools import unknown_tool
from sofagent_tui.core.vendors.vendor import Vendor

if TYPE_CHECKING:
    from sofagent_tui.core.vendors.adapting import Adapter

_FOLDERS = (
    "claude",
    "codex",
    "gemini",
    "qwen",
    "cursor",
    "copilot",
    "openclaw",
    "opencode",
)


def vendor_module(*names: str) -> ModuleType:
    """Loads a vendor's folder, or a file in it, such as `("claude", "installer")`."""
    name = ".".join(("sofagent_tui.core.vendors", *names))
    __import__(name)
    return sys.modules[name]


VENDORS: dict[str, Vendor] = {name: vendor_module(name).VENDOR for name in _FOLDERS}


def adapter(vendor: str) -> "Adapter":
    return cast("Adapter", vendor_module(vendor, "adapter"))


def sender(payload: dict[str, Any], route: str) -> str:
    """Whose payload this is, given the vendor for which the hook was installed.

    Cursor runs Claude Code's hooks, and others import them. A reply in the wrong form would let a call run.
    A newer agent may copy an older one's keys, so the last in the table that recognises the payload wins.
    """
    possible = (each for each in reversed(VENDORS.values()) if route in (each.runs_hooks_of or (route,)))
    return next((vendor.name for vendor in possible if vendor.recognises(payload)), route)


def effects_of(call: Call) -> Effects:
    """What a call would do, by its vendor's list of tools."""
    # Scripts that use `ask` name their tools as Claude Code does.
    vendor = "claude" if call.vendor == "script" else call.vendor
    if vendor in VENDORS and not call.remote:
        return adapter(vendor).effects(call.tool, call.input)
    return unknown_tool(call.tool, call.input)
