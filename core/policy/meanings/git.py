"""Git and git-lfs. Most commands that only read are found earlier, by `shell/git.py`."""

import os
import re
from collections.abc import Callable, Mapping

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings import git_settings
from sofagent_tui.core.policy.meanings.git_push import push_meaning
from sofagent_tui.core.policy.meanings.hosts import chooses_host, domains, host_of, is_remote_path
from sofagent_tui.core.policy.meanings.meaning import (
    UNKNOWN,
    Invocation,
    Meaning,
    Naming,
    Programs,
    Row,
    Run,
    Subcommands,
    doing,
    listed,
    resolve,
)
from sofagent_tui.core.policy.options import Arguments, each_as

_LEADING_OPTIONS = "* -cC= --git-dir= --work-tree= --namespace= --config-env= --attr-source="
"""Those that come before git's subcommand."""
_COMMAND_VARIABLES = (
    "GIT_SSH_COMMAND", "GIT_SSH", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_EXTERNAL_DIFF", "GIT_PAGER",
    "GIT_ASKPASS",
)  # fmt: skip
_TRANSFER = (
    "* -bjoc= -u= --branch= --depth= --deepen= --shallow-since= --shallow-exclude= --jobs= --origin="
    " --config= --filter= --reference= --template= --separate-git-dir= --upload-pack= --refmap= --sort= -sX="
    " --strategy= --strategy-option="
)
_DISCARDS_ALL = doing("discard", say("discards all uncommitted changes"))
_DROPS_HISTORY = doing("discard", say("deletes what git keeps to recover lost commits"))
_REWRITES = doing("discard", say("rewrites the repository's history"))
_DISCARDS = Naming("discard", lambda paths: say("discards the uncommitted changes to {paths}", paths=paths))
_SIGNS_IN = doing("secret", say("reads or changes git's stored credentials"))
_SCHEDULES = doing("machine", say("changes the scheduled jobs"))


def _flags(rows: Mapping[str, Row], options: str = "") -> Subcommands:
    return Subcommands(rows, options, abbreviates=True)


def _git(invocation: Invocation, aliases_left: int = 4) -> Meaning:
    leading = Arguments(invocation.words, _LEADING_OPTIONS, until_operand=True)
    if not leading.operands or leading.operands[1:] in (["--help"], ["-h"]) and leading.operands[0] in _VERBS:
        return Meaning(("read",))
    verb, *rest = leading.operands
    folder = os.path.join(invocation.folder, *map(unmarked, leading.values("-C")))
    settings = [(each.partition("=")[0], each.partition("=")[2]) for each in leading.values("-c")]
    if verb in _VERBS:
        meaning = resolve(_VERBS[verb], invocation._replace(words=rest, folder=folder))
    elif not aliases_left or (line := git_settings.alias(verb, folder, settings)) is None:
        return UNKNOWN
    elif line.startswith("!"):
        meaning = Meaning(("run",), runs=(Run(" ".join((line[1:], *map(_quoted, rest))), folder),))
    else:
        before = invocation.words[: -len(leading.operands)]
        words = [word.strip("\"'") for word in line.split()]
        return _git(invocation._replace(words=[*before, *words, *rest]), aliases_left - 1)
    if leading.has("--config-env") or any(leading.values("--exec-path")):
        meaning = meaning.plus("unknown")
    if "edit" in meaning.effects and not meaning.paths:
        # The folder of `-C` has been taken off only where it is git's first option.
        elsewhere = [*leading.values("--work-tree"), *([folder] if leading.has("-C") else [])]
        meaning = meaning._replace(paths=tuple(each_as("write", elsewhere)))
    lines = [git_settings.command_in(key, value) for key, value in settings]
    lines += map(invocation.variable, _COMMAND_VARIABLES)
    lines += Arguments(rest, "* --upload-pack= --receive-pack=").values("--upload-pack", "--receive-pack")
    return meaning._replace(
        runs=(*meaning.runs, *(Run(unmarked(line), folder) for line in lines if line)),
        contained=meaning.contained and not any(git_settings.steers(key) for key, _value in settings),
    )


def _quoted(word: str) -> str:
    return "'" + unmarked(word).replace("'", "'\\''") + "'"


def _checkout(invocation: Invocation) -> Meaning:
    words = invocation.words
    arguments = Arguments(words, "* -bB= --orphan= --pathspec-from-file=")
    if arguments.abbreviates("-f", "--force"):
        return _DISCARDS_ALL
    if arguments.has("--ours", "--theirs", "-b", "-B", "--orphan"):
        return Meaning(("edit",))
    operands = arguments.operands
    if "--" in words:
        paths = words[words.index("--") + 1 :]
    elif operands and (
        set(operands[0]) & set("*?:")
        or os.path.lexists(os.path.join(invocation.folder, unmarked(operands[0]) or "…"))
    ):
        paths = operands
    else:
        paths = operands[1:]
    if paths or arguments.has("-p", "--patch", "--pathspec-from-file"):
        return doing("discard", _DISCARDS.does(listed(paths)))
    return Meaning(("edit",))


