"""Whether sofagent would accept the signature of its `config.yml`. If not, it blocks every commit."""

from __future__ import annotations

import hmac
import re
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.sofagent.formulas import config_signature
from sofagent_tui.core.sofagent.history_files import read_keys

_READ_OTHERWISE = (
    r"(?mi)(?:[:,-] |\[)[-+]?(?:yes|no|on|off|0\d+|\d[\d.]*[_:e][\d_:.+-]+|\d{4}-\d\d?-\d\d?[^\n]*)"
    r"[ \t\r]*(?:[,\]}]|$)"
)
"""Plain values that sofagent's YAML 1.2 reads as something else than our YAML 1.1 does."""


def is_checkable(path: Path) -> bool:
    return not re.search(_READ_OTHERWISE, re.sub(r"(?m)(?:^|\s)#.*", "", read_text(path)))


def why_refused(places: Places, path: Path) -> str | None:
    """Why sofagent refuses a signed file. None for a file that is unsigned, or whose signature holds."""
    from sofagent_tui.core.files.yamlfile import read_yaml

    data = read_yaml(path).data
    if not isinstance(data, dict) or "signature" not in data:
        return None
    if not (keys := read_keys(places).signing):
        return say("config.yml is signed, but sofagent's key is missing")
    signature = str(data.pop("signature")).encode()
    if any(hmac.compare_digest(config_signature(key, _as_json(data)).encode(), signature) for key in keys):
        return None
    return say("config.yml was changed after it was signed") if is_checkable(path) else None


def _as_json(value: Any) -> Any:
    """A YAML value as JavaScript holds it: keys are texts, and 1.0 is 1."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float | None) else str(value)
