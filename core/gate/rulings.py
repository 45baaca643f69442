"""What is written down for a call, given its verdict, and what its vendor is then told."""

import os
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls.records import GATE, MAY_RUN, VENDOR, Record
from sofagent_tui.core.gate.halt import halt_reason, halted_by, stop_reason, stopped_by
from sofagent_tui.core.policy import Policy
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.call import Answer, Call, Verdict, fingerprint
from sofagent_tui.core.vendors.table import effects_of


class Ruling(NamedTuple):
    """What is to be written down for a call."""

    verdict: Verdict
    who: str | None = GATE
    note: str | None = None


def ruling_for(store: Store, call: Call, verdict: Verdict, policy: Policy) -> Ruling:
    """The policy's verdict, in the light of what it does not know: a halt, and whether anybody is there."""
    if who := halted_by(store):
        return Ruling(Verdict("denied", say("Halted by {who}.", who=who)), note=halt_reason())
    if who := stopped_by(store, call):
        return Ruling(
            Verdict("denied", say("Its session was stopped by {who}.", who=who)), note=stop_reason()
        )
    if verdict.state == "waived":
        return Ruling(verdict, "waiver " + ", ".join(verdict.waivers))
    if call.prompt and verdict.state == "passed":
        return Ruling(verdict, VENDOR, say("It was left to the agent's own prompt."))
    if verdict.state != "parked":
        return Ruling(verdict)
    from sofagent_tui.core.calls import waiting

    unattended = (
        "wait" if policy.unattended == "wait" or waiting.panel_is_open(store.home) else policy.unattended
    )
    if unattended == "deny":
        note = say("It needs a person, and no sofagent-tui panel is open.")
        return Ruling(verdict._replace(state="denied"), note=note)
    if unattended == "vendor" and call.vendor_asks:
        note = say("No panel was open, so it was left to the agent's own prompt.")
        return Ruling(verdict._replace(state="passed"), VENDOR, note)
    return Ruling(verdict, None)


def answers_too(earlier: Record, call: Call, verdict: Verdict) -> bool:
    """Whether the answer to a call's first event also answers its second."""
    if call.escalation or verdict.state in ("refused", "denied") and earlier.state != verdict.state:
        return False
    left_to_vendor = earlier.state == "passed" and earlier.decided_by == VENDOR
    return not call.prompt or left_to_vendor or _allowed_by_person(earlier)


def _allowed_by_person(record: Record) -> bool:
    """Whether a person let this very call run, and not only others like it."""
    was_parked = record.deadline is not None
    return record.state in ("approved", "waived") and was_parked and "covered" not in record.flags


def answer_for(store: Store, record: Record, has_edit: bool) -> Answer:
    """What the vendor is told of a call that is decided. With `has_edit`, it already holds any edit."""
    if record.state == "passed" and record.decided_by == VENDOR:
        return Answer("ask", str(record.reason))
    if record.state in MAY_RUN and not _allowed_by_person(record):
        return Answer("allow" if "granted" in record.flags else "pass", str(record.reason))
    if record.state in MAY_RUN:
        if record.edited is None or has_edit:
            return Answer("allow", f"{record.state.capitalize()} by the operator in sofagent-tui")
        return Answer("allow", "Edited and approved by the operator in sofagent-tui", _edit(store, record))
    if record.state == "refused":
        return Answer("deny", f"Refused by sofagent-tui, and no approval can lift that: {record.reason}")
    if record.state == "expired":
        return Answer("deny", "The call did not run: nobody answered in sofagent-tui in time.")
    if record.state == "denied" and record.deadline is not None:
        return Answer("deny", "Denied by the operator" + (f": {record.note}" if record.note else "."))
    return Answer("deny", f"Denied by sofagent-tui: {record.note or record.state}")


def _edit(store: Store, record: Record) -> dict[str, object]:
    from sofagent_tui.core.calls import waiting
    from sofagent_tui.core.files.jsonfile import read_object

    path = waiting.edit_file(store.home, record.id)
    edited = read_object(path, 1 << 40)
    if "joined" not in record.flags:
        os.unlink(path)
    call = record.call._replace(input=edited)
    if fingerprint(call, effects_of(call)) != record.fingerprint:
        raise UserError(say("the edited arguments are not those that were approved"))
    return edited
