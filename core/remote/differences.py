"""A followed value travels as its difference from the last one, so that a large call is sent only once."""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.mcp.pipes import MAX_LINE
from sofagent_tui.core.remote.wire import Malformed


def difference(old: Any, new: Any) -> dict[str, Any]:
    """In a list, an item that the old one has too becomes its place there, and any other a list of one."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return {"keys": {key: difference(old[key], item) for key, item in new.items() if item != old[key]}}
    if isinstance(old, list) and isinstance(new, list):
        places = {json.dumps(item): place for place, item in enumerate(old)}
        return {"items": [places.pop(json.dumps(item), [item]) for item in new]}
    return {"value": new}


def patched(old: Any, change: Any) -> Any:
    """The new value. It may be no larger than one that could have been sent whole."""
    try:
        new = _patched(old, change)
    except (TypeError, LookupError, AttributeError):
        raise Malformed("a difference does not fit the last value") from None
    if len(json.dumps(new, ensure_ascii=False)) > MAX_LINE:
        raise Malformed(f"a value is larger than {MAX_LINE >> 20} MB")
    return new


def _patched(old: Any, change: Any) -> Any:
    if "keys" in change:
        return {**old, **{key: _patched(old[key], inner) for key, inner in change["keys"].items()}}
    if "items" in change:
        unused = dict(enumerate(old))
        return [item[0] if isinstance(item, list) else unused.pop(item) for item in change["items"]]
    return change["value"]
