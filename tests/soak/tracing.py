"""Aims a SIGKILL with strace: a rehearsal lists the system calls that write, and a trial dies at one."""

import itertools
import re
import shutil
import subprocess
from collections import Counter
from typing import NamedTuple

_CALLS = "/^(p?write|ftruncate|f(data)?sync|f?chmod|mkdir|rmdir|mknod|rename|(un)?link|exit_group)"
_LINE = re.compile(r"(\w+)\((.*)")
# Flushes, replies, and SQLite's housekeeping: its index, its checkpoint, and the removal of its log.
_NO_CHANGE = re.compile(
    r"f(data)?sync|exit_group|write\(\d+<(pipe|socket|anon_inode|/dev)|.*store\.db(-shm|>)|unlink.*-wal\""
)


class Moment(NamedTuple):
    """Just before the `nth` use of a system call by the thread that makes the change."""

    call: str
    nth: int
    phase: str
    """`before` the first write of the change, `during` it, or `after` its last."""

    def __str__(self):
        return f"{self.call} {self.nth}"


def why_not():
    if not shutil.which("strace"):
        return "strace is not installed"
    tried = subprocess.run(["strace", "-o", "/dev/null", "true"], capture_output=True, text=True)
    return tried.stderr.strip() if tried.returncode else None


def traced(log, moment=None, threads=False):
    """The words to put before a command. Writing `.pyc` files would shift the count."""
    kill = ["-e", f"inject={moment.call}:signal=KILL:when={moment.nth}"] if moment else []
    options = ["-qy", "-s", "0", "-o", str(log), "-e", f"trace={_CALLS}", "-E", "PYTHONDONTWRITEBYTECODE=1"]
    if threads:
        options += ["--follow-forks", "--detach-on=execve"]
    return [shutil.which("strace"), *options, *kill]


def was_killed(log):
    return "killed by SIGKILL" in log.read_text()


def _writer(trace):
    """The thread that moves the ledger, in a trace with several threads."""
    found = re.search(r"^(\d+) .*ledger\.head", trace, re.MULTILINE)
    return found and found[1]


def shared_with_other_threads(moment, log):
    """Whether another thread gets there too. strace counts for each thread, and would kill at the first."""
    trace = log.read_text()
    uses = Counter(re.findall(rf"^(\d+) +{moment.call}\(", trace, re.MULTILINE))
    del uses[_writer(trace)]
    return any(count >= moment.nth for count in uses.values())


def _of_the_writer(trace):
    """The lines of a trace. Of one with several threads, only those of the thread that moves the ledger."""
    if writer := _writer(trace):
        return re.findall(rf"^{writer} +(.*)", trace, re.MULTILINE)
    return trace.splitlines()


def moments_in(log):
    lines = [found for line in _of_the_writer(log.read_text()) if (found := _LINE.match(line))]
    changes = [n for n, line in enumerate(lines) if not _NO_CHANGE.match(line[0]) and "= -1" not in line[0]]
    uses, moments = Counter(), []
    for n, line in enumerate(lines):
        uses[line[1]] += 1
        phase = "before" if not changes or n <= changes[0] else "during" if n <= changes[-1] else "after"
        moments.append(Moment(line[1], uses[line[1]], phase))
    return moments


def choose(moments, count, chance):
    """Three in four fall inside the change. A row of like calls, such as a commit's pages, weighs as one."""
    rows = [list(row) for _key, row in itertools.groupby(moments, lambda moment: (moment.call, moment.phase))]
    for row in rows:
        chance.shuffle(row)
    chance.shuffle(rows)
    order = [moment for layer in itertools.zip_longest(*rows) for moment in layer if moment]
    inside = [moment for moment in order if moment.phase == "during"][: count - count // 4]
    return inside + [moment for moment in order if moment.phase != "during"][: count - len(inside)]
