"""The preview of a deployment, an activation or a rollback, and the conflicts that come before it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.hub import preview
from sofagent_tui.core.hub.apply import apply
from sofagent_tui.core.hub.filling import text_in
from sofagent_tui.core.hub.merging import Side
from sofagent_tui.core.hub.plan import Plan, Request, plan_deploy
from sofagent_tui.core.hub.preview import Change
from sofagent_tui.core.sofagent.workflow import FILE
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.dialogs.common import Choose, Option, Show
from sofagent_tui.tui.dialogs.edit import Edit
from sofagent_tui.tui.panes.hub.detail import marked_line, problem_blocks
from sofagent_tui.widgets.blocks import Block, Heading, Indented, fields
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.text import Span

MAX_DIFF_LINES = 10_000
_TONES = {"add": "ok", "change": "warn", "remove": "bad"}


class Prepared(NamedTuple):
    """A plan, with its preview."""

    plan: Plan
    blocks: list[Block]
    request: Request | None = None
    """What the operator has chosen so far, for a deployment."""


def prepare(services: Services, plan: Plan, request: Request | None = None) -> Prepared:
    """Draws a plan's preview. Slow for large files, so it belongs in a worker."""
    return Prepared(plan, _conflict_blocks(plan) if plan.conflicts else _plan_blocks(services, plan), request)


def prepare_deploy(services: Services, request: Request) -> Prepared:
    return prepare(services, plan_deploy(services, request), request)


def _conflict_blocks(plan: Plan) -> list[Block]:
    path = plan.conflicts[0].path
    blocks = [marked_line("bad", say("changed both here and in the template: {files}", files=path))]
    blocks.append(say("{file} was not merged: {why}.", file=path, why=plan.conflicts[0].why))
    if plan.conflicts[0].clash:
        blocks.append(Span(say("Your choice is for the lines that clash. The rest is merged."), "dim"))
    if later := ", ".join(conflict.path for conflict in plan.conflicts[1:]):
        blocks.append(Span(say("Also to settle: {files}", files=later), "dim"))
    return blocks + _diff_blocks(preview.sides(plan.conflicts[0]))


def _plan_blocks(services: Services, plan: Plan) -> list[Block]:
    changes = preview.changes(services, plan)
    listing = [(change.word, Span(change.path, _TONES[change.action])) for change in changes]
    warnings = [marked_line("warn", note) for note in plan.notes]
    for repeat in plan.repeats:
        warnings.append(marked_line("warn", repeat.text))
        warnings += [Indented([Span(f"{p.file}:{p.line}  ", "dim"), p.text], "    ") for p in repeat.places]
    warnings += problem_blocks(plan.problems)
    if warnings:
        warnings.append("")
    return [
        *warnings,
        *fields(*preview.facts(services, plan)),
        "",
        *(fields(*listing) or [Span(say("No file changes."), "dim")]),
        *_diff_blocks([(change.word, change) for change in changes]),
    ]


def _diff_blocks(diffs: list[tuple[str, Change]]) -> list[Block]:
    blocks: list[Block] = []
    for word, change in diffs:
        lines, room = patch_blocks(change.diff), max(20, MAX_DIFF_LINES - len(blocks))
        blocks += "", Heading([Span(change.path), Span(" "), Span(word, "dim")]), *lines[:room]
        if len(lines) > room:
            blocks.append(
                marked_line("warn", say("{n:,} more lines; --dry-run prints all", n=len(lines) - room))
            )
    return blocks


class Preview(Show):
    """Shows a plan, lets the operator revise it, and carries it out."""

    scopes = ("dialog", "preview")

    def __init__(self, prepared: Prepared, finished: Callable[[], object] = lambda: None) -> None:
        plan = prepared.plan
        verbs = {"rollback": say("roll back"), "activate": say("activate")}
        super().__init__(
            preview.title(plan), prepared.blocks, "" if prepared.request else verbs[plan.kind], True
        )
        self._plan, self._request, self._finished = plan, prepared.request, finished
        self._busy = self._warned = False

    def offers(self, verb: str) -> bool:
        if verb in ("keep", "replace"):
            return bool(self._plan.conflicts)
        if verb in ("confirm", "activate", "edit"):
            return not self._plan.conflicts and (verb == "confirm" or self._request is not None)
        return super().offers(verb)

    def why_not(self, verb: str) -> str | None:
        if self._busy and verb != "read_on":
            return say("Still at work on the last key.")
        if verb == "confirm" and self._plan.idle and not self._plan.blocked:
            return say("No file changes.")
        return self._plan.blocked if verb == "confirm" else None

    def label(self, action: Action) -> str:
        activating = self._request and self._request.activate
        if self._request and action.verb == "confirm":
            return say("deploy and activate") if activating else say("deploy")
        return say("do not activate") if activating and action.verb == "activate" else super().label(action)

    def do_confirm(self) -> None:
        def done(saved: Path | None) -> None:
            self.close()
            self._finished()
            self.panel.tell(preview.outcome(services, plan, saved), "ok")

        services, plan = self.panel.services, self._plan
        if self.panel.deliberate():
            self._busy = True
            self.panel.work(lambda: apply(services, plan), done, self._failed)

    def do_activate(self) -> None:
        self._revise(lambda request: replace(request, activate=not request.activate))

    def do_keep(self) -> None:
        self._settle(True)

    def do_replace(self) -> None:
        self._settle(False)

    def _settle(self, mine: bool) -> None:
        path, clash = self._plan.conflicts[0].path, self._plan.conflicts[0].clash
        side: Side = "mine" if mine else "template"
        if clash:
            self._revise(lambda request: replace(request, prefer={**request.prefer, path: side}))
        else:
            self._revise(lambda request: replace(request, keep_mine={**request.keep_mine, path: mine}))

    def do_edit(self) -> None:
        files = {path: text_in(e) for path, e in (self._plan.after or {}).items() if S_ISREG(e.mode)}
        paths = sorted(
            (path for path, text in files.items() if text is not None), key=lambda p: (p != FILE, p)
        )
        warned = {problem.file for problem in self._plan.problems}
        notes = {p.file: say("still has {value}", value=r.old) for r in self._plan.repeats for p in r.places}
        notes = {**dict.fromkeys(warned, say("has a problem")), **notes}
        options = [Option(path, path, notes.get(path, "")) for path in paths]

        def edit(path: str) -> None:
            def accept(text: str) -> None:
                if text != files[path]:
                    data = text.encode(errors="backslashreplace")
                    self._revise(lambda request: replace(request, edits={**request.edits, path: data}))

            self.panel.open(Edit(path, files[path] or "", accept, suffix=PurePosixPath(path).suffix))

        self.panel.open(Choose(say("Edit which file?"), (), say("edit"), options, edit))

    def do_cancel(self) -> None:
        if not (self._request and self._request.edits) or self._warned:
            return super().do_cancel()
        self._warned = True
        key = self.panel.actions["dialog.cancel"].key
        self.panel.tell(say("Your changes are not saved. Press {key} again to drop them.", key=key), "warn")

    def _revise(self, change: Callable[[Request], Request]) -> None:
        def show(prepared: Prepared) -> None:
            self._plan, self._request = prepared.plan, prepared.request
            self._busy = self._warned = False
            self.page.show(prepared.blocks, subject=object())
            self.panel.restart_quiet()

        if self._request:
            services, request, self._busy = self.panel.services, change(self._request), True
            self.panel.work(lambda: prepare_deploy(services, request), show, self._failed)

    def _failed(self, error: Exception) -> None:
        self._busy = False
        self.panel.tell(cause(error), "bad")
