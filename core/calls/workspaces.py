"""Remembers where agents have worked, for longer than their calls and sessions are kept.

No call writes here. The hourly pruning copies what is new, and a reader adds the calls since then.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sofagent_tui.core.calls.records import BY_AN_AGENT
from sofagent_tui.core.store import Store

_NEW_CALLS = (
    "SELECT workspace, project, asked_at, max(seq) FROM calls"
    " WHERE seq > (SELECT coalesce(max(last_call), 0) FROM workspaces)"
    f" AND {BY_AN_AGENT} GROUP BY workspace"
)


class Visit(NamedTuple):
    """The last time that somebody worked in a checkout or a plain folder."""

    folder: str
    project: str | None
    last_seen: float
    last_call: int = 0


def visits(store: Store) -> list[Visit]:
    """Every folder in which a call was made or that was remembered. One may be listed twice."""
    sql = f"SELECT folder, project, last_seen, last_call FROM workspaces UNION ALL {_NEW_CALLS}"
    return [Visit(*row) for row in store.rows(sql)]


def remember(store: Store, sessions: Iterable[tuple[str, float]]) -> None:
    """Copies the folders of the newest calls, and those of `sessions`, each with its time."""
    with store.writing(durable=False) as db:
        found = [*map(tuple, db.execute(_NEW_CALLS)), *(Visit(folder, None, at) for folder, at in sessions)]
        db.executemany(
            "INSERT INTO workspaces (folder, project, last_seen, last_call) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (folder) DO UPDATE SET project = coalesce(excluded.project, project),"
            " last_seen = max(last_seen, excluded.last_seen), last_call = max(last_call, excluded.last_call)",
            found,
        )
