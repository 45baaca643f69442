"""A call's arguments as the timeline shows them. Only their start is masked, however long they are."""

from __future__ import annotations

import json
from typing import Any

from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.secrets import mask_start
from sofagent_tui.core.calls.records import Record

SHOWN = 16_000
"""How many characters of them are shown."""
_FEW_ITEMS, _SHORT_TEXT = 8, 200
"""What is kept of each object and text even past that, as one member may say that another is a secret."""


def shown_arguments(record: Record) -> tuple[str, bool]:
    """The arguments as masked JSON, and whether they are cut."""
    clipper = _Clipper()
    start = clipper.clip(record.edited or record.call.input)
    # Only a parked call is stored unmasked. Its start may repeat a secret that only its end gives away.
    if clipper.has_cut and record.state == "parked":
        return "", True
    text = json.dumps(mask_json(start), ensure_ascii=False, indent=2)
    return text[:SHOWN], clipper.has_cut or len(text) > SHOWN


class _Clipper:
    """Copies the start of a JSON value. A secret that a cut runs through is masked before it is cut."""

    def __init__(self) -> None:
        self.has_cut, self._room = False, SHOWN

    def clip(self, value: Any) -> Any:
        self._room -= 2
        if isinstance(value, str):
            length = max(self._room, _SHORT_TEXT)
            self._room -= len(value)
            self.has_cut |= len(value) > length
            return mask_start(value, length) + "…" if len(value) > length else value
        if isinstance(value, dict):
            return dict(self._items([*value.items()]))
        return self._items(value) if isinstance(value, list | tuple) else value

    def _items(self, items: list[Any] | tuple[Any, ...]) -> list[Any]:
        kept: list[Any] = []
        for item in items:
            if self._room <= 0 and len(kept) >= _FEW_ITEMS:
                self.has_cut = True
                break
            kept.append(self.clip(item))
        return kept
