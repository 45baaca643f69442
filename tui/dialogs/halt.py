"""Halting every agent, here and on every host, and resuming them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option, Show
from sofagent_tui.tui.monitors.calls import inboxes_of
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.meters import marked

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.app import Panel


def open_halt_dialog(panel: Panel) -> None:
    """Asks whether to halt the agents or, if they are halted, to resume them."""
    panel.requests.read(panel.node.halted_by, lambda who: panel.open(_dialog(panel, who)))


def _dialog(panel: Panel, who: str | None) -> Show:
    def halted(denied: int) -> str:
        return say("Halted. {n} parked {n:call was|calls were} denied.", n=denied)

    stop = partial(_everywhere, panel, lambda node: node.halt(), halted, "warn")
    go_on = partial(_everywhere, panel, lambda node: node.resume(), lambda _n: say("Resumed."), "ok")
    nodes, halts = panel.nodes, inboxes_of(panel).halted_hosts
    others: list[Block] = [say("That goes for this machine and {n} {n:host|hosts}.", n=len(nodes.states))]
    if closed := [host for host in nodes.states if nodes.why_not(host)]:
        others.append(marked("bad", say("Out of reach just now: {hosts}", hosts=", ".join(closed))))
    others = others if nodes.states else []
    denial = say("Every call, parked or new, is denied until you resume. What is already running goes on.")
    if who and nodes.states.keys() <= {*halts, *closed}:
        words = [say("Halted by {who}.", who=who), say("New calls will be judged by the policy again.")]
        return Confirm(say("Resume the agents?"), [*words, *others], say("resume"), go_on)
    if not (who or halts):
        return Confirm(say("Halt every agent?"), [denial, *others], say("halt"), stop)
    some = [say("This machine is halted.")] if who else []
    some += [say("Halted: {hosts}", hosts=", ".join(halts))] if halts else []
    options = [Option(stop, say("halt"), denial), Option(go_on, say("resume"))]
    title = say("Halt the rest, or resume them all?")
    return Choose(title, [*some, *others], say("confirm"), options, lambda chosen: chosen(), decides=True)


def _everywhere(
    panel: Panel, change: Callable[[Node], int], done: Callable[[int], str], tone: str
) -> Request:
    """Makes a change on all machines at once. `done` is given the sum of their results, and says it."""
    waiting: list[str | None] = [None, *panel.nodes.states]
    failures: dict[str | None, str] = {}
    total = 0

    def attempt(node: Node) -> int | str:
        try:
            return change(node)
        except EXPECTED as error:
            if len(everywhere) == 1:
                raise
            return cause(error)

    def arrived(host: str | None, result: int | str) -> None:
        nonlocal total
        waiting.remove(host)
        if isinstance(result, str):
            failures[host] = result
        else:
            total += result
        if waiting:
            panel.tell(say("Waiting for {hosts}…", hosts=_listed(waiting)), "warn")
        elif failures:
            hosts, first = _listed(list(failures)), next(iter(failures.values()))
            text = say(
                "{done} This did not reach {hosts}. {cause}", done=done(total), hosts=hosts, cause=first
            )
            panel.nodes.announce(text, "bad")
        else:
            panel.tell(done(total), tone)

    everywhere = list(waiting)
    requests = [
        panel.requests.change(partial(attempt, panel.nodes.of(host)), partial(arrived, host), host=host)
        for host in everywhere
    ]
    return requests[0]


def _listed(hosts: list[str | None]) -> str:
    return ", ".join(host or _("this machine") for host in hosts)
