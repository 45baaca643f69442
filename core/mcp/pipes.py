"""Lines in and out. Each direction has a thread of its own, so a slow reader holds up only its own lines."""

from __future__ import annotations

import contextlib
import os
import select
import threading
from collections import deque
from collections.abc import Callable, Iterator

MAX_LINE = 64 << 20


def lines(descriptor: int) -> Iterator[bytes | None]:
    """The lines that are not blank, until the other end closes. None stands for one that is too long."""
    pieces: list[bytes] = []
    size = 0
    while chunk := _read(descriptor):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            if size + len(end) > MAX_LINE:
                yield None
            elif (line := b"".join((*pieces, end))).strip():
                yield line
            pieces, size = [], 0
        size += len(rest)
        pieces = [*pieces, rest] if size <= MAX_LINE else []
    if size > MAX_LINE:
        yield None
    elif (line := b"".join(pieces)).strip():
        yield line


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
