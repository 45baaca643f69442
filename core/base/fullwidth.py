"""The marks that a Chinese keyboard types in place of those that YAML and JSON are built from."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say

_MEANT = {"：": ":", "，": ",", "“": '"', "”": '"', "【": "[", "】": "]", "｛": "{", "｝": "}"}


def mistyped(mark: str) -> str | None:
    """What to tell someone whose file has `mark` where its plain twin belongs. None for any other."""
    if mark in ("\u3000", "\xa0"):
        return say("a full-width or no-break space stands where a plain one belongs")
    if mark not in _MEANT:
        return None
    return say("a full-width '{mark}' stands where '{meant}' belongs", mark=mark, meant=_MEANT[mark])
