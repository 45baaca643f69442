"""From a key to the bytes that answer it, at a terminal of 160x48, whatever else is going on.

Each row is the slowest key of its kind. A key counts as answered when a word that it must draw has arrived.
`BENCH_KEYS=1` lists every key on stderr.
"""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from statistics import median

from sofagent_tui.core.calls import records
from sofagent_tui.core.calls.index.building import update
from tests.bench.harness import Result, scratch_world
from tests.support.calls import park
from tests.support.disk import on_watched_disk
from tests.support.growth import fill
from tests.support.hosts import by_command, machine, servers_of, set_hosts
from tests.support.logs import numbered
from tests.support.think import entry, write_think
from tests.support.world import wait_for

LIMIT_MS, PAUSE_SECONDS, PATIENCE = 100, 0.4, 120
HELLO = """from textual.app import App
from textual.widgets import Static
class Hello(App):
    def compose(self):
        yield Static("hello world")
    def on_key(self, event):
        self.query_one(Static).update(f"pressed {event.key}")
Hello().run()"""
# Esc is told from the start of another key only by a pause, so F12 stands in for it.
KEYS, BACK = "keys: {dialog.cancel: f12, pane.back: f12, approvals.disarm: f12}\n", "\x1b[24~"
PANES = ["Approvals", "Logs", "Audit", "Doctor", "Think", "Hub", "Sessions", "Overview"]
# The tab of the open pane is the one in bold and underlined.
TABS = [(key, rf"\[1;4;[\d;]*m{name}") for key, name in zip("23456781", PANES, strict=True)]
DIALOGS = [
    pair
    for key, word in (("?", "Keys"), (":", "Palette"), ("P", "Projects"), ("/", "apply"))
    for pair in ((key, word), (BACK, "help"))
]
MOVES = [("j", "▌"), ("k", "▌")]
ANSWERING = [("a", "Press Enter"), (BACK, "approve"), ("d", "Deny this"), ("x", "x"), (BACK, "approve")]


