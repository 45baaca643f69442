"""What our own commands and panels have written to the settings file, so that it raises no alarm."""

from sofagent_tui.core.store import Store
from sofagent_tui.core.store.facts import read_fact, set_fact

_FACT = "settings written"
"""The digests that the file has had since somebody else last changed it, oldest first, with commas."""
_KEPT = 200


def note_own_write(store: Store, before: str, after: str) -> None:
    """`before` is empty where there was no file."""
    digests = _digests(store)
    earlier = digests[-_KEPT:] if digests[-1:] == [before] else [before]
    set_fact(store, _FACT, ",".join((*earlier, after)))


def is_own_change(store: Store, before: str, after: str) -> bool:
    """Whether nothing but our own writes led from one content of the file to another."""
    digests = _digests(store)
    return before in digests and after in digests[digests.index(before) + 1 :]


def _digests(store: Store) -> list[str]:
    return fact.split(",") if (fact := read_fact(store, _FACT)) else []
