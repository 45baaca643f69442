"""Connecting and disconnecting one agent."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.connect import edits
from sofagent_tui.core.connect.edits import Edit, Receipt
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.granting import answers_edit_prompts
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.installing.command import Hook, own_program, read_hook
from sofagent_tui.core.vendors.installing.document import Document, bytes_if_there
from sofagent_tui.core.vendors.installing.target import Fault, Target


class Done(NamedTuple):
    edits: list[Edit]
    """Empty when there was nothing to change."""
    notes: list[str]
    """What the user must still do, or know."""


def install(
    services: Services, target: Target, brief: bool | None, wait: float | None, dry_run: bool
) -> Done:
    if not dry_run:
        services.require_writable()
    home, document = services.home, Document(target.file)
    target.require_readable(document)
    earlier = target.commands(document)
    receipt = edits.read_receipt(home, target.file) if earlier else Receipt({}, [])
    document.before = receipt.before
    target.install(document, _hook(services, target, earlier, brief, wait))
    # The settings come last, so that they never name a plugin that is not there.
    wanted = {**target.own_files(), target.file: document.data()}
    changes = _changes(wanted, document)
    if changes and not dry_run:
        folders = sorted({*receipt.folders, *edits.missing_folders(changes)})
        edits.write_receipt(home, target.file, Receipt(document.before, folders))
        edits.apply(changes)
    left = (fault for fault in dict.fromkeys(target.faults(document, home)) if not fault.fixable)
    notes = [*(_note(target, fault) for fault in left), *target.advice()]
    if target.vendor.asks_about_edits and answers_edit_prompts(load_policy(services.store.reader())):
        notes.append(_edit_note(services, target))
    return _done(target, changes, notes)


def _edit_note(services: Services, target: Target) -> str:
    """Tells of the one thing that the gate lets run which the vendor alone would ask about."""
    return say(
        "In its default mode, {agent} no longer asks before an ordinary edit in the workspace."
        " To be asked, put 'answer_edit_prompts: false' in {file}.",
        agent=target.title,
        file=services.places.short(services.home.settings),
    )


def uninstall(services: Services, target: Target) -> Done:
    services.require_writable()
    document, receipt = Document(target.file), edits.read_receipt(services.home, target.file)
    document.before = receipt.before
    notes = target.advice_on_removal(document)
    target.remove(document)
    settings = document.original if document.data() == document.original else document.undone()
    changes = _changes({target.file: settings, **dict.fromkeys(target.own_files())}, document)
    edits.apply(changes)
    edits.remove_empty([*receipt.folders, *(str(file.parent) for file in target.own_files())])
    edits.discard_receipt(services.home, target.file)
    return _done(target, changes, notes)


def _done(target: Target, changes: list[Edit], notes: list[str]) -> Done:
    restart = say("Restart {agent} for the change to take effect.", agent=target.title)
    return Done(changes, [*notes, restart] if changes else notes)


def _note(target: Target, fault: Fault) -> str:
    file = target.places.short(fault.file)
    return say("{file}: {message}. {fix}", file=file, message=fault.message, fix=fault.fix)


def _hook(
    services: Services, target: Target, earlier: dict[str, str], brief: bool | None, wait: float | None
) -> Hook:
    """Every path in it is absolute, so that no environment or repository can point it at other settings."""
    chosen = services.places.chosen
    flags = (*services.home.flags(), *(("--data", str(chosen.path)) if chosen else ()))
    hook = Hook(own_program(), target.name, flags, brief=True)
    if start := read_hook(earlier.get("start")):
        hook = hook._replace(brief=start.brief)
        if not chosen and (data := start.flag("--data")):
            hook = hook._replace(flags=(*flags, "--data", data))
    if (gate := read_hook(earlier.get("call"))) and 0 <= gate.wait <= target.longest_wait:
        hook = hook._replace(wait=gate.wait)
    if wait is not None and wait > target.longest_wait:
        raise UserError(
            say("{agent} allows a wait of at most {n} s", agent=target.title, n=int(target.longest_wait))
        )
    return hook._replace(
        brief=hook.brief if brief is None else brief, wait=hook.wait if wait is None else wait
    )


def _changes(wanted: dict[Path, bytes | None], document: Document) -> list[Edit]:
    found = (
        Edit(path, document.original if path == document.path else bytes_if_there(path), new)
        for path, new in wanted.items()
    )
    return [edit for edit in found if edit.old != edit.new]
