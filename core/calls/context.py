"""What helps to judge a call by eye: what came before it, and the file that it would overwrite."""

from __future__ import annotations

import os

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.calls import records
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Change


def before(store: Store, record: Record, count: int = 15) -> list[Record]:
    where = "vendor = ? AND session = ? AND seq < ?"
    return records.select(store, where, (record.call.vendor, record.call.session, record.seq), count)


def overwritten(record: Record, change: Change) -> str | None:
    """The text that a whole-file write would replace: empty for a new file, None if it cannot be read."""
    path = os.path.join(record.call.cwd, os.path.expanduser(change.path))
    try:
        return decode(read_bytes(path, MB), path)
    except FileNotFoundError:
        return ""
    except (*EXPECTED, ValueError):
        return None
