"""The repository, its audit hook, and the commits that no audit saw."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from pathlib import Path

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.git_hook.script import install, script_at, script_text
from sofagent_tui.core.audit.reports.coverage import WINDOW, unaudited
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError, problem_of
from sofagent_tui.core.connect.edits import Edit
from sofagent_tui.core.doctor.result import Fault, Found, Repair, fault_of, unused
from sofagent_tui.core.doctor.stamps import audits_stamp, stamps
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.programs import is_other_installation
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.sofagent import package
from sofagent_tui.core.sofagent.history_files import history_files
from sofagent_tui.core.store.services import Services

_RUNS_AN_AUDIT = re.compile(r"^[^#\n]*sofagent(?!_tui|-tui/)", re.MULTILINE)
"""Our shared line does not count: it audits nothing in a clone that is not connected."""
_NAMES_SOFAGENT = re.compile(rf"(?m)^[^#\n]*(?<![\w/])(?:{package.PROGRAM}|{package.PACKAGE})")
_LOOKS_AS_NODE = re.compile(r"require\.resolve")
"""A hook that asks Node for the package does not look on the PATH."""
_hook_files: dict[Path, tuple[str, ...]] = {}
"""The files on which the hook last depended, so that a stamp need not ask git."""


def repository_of(services: Services) -> Git | None:
    """The repository to check, or None wherever `check_repository` gives the reason."""
    try:
        return Git(services.places.repo)
    except UserError:
        return None


def check_repository(services: Services) -> Found:
    try:
        root = Git(services.places.repo).root
    except UserError as error:
        problem = problem_of(services.places.repo, error)
        if isinstance(error, FileError):
            fix = say("Start in a repository, name one with --repo, or run 'git init'.")
        else:
            fix = say("Install git.")
        return Found("", [Fault("warn", problem.file, problem.message, fix)])
    return Found(services.places.short(root))


def check_hook(services: Services) -> Found:
    if not repository_of(services):
        return unused(say("no repository"))
    advice = say("Run 'sofagent-tui connect {vendor}'.", vendor="git")
    try:
        hook = git_hook.status(services)
    except FileError as error:
        fix = say("Point core.hooksPath at a folder, or unset it.")
        return Found("", [Fault("warn", error.problem.file, error.problem.message, fix)])
    _hook_files[services.places.repo] = hook.files
    if not (hook.present or _audits(hook.path)):
        if hook.manager == "husky" and not os.path.exists(hook.path):
            advice = say("Run 'npm install', and then 'sofagent-tui connect git'.")
        return Found("", [Fault("warn", hook.path, say("no hook audits the commits here"), advice)])
    faults, notes = [], [say("'git commit --no-verify' skips any hook.")]
    if (script := hook.script) and not _is_runnable(script.command or ""):
        message = say("the hook runs {program}, which is missing", program=script.command or "?")
        faults.append(Fault("fail", script.path, message, advice, repair=_rewriting(services, hook)))
    elif script and is_other_installation(script.command or ""):
        message = say(
            "the hook runs another installation, {program}. An older one blocks every commit once this"
            " one has used the store",
            program=script.command,
        )
        faults.append(Fault("warn", script.path, message, advice, repair=_rewriting(services, hook)))
    for path in dict.fromkeys((hook.path, script.path if script else hook.path)):
        if not os.access(path, os.X_OK):
            faults.append(_not_executable(services, path))
    if hook.problem:
        faults.append(fault_of(hook.problem, advice))
    faults += _without_program(services, hook)
    if hook.present and hook.manager:
        return Found(say("{program} runs our audit on every commit", program=hook.manager), faults, notes)
    if hook.present:
        return Found(say("our hook audits every commit"), faults, notes)
    return Found(say("sofagent's hook is in place"), faults, notes)


def uses_sofagent(services: Services) -> bool:
    """Whether sofagent's audit is on the PATH, or a hook of this repository starts it."""
    with contextlib.suppress(UserError):
        if _sofagent_hooks(git_hook.status(services)):
            return True
    return bool(shutil.which(package.PROGRAM))


def _sofagent_hooks(hook: git_hook.HookStatus) -> dict[str, str]:
    """The text of each script that starts sofagent's audit, beside ours or alone."""
    texts = {file: read_text(file, 64 * MB, "replace") for file in _scripts_of(hook.kept or hook.path)}
    return {file: text for file, text in texts.items() if _NAMES_SOFAGENT.search(text)}


