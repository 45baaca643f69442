"""Commits through real git and its hooks."""

import os
import subprocess

from sofagent_tui.core.doctor.repository import check_hook
from tests.support.auditing import MESSAGE

# What release 1 wrote.
_FIRST_FORMAT = """#!/bin/sh
# sofagent-tui commit-msg hook, format 1. `sofagent-tui disconnect git` removes it.
# Folders made for it: 0
kept="$(dirname "$0")/commit-msg.before-sofagent-tui"
if [ -x "$kept" ]; then
    case "$(head -n 1 "$kept")" in
        '#!'*/sh | '#!'*' sh') sh -c '. "$(dirname "$0")/commit-msg.before-sofagent-tui"' "$0" "$@" ;;
        '#!'*/bash | '#!'*' bash') bash -c '. "$(dirname "$0")/commit-msg.before-sofagent-tui"' "$0" "$@" ;;
        *) "$kept" "$@" ;;
    esac || exit
fi
unset PYTHONPATH PYTHONHOME
exec {command} audit --commit-msg "$1"
"""


def attempt(world, *argv, cwd=None, env=None):
    """Runs a program that may fail. Its `stderr` is all that it printed."""
    options = {"cwd": cwd or world.repo, "env": {**world.env, **(env or {})}, "stdin": subprocess.DEVNULL}
    done = subprocess.run(argv, **options, capture_output=True, text=True)
    done.stderr += done.stdout
    return done


def commit(world, files, *words, cwd=None, env=None):
    for path, text in files.items():
        world.write((cwd or world.repo) / path, text)
        world.git("add", path, cwd=cwd)
    return attempt(world, "git", "commit", "--quiet", *(words or ("-m", MESSAGE)), cwd=cwd, env=env)


def audited(world, cwd=None):
    """Whether the audit blocks a commit with a secret file. Either way, a clean commit must pass."""
    name = f"{os.urandom(4).hex()}/.env"
    leak = commit(world, {name: "A=1\n"}, cwd=cwd)
    if leak.returncode:
        assert leak.stderr.count("The commit is blocked") == 1, leak.stderr
        world.git("rm", "--quiet", "--force", name, cwd=cwd)
    clean = commit(world, {}, "--allow-empty", "-m", MESSAGE, cwd=cwd)
    assert clean.returncode == 0, clean.stderr
    return leak.returncode != 0


def hook_check(world):
    """The doctor's status for the hook, and its first message."""
    found = check_hook(world.services)
    return next(((fault.level, fault.message) for fault in found.faults), ("ok", found.well))


def script(world, path, text):
    world.write(path, text).chmod(0o755)
    return world.repo / path


def release_hook(world, folder):
    """Installs a hook of the first format, in the way that it was installed."""
    if (hook := world.repo / folder / "commit-msg").exists():
        hook.rename(hook.with_name("commit-msg.before-sofagent-tui"))
    return script(world, hook, _FIRST_FORMAT.format(command=world.command[0]))


def picture(world):
    paths = sorted(world.repo.rglob("*"))
    return [(path, path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths]
