"""Which git commands only read."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import git_folder, git_settings
from sofagent_tui.core.policy.options import Arguments, Use, each_as
from sofagent_tui.core.policy.parts import Access, FileFilter
from sofagent_tui.core.policy.shell.readers import not_read_only
from sofagent_tui.core.policy.workspace import Workspace

_HISTORY = "* -SGL= -O< --grep= --author= --since= --until= --output> --contents< --ignore-revs-file<"
_SHOWING = {
    **dict.fromkeys(("log", "show", "diff", "shortlog", "rev-list", "diff-tree", "whatchanged"), _HISTORY),
    "blame": "* -L= -S< --contents< --ignore-revs-file<",
    "cat-file": "-ptse",
}
_NAMING = {
    **dict.fromkeys(("status", "rev-parse", "ls-tree", "merge-base", "describe", "show-ref", "cherry"), "*"),
    **dict.fromkeys(("name-rev", "for-each-ref", "count-objects", "check-ignore", "version"), "*"),
    "ls-files": "* -X< --exclude-from< --exclude-per-directory<",
}
_RISKY = ("--output", "--ext-diff", "--textconv", "--show-signature", "--help", "--exclude-per-directory")
_RISKY_IN_ALL = (*_RISKY, "--contents", "--exclude-from", "--ignore-revs-file", "--stdin", "--remerge-diff")
_FILTERS = (
    "--list --contains= --no-contains= --merged --no-merged --points-at= --sort= --format= --color --no-color"
)
_LISTING = {"branch": f"-arvl --all --remotes --verbose --show-current {_FILTERS}", "tag": f"-ln {_FILTERS}"}
_VERBS = {"stash": ("list", "show"), "worktree": ("list",), "reflog": ("show",), "remote": ("get-url",)}
_GREP = (
    "-EFGPivwclLnhHIoqpW -ABCe= --cached --line-number --ignore-case --count --name-only --heading --break"
    " --files-with-matches --word-regexp --fixed-strings --extended-regexp --and --or --not --color"
)
_HARMLESS_SETTINGS = ("user.name", "user.email", "init.defaultbranch", "core.hookspath", "core.autocrlf")
_RUNS_PROGRAMS = {
    "core.fsmonitor", "core.pager", "core.worktree", "diff.external", "diff.textconv", "diff.command",
    "filter.clean", "filter.smudge", "filter.process", "gpg.program", "include.path", "includeif.path",
}  # fmt: skip


def git_use(words: list[str], folder: str, workspace: Workspace) -> Use:
    """`words` follow `git` and the harmless options before its subcommand."""
    leading = Arguments(
        words, "-cC= --git-dir= --work-tree= --namespace= --config-env= *", until_operand=True
    )
    if words in (["--version"], ["-v"]):
        return Use()
    verb, rest = "".join(leading.operands[:1]), leading.operands[1:]
    use = _reading(verb, rest) or _changing(verb, rest)
    if leading.options:
        folders = each_as("name", leading.values("-C", "--git-dir", "--work-tree"))
        return Use([*use.paths, *folders], not_read_only("git", words[0]), open_ended=True)
    return use._replace(park_reason=use.park_reason or _repository_risk(folder, workspace))


def _reading(verb: str, words: list[str]) -> Use | None:
    if verb in _VERBS and (
        words[:1] and words[0] in _VERBS[verb] or verb == "reflog" and not _operands(words)
    ):
        return _shown(verb, words[bool(_operands(words[:1])) :], "read", _HISTORY)
    if verb in _SHOWING or verb in _NAMING:
        return _shown(
            verb, words, "read" if verb in _SHOWING else "list", _SHOWING.get(verb) or _NAMING[verb]
        )
    if verb in _LISTING:
        arguments = Arguments(words, _LISTING[verb])
        lists = not arguments.operands or arguments.has("-l", "--list", "--merged", "--no-merged")
        return Use() if lists and not arguments.strange and "%(sig" not in "".join(words) else None
    if verb == "remote":
        return Use() if words in ([], ["-v"], ["--verbose"]) else None
    if verb == "config":
        # The rest of the settings may hold tokens.
        gets = set(words[:-1]) <= {"--get", "get", "--local"}
        return Use() if gets and "".join(words[-1:]).lower() in _HARMLESS_SETTINGS else None
    if verb == "grep":
        arguments = Arguments(words, _GREP)
        paths = [path for word in arguments.operands[not arguments.has("-e") :] for path in _paths(word)]
        park_reason = arguments.strange and not_read_only("git grep", arguments.strange)
        return Use(
            each_as("search", [*paths, "."] if "--" not in words else paths or ["."]),
            park_reason,
            FileFilter(ignored=False),
            open_ended=bool(park_reason),
        )
    return None


def _shown(verb: str, words: list[str], how: Access, description: str) -> Use:
    arguments = Arguments(words, description)
    # An option that we take for a value of another may be an option to git, so every word is looked at.
    loose = Arguments([word for word in words if word.startswith("--") and word != "--"], "*")
    risky = arguments.strange or loose.abbreviates(*_RISKY_IN_ALL)
    if risky in ("--text", "--exclude"):
        risky = None
    # `-L 1,9:file` names a file, and `%G?` has gpg check a signature.
    ranges = [value.rpartition(":")[2] for value in arguments.values("-L") if ":" in value]
    risky = risky or next((word for word in words if "%G" in word or "%(sig" in word), None)
    paths = [path for word in (*arguments.operands, *ranges) for path in _paths(word)]
    # With `--no-index` it compares whole folders, whatever git knows of them.
    how = "search" if loose.abbreviates("--no-index") or verb == "diff" and _leaves(paths) else how
    return Use(
        [*arguments.files, *each_as(how, paths)],
        risky and not_read_only("git", verb, risky),
        open_ended=bool(risky),
    )


def _leaves(paths: list[str]) -> bool:
    return len(paths) == 2 and any(path.startswith(("/", "../")) for path in paths)


def _operands(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _paths(word: str) -> list[str]:
    """What `HEAD:.env`, `:(top).env` or `'*.env*'` may mean as a path."""
    if word.startswith((":!", ":^", ":(exclude)")):
        return []
    path = word.rpartition(":")[2].rpartition(")")[2].lstrip("/") if ":" in word else word
    name = os.path.basename(path)
    if set(name) & set("*?[") and name.strip("*"):
        from fnmatch import fnmatchcase

        return [path, *(each for each in (".env", ".env.local") if fnmatchcase(each, name))]
    return list(
        dict.fromkeys(filter(None, (path, word if ":" in word and "/" in word.partition(":")[0] else "")))
    )


def _changing(verb: str, words: list[str]) -> Use:
    messages = "-m= --message= -F< --file<" if verb in ("commit", "tag", "merge", "stash", "notes") else ""
    arguments = Arguments(words, f"* {messages}")
    hows: dict[str, Access] = {"rm": "remove", "mv": "remove", "checkout": "write", "restore": "write"}
    how = hows.get(verb, "name")
    if arguments.has("--cached", "--staged") and not arguments.has("--worktree", "-W"):
        how = "list"
    # `git add` and `git commit` only read what they name, and `git checkout main` names no file.
    how = "read" if verb in ("add", "commit") else how
    paths: list[tuple[Access, str]] = [
        (how if "." in word or "/" in word else "name", word) for word in arguments.operands
    ]
    runs = verb in ("bisect", "submodule", "filter-branch", "difftool", "config") or bool(
        arguments.abbreviates("--exec", "--upload-pack", "--receive-pack")
        or verb == "rebase"
        and arguments.has("-x")
    )
    return Use([*arguments.files, *paths], not_read_only("git", verb), open_ended=runs)


def _repository_risk(folder: str, workspace: Workspace) -> str | None:
    """Even `git status` runs a program that the repository's settings name."""
    if not workspace.holds(folder := os.path.realpath(folder)) or not (root := git_root(folder)):
        return None
    while folder != root:
        # Git takes any folder with these in it for a repository, and an agent can write them unasked.
        if os.path.lexists(os.path.join(folder, "HEAD")):
            return say(
                "{path} looks like a git repository with settings of its own", path=workspace.short(folder)
            )
        folder = os.path.dirname(folder)
    if (settings := git_settings(root)) is None:
        return say("the repository's git settings cannot be read")
    for key, value in settings:
        stock = (
            value in ("true", "false", "cat", "less")
            or value.startswith("git-lfs ")
            and not set(value) & set(";&|`$")
        )
        # Git itself sets this in a submodule, to the submodule's own folder.
        if key == "core.worktree" and os.path.realpath(os.path.join(git_folder(root), value)) == root:
            continue
        if (key in _RUNS_PROGRAMS or key.startswith("pager.")) and not stock:
            return say("the repository's git setting {key} may run a program", key=key)
    return None
