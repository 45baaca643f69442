"""What other hosts add to the Overview. One row stands for each kind of trouble, however many have it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.monitors.calls import inboxes_of

if TYPE_CHECKING:
    from sofagent_tui.core.base.problems import Problem
    from sofagent_tui.core.logs.latest import Notice
    from sofagent_tui.core.node.figures import Agent
    from sofagent_tui.core.node.sessions import Session, Spending
    from sofagent_tui.core.remote.protocol import Attention
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.nodes import ByHost

_MOST_NOTICES = 50


class Trouble(NamedTuple):
    host: str
    pane: str
    """Where the host's own panel shows more."""
    what: str
    detail: str


class HostsBoard:
    def __init__(self, panel: Panel, changed: Callable[[], None]) -> None:
        self._nodes, self._inboxes = panel.nodes, inboxes_of(panel)
        self._found: dict[str, Attention] = {}
        self.agents: list[Agent] = []
        """With their times by our clock."""
        self.spending: dict[str, Spending | None] = {}
        """By the key of each session."""

        def arrived(found: ByHost[Attention]) -> None:
            self._found = {host: each for host, each in found.items() if host}
            changed()

        def agents_arrived(found: ByHost[tuple[list[Agent], list[Problem]]]) -> None:
            self.agents = [
                each._replace(last_seen=each.last_seen and each.last_seen - self._nodes.ahead(host))
                for host, (agents, _problems) in found.items()
                for each in agents
            ]
            changed()

        def figures_arrived(found: ByHost[list[Session]]) -> None:
            self.spending = {key_of(each): each.spending for listed in found.values() for each in listed}
            changed()

        panel.nodes.gather(lambda node: node.sessions(False, "quick"), figures_arrived, gap=10)
        panel.nodes.gather(lambda node: node.attention(), arrived, gap=2)
        panel.nodes.gather(lambda node: node.agents(), agents_arrived, gap=3)

    @property
    def complete(self) -> bool:
        return self._found.keys() >= self._nodes.states.keys()

    def notices(self) -> list[Notice]:
        """With each one's host in its text, and its time by our clock."""
        return [
            each._replace(time=each.time and each.time - self._nodes.ahead(host), text=_on(host, each.text))
            for host, found in self._found.items()
            for each in found.notices[-_MOST_NOTICES:]
        ]

    def troubles(self) -> Iterator[Trouble]:
        states, found = self._nodes.states.items(), self._found.items()
        if down := [(host, state.error) for host, state in states if state.error]:
            yield _first(down, "overview", say("{n} {n:host is|hosts are} down", n=len(down)))
        if unread := [(host, state.problem) for host, state in states if state.up and state.problem]:
            yield _first(unread, "logs", say("{n} {n:host|hosts} not read in full", n=len(unread)))
        if halts := [(h, say("Halted by {who}.", who=who)) for h, who in self._inboxes.halted_hosts.items()]:
            yield _first(halts, "approvals", say("{n} {n:host is|hosts are} halted", n=len(halts)))
        if audits := [(host, line) for host, each in found for line in reversed(each.failed_audits)]:
            yield _first(audits, "audit", say("{n:,} {n:audit|audits} failed in 24 h", n=len(audits)))
        if checks := [(host, line) for host, each in found for line in each.failed_checks]:
            yield _first(checks, "doctor", say("{n:,} {n:check fails|checks fail}", n=len(checks)))


def _first(found: Sequence[tuple[str, str]], pane: str, what: str) -> Trouble:
    """Names every host, and gives the first one's words as its own, since the others' may differ."""
    host, text = found[0]
    others = [other for other in dict.fromkeys(other for other, _text in found) if other != host]
    detail = _on(host, text)
    if others:
        detail = say("{hosts} · {first}", hosts=", ".join([host, *others]), first=detail)
    return Trouble(host, pane, what, detail)


def _on(host: str, text: str) -> str:
    return say("{place}: {message}", place=host, message=text)
