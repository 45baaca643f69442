"""Whether an agent's calls really come through the gate. No agent is ever run to find out."""

from __future__ import annotations

import contextlib
import json
import os
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.hook_terms import FAILED, PROBE, probe_answer
from sofagent_tui.core.vendors.installing.command import CANNOT_RUN
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox, Target, unreadable
from sofagent_tui.core.vendors.table import adapter

_PROBE_SECONDS = 10


class Inspection(NamedTuple):
    vendor: str
    file: str
    command: str | None
    """What the agent runs before a call, if that is our hook."""
    faults: list[Fault]
    gaps: list[str]
    sandbox: Sandbox | None

    @property
    def connected(self) -> bool:
        return self.command is not None

    @property
    def in_force(self) -> bool:
        """As far as files can tell."""
        return self.connected and all(fault.level != "fail" for fault in self.faults)


def inspect_target(target: Target, home: Home) -> Inspection:
    commands: dict[str, str] = {}
    faults: list[Fault] = []
    try:
        document = Document(target.file)
        if commands := target.commands(document):
            target.require_readable(document)
            faults = list(dict.fromkeys(target.faults(document, home)))
    except EXPECTED as error:
        faults = [unreadable(target.file, error)]
    return Inspection(
        target.name, str(target.file), commands.get("call"), faults, target.gaps(), target.sandbox()
    )


def probe(services: Services, inspection: Inspection) -> None:
    """Runs the installed command with a harmless call, and raises unless exactly our reply comes back."""
    from sofagent_tui.core.env.programs import run

    if inspection.command is None:
        raise UserError(say("{vendor} is not connected", vendor=inspection.vendor))
    vendor, token, folder = adapter(inspection.vendor), os.urandom(8).hex(), str(services.places.repo)
    payload = json.dumps({**vendor.shell_call("ls", folder), PROBE: token}).encode()
    done = run(["/bin/sh", "-c", inspection.command], timeout=_PROBE_SECONDS, cwd=folder, stdin=payload)
    if done.code == 0 and done.text.strip() == vendor.reply(None, probe_answer(token)).stdout:
        return
    said = _complaint(done.text, done.stderr.decode(errors="replace")) or say("no reply")
    raise UserError(
        say("the hook did not answer a test call (exit {code}): {said}", code=done.code, said=said)
    )


def _complaint(stdout: str, stderr: str) -> str:
    if (start := stdout.find(f'"{FAILED}')) >= 0:
        with contextlib.suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(stdout, start)[0]).removeprefix(FAILED)
    last_words = stderr.replace(CANNOT_RUN, "").strip().rpartition("\n")[2]
    return (stdout.strip().partition("\n")[0] or last_words)[:300]
