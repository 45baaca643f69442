"""What a step of the day can do, and what must hold at each stop."""

import importlib
import json
import pkgutil
import random
from contextlib import closing
from typing import NamedTuple

from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.vendors import table
from tests.day import steps
from tests.support.calls import hook_reply, start_hook
from tests.support.doctor import trust_codex_hooks
from tests.support.fakes import noise
from tests.support.leaks import leaks
from tests.support.secret_lines import LINES
from tests.support.world import wait_for

VENDORS = tuple(table.VENDORS)
_STEPS = []


def step(function):
    _STEPS.append(function)
    return function


def all_steps():
    for module in pkgutil.iter_modules(steps.__path__):
        importlib.import_module(f"{steps.__name__}.{module.name}")
    return sorted(_STEPS, key=lambda function: (function.__module__, function.__name__))


class Agent(NamedTuple):
    vendor: str
    folder: object
    session: str


class Parked(NamedTuple):
    id: str
    hook: object


class Day:
    def __init__(self, world, seed):
        self.world, self.chance, self.secrets, self.panel = world, random.Random(seed), [], None
        self._count = 0
        world.commit("Add the cart's total", {"cart.py": "TOTAL = 0\n", ".gitignore": ".sofagent/\n"})
        self.folders = [world.repo, world.home / "shop-coupons", world.home / "shop-结算"]
        for folder in self.folders[1:]:
            world.git("worktree", "add", "--quiet", str(folder))
        self.settings()
        for vendor in (*VENDORS, "git"):
            self.do("connect", vendor)
        trust_codex_hooks(world)

    def number(self):
        """One that the day has not used yet."""
        self._count += 1
        return self._count

    def secret(self):
        """Plants a new secret. From now on, no stop may find it in our folder."""
        self.secrets.append("k" + noise(32, seed=self.number()))
        return self.secrets[-1]

    def secret_line(self):
        return self.chance.choice(LINES).replace("SECRET!", self.secret())

    def agent(self, vendor=None):
        """A new session, of any vendor and in any worktree."""
        vendor = vendor or self.chance.choice(VENDORS)
        return Agent(vendor, self.chance.choice(self.folders), f"session-{self.number()}")

    def settings(self, text=""):
        self.world.settings(f"unattended: wait\n{text}")

    def do(self, *words, code=0, **options):
        """Runs a command of ours, and returns its JSON."""
        done = self.world.run(*words, "--json", **options)
        assert done.returncode == code, (words, done.stdout, done.stderr)
        assert not [each for each in self.secrets if each in done.stdout + done.stderr], (words, done.stdout)
        return json.loads(done.stdout or "null")

    def start(self, agent, command, wait=30, **fields):
        """Starts the agent's hook on a shell line. `fields` replace those of its payload."""
        payload = table.adapter(agent.vendor).shell_call(command, str(agent.folder))
        payload = {**payload, "session_id": agent.session, "tool_use_id": f"use-{self.number()}", **fields}
        return start_hook(self.world, payload, "--wait", wait, vendor=agent.vendor, cwd=agent.folder)

    def send(self, agent, command, wait=0, **fields):
        """Sends a call that nobody answers, and returns its JSON."""
        reply = json.dumps(hook_reply(self.start(agent, command, wait, **fields)))
        with closing(self.world.store) as store:
            [call] = [record.as_json() for record in records.select(store, limit=1)]
        if call["state"] in ("refused", "denied", "expired"):
            assert "deny" in reply or "block" in reply, (call, reply)
        return call

    def park(self, agent, command, **fields):
        before = self._parked()
        hook = self.start(agent, command, **fields)
        new = wait_for(lambda: self._parked() - before or hook.poll() is not None, f"{command} to park")
        assert new is not True, f"{command} did not park: {hook.communicate()}"
        return Parked(*new, hook)

    def told(self, parked):
        """What the hook printed, once it has ended."""
        return json.dumps(hook_reply(parked.hook))

    def state(self, call_id):
        [call] = [call for call in self.do("calls", "--search", call_id) if call["id"] == call_id]
        return call["state"]

    def _parked(self):
        with closing(self.world.store) as store:
            return {record.id for record in queries.parked(store)}

    def require_no_secret(self):
        def found():
            return leaks(self.world, *self.secrets)

        wait_for(lambda: not found(), lambda: f"these to go: {found()}", patience=10)

    def stop(self):
        self.require_no_secret()
        assert not [call for call in self.do("calls", "--all") if call["state"] == "parked"]
        verified = self.do("verify")
        assert verified["status"] == "intact", verified
        examined = self.world.run("doctor", "--json")
        assert examined.returncode in (0, 1), self.world.run("doctor").stdout
