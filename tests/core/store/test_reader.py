"""A read-only store beside a writable one, as the panel has for its checks."""

import contextlib

from sofagent_tui.core.calls import records
from tests.support.calls import claude_payload, start_hook
from tests.support.world import wait_for


def test_a_reader_that_opens_the_store_first_does_not_stop_this_process_writing(world):
    start_hook(world, claude_payload(world, "Bash", {"command": "git push"}))
    with contextlib.closing(world.store.reader()) as reader:
        wait_for(lambda: records.select(reader))
        reader.close()  # The waiting hook keeps the store open, and this process now has no connection.
        assert len(records.select(reader)) == 1
        with world.store.writing() as db:
            db.execute("PRAGMA application_id = 7")
        assert reader.value("PRAGMA application_id") == 7
