"""Interpreters and shells. They run inline code, a file, or whatever comes on their input."""

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Row
from sofagent_tui.core.policy.meanings.packaging import RUN, gravest, runs
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.parts import MAX_PATH
from sofagent_tui.core.policy.scripts import Script

COMPUTED = Meaning(("unknown",), say("runs code that another command puts together"))
"""It is an install where the line also downloads something."""
_MODULES_THAT_ARE_PROGRAMS = (
    "pip", "pipx", "uv", "poetry", "pdm", "hatch", "flit", "pipenv", "twine", "venv", "virtualenv", "tox",
    "nox", "coverage", "pre_commit", "alembic", "flask", "playwright", "mkdocs", "maturin", "keyring",
    "invoke", "celery", "ansible",
)  # fmt: skip
_MODULE_PROGRAMS = {"django": "django-admin", "awscli": "aws", "piptools": "pip-tools"}
_SETUPS = (
    "activate", "activate.fish", "nvm.sh", "asdf.sh", "conda.sh", "sdkman-init.sh", "emsdk_env.sh", ".bashrc",
    ".zshrc", ".profile", ".bash_profile", ".zprofile", ".zshenv", ".cargo/env", ".local/bin/env",
    "/etc/profile", "/etc/os-release",
)  # fmt: skip
"""Files that a shell sources to find its tools."""


def inline(code: str, folder: str) -> Meaning:
    """Running code that the call itself holds."""
    if not is_known(code) and unmarked(code).strip().startswith("…"):
        return COMPUTED
    from sofagent_tui.core.policy.meanings.inline_code import plain_to_see

    return gravest([Meaning(("run",), say("runs inline code")), *plain_to_see(unmarked(code), folder)])


def code_file(path: str, folder: str, shell: bool | None = False) -> Meaning:
    """Running a file. With `shell` None, its first line says whether it is a shell script."""
    if path == "/dev/stdin":
        return COMPUTED
    if len(path) > MAX_PATH:
        return Meaning(("unknown",))
    file = os.path.normpath(os.path.join(folder, unmarked(path)))
    text = ""
    if shell is not False:
        from sofagent_tui.core.policy.meanings.task_files import shell_text

        text = shell_text(file, bool(shell))
    is_shell = bool(shell or text) or shell is None and file.endswith("sh")
    script = Script(
        os.path.basename(file), file, folder, (text,) if text else None, "shell" if is_shell else "code"
    )
    return Meaning(("run",), scripts=(script,))


def _interpreter(code_options: str, options: str = "", checks: str = "") -> Row:
    """The row of an interpreter. `code_options` take code, and with `checks` nothing is run."""

    def row(invocation: Invocation) -> Meaning:
        described = " ".join(("*", *(f"{name}=" for name in code_options.split()), options))
        return _interpreted(invocation, Arguments(invocation.words, described, True), code_options, checks)

    return row


def _interpreted(invocation: Invocation, arguments: Arguments, code_options: str, checks: str) -> Meaning:
    if arguments.has(*checks.split()):
        return RUN
    if code := arguments.values(*code_options.split()):
        return inline("\n".join(code), invocation.folder)
    file, *rest = arguments.operands or ["-"]
    if file == "-":
        return inline(invocation.fed, invocation.folder)
    name = os.path.basename(file)
    if name in ("manage.py", "setup.py", "artisan", "rails", "rake", "composer.phar"):
        return runs([name.removesuffix(".phar"), *rest], invocation.folder)
    if "node_modules/.bin/" in file or "vendor/bin/" in file:
        return runs([name, *rest], invocation.folder)
    return code_file(file, invocation.folder)


def _python(invocation: Invocation) -> Meaning:
    words = invocation.words
    # Python's own options end after `-m` or `-c` and its value.
    for count in range(1, min(len(words), 12) + 1):
        own = Arguments(words[:count], "* -cmWX=", until_operand=True)
        if own.operands or any(own.values("-c", "-m")):
            break
    else:
        own = Arguments(words, "* -cmWX=", until_operand=True)
    if module := "".join(own.values("-m")):
        if module in _MODULES_THAT_ARE_PROGRAMS or module in _MODULE_PROGRAMS:
            program = _MODULE_PROGRAMS.get(module, module.replace("_", "-"))
            return runs([program, *words[count:]], invocation.folder)
        return Meaning(("run",), scripts=(Script(module.rpartition(".")[2], "", invocation.folder),))
    whole = Arguments(words, "* -WX=", until_operand=True) if own.operands else own
    return _interpreted(invocation, whole, "-c", "-V -h")


def _node(invocation: Invocation) -> Meaning:
    words = [word for word in invocation.words if word != "watch" or invocation.program != "tsx"]
    options = (
        "* -erC= --eval= --require= --import= --loader= --experimental-loader= --env-file= --input-type="
        " --conditions= --run= --tsconfig= --project= -P="
    )
    arguments = Arguments(words, options, until_operand=True)
    if names := arguments.values("--run"):
        return runs(["npm", "run", *names], invocation.folder)
    if arguments.has("-p", "--print") and not arguments.has("-e", "--eval"):
        code = "".join(arguments.operands[:1])
        return inline(f"print({code})" if is_known(code) else code, invocation.folder)
    return _interpreted(invocation, arguments, "-e --eval", "-c --check --test -v")


def _shell(invocation: Invocation) -> Meaning:
    """A line after `-c` or on the input is followed by `shell/commands.py`, as a part of the call."""
    arguments = Arguments(invocation.words, "* -oO= --rcfile= --init-file=", until_operand=True)
    if arguments.has("-n"):
        return Meaning(("read",))
    if arguments.operands and not arguments.has("-c", "-s") and arguments.operands[0] != "-":
        return code_file(arguments.operands[0], invocation.folder, shell=True)
    line = "".join(arguments.operands[:1]) if arguments.has("-c") else invocation.fed
    return COMPUTED if line.startswith("…") else RUN


def _source(invocation: Invocation) -> Meaning:
    file = "".join(invocation.words[:1])
    if ("/" + unmarked(file)).endswith(tuple("/" + name.lstrip("/") for name in _SETUPS)):
        return RUN
    # A sourced file may be one of secrets, such as `.env`.
    named = os.path.join(invocation.folder, file)
    return code_file(file, invocation.folder, shell=True)._replace(paths=(("name", named),))


def _eval(invocation: Invocation) -> Meaning:
    return COMPUTED if "".join(invocation.words).startswith("…") else RUN


PROGRAMS: Programs = {
    "python pypy ipython py": _python,
    "node nodejs tsx ts-node ts-node-dev jiti zx": _node,
    "sh bash dash zsh ksh ash fish": _shell,
    "source .": _source,
    "eval": _eval,
    "perl": _interpreter("-e -E", "-IMm=", "-c -v"),
    "ruby jruby": _interpreter("-e", "-IrC=", "-c -v"),
    "php": _interpreter("-r", "-dct=", "-l -v -m -i -S"),
    "lua luajit": _interpreter("-e", "-l=", "-v"),
    "Rscript R julia elixir groovy": _interpreter("-e --eval"),
    "tclsh guile racket runghc kotlin": _interpreter("-c"),
}
