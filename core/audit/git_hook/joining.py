"""Adding the shared line to each manager's files in that manager's way, and taking it out again."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from sofagent_tui.core.audit.git_hook import lefthook, steps
from sofagent_tui.core.audit.git_hook.layout import Layout
from sofagent_tui.core.audit.git_hook.line import LINE, has_line, with_line, without_line
from sofagent_tui.core.audit.git_hook.script import (
    NAME,
    kept_beside,
    script_at,
    text_of,
)
from sofagent_tui.core.audit.git_hook.steps import Short, Step
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError

_PRE_COMMIT_ENTRY = f"""\
  - repo: local
    hooks:
      - id: sofagent-tui
        name: sofagent-tui audit
        language: system
        entry: sh -c '{LINE}' sh
        stages: [commit-msg]
        always_run: true
        verbose: true"""
_EXCLUDED = "# Added by sofagent-tui:\n/lefthook-local.yml\n/.lefthook-local.yml\n"


class CannotJoin(UserError):
    """A file that we do not edit needs `lines` from the user."""

    def __init__(self, message: str, lines: str) -> None:
        super().__init__(message)
        self.lines = lines


def joining(layout: Layout, short: Short) -> Iterator[Step]:
    """Adds the line wherever a commit passes now, or will after the next install."""
    for hook in _shared_hooks(layout):
        yield from _joining_hook(layout, hook, short)
    if joins_lefthook(layout):
        yield from _joining_lefthook(layout, short)
    # Outside git's own folder, pre-commit's place for another hook is not this clone's alone.
    no_room = layout.pre_commit_overwrites if layout.place == "private" else layout.manager == "pre-commit"
    if no_room and not layout.pre_commit_runs_ours:
        message = say(
            "pre-commit leaves no place for our hook. Add this below 'repos:' in {path}:",
            path=short(layout.pre_commit_file),
        )
        raise CannotJoin(message, _PRE_COMMIT_ENTRY)
    if path := layout.simple_git_hooks_file:
        message = say(
            "simple-git-hooks removes other hooks. Add this to its settings in {path}, and run it again:",
            path=short(path),
        )
        raise CannotJoin(message, f'"{NAME}": {json.dumps(LINE)}')


def _shared_hooks(layout: Layout) -> list[str]:
    return list(dict.fromkeys(filter(None, (layout.shared_hook, *layout.coming_hooks))))


def _joining_hook(layout: Layout, hook: str, short: Short) -> Iterator[Step]:
    was_ours = script_at(hook) is not None
    theirs = kept_beside(hook) if was_ours else hook
    old = text_of(theirs) if os.path.lexists(theirs) else None
    if old is not None and hook == layout.hook and not os.access(theirs, os.X_OK):
        raise FileError(theirs, say("not executable, so git skips it; make it executable, or remove it"))
    if old and has_line(old):
        return
    if layout.place_of(os.path.dirname(hook)) == "shared" and not was_ours:
        message = say(
            "other repositories use {path} too. This line audits only the connected ones. "
            "Put it first in that hook, which must be an executable shell script:",
            path=short(hook),
        )
        raise CannotJoin(message, LINE)
    # The target of a link may serve other hooks too.
    unread = old == "" and (not os.path.isfile(theirs) or os.path.getsize(theirs) > 0)
    if os.path.islink(theirs) or unread or (new := with_line(old)) is None:
        message = say(
            "{path} is a link or no shell script, so it is not edited. Have it run this shell line first:",
            path=short(theirs),
        )
        raise CannotJoin(message, LINE)
    yield steps.editing(hook, old or "", new, short, 0o777)


def joins_lefthook(layout: Layout) -> bool:
    """Our command makes lefthook take the hook's place, so it is not added where another's hook would go."""
    if layout.manager == "lefthook":
        return True
    in_use = layout.place == "private" and any(lefthook.settings_files(layout.root))
    return in_use and (lefthook.takes_hook(layout.root) or not os.path.lexists(layout.their_hook))


def _joining_lefthook(layout: Layout, short: Short) -> Iterator[Step]:
    """The team's file reaches every worktree once it is committed, and the user's own holds until then."""
    team, local = lefthook.settings_files(layout.root)
    if team and has_line(text_of(team)) and _is_committed(layout, team):
        return
    new_local = lefthook.new_local_file(layout.root, team) if team and not local else None
    joined = False
    for path in filter(None, (team, local or new_local)):
        if has_line(old := text_of(path)):
            joined = True
        elif new := lefthook.with_entry(path, old):
            joined = True
            if path == new_local and _EXCLUDED not in (excluded := text_of(_exclude_file(layout))):
                yield steps.editing(_exclude_file(layout), excluded, _EXCLUDED + excluded, short)
            yield steps.editing(path, old, new, short)
    if not joined:
        path = team or local or os.path.join(layout.root, "lefthook.yml")
        message = say("{path} cannot be edited safely. Add this to it, in its own format:", path=short(path))
        raise CannotJoin(message, lefthook.ENTRY)


def leaving(layout: Layout, short: Short) -> Iterator[Step]:
    """Takes the line out of the checkout's files, unless it has been committed."""
    script = script_at(layout.line_script)
    for hook in _shared_hooks(layout):
        ours_alone = layout.place_of(os.path.dirname(hook)) == "checkout" and not _is_committed(layout, hook)
        if ours_alone and (new := without_line(old := text_of(hook))) != old:
            folders = script.folders_made if script and hook == layout.hook else 0
            yield (
                steps.removing(hook, folders, short) if new is None else steps.editing(hook, old, new, short)
            )
    team, local = lefthook.settings_files(layout.root)
    for path in filter(None, (team, local)):
        if (new := lefthook.without_entry(path, old := text_of(path))) == old or _is_committed(layout, path):
            continue
        if new or path == team:
            yield steps.editing(path, old, new, short)
            continue
        yield steps.removing(path, 0, short)
        if _EXCLUDED in (excluded := text_of(_exclude_file(layout))):
            yield steps.editing(_exclude_file(layout), excluded, excluded.replace(_EXCLUDED, ""), short)


def _is_committed(layout: Layout, path: str) -> bool:
    """Whether the last commit has the line in this file."""
    name = os.path.relpath(os.path.realpath(path), os.path.realpath(layout.root))
    return has_line(layout.git.answer("cat-file", "blob", f"HEAD:{name}") or "")


def _exclude_file(layout: Layout) -> str:
    return os.path.join(layout.git.common, "info", "exclude")
