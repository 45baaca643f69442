"""Lines in and out. Each direction has a thread of its own, so a slow reader holds up only its own lines."""

from __future__ import annotations

import contextlib
import os
import select
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

MAX_LINE = 64 << 20
EDGE = 4096
"""How much is kept of each end of a line that is too long."""


class TooLong(NamedTuple):
    """The two ends of a line over the limit. The rest of it is not kept."""

    start: bytes
    end: bytes


def lines(descriptor: int, heard: Callable[[], None] = lambda: None) -> Iterator[bytes | TooLong]:
    """The lines that are not blank, until the other end closes. `heard` is told whenever bytes arrive."""
    line, cut = bytearray(), False
    for piece, last in _pieces(descriptor):
        heard()
        line += piece
        if cut := cut or len(line) > MAX_LINE:
            del line[EDGE:-EDGE]
        if last:
            if cut:
                yield TooLong(bytes(line[:EDGE]), bytes(line[-EDGE:]))
            elif line and not line.isspace():
                yield bytes(line)
            line, cut = bytearray(), False


def _pieces(descriptor: int) -> Iterator[tuple[bytes, bool]]:
    """What arrives, split at line ends, and whether each piece is the last of its line."""
    while chunk := _read(descriptor):
        *ends, rest = chunk.split(b"\n")
        yield from ((end, True) for end in ends)
        yield rest, False
    yield b"", True


def _read(descriptor: int) -> bytes:
    while True:
        try:
            return os.read(descriptor, 1 << 18)
        except BlockingIOError:
            select.select([descriptor], [], [])
        except OSError:
            return b""


class Outbox:
    """Writes lines in order. Putting one never blocks."""

    def __init__(self, descriptor: int, on_end: Callable[[], None]) -> None:
        """`on_end` is called when the last line is written, or the reader has gone."""
        self._descriptor, self._on_end = descriptor, on_end
        self._lines: deque[tuple[bytes, Callable[[], bool]]] = deque()
        self._changed = threading.Condition()
        self._closing = False
        self.backlog = 0
        self.ended = False
        threading.Thread(target=self._run, daemon=True).start()

    def put(self, line: bytes, wanted: Callable[[], bool] = lambda: True) -> None:
        """`wanted` is asked at the last moment before the first byte goes out."""
        with self._changed:
            if not self.ended:
                self._lines.append((line, wanted))
                self.backlog += len(line)
                self._changed.notify_all()

    def wait_below(self, size: int) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.backlog < size or self.ended)

    def close(self) -> None:
        """Ends once what has been put is written."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()

    def _run(self) -> None:
        with contextlib.suppress(OSError):
            while entry := self._next():
                line, wanted = entry
                if wanted():
                    self._write(memoryview(line))
                with self._changed:
                    self.backlog -= len(line)
                    self._changed.notify_all()
        with self._changed:
            self.ended = True
            self._changed.notify_all()
        self._on_end()

    def _next(self) -> tuple[bytes, Callable[[], bool]] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._lines or self._closing)
            return self._lines.popleft() if self._lines else None

    def _write(self, data: memoryview) -> None:
        while data:
            try:
                data = data[os.write(self._descriptor, data) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
