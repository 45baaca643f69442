"""The hook as an agent runs it: the line that `connect` installed, through a shell."""

import json
import shlex
import shutil
import subprocess
import time

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import queue
from tests.soak.ground import decision_of, require_sound
from tests.soak.report import require
from tests.soak.scenarios import CLAUDE, COMMAND, EDITED
from tests.soak.state import drafts_in
from tests.support.calls import claude_payload
from tests.support.world import PATIENCE, wait_for

CASES = {
    # The command, the seconds that it may wait, and what the agent is told.
    "hook-first": ("git status", 30, "pass"),
    "hook-passed": ("git status", 30, "pass"),
    "hook-unanswered": (COMMAND, 0.3, "deny"),
    "hook-approved": (COMMAND, 8, "allow"),
}


class InstalledHook:
    def __init__(self, world, name):
        self.world, self.name = world, name
        self.command, wait, self.wanted = CASES[name]
        world.json("connect", "claude", "--wait", wait)
        settings = json.loads((world.home / CLAUDE).read_text())
        self.line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def reset(self):
        """All but the first call of all find a store."""
        self.world.store.close()
        shutil.rmtree(self.world.own.folder)
        self.world.settings("unattended: wait\n")
        self.approved = []
        if self.name != "hook-first":
            with self.world.store.writing():
                self.world.store.after_commit(self.world.store.close)

    def call(self, prefix=(), command=None):
        world, pipes = self.world, dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        line = f"{shlex.join(prefix)} {self.line}"
        with subprocess.Popen(line, shell=True, env=world.env, text=True, **pipes) as process:
            process.stdin.write(json.dumps(claude_payload(world, "Bash", command or self.command)))
            process.stdin.close()
            process.stdin = None
            if self.wanted == "allow":
                wait_for(lambda: process.poll() is not None or self._approve(), "the call to park")
            self.stdout, self.stderr = process.communicate(timeout=PATIENCE)
        return decision_of(process.returncode, self.stdout, self.stderr)

    def _approve(self):
        try:
            for record in records.select(self.world.store, "state = 'parked'"):
                queue.settle(self.world.store, record.id, "approved", "operator", time.time(), edited=EDITED)
                self.approved.append(record.id)
        except EXPECTED:
            return False  # The hook has died, or the disk is what fails.
        return bool(self.approved)

    def check(self, told):
        """Once the fault is over."""
        world, drafts = self.world, drafts_in(self.world)
        require_sound(world)
        require(not queue.parked(world.store, time.time()), "a call can be approved that nobody waits for")
        calls = records.select(world.store)
        approved = [record.id for record in calls if record.state == "approved"]
        require(approved == self.approved, f"{self.approved} were approved, but the store has {approved}")
        if told != "deny":
            states = [record.state for record in calls]
            require(states == ["approved" if told == "allow" else "passed"], f"told to {told} for {states}")
        require(self.call(command="git log") == "pass", f"the next call fails: {self.stdout} {self.stderr}")
        require(not drafts & drafts_in(world), f"the next call leaves the first one's drafts: {drafts}")
