"""Remembers how far a long check has come, so that a panel, and the next one, reads only what is new."""

from __future__ import annotations

import contextlib
import json
import time
from typing import Any

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.writing import write_atomic

Mark = dict[str, Any]
"""JSON that only its own check understands. An empty one has everything checked."""
UNUSABLE = LookupError, TypeError, ValueError, AttributeError
"""What a check may meet in a mark that was damaged, or that another release wrote."""
_FOLDER = "checked"


def mark_file(home: Home, check: str) -> str:
    return home.path(_FOLDER, f"{check}.json")


def read_mark(home: Home, check: str) -> Mark:
    try:
        return read_object(mark_file(home, check))
    except EXPECTED:
        return {}


def save_mark(home: Home, check: str, mark: Mark) -> None:
    """If it cannot be saved, the next panel only has more to read."""
    with contextlib.suppress(*EXPECTED):
        home.make(_FOLDER)
        write_atomic(mark_file(home, check), json.dumps(mark).encode(), 0o600)


def is_recent(checked_at: float) -> bool:
    """Whether a check of everything can still be built on. Damage on the disk announces itself to nobody."""
    return 0 <= time.time() - checked_at < DAY
