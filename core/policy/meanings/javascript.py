"""The package managers of JavaScript, and what runs a package or a script through them."""

import os
from fnmatch import fnmatchcase

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.interpreters import code_file, inline
from sofagent_tui.core.policy.meanings.javascript_tools import WELL_KNOWN
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Row,
    Run,
    Subcommands,
    resolve,
)
from sofagent_tui.core.policy.meanings.node_packages import (
    is_in_project,
    package_script,
    scripts_of,
    workspaces,
)
from sofagent_tui.core.policy.meanings.packaging import RUN, after, gravest, operands
from sofagent_tui.core.policy.meanings.task_files import data_of, nearest, tasks, texts
from sofagent_tui.core.policy.options import Arguments

_OPTIONS = (
    "-CF= --prefix= --dir= --cwd= --filter= --workspace= --registry= --loglevel= --reporter= --tag= --omit="
    " --include= --cache= --location= --store-dir= --workspace-concurrency= --network-timeout= --cpu= --os="
    " --mode= --env-file= --preload= --userconfig= --fetch-timeout= --cache-folder= --linker="
)
_USUAL_SCRIPTS = (
    "test",
    "start",
    "stop",
    "watch",
    "open",
    "reset",
    "clean",
    "format",
    "env",
    "sync",
    "check",
)
"""Names that mean a script, even though the system has a program of that name."""
_CODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")


def _options(invocation: Invocation) -> str:
    return _OPTIONS + (" -w=" if invocation.program == "npm" else "")


def _arguments(invocation: Invocation) -> Arguments:
    return Arguments(invocation.words, f"* {_options(invocation)}")


def _folders(invocation: Invocation) -> list[str]:
    """The packages in which a command runs."""
    arguments = _arguments(invocation)
    folder = os.path.normpath(
        os.path.join(invocation.folder, *arguments.values("-C", "--prefix", "--dir", "--cwd")[:1])
    )
    selectors = list(filter(None, arguments.values("-F", "--filter", "-w", "--workspace")))
    if selectors or arguments.has("-r", "--recursive", "--workspaces") or "-ws" in invocation.words:
        return workspaces(folder, selectors)
    if arguments.has("-w", "--workspace-root"):
        return [os.path.dirname(nearest(folder, "pnpm-workspace.yaml"))]
    return [folder]


def _install(invocation: Invocation) -> Meaning:
    arguments = _arguments(invocation)
    everywhere = arguments.has("-g", "--global") or "global" in arguments.values("--location")
    packages = arguments.operands[1:]
    return rows.installs(packages, everywhere) if packages or everywhere else RUN


def _script(invocation: Invocation) -> Meaning:
    """`npm run x`, `npm test`, and `pnpm x`, which is a script if there is one and else a tool."""
    words = _arguments(invocation).operands
    words = words[1:] if words[:1] in (["run"], ["run-script"], ["rum"], ["urn"]) else words
    if not words:
        return RUN
    name, rest, folders = words[0], after(invocation.words, words[0]), _folders(invocation)
    if invocation.program == "npm":
        return package_script("test" if name in ("t", "tst") else name, folders, words[1:])
    if invocation.program == "bun" and name.endswith(_CODE):
        return code_file(name, folders[0])
    if ":" in name or name in _USUAL_SCRIPTS or any(name in scripts_of(folder) for folder in folders):
        return package_script(name, folders, rest)
    return gravest([package_script(name, folders), rows.runs([name, *rest], folders[0])])


def _exec(invocation: Invocation) -> Meaning:
    rest = Arguments(after(invocation.words, "exec"), f"* {_OPTIONS}", until_operand=True)
    if rest.has("-c", "--shell-mode"):
        return Meaning(("run",), runs=(Run(" ".join(rest.operands), invocation.folder, True),))
    return rows.runs(rest.operands, _folders(invocation)[0])


def _run_package(invocation: Invocation) -> Meaning:
    """`npx` and its like, which download the package unless the project has it."""
    direct = invocation.program in ("npx", "bunx", "pnpx")
    words = invocation.words if direct else after(invocation.words, "exec", "x", "dlx")
    arguments = Arguments(words, f"* -pcw= --package= --call= {_OPTIONS}", until_operand=True)
    packages = arguments.values("-p", "--package") or arguments.operands[:1]
    if arguments.has("--no-install", "--no", "--offline"):
        packages = []
    elsewhere = arguments.has("--registry")
    new = [each for each in packages if elsewhere or not _is_at_hand(each, invocation.folder)]
    lines = [Run(line, invocation.folder, True) for line in arguments.values("-c", "--call")]
    # Straight after the runner's name, the command is unwrapped and judged anyway.
    if arguments.operands and not direct and invocation.words[0] not in ("exec", "x", "dlx"):
        lines.append(Run(tuple(arguments.operands), invocation.folder, True))
    return rows.fetches_and_runs(new)._replace(runs=tuple(lines))