def _fetching(*more: Effect) -> Callable[[Invocation], Meaning]:
    """The row of a command whose first operand is the remote that it reads from."""

    def meaning(invocation: Invocation) -> Meaning:
        remote = "".join(Arguments(invocation.words, _TRANSFER.replace("-u=", "")).operands[:1])
        if remote.startswith("ext::"):
            return UNKNOWN
        return Meaning(
            ("fetch", *more),
            domains=domains([host_of(remote)] if is_remote_path(remote) else []),
            contained=remote in ("", "origin", "upstream") and not chooses_host(invocation),
        )

    return meaning


def _clone(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, _TRANSFER)
    if not arguments.operands or arguments.operands[0].startswith("ext::"):
        return UNKNOWN
    source, *rest = arguments.operands
    target = rest[0] if rest else re.split(r"[/:]", source.rstrip("/"))[-1].removesuffix(".git")
    steered = any(git_settings.steers(each.partition("=")[0]) for each in arguments.values("-c", "--config"))
    remote = is_remote_path(source) or not is_known(source)
    meaning = Meaning(
        ("fetch", "edit") if remote else ("edit",),
        paths=(("write", target),),
        domains=domains([host_of(source)] if remote else []),
        runs=tuple(Run(unmarked(line), invocation.folder) for line in arguments.values("-u")),
        contained=all(is_known(word) for word in invocation.words if word not in rest),
    )
    return meaning.plus("steer") if steered else meaning


def _init(invocation: Invocation) -> Meaning:
    operands = Arguments(invocation.words, "* -b= --initial-branch= --template= --separate-git-dir=").operands
    return Meaning(("edit",), paths=tuple(each_as("write", operands)))


def _rebase(invocation: Invocation) -> Meaning:
    lines = Arguments(invocation.words, "* -xsX= --exec= --exe= --ex= --onto=").values(
        "-x", "--exec", "--exe", "--ex"
    )
    return Meaning(("edit",), runs=tuple(Run(unmarked(line), invocation.folder) for line in lines))


def _running_after(word: str) -> Callable[[Invocation], Meaning]:
    """The row of a command whose words after `word` are a command of their own."""

    def meaning(invocation: Invocation) -> Meaning:
        rest = invocation.words[invocation.words.index(word) + 1 :]
        command = Arguments(rest, "*", until_operand=True).operands
        run = Run(unmarked(command[0]) if len(command) == 1 else tuple(command), invocation.folder)
        return Meaning(("run",), runs=(run,))

    return meaning


