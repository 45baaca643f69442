"""The package, build, test and lint tools of Python."""

import os
import re

from sofagent_tui.core.policy.meanings import packaging as rows
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row, Subcommands
from sofagent_tui.core.policy.meanings.packaging import RUN, after, folders_upward, operands
from sofagent_tui.core.policy.meanings.task_files import tasks, text_of
from sofagent_tui.core.policy.options import Arguments, each_as

_ORDINARY = """
    pytest py.test mypy dmypy stubgen pyright basedpyright pyrefly ty pytype pyre ruff black isort flake8
    pylint pyflakes pycodestyle pydocstyle autopep8 autoflake yapf pyupgrade bandit vulture radon deptry
    lint-imports codespell interrogate mutmut behave robot nosetests sphinx-build sphinx-autobuild pdoc
    uvicorn gunicorn hypercorn daphne streamlit textual jupytext nbqa papermill pyinstaller cython cythonize
    pyproject-build yamllint sqlfluff djlint mdformat check-jsonschema validate-pyproject pipdeptree
    pip-licenses pip-compile pip-sync pip-audit pip-tools zizmor
"""
_WELL_KNOWN = {
    *_ORDINARY.split(), "pip", "setuptools", "wheel", "build", "twine", "tox", "nox", "coverage",
    "pre-commit", "poetry", "hatch", "pdm", "uv", "maturin", "mkdocs", "sphinx", "hypothesis",
    "import-linter", "pytest-cov", "pytest-xdist", "pytest-asyncio", "pytest-mock", "pytest-timeout",
    "ipython", "python", "semgrep",
} - {
    "py.test", "dmypy", "stubgen", "lint-imports", "sphinx-build", "cythonize", "pip-compile", "pip-sync",
}  # fmt: skip
"""Packages that `uvx` may fetch unasked."""
_RUN = "-w= --with= --from= --spec= --env-file= --with-requirements= --with-editable= --no-group="
_PIP = (
    "-rceitfCp= --requirement= --requirements= --constraint="
    " --editable= --index-url= --extra-index-url= --index="
    " --find-links= --target= --prefix= --root= --python= --python-version= --platform= --only-binary="
    " --no-binary= --config-settings= --cache-dir= --timeout= --retries= --trusted-host= --progress-bar="
    " --upgrade-strategy= --extra= --group= --directory= --project="
    " --root-user-action= --package= --optional="
)


def _pip_install(invocation: Invocation) -> Meaning:
    """An install of the project itself, or of what its files list, is ordinary."""
    arguments = Arguments(after(invocation.words, "install", "sync"), f"* {_PIP}")
    if arguments.has("--dry-run"):
        return RUN
    files = arguments.values("-r", "--requirement", "--requirements")
    named = [*arguments.operands, *arguments.values("-e", "--editable")]
    if "install" not in invocation.words:
        files, named = named, []
    new = [each for each in named if not _is_local(each, invocation.folder)]
    new += [file for file in files if "://" in file or file in ("-", "/dev/stdin")]
    if arguments.has("--user", "--system", "--break-system-packages"):
        return rows.installs(new, everywhere=True)
    if not new and arguments.has("-U", "--upgrade"):
        return rows.UPGRADE
    target = tuple(each_as("write", arguments.values("-t", "--target", "--prefix", "--root")))
    return (rows.installs(new) if new else RUN)._replace(paths=target)


def _is_local(requirement: str, folder: str) -> bool:
    path = requirement.partition("[")[0]
    is_path = path.startswith((".", "/")) or "/" in path and os.path.exists(os.path.join(folder, path))
    return is_path and "://" not in requirement


def _run_tool(invocation: Invocation) -> Meaning:
    """`uv run`, `uvx` and `pipx run`, which download whatever the project lacks."""
    words = invocation.words if invocation.program == "uvx" else after(invocation.words, "run")
    arguments = Arguments(words, f"* {_RUN} {_PIP}", until_operand=True)
    in_project = invocation.program == "uv" and "tool" not in invocation.words[: -len(words) or None]
    command = arguments.operands[:1]
    tool = arguments.values("--from", "--spec") or [
        each for each in command if not in_project or "://" in each
    ]
    extras = [
        each for value in arguments.values("-w", "--with") for each in re.split(r",(?=[a-zA-Z])", value)
    ]
    meaning = rows.fetches_and_runs(
        [each for each in (*tool, *extras) if not _is_at_hand(each, invocation.folder)]
    )
    # Straight after the runner's name, the command is unwrapped and judged anyway.
    if invocation.program == "uvx" or invocation.words[0] in ("run", "tool"):
        return meaning
    return meaning._replace(runs=rows.runs(arguments.operands, invocation.folder).runs)


def _is_at_hand(requirement: str, folder: str) -> bool:
    """Whether a package is a well-known tool, or the project's own, or one that the project declares."""
    if _is_local(requirement, folder):
        return True
    name = re.split(r"[^\w.-]", requirement)[0].lower()
    if "/" in requirement or not name:
        return False
    locked = f'[[package]]\nname = "{name}"\n'
    declared = rf"""(?im)^(?:\s*|.*[\[,]\s*)["']{re.escape(name)}(?:\[[\w,-]*\])? ?[<>=~]"""
    return name in _WELL_KNOWN or any(
        os.path.exists(os.path.join(above, ".venv/bin", name))
        or locked in text_of(os.path.join(above, "uv.lock"))
        or re.search(declared, text_of(os.path.join(above, "pyproject.toml")))
        for above in folders_upward(folder)
    )