def _is_at_hand(package: str, folder: str) -> bool:
    name, _at, version = package[1:].partition("@")
    name = package[:1] + name
    if name.startswith("."):
        return True
    # A version may also be an address, or another package's name.
    if ":" in package or "/" in version or "/" in name and name[0] != "@":
        return False
    return name in WELL_KNOWN or not version and is_in_project(name, folder)


def _yarn_workspace(invocation: Invocation) -> Meaning:
    name, *rest = after(invocation.words, "workspace")
    return gravest([rows.runs(["yarn", *rest], folder) for folder in workspaces(invocation.folder, [name])])


def _yarn_foreach(invocation: Invocation) -> Meaning:
    options = "* -j= --jobs= --from= --include= --exclude="
    rest = Arguments(after(invocation.words, "foreach", "run"), options, until_operand=True).operands
    return gravest([rows.runs(["yarn", *rest], folder) for folder in workspaces(invocation.folder)])


def _in_every_package(invocation: Invocation) -> Meaning:
    """Turborepo, Nx and Lerna, which run the scripts of these names wherever there are any."""
    options = "* -Fpt= --filter= --scope= --target= --targets= --projects= --concurrency= --base= --head="
    arguments = Arguments(invocation.words[: (*invocation.words, "--").index("--")], options)
    names = [name for name in arguments.operands if name not in ("run", "run-many", "affected", "watch")]
    if invocation.program == "nx":
        names = [name.split(":")[1] if ":" in name else name for name in names[:1]]
        names += ",".join(arguments.values("-t", "--target", "--targets")).split(",")
    folders = workspaces(invocation.folder, arguments.values("-F", "--filter", "--scope"))
    return gravest([RUN, *(package_script(name.rpartition("#")[2], folders) for name in names if name)])


def _run_all(invocation: Invocation) -> Meaning:
    known, names = scripts_of(invocation.folder), []
    for pattern in (word.partition(" ")[0] for word in operands(invocation)):
        names += [name for name in known if fnmatchcase(name, pattern)] or [pattern]
    return gravest([RUN, *(package_script(name, [invocation.folder]) for name in names)])


def _bun(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, f"* -ep= --eval= --print= {_OPTIONS}", until_operand=True)
    if code := arguments.values("-e", "--eval", "-p", "--print"):
        return inline("\n".join(code), invocation.folder)
    own: dict[str, Row] = {
        "test|build|repl|init": "run",
        "upgrade": rows.GLOBAL,
        "pm cache rm": rows.CACHE,
        "pm trust": rows.INSTALL,
        "pm": "run",
    }
    return resolve(Subcommands(_manager(own), _OPTIONS), invocation)


def _deno_run(invocation: Invocation) -> Meaning:
    words = operands(invocation, "-c= --config= --import-map=")
    target = "".join((after(words, "run", "serve", "x") or words)[:1])
    if target.startswith(("http:", "https:", "npm:", "jsr:")):
        return rows.fetches_and_runs([] if target.removeprefix("npm:") in WELL_KNOWN else [target])
    return (
        inline(invocation.fed, invocation.folder) if target == "-" else code_file(target, invocation.folder)
    )


def _deno_task(invocation: Invocation) -> Meaning:
    file = nearest(invocation.folder, "deno.json", "deno.jsonc")
    known = data_of(file, "tasks")

    def find(name: str) -> tuple[list[str], list[str]] | None:
        needs = known[name].get("dependencies") if isinstance(known.get(name), dict) else None
        return (texts(known[name], "command"), texts(needs)) if name in known else None

    return tasks(operands(invocation, "-c= --config= --cwd=")[1:2], file, find)


