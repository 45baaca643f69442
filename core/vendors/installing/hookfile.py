"""Vendors whose settings list, under `hooks`, the commands to run at each event. The usual shape
is Claude Code's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.call import EventKind
from sofagent_tui.core.vendors.hook_terms import GRACE, WAKE
from sofagent_tui.core.vendors.installing.command import Hook, blocks_on_failure, read_hook
from sofagent_tui.core.vendors.installing.document import Document, Trail
from sofagent_tui.core.vendors.installing.target import MARGIN, Fault, Target
from sofagent_tui.core.vendors.table import adapter

WAITING = "Waiting in sofagent-tui (run it in another terminal to answer)"
"""What the agent's window shows while our hook runs."""
_NOTING_SECONDS = 30
"""The limit for an event that is only noted."""
_WAKING_SECONDS = 7 * 86400
_ENDLESS_SECONDS = 24 * 86400
"""As near to no limit as a vendor allows: Node fires a timer of 2^31 ms, which is 24.8 days, at once."""


class InstalledHook(NamedTuple):
    """One of our hooks in the file."""

    trail: Trail
    handler: dict[str, Any]
    group: dict[str, Any]
    """What holds its matcher."""
    hook: Hook
    command: str

    @property
    def event(self) -> str:
        return str(self.trail[1])

    @property
    def wakes(self) -> bool:
        """Whether it is the second hook of its event, which waits in the background for a message."""
        return WAKE in self.hook.flags

    @property
    def extent(self) -> Trail:
        """What is ours alone: the user may have put hooks of their own in our group."""
        return self.trail[:3] if len(self.group.get("hooks", ())) < 2 else self.trail


