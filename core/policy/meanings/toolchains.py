"""Version managers and hook managers."""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Run, Subcommands
from sofagent_tui.core.policy.meanings.packaging import after
from sofagent_tui.core.policy.meanings.task_runners import mise_tasks
from sofagent_tui.core.policy.options import Arguments

_TRUSTS = Meaning(("steer",), say("lets a folder's settings run in every later shell"))
_MANAGER: dict[str, Row] = {
    "plugin|plugins|toolchain|target|component|override list|ls|.": "read",
    "install|i|add|update|upgrade|up|self-update|selfupdate|plugin|plugins|plugin-add": rows.adds(
        everywhere=True
    ),
    "uninstall|remove|rm|prune|implode": rows.UNINSTALL,
    "global|default|alias *": rows.SETTINGS,
    "use|set -g|--global|-u|--home": rows.SETTINGS,
    "local|set|pin": "edit",
    "use|shell|env|init|activate|deactivate|reshim|rehash|hook-env": "run",
    "ls-remote|list-remote|list-all|latest|outdated|check|search|registry": "fetch",
    "ls|list|current|which|where|whereis|version|versions|version-name|show|info|doctor|root|prefix|help"
    "|global|default|alias|bin-paths|.": "read",
}


def _mise_exec(invocation: Invocation) -> Meaning:
    """`mise exec node@20 -- command`."""
    own = invocation.words[: (*invocation.words, "--").index("--")]
    lines = Arguments(own, "* -c= --command=").values("-c", "--command")
    if lines:
        return Meaning(("run",), runs=tuple(Run(line, invocation.folder, True) for line in lines))
    # A tool with a backend, such as `npm:x`, can be any package.
    fetched = rows.fetches_and_runs([word for word in own if ":" in word])
    return fetched._replace(runs=rows.runs(after(invocation.words, "--"), invocation.folder).runs)


def _with_version(invocation: Invocation) -> Meaning:
    """`rustup run nightly command` and `nvm exec 20 command`."""
    words = Arguments(invocation.words[1:], "*", until_operand=True).operands
    versioned = invocation.program == "rustup" or "".join(words[:1]).lstrip("v")[:1].isdigit()
    return rows.runs(words[1:] if versioned else words, invocation.folder)


def _nix_shell(invocation: Invocation) -> Meaning:
    """The project's own shell is ordinary, and any other is downloaded."""
    own = invocation.words[: min((*invocation.words, name).index(name) for name in ("-c", "--command"))]
    command = rows.runs(after(invocation.words, "-c", "--command"), invocation.folder)
    outside = [
        word
        for word in own[1 : (*own, "--").index("--")]
        if word[:1] not in "-." and ("#" in word or ":" in word)
    ]
    return rows.fetches_and_runs(outside)._replace(runs=command.runs)


PROGRAMS: Programs = {
    "mise rtx": Subcommands(
        {
            "exec|x": _mise_exec,
            "install|i .": "run",
            "use|u -g|--global": rows.GLOBAL,
            "use|u": rows.adds(),
            "trust": _TRUSTS,
            "env|e|set .": Meaning(("secret",), say("prints the whole environment, with any secrets in it")),
            "settings|config set|unset|add": rows.SETTINGS,
            "cache clear|prune": rows.CACHE,
            "tasks run": mise_tasks,
            "tasks|settings|config|cache|fmt": "run",
            **_MANAGER,
            "": mise_tasks,
        },
        "-CE= --cd= --env=",
    ),
    "asdf pyenv rbenv nodenv goenv jenv fnm volta sdk rvm fvm tfenv ghcup": Subcommands(
        {
            "exec|run": rows.runs_after("exec", "run", options="--using= --node="),
            "flutter|dart": lambda invocation: rows.runs(invocation.words, invocation.folder),
            "install -l|--list": "read",
            **_MANAGER,
        }
    ),
    "nvm rustup": Subcommands(
        {
            "exec|run": _with_version,
            "toolchain|target|component install|add": rows.adds(2, everywhere=True),
            "toolchain|target|component|self uninstall|remove": rows.UNINSTALL,
            "self update": rows.GLOBAL,
            "override|set set|unset|profile|default-host": rows.SETTINGS,
            "doc": "read",
            **_MANAGER,
        }
    ),
    "direnv": Subcommands(
        {
            "exec *": lambda invocation: rows.runs(invocation.words[2:], invocation.folder),
            "allow|permit|grant|edit": _TRUSTS,
            "export|dump": "secret",
            "status|version|reload|hook|deny|block": "run",
        }
    ),
    "nix": Subcommands(
        {
            "develop|shell|run": _nix_shell,
            "flake update": rows.UPGRADE,
            "profile list": "read",
            "profile": rows.GLOBAL,
            "copy": rows.UPLOAD,
            "store gc|delete": rows.CACHE,
            "build|flake|eval|fmt|log|path-info|search|why-depends": "run",
        }
    ),
    "pre-commit prek": Subcommands(
        {
            "install|uninstall|init-templatedir|autoupdate|auto-update": rows.HOOKS,
            "try-repo": rows.TEMPLATE,
            "clean|gc": rows.CACHE,
            "": "run",
        },
        "-c= --config=",
    ),
    "lefthook overcommit": Subcommands(
        {"run|validate|dump|version": "run", "-r|--run": "run", "": rows.HOOKS}
    ),
    "hk": Subcommands(
        {"install|uninstall|init|migrate": rows.HOOKS, "check|c|fix|f|run|r|validate|test": "run"}
    ),
    "husky simple-git-hooks": rows.HOOKS,
}
