"""Live and dead agents where there is no `/proc`, as on a Mac.

Each test runs in a mount namespace whose `/proc` is empty. psutil, which on a Mac asks the kernel, is shown
the process table at another place. Without that, nothing can list processes at all.
"""

import json
import shlex
import subprocess
import sys

from sofagent_tui.core.calls import records
from sofagent_tui.core.sessions import seen
from tests.support.calls import claude_payload, wait_parked
from tests.support.needs import missing, program
from tests.support.world import PATIENCE, wait_for

# As vendors do, it starts each hook through a shell. No closed pipe tells the hook of its death.
AGENT = """
import subprocess, sys
for line in sys.stdin:
    subprocess.run(["sh", "-c", sys.argv[1] + " >/dev/null || exit 2"], input=line, text=True)
    print(flush=True)
"""
OUR_COMMAND = """
import builtins, os, sys

def noting_import(name, *more, plain=builtins.__import__, **named):
    first = name == "psutil" and name not in sys.modules
    module = plain(name, *more, **named)
    if first:
        module.PROCFS_PATH = os.environ["TABLE"]
        with open(os.environ["HOME"] + "/psutil-loads", "a") as loads:
            loads.write(".")
    return module

builtins.__import__ = noting_import
from sofagent_tui.tui.cli import main
sys.exit(main())
"""


class Machine:
    def __init__(self, world, psutil_sees):
        table = world.home / "table"
        table.mkdir()
        hide = f'mount --rbind /proc {table} && mount -t tmpfs none /proc && exec "$@"'
        self.hidden = [program("unshare"), "--mount", "--map-root-user", "sh", "-c", hide, "sh"]
        if subprocess.run([*self.hidden, "true"], capture_output=True).returncode:
            missing("a mount namespace needs user namespaces")
        self.world, self.ours = world, [sys.executable, "-c", OUR_COMMAND]
        self.env = {**world.env, "TABLE": str(table) if psutil_sees else "/proc"}

    def start_agent(self):
        argv = [
            *self.hidden,
            sys.executable,
            "-c",
            AGENT,
            shlex.join([*self.ours, "hook", "claude", "--wait", "60"]),
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        agent = self.world.enter_context(subprocess.Popen(argv, env=self.env, text=True, **pipes))
        self.world.callback(agent.kill)
        return agent

    def call(self, agent, command, wait=True):
        print(json.dumps(claude_payload(self.world, "Bash", command)), file=agent.stdin, flush=True)
        if wait:
            agent.stdout.readline()

    def state(self):
        argv = [*self.hidden, *self.ours, "agents", "--json"]
        done = subprocess.run(argv, env=self.env, capture_output=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        (agent,) = json.loads(done.stdout)
        return agent["state"]


def test_a_working_agent_lives_and_a_dead_ones_call_is_abandoned(world):
    machine = Machine(world, psutil_sees=True)
    agent = machine.start_agent()
    for _ in range(3):
        machine.call(agent, "ls")
    assert (world.home / "psutil-loads").read_text() == ".", "only a session's first call may load psutil"
    assert seen.pid_of(world.store, "claude", "s-1") == agent.pid and machine.state() == "working"

    machine.call(agent, "git push", wait=False)
    (record,) = wait_parked(world)
    agent.kill()
    wait_for(lambda: records.get(world.store, record.id).state == "abandoned", "the call to leave the queue")
    assert machine.state() == "gone"


def test_a_resumed_session_is_found_in_its_new_process(world):
    machine = Machine(world, psutil_sees=True)
    for _ in range(2):
        agent = machine.start_agent()
        machine.call(agent, "ls")
        assert seen.pid_of(world.store, "claude", "s-1") == agent.pid
        agent.kill()
        agent.wait()


def test_where_no_process_can_be_seen_a_working_agent_is_not_taken_for_gone(world):
    machine = Machine(world, psutil_sees=False)
    machine.call(machine.start_agent(), "ls")
    assert [each.state for each in records.select(world.store)] == ["passed"]
    assert machine.state() == "working"
