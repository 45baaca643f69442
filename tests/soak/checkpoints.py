"""Kills and full disks while checkpoints are taken, packed and pruned. Each must still be undone exactly."""

import json
import random
import subprocess
from contextlib import closing

from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.store import Store
from tests.soak import disks, tracing
from tests.soak.ground import decision_of, require_sound, scratch_world
from tests.soak.kills import new_log
from tests.soak.report import Report, require
from tests.support.calls import claude_payload
from tests.support.fakes import noise
from tests.support.turns import Session, files_in
from tests.support.world import PATIENCE

_CALLS = "write", "link", "unlink", "rename", "mkdir", "fsync"


def run(seed, kills, fills):
    if why := tracing.why_not() or disks.why_not():
        return Report(skipped=why)
    return disks.unshared(_trials, seed, kills, fills)


def _trials(folder, seed, kills, fills):
    report, chance = Report(), random.Random(seed)
    with scratch_world(folder) as world:
        work, log = Work(world, chance), new_log(world)
        for name, attempt in ("a checkpoint", work.first_call), ("pruning", work.prune):
            for _kill in range(kills):
                # Git's own processes are followed too, and each has its own count.
                moment = tracing.Moment(chance.choice(_CALLS), chance.randint(1, 4), "during")
                with report.trial(f"{name}, killed at {moment}"):
                    attempt([*tracing.traced(log, moment), "--follow-forks"])
                    report.counts[f"kills in {name}"] += tracing.was_killed(log)
                    work.check()
            for room in chance.sample(range(40), fills):
                with report.trial(f"{name}, {room} pages of room"):
                    with disks.full(world.home, room):
                        failed = attempt()
                    report.counts[f"full disks that stopped {name}"] += failed
                    work.check()
    return report


class Work:
    """A workspace in which there is always something new to keep, and something old to prune."""

    def __init__(self, world, chance):
        self.world, self.chance, self.count = world, chance, 0
        self.start = None
        self.check()

    def first_call(self, prefix=()):
        """A new session's first call. Returns whether it got no checkpoint."""
        session = self._session()
        payload = json.dumps(claude_payload(self.world, "Bash", "ls", session_id=session.name))
        done = self._run(prefix, "hook", "claude", input=payload)
        told = decision_of(done.returncode, done.stdout, done.stderr)
        # On a full disk the gate denies a call that it cannot record, but never for its checkpoint.
        require(told == "pass" or "the store cannot be used" in done.stdout, f"it blocked: {done.stdout}")
        with closing(Store(self.world.own, read_only=True)) as store:
            return told != "pass" or not records.of_session(store, session.name)

    def prune(self, prefix=()):
        """Returns whether it failed."""
        done = self._run(prefix, "checkpoints", "--prune")
        require("internal error" not in done.stderr, done.stderr)
        return bool(done.returncode)

    def check(self):
        """The turn from before the fault can be undone, and the next one is kept."""
        if self.start:
            done = self.world.run("undo", self.start, "--overwrite", "--yes")
            require(files_in(self.world.repo) == self.before, f"the undo is not exact: {done.stderr}")
            require_sound(self.world)
        with self.world.store.writing() as db:
            db.execute("UPDATE checkpoints SET at = 0")
        self._change()
        self.before = files_in(self.world.repo)
        with self._session().turn() as self.start:
            self._change()
        self._change()
        self.world.store.close()

    def _session(self):
        self.count += 1
        return Session(self.world, f"s-{self.count}")

    def _change(self):
        for name in self.chance.sample(range(12), 4):
            text = noise(9000, seed=self.chance.random())
            self.world.write(f"d{name % 3}/f{name}", text).chmod(self.chance.choice((0o644, 0o600, 0o755)))

    def _run(self, prefix, *words, **options):
        words, world = [*prefix, *self.world.command, *words], self.world
        return subprocess.run(
            words, env=world.env, capture_output=True, text=True, timeout=PATIENCE, **options
        )
