"""Runs a command in this process, and finds what has changed below a folder."""

import contextlib
import io
import stat

from sofagent_tui.tui.commands.dispatch import dispatch


def run(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        code = dispatch(list(words))
    return code, out.getvalue() + err.getvalue()


def state_of(home):
    """Every entry's mode, time and bytes. A folder's time shows even a file that came and went."""
    found = {}
    for path in home, *home.rglob("*"):
        facts = path.lstat()
        data = path.read_bytes() if stat.S_ISREG(facts.st_mode) else None
        found[str(path.relative_to(home))] = facts.st_mode, facts.st_mtime_ns, data
    return found


def changes(before, after):
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
