"""A healthy workspace in which every check has something to look at, and ways to spoil it."""

import contextlib
import dataclasses
import io
import json
import os
import subprocess
import time

from sofagent_tui.core import connect
from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.doctor.runner import run_checks
from sofagent_tui.core.store import ledger
from sofagent_tui.core.vendors.codex.installer import Codex, _identity, _label
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.tui.commands.dispatch import dispatch
from sofagent_tui.tui.panes.doctor.checks import checks
from tests.support import histories
from tests.support.hub import Hub
from tests.support.needs import program
from tests.support.think import entry
from tests.support.world import PATIENCE

CONFIG = "audit:\n  extendedRulesEnabled: true\n  rules:\n    a18: true\n"
SUPPLIER = "---\ntitle: Acme\nrelations:\n  has_many: [Invoice 7]\n---\nSee [[invoice]] and [[later|TODO]].\n"


def own_path(world, monkeypatch):
    """A PATH that has git and little else, so that no program of this machine counts as installed."""
    folder = world.home / "bin"
    folder.mkdir()
    for name in "git", "sleep", "dirname":
        (folder / name).symlink_to(program(name))
    world.env["PATH"] = str(folder)
    monkeypatch.setenv("PATH", str(folder))
    return folder


def dead_pid():
    process = subprocess.Popen(["/bin/sh", "-c", ":"])
    process.wait()
    return process.pid


def results(world):
    return {result.id: result for result in run_checks(world.services, checks())}


def trouble(found):
    return {key: result.status for key, result in found.items() if result.status != "ok"}


def doctor(*words):
    """The command, in this process and on the real clock."""
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        code = dispatch(["doctor", *words])
    return subprocess.CompletedProcess(words, code, out.getvalue(), err.getvalue())


def hanging_hook(world):
    """Makes Claude Code's hook wait on a pipe until the test ends. Returns the file that gets its pid."""
    started, pipe = world.home / "started", world.home / "pipe"
    os.mkfifo(pipe)
    world.callback(os.close, os.open(pipe, os.O_RDWR))
    script = world.write(
        world.home / "slow" / "sofagent-tui", f"#!/bin/sh\necho $$ > {started}\nread x < {pipe}\n"
    )
    script.chmod(0o755)
    connect.connect(world.services, "claude")
    replace(world.home / ".claude/settings.json", world.command[0], str(script))
    return started


def replace(path, old, new):
    assert old in path.read_text(), path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Healthy:
    """sofagent 1.4's layout: settings in the project, and data in the home folder."""

    def __init__(self, world, monkeypatch):
        self.world, self.monkeypatch, self.services = world, monkeypatch, world.services
        self.bin = own_path(world, monkeypatch)
        self.data = world.home / ".sofagent" / "data"
        self.config = world.write(world.data / "config.yml", CONFIG)
        self.history = histories.History(world)
        self.records = self.history.write(histories.signed(histories.many(3)))
        self.think = self.write("think.md", entry("Run the cart tests first", 2))
        self.supplier = self.write("knowledge/entities/acme.md", SUPPLIER)
        self.write("knowledge/entities/invoice.md", "---\nname: Invoice 7\nlocations: [north]\n---\n")
        self.health = self.node_daemon()
        self.watch = world.write(world.data / "watch.yml", "watch: {paths: [.], debounce_ms: 5000}\n")
        self.inspected(3600)
        self.shell_daemon(os.getpid())
        self.write("daemon-notice.md", "[2026-12-25 10:11:00] SkillOpt: eval.md 累积 23 条，触发自进化\n")
        self.skillopt = world.write(self.bin / "skillopt-sleep", "#!/bin/sh\n")
        self.skillopt.chmod(0o755)
        world.settings("theme: dark\nguards: {repeats: 5}\n")
        monkeypatch.setenv("SOFAGENT_TUI_WEBHOOK_URL", "http://127.0.0.1:9/never-posted-to")
        self.hub = Hub(world)
        self.hub.deploy("--activate")
        world.commit("Add the cart", {"cart.py": "total = 0\n"})
        audit(dataclasses.replace(self.services, clock=time.time))
        ledger.append(world.store, world.now, "test.noted", "test", "operator", {})
        git_hook.connect(self.services)
        self.hook = world.repo / ".git/hooks/commit-msg"
        self.claude = self.connect("claude")

    def write(self, name, content):
        return self.world.write(self.data / name, content)

    def node_daemon(self, status="running", beat=60, **fields):
        times = {"startTime": self.world.now - 7200, "lastHeartbeat": self.world.now - beat}
        health = {"pid": os.getpid(), "status": status, **{k: histories.stamp(v) for k, v in times.items()}}
        return self.write("daemon-health.json", json.dumps({**health, **fields}))

    def inspected(self, seconds_ago):
        times = {"L1": histories.stamp(self.world.now - seconds_ago)}
        self.write("dashboard/inspector-schedule.json", json.dumps({"lastSuccessAt": times}))

    def shell_daemon(self, pid):
        self.write("daemon.pid", f"{pid}\n")
        self.write(
            "daemon.json", json.dumps({"pid": pid, "last_check": histories.stamp(self.world.now - 20)})
        )

    def lock(self, name, pid, age=PATIENCE * 10):
        path = self.write(name, f"{pid} 1 1\n")
        os.utime(path, (self.world.now - age,) * 2)
        return path

    def connect(self, vendor):
        connect.connect(self.services, vendor)
        if vendor == "codex":
            trust_codex_hooks(self.world)
        return connect.watched(self.world.places)[list(connect.VENDORS).index(vendor)]


def trust_codex_hooks(world):
    """Writes what Codex does when its user trusts our hooks."""
    codex = Codex(world.places)
    states = (
        f'[hooks.state."{codex.file}:{_label(each.event)}:0:0"]\ntrusted_hash = "{_identity(each)}"\n'
        for each in codex.entries(Document(codex.file))
    )
    world.write(codex.folder / "config.toml", "".join(states))
