"""The parked calls in brief, for those who only count or announce them."""

from typing import NamedTuple

from sofagent_tui.core.store import Store


class Headline(NamedTuple):
    """What can be said of a parked call without reading its arguments, which may be large."""

    id: str
    vendor: str
    session: str | None
    tool: str
    workspace: str
    asked_at: float
    deadline: float


def parked_headlines(store: Store, now: float) -> list[Headline]:
    """The parked calls whose time is not up, oldest first."""
    rows = store.rows(
        f"SELECT {', '.join(Headline._fields)} FROM calls INDEXED BY calls_parked"
        " WHERE state = 'parked' AND deadline > ? ORDER BY seq",
        (now,),
    )
    return [Headline(*row) for row in rows]
