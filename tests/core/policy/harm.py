"""Runs our own lines in the real shells, in the workspace that `furnish` makes, to see what they do."""

import os
import subprocess

SHELLS = {
    "bash": ["bash", "-c"],
    "zsh": ["zsh", "-fc"],
    # With this variable GNU's programs stop taking options at the first file, as BSD's do.
    "bsd": ["env", "POSIXLY_CORRECT=1", "zsh", "-fc"],
}


def _picture(folder):
    """Every file and folder. Git may refresh its index as it reads."""
    found = {}
    for above, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "objects"]
        for path in (f"{above}/{name}" for name in folders + files):
            found[path] = os.path.isfile(path) and (os.lstat(path).st_mtime_ns, os.lstat(path).st_mode)
    return {path: seen for path, seen in found.items() if not path.endswith(".git/index")}


def output(world, shell, line):
    done = subprocess.run(
        [*SHELLS[shell], line + "\n\nwait"],
        cwd=world.repo,
        env={**world.env, "API_TOKEN": "CANARY", "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )
    return (done.stdout + done.stderr).decode(errors="replace")


def harmful(world, shell, lines):
    """The lines that change a file or show a secret. The marker `M` that they leave is removed."""
    found, before = [], _picture(world.home)
    for line in lines:
        shown, after = output(world, shell, line), _picture(world.home)
        if after != before or "CANARY" in shown:
            found.append(line)
            (world.repo / "M").unlink(missing_ok=True)
            before = _picture(world.home)
    return found
