"""Single values in the store, each under a name, such as who halted the gate."""

from sofagent_tui.core.store import Store


def read_fact(store: Store, name: str) -> str | None:
    value: str | None = store.value("SELECT value FROM facts WHERE name = ?", (name,))
    return value


def set_fact(store: Store, name: str, value: str, durable: bool = True) -> None:
    with store.writing(durable) as db:
        db.execute("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", (name, value))


def drop_fact(store: Store, name: str) -> bool:
    """Removes a fact, and returns whether it was there."""
    with store.writing() as db:
        return bool(db.execute("DELETE FROM facts WHERE name = ?", (name,)).rowcount)


def facts_under(store: Store, prefix: str) -> dict[str, str]:
    """The facts whose names start with `prefix`."""
    rows = store.rows("SELECT name, value FROM facts WHERE instr(name, ?) = 1", (prefix,))
    return {row["name"]: row["value"] for row in rows}
