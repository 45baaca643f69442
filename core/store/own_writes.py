"""What our own commands and panels have written to a watched file, so that it raises no alarm."""

import os

from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import read_fact, set_fact

_KEPT = 200


def note_own_write(store: Store, before: str, after: str, file: AnyPath | None = None) -> None:
    """Notes a file's digests, or without `file` the settings'. `before` is empty where there was no file."""
    digests = _digests(store, file)
    earlier = digests[-_KEPT:] if digests[-1:] == [before] else [before]
    set_fact(store, _fact(file), ",".join((*earlier, after)))


def is_own_change(store: Store, before: str, after: str, file: AnyPath | None = None) -> bool:
    """Whether nothing but our own writes led from one content of the file to another."""
    digests = _digests(store, file)
    return before in digests and after in digests[digests.index(before) + 1 :]


def _digests(store: Store, file: AnyPath | None) -> list[str]:
    """The digests that the file has had since somebody else last changed it, oldest first."""
    return fact.split(",") if (fact := read_fact(store, _fact(file))) else []


def _fact(file: AnyPath | None) -> str:
    return storable(f"{os.path.realpath(file) if file else 'settings'} written")
