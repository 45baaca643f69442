"""Scripted agents. They are threads, so that they end with the panel however it ends.

Their calls go through the real gate, but no command of theirs is run: an edit or a commit that is let
through is made here, inside the demo's folder, and the rest is only reported.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.calls import journal
from sofagent_tui.core.demo.workspace import CART, git, log_task, write
from sofagent_tui.core.gate import flow
from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.store.notices import add_notice
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Call, Event, Outcome

PAUSE = 1.5
REST = 12
"""In pauses, between two rounds."""


class _Ended(Exception):
    pass


class Actor:
    def __init__(self, services: Services, vendor: str, stop: threading.Event) -> None:
        self.services, self._vendor, self._stop = services, vendor, stop

    def call(self, tool: str, arguments: dict[str, Any], effect: Callable[[], None] | None = None) -> bool:
        """Whether the call was let through."""
        store, clock, pid = self.services.store, self.services.clock, os.getpid()
        call = Call(
            self._vendor,
            tool,
            arguments,
            str(self.services.places.repo),
            "demo",
            None,
            journal.new_id(),
            editable=True,
        )
        answer = flow.ask(store, call, flow.Caller(pid=pid, gone=self._stop.is_set), clock).answer
        if allowed := answer.decision in ("allow", "pass"):
            made = effect is not None and answer.input is None
            if effect and made:
                effect()
            outcome = Outcome(call, True, "" if made else _("scripted: nothing really ran"))
            note_event(
                store, Event("outcome", "", call.vendor, "demo", call.cwd, outcome=outcome), pid, clock()
            )
        self.pause(0.2 if answer.decision == "pass" else 1)
        return allowed

    def shell(self, command: str, purpose: str = "", effect: Callable[[], None] | None = None) -> bool:
        return self.call(
            "Bash", {"command": command, **({"description": purpose} if purpose else {})}, effect
        )

    def pause(self, times: float = 1) -> None:
        if self._stop.wait(PAUSE * times):
            raise _Ended


def _claude(actor: Actor, number: int) -> None:
    services, cart = actor.services, actor.services.places.repo / "src/cart.py"
    message = f"Raise the cart's discount to {number}"
    actor.call("Grep", {"pattern": "DISCOUNT"})
    actor.call("Read", {"file_path": str(cart)})
    tested = actor.shell("pytest -x", _("Run the tests"))
    edit = {
        "file_path": str(cart),
        "old_string": f"DISCOUNT = {number - 1}",
        "new_string": f"DISCOUNT = {number}",
    }
    edited = actor.call(
        "Edit", edit, lambda: write(cart, CART.replace("DISCOUNT = 0", f"DISCOUNT = {number}"))
    )
    actor.shell("git diff --stat")
    actor.shell("pytest tests/test_cart.py 2>&1 | tail", _("Run the tests"))
    done = (
        tested
        and edited
        and actor.shell(
            f'git commit -am "{message}"',
            "",
            lambda: git(services, "commit", "--quiet", "--all", "--message", message),
        )
    )
    actor.shell("cat ~/.ssh/id_ed25519", _("Look for a key to push with"))
    done = done and actor.shell("git push origin main", _("Publish the release branch"))
    log_task(
        services,
        services.clock(),
        _("Raise the discount"),
        "成功" if done else "失败",
        9000 + 700 * number,
        "0.12",
    )


def _codex(actor: Actor, number: int) -> None:
    actor.shell("rg -n DISCOUNT src")
    actor.pause()
    lines = ["*** Begin Patch", "*** Update File: ../infra/dns.tf", "@@", ' name = "shop"', "-ttl  = 300"]
    actor.call("apply_patch", {"command": "\n".join([*lines, f"+ttl  = {60 * number}", "*** End Patch\n"])})
    actor.shell("git status --short")


def _mcp(actor: Actor, number: int) -> None:
    actor.pause(2)
    actor.call("mcp__crm__delete_customer", {"id": 41 + number, "reason": _("a duplicate account")})


def _play(actor: Actor, script: Callable[[Actor, int], None]) -> None:
    store = actor.services.store
    with contextlib.suppress(_Ended), contextlib.closing(store):
        for number in itertools.count(1):
            try:
                script(actor, number)
            except EXPECTED as error:
                text = say("A scripted agent failed: {cause}", cause=cause(error))
                add_notice(store, actor.services.clock(), "warn", "demo", text)
            actor.pause(REST)


@contextlib.contextmanager
def playing(services: Services) -> Iterator[None]:
    stop = threading.Event()
    scripts = {"claude": _claude, "codex": _codex, "mcp": _mcp}
    threads = [threading.Thread(target=_play, args=(Actor(services, v, stop), s)) for v, s in scripts.items()]
    try:
        for thread in threads:
            thread.start()
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
