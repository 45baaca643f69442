"""Gives a command the node that `--host` names, or with `--all-hosts` the answers of every node."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json_list, print_table, warn

if TYPE_CHECKING:
    from sofagent_tui.core.env.hosts import Host
    from sofagent_tui.core.node.interface import Node

T = TypeVar("T")


class Reached(NamedTuple):
    """A machine that answers."""

    host: str | None
    node: Node
    now: float
    """By its own clock, which all of its times are from."""
    ahead: float = 0
    """By how much that is ahead of ours."""

    def about(self, text: str) -> str:
        return say("{place}: {message}", place=self.host, message=text) if self.host else text


def reach(services: Services, args: argparse.Namespace) -> Reached:
    """The one machine that a command is for."""
    if args.all_hosts:
        raise UserError(say("this is for one machine at a time: give --host NAME in place of --all-hosts"))
    if args.host is None:
        return _here(services)
    if args.host not in (hosts := _hosts(services)):
        names = ", ".join(hosts) or "-"
        raise UserError(
            say("no such host in the settings: '{name}'. They have: {hosts}", name=args.host, hosts=names)
        )
    return _connect(services, args, hosts[args.host])


@dataclass
class Gathered(Generic[T]):
    rows: Iterable[tuple[Reached, T]]
    args: argparse.Namespace
    code: int = 0
    """For the exit: 1 if a machine did not answer."""

    def print(
        self,
        as_json: Callable[[T], dict[str, object]],
        headings: Sequence[str],
        cells: Callable[[T, float], Sequence[object]],
        empty: str,
    ) -> int:
        """Prints the rows, and returns the exit code. `cells` gets a row and the time on its machine."""
        if self.args.json:
            return self.print_json(as_json)
        return self.print_table(headings, ((at, cells(row, at.now)) for at, row in self.rows), empty)

    def print_json(self, as_json: Callable[[T], dict[str, object]]) -> int:
        named = self.args.all_hosts or self.args.host
        print_json_list(as_json(row) | ({"host": at.host} if named else {}) for at, row in self.rows)
        return self.code

    def print_table(
        self, headings: Sequence[str], lines: Iterable[tuple[Reached, Sequence[object]]], empty: str
    ) -> int:
        if self.args.all_hosts:
            print_table(
                [say("Host"), *headings], ([at.host or say("here"), *cells] for at, cells in lines), empty
            )
        else:
            print_table(headings, (cells for _at, cells in lines), empty)
        return self.code


def gather(
    services: Services,
    args: argparse.Namespace,
    read: Callable[[Reached], Iterable[T]],
    time_of: Callable[[T], float | None] | None = None,
) -> Gathered[T]:
    """The rows that `read` gives for each machine asked. Those of several are merged by `time_of`."""
    if not args.all_hosts:
        at = reach(services, args)
        return Gathered([(at, row) for row in read(at)], args)

    def rows_of(connect: Callable[[], Reached]) -> list[tuple[Reached, T]] | None:
        try:
            at = connect()
            return [(at, row) for row in read(at)]
        except EXPECTED as error:
            warn(cause(error))
            return None

    found: list[list[tuple[Reached, T]] | None] = []
    try:
        hosts = _hosts(services)
    except EXPECTED as error:  # Broken settings must not stop a halt on this machine.
        warn(cause(error))
        hosts, found = {}, [None]
    pool = ThreadPoolExecutor(len(hosts) or 1)
    others = pool.map(rows_of, [partial(_connect, services, args, host) for host in hosts.values()])
    pool.shutdown(wait=False)
    found += [rows_of(lambda: _here(services)), *others]
    rows = [row for each in found for row in each or ()]
    if time_of:
        rows.sort(key=lambda row: (time_of(row[1]) or 0) - row[0].ahead)
    return Gathered(rows, args, int(None in found))


def _here(services: Services) -> Reached:
    return Reached(None, LocalNode(services), services.clock())


def _hosts(services: Services) -> dict[str, Host]:
    from sofagent_tui.core.env.hosts import read_hosts

    return read_hosts(services.settings())


def _connect(services: Services, args: argparse.Namespace, host: Host) -> Reached:
    from sofagent_tui.core.remote.node import Remote

    remote = Remote(services, host)
    args.held.callback(remote.close)
    if why := remote.wait_for_first_attempt().why_not:
        raise UserError(why)
    return Reached(host.name, remote.node, services.clock() + remote.ahead, remote.ahead)
