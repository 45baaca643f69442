"""Counting one agent's calls, for the guards and the list of agents."""

from sofagent_tui.core.store import Store, storable

_LET_GO = "(traits LIKE '%guard%' AND state IN ('approved', 'waived'))"
"""SQL for a call that a guard parked and the operator let run. Counting starts afresh after it."""
_OF_SESSION = "FROM calls INDEXED BY calls_by_session WHERE vendor = ? AND session IS ?"


class AgentCalls:
    """The calls of one agent: a session, or for callers that name none, a workspace."""

    def __init__(self, store: Store, vendor: str, session: str | None, workspace: str) -> None:
        self._store, self._session = store, (vendor, session and storable(session))
        self._own = "workspace = ?" if session is None else "1"
        self._workspace = (storable(workspace),) if session is None else ()

    def repeated(self, checksum: int, subagent: str | None, times: int, since: float) -> bool:
        """Whether the last `times` calls of the agent, or of one of its subagents, were all this one."""
        # Subagents run side by side, so the calls of one do not interrupt another's loop.
        latest = self._store.rows(
            f"SELECT checksum, {_LET_GO} FROM"
            f" (SELECT checksum, traits, state, subagent, workspace, asked_at {_OF_SESSION}"
            f" ORDER BY seq DESC LIMIT ?) WHERE {self._own} AND subagent IS ? AND asked_at > ? LIMIT ?",
            (*self._session, times * 20, *self._workspace, subagent and storable(subagent), since, times),
        )
        return len(latest) == times and all(tuple(row) == (checksum, 0) for row in latest)

    def at_least(self, count: int, since: float) -> bool:
        """Whether it has made `count` calls since a time, with none let go by the operator among them."""
        # This walks the index alone, and nearly always shows that there is nothing to count.
        oldest = self._store.value(
            f"SELECT seq {_OF_SESSION} ORDER BY seq DESC LIMIT 1 OFFSET ?", (*self._session, count - 1)
        )
        if not oldest or not self._store.value(
            "SELECT asked_at > ? FROM calls WHERE seq = ?", (since, oldest)
        ):
            return False
        [(made, let_go)] = self._store.rows(
            f"SELECT COUNT(*), MAX(let_go) FROM (SELECT {_LET_GO} AS let_go {_OF_SESSION} AND {self._own}"
            " AND asked_at > ? ORDER BY seq DESC LIMIT ?)",
            (*self._session, *self._workspace, since, count),
        )
        return bool(made == count and not let_go)

    def last(self) -> tuple[str, float | None] | None:
        """The latest call, as its tool and summary, and when it was decided."""
        rows = self._store.rows(
            f"SELECT tool, summary, decided_at {_OF_SESSION} AND {self._own} ORDER BY seq DESC LIMIT 1",
            (*self._session, *self._workspace),
        )
        return next(((f"{tool} {summary}".strip(), decided_at) for tool, summary, decided_at in rows), None)


def calls_per_step(store: Store, since: float, step: float) -> dict[tuple[str, str], dict[int, int]]:
    """How many calls each agent made in each step of time, by its vendor and its session or workspace."""
    counts: dict[tuple[str, str], dict[int, int]] = {}
    for vendor, session, number, count in store.rows(
        "SELECT vendor, coalesce(session, workspace), CAST((asked_at - ?) / ? AS INTEGER), COUNT(*)"
        " FROM calls INDEXED BY calls_by_time WHERE asked_at >= ? GROUP BY 1, 2, 3",
        (since, step, since),
    ):
        counts.setdefault((vendor, session), {})[number] = count
    return counts
