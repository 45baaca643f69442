"""Prunes the checkpoints as the settings say. The hook runs this module and does not wait for it."""

import json
import os
import sys
import time
from contextlib import closing

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError, cause
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls.queries import OPEN_TURN
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.pruning import prune
from sofagent_tui.core.checkpoints.shadow import folder_of, opened
from sofagent_tui.core.checkpoints.snapshots import snapshot
from sofagent_tui.core.checkpoints.telling import forget_news
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.facts import drop_fact, facts_under
from sofagent_tui.core.store.notices import add_notice


def tidy(store: Store, now: float) -> int:
    """Returns how many checkpoints were forgotten."""
    store.require_writable()
    if (policy := load_policy(store)).broken:
        raise UserError(policy.broken)
    before = now - policy.checkpoint_days * DAY
    forgotten = prune(store, before, policy.checkpoints_mb * MB)
    with store.writing(durable=False):
        forget_news(store, before)
        # A turn whose first checkpoint is gone takes another at its next call.
        oldest = min((at for _seq, at in records.oldest_first(store)), default=now)
        for name, begun in facts_under(store, OPEN_TURN).items():
            if min(json.loads(begun).values()) < oldest:
                drop_fact(store, name)
    return forgotten


def main(folder: str, settings: str, workspace: str | None = None) -> None:
    """With a `workspace`, it first reads the files that a checkpoint had no time for."""
    with closing(Store(Home(folder, settings))) as store:
        try:
            if workspace:
                policy = load_policy(store)
                with opened(folder_of(store.home, workspace), workspace) as shadow:
                    snapshot(shadow, store.home, policy.largest_file_mb * MB, policy.checkpoints_mb * MB)
            os.nice(10)
            tidy(store, time.time())
        except Exception as error:
            text = say("The checkpoints could not be pruned: {cause}", cause=cause(error))
            add_notice(store, time.time(), "warn", "checkpoints", text, f"pruning {time.time() // DAY}")


if __name__ == "__main__":
    main(*sys.argv[1:])
