"""An agent's turns as the gate sees them, played in this process, and what a workspace holds."""

import contextlib
import io
import json
import os
import stat
import subprocess
import time
from typing import NamedTuple

from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.gate import flow
from sofagent_tui.core.gate.events import note_event
from sofagent_tui.core.vendors.table import adapter
from sofagent_tui.tui.commands.dispatch import dispatch
from tests.support.calls import claude_payload


class Session:
    """One session of Claude Code. Its calls are only put to the gate: the test changes the files itself."""

    def __init__(self, world, name="s-1", folder=None):
        self.world, self.name, self.folder = world, name, folder or world.repo

    def event(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.name, "cwd": str(self.folder), **fields}
        note_event(self.world.store, adapter("claude").parse(payload), None, time.time())

    def prompt(self):
        self.event("UserPromptSubmit", prompt="Add coupons")

    def call(self, tool, arguments, **fields):
        """Returns what the agent is told. Nobody answers a call that parks."""
        own = {"session_id": self.name, "cwd": str(self.folder), "tool_use_id": os.urandom(4).hex()}
        event = adapter("claude").parse(claude_payload(self.world, tool, arguments, **own, **fields))
        return flow.ask(self.world.store, event.call, flow.Caller(0, event=event)).answer

    @contextlib.contextmanager
    def turn(self):
        """Yields the id of the turn's first checkpoint."""
        self.prompt()
        assert self.kinds[-1:] == ["start"], self.world.run("notices").stdout
        yield self.checkpoints[-1].id
        self.event("Stop")

    @property
    def checkpoints(self):
        return records.of_session(self.world.store, self.name)

    @property
    def kinds(self):
        return [each.kind for each in self.checkpoints]


class Said(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def run(*words):
    """Runs one of our commands in this process."""
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        code = dispatch(list(map(str, words)))
    return Said(code, out.getvalue(), err.getvalue())


def undo(*words):
    return run("undo", *words, "--yes", "--json")


def shell(world, line, folder=None):
    subprocess.run(["sh", "-ec", line], cwd=folder or world.repo, env=world.env, check=True)


def files_in(folder, skip=".git"):
    """By path, each file's mode and bytes, and each link's target."""
    found = {}
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if (parent, name) != (str(folder), skip)]
        for path in (os.path.join(parent, name) for name in (*inner, *names)):
            if os.path.islink(path):
                found[os.path.relpath(path, folder)] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, folder)] = stat.S_IMODE(os.stat(path).st_mode), file.read()
    return found
