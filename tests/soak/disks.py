"""A disk that is really full, and folders that are really read-only, in a mount namespace of our own."""

import contextlib
import errno
import os
import pickle
import random
import subprocess
import sys
import tempfile

from tests.soak import hooks
from tests.soak.ground import scratch_world
from tests.soak.report import Report, require
from tests.soak.scenarios import SCENARIOS
from tests.soak.stage import Stage
from tests.support.needs import ROOT

_UNSHARE = ["unshare", "--mount", *["--map-root-user"] * bool(os.geteuid())]
_PAGE, _MOST_ROOM = 4096, 28
"""In pages. SQLite's index takes eight, and a decision about as many again."""
FULL = "No space left on device", "the disk may be full"
READ_ONLY = ("Read-only file system",)


def why_not():
    try:
        words = [*_UNSHARE, "mount", "-t", "tmpfs", "soak", tempfile.gettempdir()]
        tried = subprocess.run(words, capture_output=True, text=True)
    except FileNotFoundError:
        return "unshare is not installed"
    return f"no mount namespace can be had: {tried.stderr.strip()}" if tried.returncode else None


def run(seed, fills, only=None):
    return Report(skipped=why) if (why := why_not()) else unshared(_trials, seed, fills, only)


def unshared(function, *values):
    """Calls `function(folder, *values)` in a process of its own, where `folder` is a small disk."""
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        job = pickle.dumps((function, folder, values))
        words = [*_UNSHARE, sys.executable, "-m", "tests.soak.disks"]
        return pickle.loads(
            subprocess.run(words, input=job, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        )


def _trials(folder, seed, fills, only):
    report = Report()
    for name in only or [*hooks.CASES, *SCENARIOS]:
        with report.trial(name), scratch_world(folder) as world:
            faults = _faults(world, fills, random.Random(f"{seed} {name}"))
            if name in hooks.CASES:
                _try_hook(hooks.InstalledHook(world, name), faults, report)
            else:
                try_command(Stage(world, SCENARIOS[name]), name, faults, report)
    return report


def _faults(world, fills, chance):
    """With a few pages of room, the disk fills in the middle of the change."""
    rooms = [0, *chance.sample(range(1, _MOST_ROOM), min(fills, _MOST_ROOM) - 1)]
    faults = [(f"{room} pages of room", FULL, full(world.home, room)) for room in rooms]
    folders = {"home": world.home, "our folder": world.own.folder, "the repository": world.repo}
    chosen = list(folders.items())[: max(1, fills)]
    return faults + [(f"{name} read-only", READ_ONLY, read_only(path)) for name, path in chosen]


@contextlib.contextmanager
def full(home, room):
    filler = home.parent / "filler"
    with open(filler, "wb") as file:
        while (pages := os.statvfs(home).f_bavail - room) > 0:
            try:
                os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, pages * _PAGE)
            except OSError as error:
                # Another of our processes may take a page between the look and the filling.
                if error.errno != errno.ENOSPC:
                    raise
    try:
        yield
    finally:
        filler.unlink()


@contextlib.contextmanager
def read_only(folder):
    os.makedirs(folder, 0o700, exist_ok=True)
    subprocess.run(["mount", "--bind", "-o", "ro", folder, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def try_command(stage, name, faults, report):
    world = stage.world
    with stage.rehearse():
        stage.require_ran(world.run(*stage.words))
    for label, causes, fault in faults:
        with report.trial(f"{name}, {label}"):
            stage.reset()
            with fault:
                done = world.run(*stage.words)
            errors = [line for line in done.stderr.splitlines() if any(cause in line for cause in causes)]
            if worked := done.returncode in stage.scenario.codes and not errors:
                require(done.stdout, "it succeeded without a word")
            elif name == "doctor-fix":
                require(errors, f"it does not say what it could not fix: {done.stderr}")
            else:
                clear = (
                    done.returncode == 3 and errors == done.stderr.splitlines()[-1:] != [] and not done.stdout
                )
                require(clear, f"exit {done.returncode}, and no clear error: {done.stderr.strip()}")
            made = stage.check(reported=worked)
            if made and not worked:
                require(not stage.hook, "it reported an error, and yet the call was answered")
                report.notes.append(f"{name}, {label}: an error, but the change stood")
            report.counts["commands that worked" if worked else "commands that gave an error"] += 1


def _try_hook(hook, faults, report):
    for label, causes, fault in faults:
        with report.trial(f"{hook.name}, {label}"):
            hook.reset()
            with fault:
                told = hook.call()
                hook.world.store.close()
            failed = any(cause in hook.stdout for cause in causes)
            right = (
                told == "deny"
                and (failed or "nobody answered" in hook.stdout)
                or told == hook.wanted != "deny"
            )
            require(right, f"the agent was told to {told}: {hook.stdout} {hook.stderr}")
            hook.check(told)
            report.counts["calls denied with the cause" if failed else "calls that got their answer"] += 1


if __name__ == "__main__":
    function, folder, values = pickle.load(sys.stdin.buffer)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "soak", folder], check=True)
    pickle.dump(function(folder, *values), sys.stdout.buffer)
