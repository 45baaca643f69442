"""Sends a test call through an agent's installed hook, as the agent would, and follows what becomes of it."""

from __future__ import annotations

import json
import threading
from typing import NamedTuple

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.calls import journal, records
from sofagent_tui.core.env.programs import run
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT, GRACE, PROBE, TRIAL, probe_answer
from sofagent_tui.core.vendors.installing.command import read_hook
from sofagent_tui.core.vendors.table import adapter


class Progress(NamedTuple):
    """How a test call stands. Until it has reached the queue, it is neither parked nor over."""

    parked: bool = False
    ending: str = ""
    """A sentence on how it ended, once it has."""
    worked: bool = False
    """A person answered it, and the hook heard of that."""


class Trial:
    """One test call, which is under way as soon as this is made."""

    def __init__(self, services: Services, vendor: str) -> None:
        self.call_id = journal.new_id()
        self._services, self._vendor, self._failure = services, vendor, ""
        # Nothing waits for it: if this process ends first, the hook notices that and takes its call back.
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._sender.start()

    def progress(self) -> Progress:
        over, agent = not self._sender.is_alive(), connect.title(self._vendor)
        record = records.find(self._services.store, self.call_id)
        if not over:
            return Progress(parked=record is not None)
        if self._failure or record is None:
            why = self._failure or say("the hook did not put it in this panel's queue")
            return Progress(ending=say("The test call failed: {cause}", cause=why))
        if record.state in ("expired", "abandoned"):
            return Progress(ending=say("The test call arrived, but nobody answered it in time."))
        ending = say(
            "The test call came through the hook of {agent}, which heard your answer: {state}. Nothing ran.",
            agent=agent,
            state=records.state_word(record.state),
        )
        return Progress(ending=ending, worked=True)

    def _send(self) -> None:
        vendor, folder = adapter(self._vendor), str(self._services.places.repo)
        payload = {**vendor.shell_call("ls", folder), PROBE: self.call_id, TRIAL: self.call_id}
        try:
            if not (command := connect.inspect(self._services, self._vendor).command):
                raise UserError(say("{vendor} is not connected", vendor=self._vendor))
            limit = (hook.wait if (hook := read_hook(command)) else DEFAULT_WAIT) + 2 * GRACE
            done = run(
                ["/bin/sh", "-c", command], timeout=limit, cwd=folder, stdin=json.dumps(payload).encode()
            )
            if done.text.strip() != vendor.reply(None, probe_answer(self.call_id)).stdout:
                said = done.text.strip() or done.complaint or say("no reply")
                raise UserError(
                    say(
                        "the hook did not answer a test call (exit {code}): {said}", code=done.code, said=said
                    )
                )
        except EXPECTED as error:
            self._failure = cause(error)