def _environment(invocation: Invocation) -> Meaning:
    folders = [word for word in operands(invocation, "-p= --python= --prompt=") if word != "venv"]
    outside = (folder for folder in folders if folder.startswith(("/", "..")))
    return Meaning(("run",), paths=tuple(("write", folder) for folder in outside))


def _sessions(invocation: Invocation) -> Meaning:
    """Tox and nox, whose environments are named like tasks."""
    words = invocation.words[: (*invocation.words, "--").index("--")]
    chosen = Arguments(words, "* -es= --session= --sessions=").values("-e", "-s", "--session", "--sessions")
    return tasks(filter(None, ",".join(chosen).split(",")), "", lambda _name: None, invocation.folder)


_PIP_ROWS: dict[str, Row] = {
    "install|sync": _pip_install,
    "uninstall --user|--system|--break-system-packages": rows.UNINSTALL,
    "uninstall|wheel|compile|lock": "run",
    "download|index|search": "fetch",
    "config set|unset|edit": rows.SETTINGS,
    "cache purge|remove": rows.CACHE,
    "list|show|freeze|check|tree|inspect|debug|hash|help|cache|config": "read",
    ". -V": "read",
}
_PROJECT_ROWS: dict[str, Row] = {
    "publish|add|update|install --dry-run": "run",
    "publish|upload": rows.PUBLISH,
    "add": rows.adds(options=f"-G= {_PIP}"),
    "update|upgrade": rows.UPGRADE,
    "lock|sync -U|--upgrade|-P|--upgrade-package|--regenerate": rows.UPGRADE,
    "self|python|tool|tools|toolchain list|dir|find|show|version": "read",
    "self|python|tool|tools|toolchain uninstall|remove|update-shell": rows.UNINSTALL,
    "python pin": "edit",
    "self|python|tool|tools|toolchain": rows.adds(2, _PIP, everywhere=True),
    "cache clean|clear|prune|remove": rows.CACHE,
    "auth": rows.LOGIN,
    "config * *": rows.SETTINGS,
    "run": rows.runs_after("run"),
    "search|outdated|audit": "fetch",
    "show|tree|list|graph|info|about|help|cache|config|debug|status": "read",
    "install|sync|lock|remove|uninstall|build|check|export|init|new|version|env|venv|use|shell": "run",
    "fmt|format|lint|test|clean|dep|project|verify|requirements|develop|sdist": "run",
}

PROGRAMS: Programs = {
    _ORDINARY: "run",
    "pip": Subcommands(_PIP_ROWS, _PIP),
    "uv": Subcommands(
        {
            **{f"pip {key}": row for key, row in _PIP_ROWS.items()},
            "tool run": _run_tool,
            "venv": _environment,
            **_PROJECT_ROWS,
            "run": _run_tool,
        },
        _PIP,
    ),
    "uvx": _run_tool,
    "poetry pdm hatch rye flit maturin pixi": Subcommands(
        {"global": rows.GLOBAL, **_PROJECT_ROWS}, "-CP= --directory= --project="
    ),
    "pipenv": Subcommands({"install *": rows.adds(options=_PIP), **_PROJECT_ROWS}, _PIP),
    "pipx": Subcommands(
        {
            "run": _run_tool,
            "list|environment": "read",
            "uninstall|uninstall-all|uninject|ensurepath": rows.UNINSTALL,
            "": rows.adds(everywhere=True),
        }
    ),
    "conda mamba micromamba": Subcommands(
        {
            "run": "run",
            "env list|export": "read",
            "env remove": rows.UNINSTALL,
            "env create|update": rows.GLOBAL,
            "install|create|update|upgrade": rows.adds(
                1, "-npc= --name= --prefix= --channel=", everywhere=True
            ),
            "remove|uninstall|rename": rows.UNINSTALL,
            "clean": rows.CACHE,
            "init": rows.SETTINGS,
            "config --set|--add|--append|--prepend|--remove|--remove-key": rows.SETTINGS,
            "config set|append|prepend|remove": rows.SETTINGS,
            "search|repoquery": "fetch",
            "activate|deactivate|build|shell|shell.bash|shell.zsh": "run",
            "list|info|config|doctor|compare": "read",
        },
        "-npc= --name= --prefix= --channel=",
    ),
    "venv virtualenv": _environment,
    "tox nox": _sessions,
    "coverage": "run",
    "twine": Subcommands({"check": "run", "upload|register": rows.PUBLISH}),
    "setup.py": Subcommands(
        {
            "install": rows.GLOBAL,
            "": lambda invocation: rows.PUBLISH if {"upload", "register"} & set(invocation.words) else RUN,
        }
    ),
    "mkdocs mike": Subcommands({"gh-deploy": rows.UPLOAD, "-p|--push": rows.UPLOAD, "": "run"}),
    "jupyter": Subcommands({"kernelspec install|remove|uninstall": rows.UNINSTALL, "": "run"}),
    "celery": Subcommands(
        {"worker|beat|inspect|status|report": "run", "purge": "discard"}, "-Ab= --app= --broker="
    ),
    "cookiecutter copier": rows.TEMPLATE,
}