def _with_tool(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -x= --extcmd=")
    lines = arguments.values("-x", "--extcmd", "--open-files-in-pager")
    lines += [word[2:] for word in invocation.words if word.startswith("-O")]
    return Meaning(("run",), runs=tuple(Run(unmarked(line), invocation.folder) for line in lines if line))


def _writing_to(options: str, *names: str) -> Callable[[Invocation], Meaning]:
    """The row of a command that writes where one of these options says."""

    def meaning(invocation: Invocation) -> Meaning:
        arguments = Arguments(invocation.words, f"* {options}")
        effect: Effect = "fetch" if arguments.has("--remote") else "read"
        return Meaning((effect,), paths=tuple(each_as("write", arguments.values(*names))))

    return meaning


def _add_remote(invocation: Invocation) -> Meaning:
    # Computed text in the address is sent with the next fetch.
    fetches = "-f" in invocation.words or not all(map(is_known, invocation.words))
    return Meaning(("edit", "fetch") if fetches else ("edit",))


_LFS = Subcommands(
    {
        "push --dry-run|-d": "read",
        "push|lock|unlock": doing("publish", say("sends large files or locks to the remote")),
        "fetch|locks": "fetch",
        "pull|clone": Meaning(("fetch", "edit")),
        "install|uninstall|update": doing("steer", say("changes git's hooks and filters")),
        "migrate info": "read",
        "migrate": _REWRITES,
        "prune --dry-run|-d": "read",
        "prune": doing("discard", say("deletes local copies of large files")),
        "track .": "read",
        "track|untrack|checkout|dedup|fsck": "edit",
        "ls-files|status|env|version|logs|pointer|ext|help|.": "read",
    }
)
_READING = """
    status log show diff shortlog rev-list rev-parse diff-tree diff-files diff-index whatchanged blame
    annotate cat-file ls-tree ls-files merge-base merge-tree describe show-ref show-branch cherry name-rev
    for-each-ref count-objects check-ignore check-attr check-mailmap check-ref-format version help var
    range-diff fsck verify-commit verify-tag verify-pack patch-id stripspace show-index
    get-tar-commit-id fast-export request-pull interpret-trailers fmt-merge-msg
"""
_EDITING = """
    add stage commit merge cherry-pick revert am apply mv rm notes rerere sparse-checkout repack pack-refs
    commit-graph multi-pack-index update-index write-tree commit-tree hash-object mktree mktag symbolic-ref
    replace merge-file mergetool fast-import index-pack unpack-objects pack-objects prune-packed bundle
    refs backfill update-server-info mailinfo mailsplit bugreport diagnose replay absorb
"""
_VERBS: dict[str, Row | Subcommands] = {
    **dict.fromkeys(_READING.split(), "read"),
    **dict.fromkeys(_EDITING.split(), "edit"),
    **dict.fromkeys(("filter-branch", "filter-repo"), _REWRITES),
    **dict.fromkeys(
        ("credential", "credential-store", "credential-cache", "credential-osxkeychain"), _SIGNS_IN
    ),
    **dict.fromkeys(("send-email", "imap-send"), doing("publish", say("sends mail"))),
    **dict.fromkeys(("send-pack", "http-push"), push_meaning),
    **dict.fromkeys(("daemon", "instaweb"), doing("machine", say("listens on the network"))),
    **dict.fromkeys(("fetch", "ls-remote", "fetch-pack"), _fetching()),
    **dict.fromkeys(("difftool", "grep"), _with_tool),
    "push": push_meaning,
    "pull": _fetching("edit"),
    "clone": _clone,
    "init": _init,
    "config": git_settings.config_meaning,
    "checkout": _checkout,
    "rebase": _rebase,
    "lfs": _LFS,
    "hook": "run",
    "archive": _writing_to("-o= --output= --remote=", "-o", "--output"),
    "format-patch": _writing_to("-o= --output-directory=", "-o", "--output-directory"),
    "switch": _flags({"-f|--force|--discard-changes": _DISCARDS_ALL, "": "edit"}, "-cC= --create="),
    "restore": _flags(
        {"--ours|--theirs": "edit", "-W|--worktree": _DISCARDS, "-S|--staged": "edit", "": _DISCARDS},
        "-s= --source=",
    ),
    "reset": _flags({"--hard": _DISCARDS_ALL, "": "edit"}),
    "read-tree": _flags({"--reset -u": _DISCARDS_ALL, "": "edit"}),
    "checkout-index": _flags({"-f|--force": _DISCARDS, "": "edit"}),
    "clean": _flags(
        {
            "--no-dry-run": "discard",
            "-n|--dry-run": "read",
            "": doing("discard", say("deletes untracked files")),
        },
        "-e= --exclude=",
    ),
    "stash": _flags(
        {
            "drop": doing("discard", say("drops a stash")),
            "clear": doing("discard", say("drops every stash")),
            "list|show": "read",
            "": "edit",
        },
        "-m= --message=",
    ),
    "branch": _flags(
        {
            "-r|--remotes": "edit",
            **dict.fromkeys(
                ("-D", "-d|--delete -f|--force"),
                Naming("discard", lambda name: say("deletes the branch {name}", name=name)),
            ),
            "-l|--list|--contains|--merged|--no-merged|--show-current": "read",
            "": "edit",
        },
        "-u= --sort= --format=",
    ),
    "tag": _flags(
        {
            "-d|--delete": Naming("discard", lambda name: say("deletes the tag {name}", name=name)),
            "-l|--list|-v|--verify|--contains|--points-at": "read",
            "": "edit",
        },
        "-mFu= --message= --sort= --format=",
    ),
    "worktree": _flags(
        {
            "remove -f|--force": Naming(
                "discard",
                lambda path: say("removes the worktree {path} with its uncommitted changes", path=path),
            ),
            "list": "read",
            "": "edit",
        },
        "-bB= --reason=",
    ),
    "remote": _flags(
        {
            "set-url": doing("steer", say("changes where a remote leads")),
            "add": _add_remote,
            "show|update|prune": "fetch",
            "get-url|.": "read",
            "": "edit",
        }
    ),
    "submodule": _flags(
        {
            "foreach": _running_after("foreach"),
            "deinit|update -f|--force": doing("discard", say("discards the changes in submodules")),
            "add|update": Meaning(("fetch", "edit")),
            "set-url": doing("steer", say("changes where a remote leads")),
            "status|summary|.": "read",
            "": "edit",
        }
    ),
    "subtree": _flags(
        {"push": "publish", "add|pull": Meaning(("fetch", "edit")), "": "edit"}, "-Pm= --prefix="
    ),
    "svn": _flags({"dcommit|branch|tag|set-tree": "publish", "": Meaning(("fetch", "edit"))}),
    "bisect": _flags({"run": _running_after("run"), "log|visualize|view": "read", "": "edit"}),
    "reflog": _flags({"expire|delete|drop": _DROPS_HISTORY, "": "read"}),
    "gc": _flags({"--prune=now|--prune=all": _DROPS_HISTORY, "": "edit"}),
    "prune": _flags({"-n|--dry-run": "read", "": _DROPS_HISTORY}),
    "update-ref": _flags(
        {"-d|--stdin": Naming("discard", lambda name: say("deletes the ref {name}", name=name)), "": "edit"},
        "-m=",
    ),
    "maintenance": _flags({"run": "edit", "": _SCHEDULES}),
}

PROGRAMS: Programs = {"git": _git, "git-lfs": _LFS, "git-filter-repo": _REWRITES}
