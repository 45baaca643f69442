"""What the benchmarks share. Every figure is taken beside its peer in the same run, turn and turn about."""

import contextlib
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.terminal import Terminal
from tests.support.world import World

HELLO_TEXT = "hello world"
HELLO = [
    sys.executable,
    "-c",
    "from textual.app import App\nfrom textual.widgets import Static\n"
    f"class Hello(App):\n    def compose(self):\n        yield Static({HELLO_TEXT!r})\nHello().run()",
]


class Result(NamedTuple):
    what: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None
    limit: float | None = None
    """The most that is allowed: of the ratio where there is a peer, else of our own figure."""

    @property
    def figure(self):
        return self.ours if self.theirs is None else self.ours / self.theirs

    @property
    def met(self):
        return self.limit is None or self.figure <= self.limit


@contextlib.contextmanager
def scratch_world():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, World(Path(folder).resolve()) as world:
        yield world


def medians(*measures, rounds=7):
    """The median of each measure, taken in turns after one round that warms the caches."""
    taken = [[measure() for measure in measures] for _round in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def percentile(values, share):
    return sorted(values)[math.ceil(share * len(values)) - 1]


def run_ms(world, argv, stdin="", codes=(0,), env=None):
    """The time of a whole command, which must end with one of `codes`."""
    began = time.perf_counter()
    done = subprocess.run(
        argv, input=stdin, cwd=world.repo, env=env or world.env, capture_output=True, text=True
    )
    took = time.perf_counter() - began
    assert done.returncode in codes, done
    return 1000 * took


def until_seen_ms(terminal, text, began, patience=120):
    """`text` may be a list of texts, which must all be on screen at once."""
    texts = [text] if isinstance(text, str) else text
    while not all(map(terminal.screen.__contains__, texts)):
        assert time.perf_counter() - began < patience, f"{text!r} never came:\n{terminal.screen}"
        # Looking takes a process of its own, which must not starve the subject.
        time.sleep(min(0.05, max(0.003, (time.perf_counter() - began) / 40)))
    return 1000 * (time.perf_counter() - began)


def when_sent(terminal, word, start, patience=120):
    """The time of day at which a word reached the terminal, past byte `start` of the program's output.

    Looking at the screen every few milliseconds would take a core from a subject that needs both.
    """
    deadline = time.monotonic() + patience
    with open(terminal.output_file, "rb") as output:
        output.seek(start)
        sent = b""
        while word.encode() not in (sent := sent + output.read()):
            assert time.monotonic() < deadline, f"{word!r} never came:\n{terminal.screen}"
            time.sleep(0.002)
    return time.time()


@contextlib.contextmanager
def launched(world, argv, text):
    """A program in a terminal, and the time from its start until `text` was on screen."""
    with contextlib.closing(Terminal(argv, env=world.env, cwd=world.repo, held=True)) as terminal:
        began = time.perf_counter()
        terminal.release()
        yield terminal, until_seen_ms(terminal, text, began)


def first_screen_ms(world, argv=HELLO, text=HELLO_TEXT):
    with launched(world, argv, text) as (_terminal, took):
        return took
