"""The panel's one way to all machines: it gathers what their nodes show, and gives a row its own node."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.files.watch import Follower, Poll, when_changed

if TYPE_CHECKING:
    from sofagent_tui.core.env.hosts import Host, HostState
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.core.remote.node import Remote
    from sofagent_tui.core.remote.protocol import Served
    from sofagent_tui.tui.app import Panel

T = TypeVar("T")
ByHost = dict[str | None, T]
"""A value from each machine that has given one. None stands for this machine, which comes first."""
_REST = 5
"""After a value is shown, its next change waits this many times as long as that took. So busy hosts cannot
take the key thread from the keys and the queue."""


class Gathering(Generic[T]):
    """One value of every machine, kept current. A host that is down keeps the last that it gave."""

    def __init__(self, nodes: Nodes, show: Callable[[ByHost[T]], None], gap: float) -> None:
        self._nodes, self._show, self._gap = nodes, show, gap
        self._read: Callable[[Served], T] | None = None
        self._values: ByHost[T] = {}
        self._stops: dict[Remote, Callable[[], None]] = {}
        self.outdated = False
        self.rests_until = 0.0

    def ask(self, read: Callable[[Served], T] | None) -> None:
        """Follows another value of the hosts from now on, or none. `read` makes one call of a node."""
        self._read = read
        self.keep_to([])
        self.keep_to(list(self._nodes.remotes.values()))

    def here(self, value: T) -> None:
        """Takes this machine's value."""
        self._values[None] = value
        self.show()

    def show(self) -> None:
        self.outdated, began = False, time.thread_time()
        self._show(
            {host: self._values[host] for host in (None, *self._nodes.reached) if host in self._values}
        )
        self.rests_until = time.monotonic() + _REST * (time.thread_time() - began)

    def keep_to(self, remotes: list[Remote]) -> None:
        for gone in self._stops.keys() - remotes:
            self._stops.pop(gone)()
            self._values.pop(gone.host.name, None)
        for remote in remotes:
            if self._read and remote not in self._stops:
                self._stops[remote] = remote.follow(self._read, partial(self._arrived, remote), self._gap)

    def _arrived(self, remote: Remote, value: T) -> None:
        self._values[remote.host.name], self.outdated = value, True
        self._nodes.stir()


class Nodes:
    """Nothing here blocks, so it is for the key thread. A node's own methods do block, and are not."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self.remotes: dict[str, Remote] = {}
        self.states: dict[str, HostState] = {}
        """As the screen has them."""
        self.reached: dict[str, Remote] = {}
        """The hosts that have been up at least once. Only their rows are shown: until then a host's clock
        is not known, and nothing can be answered there."""
        self._gatherings: list[Gathering[Any]] = []
        self._listeners: list[Callable[[], None]] = []
        self._follower: Follower[int] | None = None
        self._stirs = 0
        self._news: list[str] = []
        panel.held.callback(self._close)

    def of(self, host: str | None) -> Node:
        """The node that a row's action goes to: `nodes.of(row.host)`."""
        if host is not None and host not in self.remotes:
            raise UserError(_removed(host))
        return self._panel.node if host is None else self.remotes[host].node

    def ahead(self, host: str | None) -> float:
        """By how much a host's clock is ahead of ours. A row's times are by its own host's clock."""
        return self.remotes[host].ahead if host in self.remotes else 0

    def now(self, host: str | None) -> float:
        return self._panel.services.clock() + self.ahead(host)

    def stale(self, host: str | None) -> bool:
        """Whether a host's rows may be out of date, as it is down."""
        return host is not None and not (host in self.states and self.states[host].up)

    def why_not(self, host: str | None) -> str | None:
        """Why nothing can be changed on a host just now."""
        if host is None:
            return None
        if (state := self.states.get(host)) is None:
            return _removed(host)
        return state.why_not or (
            say("{host} lets you look, but change nothing.", host=host) if state.read_only else None
        )

    def gather(
        self,
        read: Callable[[Served], T] | None,
        show: Callable[[ByHost[T]], None],
        here: Poll[T] | None = None,
        *,
        gap: float = 0.25,
        **pace: Any,
    ) -> Gathering[T]:
        """Shows a value of every machine, and again when one changes or a host goes down or comes back.

        Each host runs `read`, such as `lambda node: node.waivers()`, at most every `gap` seconds, and sends
        what has changed. `here` is this machine's poll for the same, which is followed as by `live.follow`.
        """
        gathering = Gathering(self, show, gap)
        self._gatherings.append(gathering)
        gathering.ask(read)
        if here:
            self._panel.live.follow(here, gathering.here, gap=max(gap, 0.05), **pace)
        return gathering

    def on_states(self, listener: Callable[[], None]) -> None:
        """Calls `listener` whenever `states` has changed."""
        self._listeners.append(listener)

    def connect(self, hosts: dict[str, Host]) -> None:
        """Keeps a link to each of these hosts, and to no other."""
        if not (hosts or self.remotes):
            return
        from sofagent_tui.core.remote.node import Remote

        kept = {name: each for name, each in self.remotes.items() if hosts.get(name) == each.host}
        for name in self.remotes.keys() - kept.keys():
            self.remotes[name].close()
        self.remotes = {
            name: kept.get(name) or Remote(self._panel.services, host, True, self.stir, self._heard)
            for name, host in hosts.items()
        }
        for gathering in self._gatherings:
            gathering.keep_to(list(self.remotes.values()))
        if self._follower is None:
            stirs = when_changed(lambda: self._stirs, lambda: self._stirs)
            self._follower = self._panel.live.follow(stirs, self._catch_up, gap=0.02, tick=60)
        self._catch_up()

    def stir(self) -> None:
        """Has what the hosts have sent brought to the screen. Any thread may call it."""
        self._stirs += 1
        if self._follower:
            self._follower.stir()

    def announce(self, text: str, tone: str) -> None:
        """Tells the operator, and keeps it as a notice, since the next key clears the footer."""
        from sofagent_tui.core.store.notices import add_notice

        services = self._panel.services
        self._panel.tell(text, tone)
        self._panel.work(lambda: add_notice(services.store, services.clock(), "warn", "hosts", text))

    def _heard(self, news: str) -> None:
        self._news.append(news)
        self.stir()

    def _catch_up(self, _stirs: int = 0) -> None:
        before, self.states = self.states, {name: each.state for name, each in self.remotes.items()}
        self.reached = {
            name: each
            for name, each in self.remotes.items()
            if self.states[name].up or self.reached.get(name) is each
        }
        for gathering in self._gatherings:
            if before != self.states or gathering.outdated and gathering.rests_until <= time.monotonic():
                gathering.show()
            elif gathering.outdated:
                self.stir()
        for listener in self._listeners if before != self.states else ():
            listener()
        while self._news:
            self.announce(self._news.pop(0), "warn")

    def _close(self) -> None:
        for remote in self.remotes.values():
            remote.close()


def _removed(host: str) -> str:
    return say("{host} is no longer in the settings.", host=host)
