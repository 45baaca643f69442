"""Forgets old calls that needed nobody, old sessions, and edits that no hook has fetched."""

import time

from sofagent_tui.core.calls import journal
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.facts import read_fact, set_fact

_HOUR, _DAY = 3600, 86400
_AT_ONCE = 2000


def prune(store: Store, keep_days: float, now: float) -> None:
    """Prunes at most once an hour, and in batches, as an agent waits meanwhile."""
    if abs(now - float(read_fact(store, "pruned") or 0)) < _HOUR:
        return
    from sofagent_tui.core.calls import waiting
    from sofagent_tui.core.calls.workspaces import remember

    before = now - keep_days * _DAY
    with store.writing(durable=False):
        remember(store, seen.workspaces(store))
        if journal.forget_passed(store, before, _AT_ONCE) < _AT_ONCE:
            seen.forget(store, before)
            set_fact(store, "pruned", str(now))
            store.after_commit(lambda: waiting.sweep(store.home, time.time()))
