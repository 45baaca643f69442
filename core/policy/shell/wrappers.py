"""The table of wrappers: programs that run the command in their arguments, such as `sudo` and `uv run`.

The gate and the audit both read it, so a new row teaches both.
"""

_UV = (
    "-qvn -pw= --with= --from= --python= --extra= --group= --package= --env-file< --frozen --locked"
    " --no-sync --no-project --isolated --all-extras --dev --no-dev --offline --quiet --active --project="
    " --directory= -m --with-requirements= --with-editable= --index= --index-url= --only-group="
    " --no-group= --all-groups --all-packages --script"
)
_NPX = "-yq --yes --no --no-install --quiet --offline --bun -pcw= --package= --call= --registry= --workspace="

WRAPPERS = {
    "env": "-uCS= --unset= --chdir= --split-string= -i --ignore-environment",
    "time": "-p",
    "timeout": "-sk= --signal= --kill-after= --foreground --preserve-status",
    "nice": "-n=",
    "stdbuf": "-ioe=",
    "command": "",
    "builtin": "",
    "sudo": "-AEHnSbkis -ugpChrtTU= -D= --user= --chdir= --preserve-env --non-interactive",
    "doas": "-n -u=",
    "exec": "-cl -a=",
    "nohup": "",
    "setsid": "-fw",
    "busybox": "",
    "xargs": "-0rtpx -nIPLdsE= -a< --no-run-if-empty --null",
    "flock": "-nsxu -wE=",
    "ionice": "-cn=",
    "strace": "-fc -esp= -o>",
    "taskset": "-c",
    "chroot": "",
    "unshare": "*",
    "caffeinate": "-dimsu",
    "coproc": "",
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "pipx run": "--spec=",
    "conda run": "-np= --name= --prefix= --no-capture-output --live-stream",
    "poetry run": "",
    "pipenv run": "",
    "pdm run": "",
    "hatch run": "",
    "rye run": "",
    "bundle exec": "",
    "npx": _NPX,
    "bunx": _NPX,
    "pnpx": _NPX,
    "bun x": _NPX,
    "npm x": _NPX,
    "cross-env": "",
    "dotenv": "-o -e< -f< -cv=",
    "env-cmd": "-f< -e=",
    "xvfb-run": "-a --auto-servernum -nsfe= --server-args=",
    "npm exec": _NPX,
    "pnpm exec": _NPX,
    "pnpm dlx": _NPX,
    "yarn dlx": _NPX,
    "yarn exec": _NPX,
}
"""Each wrapper's options, in the notation of `options.py`."""

TRANSPARENT = ("env", "time", "timeout", "nice", "stdbuf", "command", "builtin")
"""These change nothing about what the command may do. A waiver or a rule has to name any other."""

OWN_OPERANDS = {"timeout": 1, "flock": 1, "taskset": 1, "chroot": 1}
"""How many operands come before the command, such as a duration or a lock file."""

LONGEST_NAME = max(len(name.split()) for name in WRAPPERS)
"""In words."""


def wrapper_named(words: list[str]) -> str | None:
    """The wrapper with whose name `words` begin."""
    names = (" ".join(words[:count]) for count in range(1, LONGEST_NAME + 1))
    return next((name for name in names if name in WRAPPERS), None)
