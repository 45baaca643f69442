"""Desktop notifications, raised by the terminal itself, so that they also arrive over SSH."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Literal, get_args

from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.env.settings import Section

Style = Literal["auto", "off", "osc9", "osc777", "osc99"]
STYLES: tuple[Style, ...] = get_args(Style)
_TITLE = "sofagent-tui"
_LONGEST = 200
# A semicolon would start another field, and a Linux desktop reads tags and entities in a notification.
_LOOK_ALIKES = str.maketrans({";": "\uff1b", "<": "\u2039", ">": "\u203a", "&": "\uff06"})


def chosen_style(settings: Section) -> Style:
    """The setting `notifications`. YAML reads a bare `off` or `on` as false or true."""
    if isinstance(value := settings.data.get("notifications"), bool):
        return "auto" if value else "off"
    return settings.choice("notifications", STYLES, "auto")


def notification(text: str, style: Style, environment: Mapping[str, str] = os.environ) -> str:
    """The escape code that shows `text` on the desktop, or nothing if the style is `off`."""
    body = visible(text)[:_LONGEST].translate(_LOOK_ALIKES)
    codes = {
        "off": "",
        "osc9": f"\x1b]9;{_TITLE}: {body}\x1b\\",
        "osc777": f"\x1b]777;notify;{_TITLE};{body}\x1b\\",
        "osc99": f"\x1b]99;;{_TITLE}: {body}\x1b\\",
    }
    code = codes[_style_of_terminal(environment) if style == "auto" else style]
    if code and environment.get("TMUX"):
        return "\x1bPtmux;" + code.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return code


def _style_of_terminal(environment: Mapping[str, str]) -> Style:
    """One code only, as a terminal that knows several would show each. Most know OSC 9."""
    term = environment.get("TERM", "")
    if term == "linux" or term.startswith("vt"):
        return "off"  # They would print the text.
    if "kitty" in term:
        return "osc99"
    return "osc777" if term.startswith(("foot", "rxvt")) or "VTE_VERSION" in environment else "osc9"
