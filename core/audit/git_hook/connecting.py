"""`connect git` and `disconnect git`. Each plans all of its steps before it takes the first."""

from __future__ import annotations

import os
from collections.abc import Iterator

from sofagent_tui.core.audit.git_hook import lefthook, steps
from sofagent_tui.core.audit.git_hook.inspecting import status
from sofagent_tui.core.audit.git_hook.joining import CannotJoin, joining, joins_lefthook, leaving
from sofagent_tui.core.audit.git_hook.layout import Layout, manager_of
from sofagent_tui.core.audit.git_hook.line import has_line
from sofagent_tui.core.audit.git_hook.script import (
    NAME,
    is_foreign,
    is_kept,
    kept_beside,
    script_at,
    script_text,
    text_of,
)
from sofagent_tui.core.audit.git_hook.steps import Short, Step
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.store.services import Services


def connect(services: Services, dry_run: bool = False) -> list[str]:
    """Has every commit audited, or brings that up to date. Returns what to tell the user."""
    if not dry_run:
        services.require_writable()
    layout, short = Layout(Git(services.places.repo)), services.places.short
    own = _own_place(layout)
    try:
        joins = list(joining(layout, short))
    except CannotJoin:
        # So that the lines work as soon as they are added. Without them nothing starts this script.
        for step in () if dry_run else _installing(services, layout, layout.line_script):
            step.apply()
        raise
    plan = list(_installing(services, layout, layout.line_script)) if _uses_line(layout, own) else []
    plan += _clearing(layout, short, spare=own)
    plan += _installing(services, layout, own) if own else ()
    plan += joins
    if dry_run and plan:
        return [line for step in plan for line in step.preview]
    for step in plan:
        step.apply()
    return [
        *(line for step in plan for line in step.done),
        *_outcome(services, layout, bool(plan), bool(joins)),
    ]


def disconnect(services: Services) -> list[str]:
    """Undoes `connect`. A line that others may use by now stays, and does nothing here any more."""
    services.require_writable()
    layout, short = Layout(Git(services.places.repo)), services.places.short
    plan = [*_clearing(layout, short, spare=None), *leaving(layout, short)]
    if script_at(layout.line_script):
        plan.append(steps.removing(layout.line_script, 1, short))
    for step in plan:
        step.apply()
    done = [line for step in plan for line in step.done]
    return done or [say("{path} is not our hook, so nothing was changed.", path=short(layout.hook))]


def _outcome(services: Services, before: Layout, changed: bool, joined: bool) -> Iterator[str]:
    found, path = status(services), services.places.short(before.hook)
    if not found.present and before.manager == "husky":
        yield say("Commits are not audited until husky is installed here: run 'npm install'.")
    elif not found.present or found.problem:
        raise FileError(before.hook, say("its manager's settings keep it from running the audit"))
    elif changed:
        yield say("{path} now audits every commit.", path=path)
    else:
        yield say("{path} already audits every commit.", path=path)
    team, _local = lefthook.settings_files(before.root)
    if joined and before.place == "shared":
        yield say("Other repositories that use this folder are audited only once you connect them.")
    elif joined and joins_lefthook(before) and not (team and has_line(text_of(team))):
        yield say("A new worktree is audited only once you connect it, or the team's settings have this:")
        yield lefthook.ENTRY
    elif joined:
        yield say("Commit the added lines, so that other worktrees have them. They do nothing for teammates.")


def _own_place(layout: Layout) -> str | None:
    """Where among the hooks our script belongs. None where the shared line alone starts the audit."""
    if layout.place != "private" or layout.manager == "lefthook" or has_line(text_of(layout.their_hook)):
        return None
    if layout.manager == "pre-commit":
        return None if layout.pre_commit_runs_ours else layout.legacy
    return layout.hook


def _uses_line(layout: Layout, own: str | None) -> bool:
    others = layout.coming_hooks or joins_lefthook(layout) or os.path.exists(layout.line_script)
    settings = layout.pre_commit_file, os.path.join(layout.root, "package.json")
    return bool(own is None or others or any(has_line(text_of(path)) for path in settings))


def _installing(services: Services, layout: Layout, path: str) -> Iterator[Step]:
    old, kept = script_at(path), kept_beside(path)
    folder = layout.folder if path == layout.line_script else os.path.dirname(path)
    text = script_text(services, old.folders_made if old else _folders_missing(folder))
    if old and old.text == text and os.access(path, os.X_OK):
        return
    if is_foreign(path) and os.path.lexists(kept) and not (is_kept(path) or manager_of(kept)):
        raise FileError(kept, say("an earlier hook is kept here, and another has replaced ours; remove one"))
    yield steps.installing(path, text, is_foreign(path), services.places.short)


def _folders_missing(folder: str) -> int:
    return 0 if os.path.lexists(folder) else 1 + _folders_missing(os.path.dirname(folder))


def _clearing(layout: Layout, short: Short, spare: str | None) -> Iterator[Step]:
    """Takes our scripts from among the hooks, but for `spare`, and gives each kept hook its place back."""
    scripts = layout.scripts()
    for kept in dict.fromkeys(kept_beside(path) for path in (layout.hook, *(each.path for each in scripts))):
        ours = [script for script in scripts if kept_beside(script.path) == kept]
        heir = ours[0] if ours and os.path.lexists(kept) else None
        if os.path.lexists(kept) and manager_of(kept) and not (heir and heir.path.endswith(NAME)):
            # The manager has installed its hook anew, so the copy that we kept is left over.
            heir = None
            yield steps.removing(kept, 0, short)
        for script in ours:
            if script.path != spare:
                yield (
                    steps.restoring(script, short)
                    if script is heir
                    else steps.removing(script.path, script.folders_made, short)
                )