class Program(contextlib.ExitStack):
    """A program on a bare pseudo-terminal, as tmux would add its own delay."""

    def __init__(self, world, argv):
        super().__init__()
        self._terminal, line = os.openpty()
        self.callback(os.close, self._terminal)
        fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
        env = {**world.env, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._process = subprocess.Popen(
            argv, stdin=line, stdout=line, stderr=line, env=env, cwd=world.repo, start_new_session=True
        )
        os.close(line)
        self.callback(self._process.wait)
        self.callback(self._process.kill)

    def see(self, word):
        sent, deadline = b"", time.monotonic() + PATIENCE
        while not re.search(word.encode(), sent):
            assert time.monotonic() < deadline, f"{word!r} never came: {sent[-2000:]}"
            sent += self._read(0.1)

    def pause(self, seconds=PAUSE_SECONDS):
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._read(left)

    def press(self, keys):
        """Presses each `(key, word)`, and returns the milliseconds that each took."""
        times = []
        for key, word in keys:
            self.pause()
            began = time.perf_counter()
            os.write(self._terminal, key.encode())
            self.see(word)
            times.append(1000 * (time.perf_counter() - began))
            if os.environ.get("BENCH_KEYS"):
                print(f"{key!r} {word[-12:]}: {times[-1]:.0f} ms", file=sys.stderr)
        return times

    def _read(self, seconds):
        return (
            os.read(self._terminal, 1 << 20) if select.select([self._terminal], [], [], seconds)[0] else b""
        )


@contextlib.contextmanager
def panel_in(world):
    """The panel on the Overview, once it has finished starting."""
    disk = world.home / f"disk-{time.monotonic_ns()}"
    with Program(world, on_watched_disk(disk)) as panel:
        wait_for(lambda: panel.pause(0.1) or (disk / "ready").exists(), "the start", PATIENCE)
        panel.stall = disk / "stall"
        yield panel


def in_each_pane(panel):
    return panel.press([*TABS, *DIALOGS, TABS[0], *MOVES, *ANSWERING, TABS[-1]])


def at_rest(world):
    with panel_in(world) as panel:
        yield "first opening each pane", panel.press(TABS)
        yield (
            "in each pane",
            in_each_pane(panel)
            + [
                took
                for number in (1, 3, 4, 5)
                for took in panel.press([TABS[number], *MOVES[:: -1 if number == 1 else 1]])
            ],
        )


def locked_store(world):
    with panel_in(world) as panel, world.store.writing():
        approving = [
            TABS[0],
            ("a", "Press Enter"),
            ("\r", "approve"),
            ("a", "Waiting for the answer"),
            *MOVES,
        ]
        yield "approving while the store is locked", panel.press([*approving, *TABS[1:], *DIALOGS])


def stalled_disk(world):
    with panel_in(world) as panel:
        panel.press([TABS[0], TABS[-1]])
        panel.stall.touch()
        yield "with a disk that stalls", panel.press([*TABS, *DIALOGS, TABS[0], *MOVES * 3])


def hung_host(world):
    other = machine(world, "build1")
    park(other, "Bash", "make release", at=time.time() - 60)
    set_hosts(world, build1=by_command(other))
    world.settings(Path(world.own.settings).read_text() + KEYS)
    with panel_in(world) as panel:
        panel.press([TABS[0]])
        panel.pause(5)
        panel.press([("G", "▌"), ("g", "make release")])
        panel.pause(2)
        [server] = servers_of(other)
        server.send_signal(signal.SIGSTOP)
        other.callback(server.kill)
        approving = [("a", "Press Enter"), ("\r", "approve"), *MOVES * 2]
        yield "with a host that hangs", panel.press([*approving, *TABS[1:], *DIALOGS])


def large_call(world):
    lines = "".join(f"    total += price_{number} * count  # 合计\n" for number in range(250_000))
    park(world, "Write", {"file_path": "../big.py", "content": lines}, at=time.time())
    with panel_in(world) as panel:
        times = panel.press([TABS[0], ("G", "▌"), *[("k", "▌"), ("j", "▌")] * 3, *DIALOGS])
        panel.press([("k", "▌"), ("j", "▌")])
        panel.see("unseen")
        reading = [(" ", "unseen")] * 3 + [("a", "Read to the end"), ("k", "▌"), ("j", "▌")]
        yield "with a parked Write of 10 MB selected", times + panel.press([*reading, *TABS[1:]])


def large_store(world):
    fill(world, 1_000_000, time.time())
    update(world.store)
    with panel_in(world) as panel:
        searching = [
            TABS[0],
            ("v", "queue"),
            ("/", "apply"),
            *((key, key) for key in "没有这个"),
            ("\r", "queue"),
        ]
        stored = world.store.value("SELECT COUNT(*) FROM calls")
        yield f"searching {stored:,} calls", panel.press([*searching, *TABS[1:], *DIALOGS])


def furnish(world):
    world.settings(KEYS)
    world.commit("Add the cart", {"cart.py": "total = 0\n"})
    write_think(world, *(entry(f"Check the total of cart {number}", number) for number in range(200)))
    world.write(".sofagent/daemon.log", numbered(0, 5000))
    for command in "git push origin main", "make deploy":
        park(world, "Bash", command, at=time.time(), wait=3000)
    assert len(records.select(world.store)) == 2


def run():
    for situation in at_rest, locked_store, stalled_disk, hung_host, large_call, large_store:
        with scratch_world() as world:
            furnish(world)
            with Program(world, [sys.executable, "-c", HELLO]) as hello:
                hello.see("hello world")
                theirs = hello.press([(key, f"pressed {key}") for key in "abcdefghij"])
            for what, ours in situation(world):
                yield Result(f"Slowest key, {what}", max(ours), "ms", limit=LIMIT_MS)
            yield Result("Its median key", median(ours), "ms", "hello-world Textual", median(theirs))
