"""Whether each agent's calls really come through the gate."""

from __future__ import annotations

import os

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.doctor.result import Fault, Found, Repair, unused
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.env.home import NAME
from sofagent_tui.core.files.reading import read_text, stamp
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.installing.command import read_hook


def check_vendor(vendor: str, services: Services) -> Found:
    found = connect.inspect(services, vendor)
    repair = _reconnection(services, found)
    faults = [
        Fault(f.level, f.file, f.message, f.fix, f.line, repair if f.fixable else None) for f in found.faults
    ]
    advice = say("Run 'sofagent-tui connect {vendor}'.", vendor=vendor)
    if not found.connected and not faults:
        if vendor not in connect.installed(services.places):
            return unused(say("not installed"))
        faults = [Fault("warn", found.file, say("not connected, so its calls go past the gate"), advice)]
    elif not found.connected and not _mentions_us(found.file):
        # The file is broken, but it is the file of an agent that was never connected.
        faults = [fault._replace(level="warn") for fault in faults]
    elif found.connected and not any(f.kind == "command" and f.level == "fail" for f in found.faults):
        try:
            connect.probe(services, found)
        except EXPECTED as error:
            fix = say("Remove the cause, or run 'sofagent-tui connect {vendor}' again.", vendor=vendor)
            faults.append(Fault("fail", found.file, cause(error), fix))
    return Found(say("connected, and its hook answered a test call"), faults, [_sandbox(found), *found.gaps])


def _sandbox(found: connect.Inspection) -> str:
    """The gate judges what a call says. Only the vendor's sandbox confines what it then does."""
    agent = connect.title(found.vendor)
    if found.sandbox is None:
        return say("Whether {agent}'s own sandbox is on is not known.", agent=agent)
    on, setting, lacks = found.sandbox
    if lacks:
        return say(
            "{agent}'s own sandbox is off, although '{setting}' asks for it: install {programs}.",
            agent=agent,
            setting=setting,
            programs=", ".join(lacks),
        )
    if on:
        return say("{agent}'s own sandbox is on, by '{setting}'.", agent=agent, setting=setting)
    return say(
        "{agent}'s own sandbox is off, so a command that passes can do whatever you can. See '{setting}'.",
        agent=agent,
        setting=setting,
    )


def _mentions_us(file: str) -> bool:
    """True also where that cannot be known."""
    try:
        return NAME in read_text(file, errors="replace").replace("_", "-")
    except EXPECTED:
        return True


def _reconnection(services: Services, found: connect.Inspection) -> Repair | None:
    # Connecting again would take the agent away from the other store, which may be the one that is meant.
    if not any(f.fixable for f in found.faults) or any(f.kind == "store" for f in found.faults):
        return None
    try:
        shown = connect.connect(services, found.vendor, dry_run=True).edits
    except EXPECTED:
        return None

    def apply(services: Services) -> None:
        if connect.connect(services, found.vendor, dry_run=True).edits != shown:
            raise UserError(say("it has changed since it was checked; look at it once more"))
        connect.connect(services, found.vendor)

    text = say(
        "Write our hook into {file} again. {agent} must then be restarted.",
        file=services.places.short(found.file),
        agent=connect.title(found.vendor),
    )
    return Repair(text, apply, "\n".join(edit.diff() for edit in shown)) if shown else None


def vendor_stamp(vendor: str, services: Services) -> object:
    file = connect.watched(services.places)[list(connect.VENDORS).index(vendor)]
    if not os.path.lexists(file):
        return os.path.isdir(file.parent)
    found = connect.inspect(services, vendor)
    hook = read_hook(found.command)
    store = stamp(services.store.path)
    return found, stamps(hook.program if hook else ()), store and store[0]
