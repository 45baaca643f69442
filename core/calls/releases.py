"""When the operator last let a call run that a guard had parked."""

from sofagent_tui.core.store import Store, storable


def last_release(
    store: Store, reason: str, session: tuple[str, str] | None = None, since: float = 0
) -> float:
    """When the latest such call was made whose reason holds the words `reason`, or 0 if there is none.

    It is one of a vendor's `session`, or else anybody's since a time.
    """
    if session:
        among, values = "calls_by_session WHERE vendor = ? AND session = ?", [*map(storable, session)]
    else:
        among, values = "calls_by_time WHERE 1", []
    found = store.value(
        f"SELECT MAX(asked_at) FROM calls INDEXED BY {among} AND asked_at >= ? AND traits LIKE '%guard%'"
        " AND state IN ('approved', 'waived') AND instr(reason, ?)",
        (*values, since, reason),
    )
    return float(found or 0)