def _manager(own: dict[str, Row]) -> dict[str, Row]:
    """The subcommands that all the managers share, after one manager's `own`."""
    shared: dict[str, Row] = {
        "publish|unpublish|install|i|add|update|uninstall --dry-run": "run",
        "install|i|in|add|a|isntall|install-test|it": _install,
        "update|up|upgrade|upgrade-interactive -g|--global": rows.GLOBAL,
        "update|up|upgrade|upgrade-interactive": rows.UPGRADE,
        "audit fix": rows.UPGRADE,
        "audit --fix": rows.UPGRADE,
        "uninstall|remove|rm|un|r -g|--global": rows.UNINSTALL,
        "uninstall|remove|rm|un|r|ci|clean-install|cit|prune|dedupe|rebuild|rb|pack|shrinkwrap": "run",
        "link|ln|unlink": rows.UNINSTALL,
        "create|innit *": rows.TEMPLATE,
        "init *": rows.TEMPLATE,
        "init|version|pkg|patch|patch-commit|import": "edit",
        "publish": rows.PUBLISH,
        "unpublish": rows.UNPUBLISH,
        "dist-tag|dist-tags|owner|access|team|org|tag ls|list|get": "fetch",
        "deprecate|undeprecate|dist-tag|dist-tags|owner|access|team|org|star|unstar|profile": rows.REGISTRY,
        "login|logout|adduser|token": rows.LOGIN,
        "config|c set|delete|unset|edit|fix": rows.SETTINGS,
        "config|c|get": _setting,
        "set": rows.SETTINGS,
        "cache|store clean|clear|rm|prune|delete": rows.CACHE,
        "view|v|info|show|search|outdated|audit|ping|whoami|doctor|diff": "fetch",
        "ls|list|ll|la|why|explain|root|prefix|bin|fund|query|licenses|help|cache|store|sbom": "read",
        "dlx|x": _run_package,
        "exec": _exec,
        ". -v|--version|-h|--help": "read",
        "": _script,
    }
    return {**own, **{key: row for key, row in shared.items() if key not in own}}


def _setting(invocation: Invocation) -> Meaning:
    secret = any(cue in word.lower() for word in invocation.words for cue in ("auth", "token", "password"))
    return rows.LOGIN if secret else Meaning(("read",))


_NPM: dict[str, Row] = {"exec": _run_package, "run|run-script|rum|urn|test|t|tst|start|stop|restart": _script}
_PNPM: dict[str, Row] = {
    "env|self-update|setup": rows.GLOBAL,
    "approve-builds": rows.INSTALL,
    "fetch": "run",
}
_YARN: dict[str, Row] = {
    "workspace *": _yarn_workspace,
    "workspaces foreach|run": _yarn_foreach,
    "workspaces|constraints": "run",
    "global add|upgrade": rows.adds(2, everywhere=True),
    "global remove": rows.UNINSTALL,
    "global": "read",
    "npm publish": rows.PUBLISH,
    "npm login|logout": rows.LOGIN,
    "npm info|audit|whoami": "fetch",
    "npm|tag": rows.REGISTRY,
    "set version": rows.INSTALL,
    "plugin import": rows.INSTALL,
}

PROGRAMS: Programs = {
    "npm": Subcommands({**_manager(_NPM), "": "unknown"}, f"-w= {_OPTIONS}"),
    "pnpm": Subcommands(_manager(_PNPM), _OPTIONS),
    "yarn yarnpkg": Subcommands(_manager(_YARN), _OPTIONS),
    "bun": _bun,
    "npx bunx pnpx": _run_package,
    "corepack": Subcommands(
        {
            "pnpm|yarn|npm": lambda invocation: rows.runs(invocation.words, invocation.folder),
            "enable|disable|prepare|install": rows.GLOBAL,
            "use|up": rows.INSTALL,
        }
    ),
    "deno": Subcommands(
        {
            "task": _deno_task,
            "eval": lambda invocation: inline("\n".join(invocation.words), invocation.folder),
            "install|i|add": _install,
            "upgrade": rows.GLOBAL,
            "uninstall -g|--global": rows.UNINSTALL,
            "update": rows.UPGRADE,
            "outdated -u|--update": rows.UPGRADE,
            "publish --dry-run": "run",
            "publish|deploy": rows.PUBLISH,
            "test|bench|check|lint|fmt|doc|info|compile|bundle|coverage"
            "|cache|types|init|remove|outdated": "run",
            "": _deno_run,
        },
        "-c= --config=",
    ),
    "turbo": Subcommands({"login|logout|link|unlink": rows.LOGIN, "": _in_every_package}),
    "nx": Subcommands(
        {
            "release --dry-run|-d": "run",
            "release": rows.PUBLISH,
            "add|migrate|init": rows.INSTALL,
            "exec": rows.runs_after("exec"),
            "": _in_every_package,
        }
    ),
    "lerna": Subcommands(
        {
            "version --no-push": "edit",
            "publish|version": rows.PUBLISH,
            "add": rows.adds(),
            "exec": rows.runs_after("exec", options="--scope="),
            "": _in_every_package,
        }
    ),
    "npm-run-all npm-run-all2 run-s run-p": _run_all,
}