def _without_program(services: Services, hook: git_hook.HookStatus) -> list[Fault]:
    """The fault of a hook of sofagent's that cannot find its program."""
    for file, text in _sofagent_hooks(hook).items():
        # npx fetches what it lacks.
        if re.search(r"(?m)^\s*+(?:exec )?npx ", text):
            continue
        on_path = shutil.which(package.PROGRAM) and not _LOOKS_AS_NODE.search(text)
        if not (on_path or package.is_found(services.places.repo)):
            message = say("sofagent's hook cannot find its program, so no commit gets through its audit")
            return [
                Fault("fail", file, message, say("Run 'npm install -g @sofagent/audit', or remove the hook."))
            ]
    return []


def _is_runnable(program: str) -> bool:
    return os.path.isfile(program) and os.access(program, os.X_OK)


def _audits(path: str) -> bool:
    """Whether a hook that is not ours starts sofagent."""
    return any(_RUNS_AN_AUDIT.search(read_text(file, 64 * MB, "replace")) for file in _scripts_of(path))


def _scripts_of(path: str) -> list[str]:
    """The files that a hook runs. Husky's only hands on to a file one folder up."""
    folder, name = os.path.split(path)
    files = [path, *([os.path.join(os.path.dirname(folder), name)] if folder.endswith("/_") else [])]
    return list(filter(os.path.isfile, files)) if os.path.isfile(path) else []


def _not_executable(services: Services, path: str) -> Fault:
    shown = services.places.short(path)
    repair = Repair(say("Make {file} executable.", file=shown), lambda _services: _make_executable(path))
    fix = say("Run: {command}", command=f"chmod +x {services.places.for_shell(path)}")
    return Fault("fail", path, say("not executable, so git skips it"), fix, repair=repair)


def _make_executable(path: str) -> None:
    mode = os.stat(path).st_mode & 0o7777
    os.chmod(path, mode | (mode & 0o444) >> 2)


def _rewriting(services: Services, hook: git_hook.HookStatus) -> Repair | None:
    """Writes our own script anew. What more `connect git` would change is left to the operator."""
    if (script := hook.script) is None or hook.problem:
        return None
    new = script_text(services, script.folders_made)

    def apply(services: Services) -> None:
        services.require_writable()
        if script_at(script.path) is None:
            raise UserError(say("it has changed since it was checked; look at it once more"))
        install(script.path, new)

    text = say("Write {file} again, to run this installation.", file=services.places.short(script.path))
    return Repair(text, apply, Edit(Path(script.path), os.fsencode(script.text), os.fsencode(new)).diff())


def check_commits(services: Services) -> Found:
    if not repository_of(services):
        return unused(say("no repository"))
    found = unaudited(services)
    if not found.looked:
        return unused(say("no commit has been audited yet"))
    faults = [
        Fault(
            "warn",
            None,
            say("no audit saw {sha} {title}", sha=commit.sha[:7], title=commit.title[:200]),
            say("Run: {command}", command=f"sofagent-tui audit {commit.sha[:7]}"),
        )
        for commit in found.commits
    ]
    note = say("Commits before the first audit, and beyond the newest {n}, do not count.", n=WINDOW)
    return Found(say("{n:,} {n:commit|commits}, all audited", n=found.looked), faults, [note])


def _git_folder(services: Services) -> Path:
    """The repository's git folder. In a linked worktree, `.git` is a file that names the folder."""
    git = services.places.repo / ".git"
    if not os.path.isfile(git):
        return git
    return git.parent / read_text(git, MB, "replace").removeprefix("gitdir:").strip()


def repository_stamp(services: Services) -> object:
    git = _git_folder(services)
    return stamps([git / "config", git / "HEAD", services.places.user_home / ".gitconfig"])


def hook_stamp(services: Services) -> object:
    usual = _git_folder(services) / "hooks" / git_hook.NAME
    return repository_stamp(services), stamps(_hook_files.get(services.places.repo) or [str(usual)])


def commits_stamp(services: Services) -> object:
    folder = _git_folder(services)
    moves = stamps([folder / "logs" / "HEAD", folder / "reftable" / "tables.list"])
    return repository_stamp(services), moves, audits_stamp(services)


def histories(services: Services) -> list[str]:
    return list(map(str, history_files(services.places)))
