"""The real agent CLIs, our own pinned installs: in a scratch home, with no network, on a scripted model."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import sys

from sofagent_tui.core.calls import records
from tests.support import agents_model
from tests.support.needs import TOOLS, missing, program, tool
from tests.support.world import COMMAND, PATIENCE, wait_for

URL = f"http://127.0.0.1:{agents_model.PORT}"
BOM = "\ufeff"
START_PATIENCE = 3 * PATIENCE


@functools.cache
def _unshare():
    unshare = program("unshare")
    for argv in [unshare, "--net"], [unshare, "--net", "--map-root-user"]:
        if subprocess.run([*argv, "true"], capture_output=True).returncode == 0:
            return argv
    return None


def offline():
    return _unshare() or missing("a network namespace needs root or user namespaces")


class Agent:
    """One vendor's CLI. It is set up so that it allows the calls itself, and our hook is the only gate.

    Its settings file takes the liberties that `connect` believes the vendor to tolerate.
    """

    env = {}
    offered = {}
    """Every tool that the pinned CLI offers the model, by kind. Decide on each that a release adds."""
    outcomes = "ok", "failed"
    """What is recorded of a command that succeeded, and of one that failed."""
    edits = True
    """Whether it runs the arguments that the operator has edited."""

    def __init__(self, world):
        self.world, self.home = world, world.home
        self.argv = [*offline(), tool(self.vendor, self.vendor)]
        self._log, self._output = self.home / "requests.jsonl", self.home / "agent.log"
        self.program = self.home / "my programs" / "sofagent-tui"
        self.set_up()

    def connect(self, *words):
        """Through a link, so that `uninstall` can take our program away."""
        done = self.world.run("connect", self.vendor, *words)
        assert done.returncode == 0, done.stderr
        link, file = self.program, self.home / self.settings
        link.parent.mkdir()
        link.symlink_to(COMMAND)
        assert COMMAND in file.read_text()
        file.write_text(file.read_text().replace(COMMAND, f"'{link}'"))
        return done.stdout

    def uninstall(self):
        self.program.unlink()

    def launch(self, steps, words):
        """The command line and the environment."""
        script = self.world.write(self.home / "script.json", json.dumps(steps))
        self._log.write_text("")
        # The hook must find our store by its own command line, whatever the agent's environment says.
        env = {**self.world.env, **self.env, "SOFAGENT_TUI_HOME": str(self.home / "decoy")}
        env["NODE_COMPILE_CACHE"] = str(TOOLS / "node-cache")  # It shortens the start of those on Node 24.
        model = [sys.executable, "-I", agents_model.__file__, script, self._log]
        return [*self.argv[:-1], *model, self.argv[-1], *words], env

    def start(self, *steps, words=None):
        argv, env = self.launch(steps, words or self.words)
        with open(self._output, "w") as output:
            self.process = subprocess.Popen(
                argv,
                cwd=self.world.repo,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.world.callback(_end, self.process)

    def rounds(self, steps, count, words=None):
        """Makes the same calls `count` times in one launch. Yields before each round, and after the last."""
        pipes = [self.home / f"round-{number}" for number in range(count)]
        for pipe in pipes:
            os.mkfifo(pipe)
        self.start(*(step for pipe in pipes for step in ((*steps[0], str(pipe)), *steps[1:])), words=words)
        for pipe in pipes:
            with wait_for(functools.partial(self._open_if_read, pipe), self.account, START_PATIENCE):
                yield
            pipe.unlink()
        self.process.wait(START_PATIENCE)
        assert f"scripted{count * len(steps) - 1}x" in self.heard, self.account()
        yield

    def _open_if_read(self, pipe):
        assert self.process.poll() is None, f"the agent ended early:\n{self.account()}"
        with contextlib.suppress(OSError):
            return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb")

    def parked(self):
        """The one call that waits, once there is one."""

        def found():
            assert self.process.poll() is None, f"the agent ended with nothing parked:\n{self.account()}"
            return records.select(self.world.store, "state = 'parked'")

        (record,) = wait_for(found, self.account, START_PATIENCE)
        return record

    def answer(self, verb, *words):
        record = self.parked()
        done = self.world.run(verb, record.id, *words)
        assert done.returncode == 0, done.stderr
        return record

    def finish(self):
        def ended():
            waiting = records.select(self.world.store, "state = 'parked' AND deadline - asked_at > 60")
            assert not waiting, f"the operator is asked once too often:\n{self.account()}"
            return self.process.poll() is not None

        wait_for(ended, self.account, START_PATIENCE)
        assert self.process.returncode == 0, self.account()

    def run(self, *steps, **options):
        self.start(*steps, **options)
        self.finish()

    @property
    def requests(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def heard(self):
        """All that the model was told, as of its last request."""
        return self._log.read_text().splitlines()[-1]

    def calls(self):
        return records.select(self.world.store)

    def account(self):
        rows = [f"{each.state} {each.call.tool} {each.summary}: {each.reason}" for each in self.calls()]
        return "\n".join([*rows, self._output.read_text()[-3000:]])


def _end(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
