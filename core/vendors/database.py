"""Reads the sessions of a vendor that keeps them all in one SQLite file.

A session's transcript is then named as if it lay inside that file: `…/opencode.db/<session>`.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError

_BUSY_SECONDS = 2


class Queries(NamedTuple):
    """A vendor's SQL. All but the first take `:session`. A record is a row, with the JSON of its `data`."""

    sessions: str
    """The id of every session."""
    state: str
    """When the session last changed, in seconds, and any further columns that change with it."""
    replies: str
    """The records for `usages` whose `position` is `:start` or more. A record moves on when it changes."""
    steps: str
    """The records for `happenings` with a `position` from `:start` to before `:end`, in no order."""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def rows(self, sql: str, **values: object) -> Iterator[sqlite3.Row]:
        return self._connection.execute(sql, values)

    def records(self, sql: str, **values: object) -> Iterator[tuple[int, dict[str, Any] | None]]:
        """Each row's position and record. One whose `data` is damaged has none."""
        for row in self.rows(sql, **values):
            try:
                record = {**json.loads(row["data"]), **dict(row)}
            except (ValueError, TypeError, RecursionError):
                record = None
            yield row["position"], record


@contextlib.contextmanager
def opened(file: str) -> Iterator[Database]:
    """The vendor's database, only for reading. Whatever goes wrong with it is a `FileError`."""
    address = f"file:{quote(os.fsencode(file))}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield Database(connection)
    except (sqlite3.Error, UnicodeEncodeError) as error:
        raise FileError(file, say("its sessions cannot be read: {cause}", cause=str(error))) from None