class HookFile(Target):
    ticks = 1
    """How many of the vendor's units of time make a second."""
    default_limit: float = 600
    command_keys: tuple[str, ...] = ("command",)
    limit_keys: tuple[str, ...] = ("timeout",)
    """The keys of a hook's command line and of its time limit. The first that is present counts."""
    match_all: tuple[str | None, ...] = (None, "", "*", ".*")
    """The matchers that leave no tool out."""
    fail_closed: dict[str, object] = {}
    """The vendor's own switch, by which a hook that fails or times out blocks the call."""
    runs_on_timeout = False
    """It runs a call whose hook has timed out. Its limit is then set out of reach, so that a frozen hook
    holds the agent until the user interrupts it. A hook that is merely stuck denies by itself."""
    later_events: tuple[str, ...] = ()
    """The events that the first release did not register. The gate works without them."""
    waking_events: tuple[str, ...] = ()
    """The events at which a second hook starts, with the keys of `waking`, to wake an idle agent."""
    waking: dict[str, object] = {}
    limits: dict[str, int] = {}
    """The events whose hooks get less time than others that are only noted, in seconds."""

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        status = {"statusMessage": WAITING} if kind == "call" else {}
        return {"type": "command", "command": command, "timeout": seconds, **status}

    def group(self, kind: str, handler: dict[str, object]) -> dict[str, object]:
        return {**({"matcher": "*"} if kind in ("call", "outcome") else {}), "hooks": [handler]}

    def line(self, hook: Hook, kind: str) -> str:
        return hook.line(kind)

    @property
    def kinds(self) -> dict[str, EventKind]:
        return adapter(self.name).KINDS

    def entries(self, document: Document) -> list[InstalledHook]:
        found, events = [], document.get("hooks")
        for event, groups in events.items() if isinstance(events, dict) else ():
            for position, group in _objects(groups):
                trail = ("hooks", event, position)
                nested = [((*trail, "hooks", n), each) for n, each in _objects(group.get("hooks"))]
                for place, handler in [(trail, group), *nested]:
                    if hook := read_hook(command := _first_of(handler, self.command_keys)):
                        found.append(InstalledHook(place, handler, group, hook, command))
        return found

    def install(self, document: Document, hook: Hook) -> None:
        for event, kind in self.kinds.items():
            seconds = self._call_limit(hook) if kind == "call" else self.limits.get(event, _NOTING_SECONDS)
            handler = self.handler(kind, self.line(hook, kind), seconds)
            wanted = self.group(kind, {**handler, **(self.fail_closed if kind == "call" else {})})
            self._put(document, event, False, wanted)
        for event in self.waking_events:
            handler = {**self.handler("wake", hook.line("wake"), _WAKING_SECONDS), **self.waking}
            self._put(document, event, True, self.group("wake", handler))

    def _call_limit(self, hook: Hook) -> int:
        return _ENDLESS_SECONDS if self.runs_on_timeout else math.ceil(hook.wait) + MARGIN

    def limit_of(self, handler: dict[str, Any]) -> float | None:
        """The seconds after which the vendor gives up on this hook. None if its limit is no number."""
        limit = _first_of(handler, self.limit_keys, self.default_limit * self.ticks)
        return limit / self.ticks if type(limit) in (int, float) else None

    def _put(self, document: Document, event: str, wakes: bool, wanted: dict[str, object]) -> None:
        def present() -> list[InstalledHook]:
            return [each for each in self.entries(document) if (each.event, each.wakes) == (event, wakes)]

        # In its old place if it has one: Codex ties its trust in a hook to the hook's position.
        if len(found := present()) == 1 and len(found[0].extent) == 3:
            document.put(found[0].extent, wanted)
            return
        while found := present():
            document.drop(found[-1].extent)
        others = document.get("hooks", event)
        document.put(("hooks", event, len(others) if isinstance(others, list) else 0), wanted)

    def remove(self, document: Document) -> None:
        while found := self.entries(document):
            document.drop(found[-1].extent)

    def commands(self, document: Document) -> dict[str, str]:
        gate = next(iter(self.kinds))
        kinds = {event: kind for event, kind in self.kinds.items() if kind != "call" or event == gate}
        entries = (entry for entry in self.entries(document) if not entry.wakes)
        return {kinds.get(entry.event, "other"): entry.command for entry in entries}

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        entries, gate = self.entries(document), next(iter(self.kinds))
        for event, kind in self.kinds.items():
            level: Severity = "fail" if event == gate else "warn"
            present = [entry for entry in entries if entry.event == event and not entry.wakes]
            if not present and event not in self.later_events:
                yield self.repairable("events", level, say("there is no hook for {event}", event=event))
            elif len(present) > 1:
                yield self.repairable(
                    "events", "warn", say("the hook for {event} is there twice", event=event)
                )
            for entry in present[:1]:
                yield from self.command_faults(entry.hook, home)
                if entry.group.get("matcher") not in self.match_all or "if" in entry.handler:
                    yield self.repairable(
                        "events", level, say("the hook for {event} leaves some out", event=event)
                    )
                if not self._well_formed(entry, kind):
                    yield self.repairable(
                        "events", level, say("the hook for {event} is malformed", event=event)
                    )
                if kind == "call":
                    yield from self._gate_faults(entry)
        if self._is_outdated(entries):
            message = say(
                "the gate works, but connecting again brings the new events, with which sessions show their"
                " task and questions and get your messages"
            )
            yield self.repairable("outdated", "warn", message)

    def _is_outdated(self, entries: list[InstalledHook]) -> bool:
        present = {(entry.event, entry.wakes) for entry in entries}
        wanted = {(event, False) for event in self.later_events}
        # An event that has lost all its hooks is a fault of its own.
        wanted |= {(event, True) for event in self.waking_events if (event, False) in present}
        return not wanted <= present

    def _well_formed(self, entry: InstalledHook, kind: str) -> bool:
        nested = "hooks" in self.group(kind, {})
        typed = entry.handler.get("type", None if nested else "command") == "command"
        return typed and nested == (entry.handler is not entry.group)

    def _gate_faults(self, entry: InstalledHook) -> Iterator[Fault]:
        handler, event = entry.handler, entry.event
        switched = all(handler.get(key) == value for key, value in self.fail_closed.items())
        unheard = handler.get("async") or handler.get("asyncRewake")
        if unheard or not switched or not blocks_on_failure(entry.command):
            yield self.repairable(
                "fail-closed", "fail", say("a call would run if the hook for {event} failed", event=event)
            )
        limit = self.limit_of(handler)
        if limit is None or not entry.hook.wait + GRACE < limit < 2**31 / 1000:
            yield self.too_short(event, entry.hook, "fail")
        elif self.runs_on_timeout and limit < _ENDLESS_SECONDS:
            message = say(
                "a call would run if the hook for {event} froze for {n} s", event=event, n=int(limit)
            )
            yield self.repairable("timeout", "warn", message)


class FlatHookFile(HookFile):
    """A file with a `version`, whose events list their hooks without groups."""

    def group(self, kind: str, handler: dict[str, object]) -> dict[str, object]:
        return handler

    def install(self, document: Document, hook: Hook) -> None:
        if "version" not in document.get():
            document.put(("version",), 1)
        super().install(document, hook)

    def remove(self, document: Document) -> None:
        needed = document.get("hooks")
        super().remove(document)
        # Hooks that the user has added since need the version too.
        if (
            needed
            and document.added("version")
            and (not document.get("hooks") or not document.added("hooks"))
        ):
            document.drop(("version",))


def _first_of(handler: dict[str, Any], keys: tuple[str, ...], default: object = None) -> Any:
    return next((handler[key] for key in keys if key in handler), default)


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    return (
        [(n, item) for n, item in enumerate(items) if isinstance(item, dict)]
        if isinstance(items, list)
        else []
    )
