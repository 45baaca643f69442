"""Checks the calls that a waiver let through, which have no ledger entry of their own."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache
from sqlite3 import Row
from typing import Any

from sofagent_tui.core.calls import ledger_checks
from sofagent_tui.core.calls.waivers import MAX_SECONDS
from sofagent_tui.core.store import Store

_LAG = 60
"""Seconds by which a call may follow a revocation, whose time is taken before it gets the store's lock."""


def calls_without_waiver(store: Store, after: int, last: int, used: Counter[str]) -> Iterator[str]:
    """The ids of the calls between two numbers that are marked as waived, and that no waiver bears out.

    `used` says how many earlier calls each waiver has let through, and the others are added to it.
    """

    @cache
    def waiver_of(waiver_id: str) -> dict[str, Any]:
        return dict(ledger_checks.waiver_row(store, waiver_id) or {})

    for call, ids in ledger_checks.waived_on_arrival(store, after, last):
        if all(_bears_out(waiver_of(each), call, used[each]) for each in ids):
            used.update(ids)
        else:
            yield str(call["id"])


def _bears_out(waiver: dict[str, Any], call: Row, used: int) -> bool:
    """Whether a waiver was in force for this call, and has counted more uses than the `used` before it."""
    try:
        return used < waiver["uses"] and _was_in_force(waiver, call["asked_at"]) and _reaches(waiver, call)
    except (LookupError, TypeError, ValueError):
        return False


def _was_in_force(waiver: dict[str, Any], at: float) -> bool:
    # The gate also honours a waiver after the clock was set back, so a call can be older than its waiver.
    earliest = waiver["expires_at"] - MAX_SECONDS - _LAG
    revoked = waiver["revoked_at"] is not None and at > waiver["revoked_at"] + _LAG
    return bool(earliest <= at < waiver["expires_at"]) and not revoked


def _reaches(waiver: dict[str, Any], call: Row) -> bool:
    """Whether it is for the call's agent, tool and place. Commands are not judged again: they are masked."""
    if waiver["scope"] == "call" and json.loads(waiver["covers"]) != call["fingerprint"]:
        return False
    agent = waiver["any_agent"] or waiver["vendor"] == call["vendor"]
    # Each vendor has a name of its own for the shell.
    any_tool = waiver["scope"] == "effect" or waiver["any_agent"] and waiver["shell"]
    place = (
        waiver["project"] == call["project"]
        if waiver["project"]
        else waiver["workspace"] == call["workspace"]
    )
    return bool(agent and place and (any_tool or waiver["tool"] == call["tool"]))
