"""Whether a commit here is audited, and whether that will last."""

from __future__ import annotations

import os
from typing import NamedTuple

from sofagent_tui.core.audit.git_hook import lefthook
from sofagent_tui.core.audit.git_hook.layout import Layout, Manager, manager_of
from sofagent_tui.core.audit.git_hook.line import has_line
from sofagent_tui.core.audit.git_hook.script import Script, kept_beside, script_at, text_of
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.store.services import Services


class HookStatus(NamedTuple):
    path: str
    """The hook that git starts."""
    present: bool = False
    """It leads to our audit."""
    script: Script | None = None
    """Our script, to which it leads. None where pre-commit installs the program itself."""
    kept: str | None = None
    """The earlier hook, which ours runs first."""
    manager: Manager | None = None
    problem: Problem | None = None
    """What `connect git` would mend, though the audit is reached."""
    files: tuple[str, ...] = ()
    """The files on which all this depends."""


def status(services: Services) -> HookStatus:
    layout = Layout(Git(services.places.repo))
    settings = layout.pre_commit_file, os.path.join(layout.root, "package.json")
    joined = layout.shared_hook, *layout.coming_hooks, *lefthook.settings_files(layout.root)
    files = (layout.hook, layout.legacy, layout.line_script, *settings, *filter(None, joined))
    found = HookStatus(layout.hook, manager=layout.manager, files=files)
    if (script := _script_reached(layout)) is None:
        return found._replace(present=layout.manager == "pre-commit" and layout.pre_commit_installs_ours)
    kept = kept_beside(script.path) if os.path.lexists(kept_beside(script.path)) else None
    return found._replace(present=True, script=script, kept=kept, problem=_problem(layout, script, kept))


def _script_reached(layout: Layout) -> Script | None:
    if script := script_at(layout.hook):
        return script
    if layout.manager == "pre-commit":
        if script := script_at(layout.legacy):
            return script
        joined = has_line(text_of(layout.pre_commit_file))
    elif layout.manager == "lefthook":
        joined = lefthook.runs_ours(layout.root)
    else:
        joined = os.path.isfile(layout.hook) and has_line(text_of(layout.shared_hook or layout.hook))
    return script_at(layout.line_script) if joined else None


def _problem(layout: Layout, script: Script, kept: str | None) -> Problem | None:
    if script.path == layout.legacy and kept and manager_of(kept) == "pre-commit":
        message = say("pre-commit and our hook start each other, so every commit fails")
        return Problem(script.path, message, level="fail")
    if remover := _remover(layout, script):
        message = say("the audit stops the next time that {program} installs its hooks", program=remover)
    elif (place := layout.place_of(os.path.dirname(script.path))) == "shared":
        message = say("this hook also audits the other repositories that use its folder")
    elif place == "checkout":
        message = say("this hook holds paths of this machine, and lies among the project's files")
    elif script.first_format and kept:
        message = say("this hook is of an older form, under which the earlier hook may not work as it did")
    else:
        return None
    return Problem(script.path, message, level="warn")


def _remover(layout: Layout, script: Script) -> str | None:
    """The program whose next install takes the audit out of force."""
    line_works = script_at(layout.line_script) is not None
    if script.path == layout.hook and layout.manager:
        return layout.manager
    for hook in layout.coming_hooks:
        if hook != script.path and not (line_works and has_line(text_of(hook))):
            return "npm"
    if layout.place == "private":
        if lefthook.takes_hook(layout.root) and not (line_works and lefthook.runs_ours(layout.root)):
            return "lefthook"
        if layout.pre_commit_overwrites and not layout.pre_commit_runs_ours:
            return "pre-commit"
    return "simple-git-hooks" if layout.simple_git_hooks_file else None
