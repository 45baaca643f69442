"""One scenario, set up once and put back for each trial, and the checks that follow a fault in it."""

import contextlib
import json
import os
import shutil
import tempfile

from sofagent_tui.core.calls import records
from tests.soak.ground import decision_of, require_sound
from tests.soak.report import require
from tests.soak.scenarios import CALL, COMMAND, EDITED
from tests.soak.state import drafts_in, state_of
from tests.support.calls import claude_payload, start_hook, wait_parked
from tests.support.world import PATIENCE


class Stage:
    """`old` and `new` are the states around a run with no fault, which the caller must `rehearse`."""

    def __init__(self, world, scenario):
        self.world, self.scenario, self.hook = world, scenario, None
        self._words = [*scenario.prepare(world), "--json"]
        self._copy = world.enter_context(tempfile.TemporaryDirectory(prefix="soak-"))
        shutil.copytree(world.home, self._copy, symlinks=True, dirs_exist_ok=True)

    def reset(self):
        if self.hook:
            self.hook.kill()
            self.hook.wait()
        self.world.store.close()
        for path in self.world.home.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._copy, self.world.home, symlinks=True, dirs_exist_ok=True)
        self.words = self._words
        if self.scenario.answer:
            self.hook = start_hook(self.world, claude_payload(self.world, "Bash", COMMAND))
            [self.call] = wait_parked(self.world)
            self.words = [self.call.id if word == CALL else word for word in self._words]
            self.world.store.close()

    @contextlib.contextmanager
    def rehearse(self):
        self.reset()
        self.old = state_of(self.world)
        yield
        self.new = state_of(self.world)
        require(self.old != self.new, "the command changed nothing, so it shows nothing")

    def require_ran(self, done):
        require(done.returncode in self.scenario.codes, f"exit {done.returncode}: {done.stderr.strip()}")

    def check(self, reported, changes_mind=False):
        """After a fault. Returns whether the change had taken effect, and leaves it made in any case.

        An operator who `changes_mind` denies a call that is still parked, in place of trying again.
        """
        world, old, new = self.world, self.old, self.new
        drafts, found = drafts_in(world), state_of(world)
        require(not found.apart_from(old, new), f"neither old nor new: {found.apart_from(old, new)}")
        require(found.store in (old.store, new.store), f"half a change in the store: {found.store}")
        require(not reported or found == new, f"reported, but lost: {found.apart_from(new)}")
        require_sound(world)
        if self.scenario.settles:
            self.require_ran(world.run(*self.scenario.settles))
            found = state_of(world)
            require(found in (old, new), f"left half done: {found.apart_from(new)}")
        if self.hook and found != new and changes_mind:
            self.require_ran(world.run("deny", self.call.id))
            self._require_told("deny")
            return False
        if found != new:
            self._try_again(drafts)
        if self.hook:
            self._require_told(self.scenario.answer)
        if found == new:
            done = world.run("halt")
            require(done.returncode == 0, f"the next command fails: {done.stderr.strip()}")
        require_sound(world)
        return found == new

    def _try_again(self, drafts):
        """It may rightly say that there is nothing left to do, having finished the first attempt."""
        done, world = self.world.run(*self.words), self.world
        if (found := state_of(world)) != self.new:
            self.require_ran(done)
        require(found == self.new, f"a second run does not finish it: {found.apart_from(self.new)}")
        left = [str(path) for path in drafts if os.path.lexists(path)]
        require(not left, f"a second run leaves the first one's drafts: {left}")

    def _require_told(self, wanted):
        stdout, stderr = self.hook.communicate(timeout=PATIENCE)
        told, record = (
            decision_of(self.hook.returncode, stdout, stderr),
            records.get(self.world.store, self.call.id),
        )
        require(told == wanted, f"the call is {record.state}, but the agent was told: {stdout} {stderr}")
        edit = json.loads(stdout)["hookSpecificOutput"].get("updatedInput")
        require(edit == (record.edited and EDITED), f"the agent was given {edit} for {record.edited}")
