"""Turns changes in a daemon's health into notices, once however many panels see them."""

from __future__ import annotations

import json

from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.sofagent.daemon import Daemon, daemons
from sofagent_tui.core.store import notices
from sofagent_tui.core.store.notices import add_notice
from sofagent_tui.core.store.services import Services

_WELL = ("up", "stopped")


def follow_daemons(services: Services) -> Poll[list[Daemon]]:
    shown: list[Daemon] | None = None
    previous: list[Daemon] | None = None
    noted: object = None

    def poll() -> list[Daemon] | None:
        nonlocal shown, previous, noted
        found, last = daemons(services.places, services.clock()), previous
        previous = found
        # A file that is caught half written is unreadable for a moment. That is no change of health.
        if found != last and last is not None and any(daemon.state == "unknown" for daemon in found):
            return None
        if _states(found) != noted and not services.read_only:
            # A store that cannot be written is reported once, and must not hold up the status line.
            first_look, noted = noted is None, _states(found)
            note_changes(services, first_look)
        changed, shown = found != shown, found
        return found if changed else None

    return poll


def _states(found: list[Daemon]) -> object:
    return [(daemon.file, daemon.pid, daemon.state) for daemon in found]


def note_changes(services: Services, first_look: bool) -> None:
    """A daemon that is well when it is first seen has not changed, unless the store last had it otherwise."""
    if _changes(services, first_look):
        # Looked at again under the write lock, so that a slower panel cannot record an older state.
        with services.store.writing(durable=False):
            for daemon, key in _changes(services, first_look):
                # Only the Node daemon says when it stopped. Other changes are dated when they are seen.
                known = daemon.heartbeat if (daemon.kind, daemon.state) == ("node", "stopped") else None
                add_notice(
                    services.store, known or services.clock(), daemon.level, "health", daemon.text, key
                )


def _changes(services: Services, first_look: bool) -> list[tuple[Daemon, str]]:
    """Each daemon whose state is not that of its last notice, with the key for the next one."""
    changes = []
    for daemon in daemons(services.places, services.clock()):
        subject = "health " + json.dumps([str(daemon.folder.path), daemon.kind])
        state = f"{subject} {daemon.pid} {daemon.state} "
        number, key = notices.last_key(services.store, subject) or (0, None)
        as_before = key.startswith(state) if key else first_look and daemon.state in _WELL
        if not as_before:
            changes.append((daemon, f"{state}{number}"))
    return changes
