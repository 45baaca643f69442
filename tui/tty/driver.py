"""Textual's terminal driver, with our own input and output.

As it comes, it draws on stderr, dies of a byte that is not UTF-8, spins at the end of input, and blocks the
whole panel once the terminal stops reading.
"""

from __future__ import annotations

import os
import select
from typing import TYPE_CHECKING, Any

from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver

from sofagent_tui.tui.tty.glyphs import encoder
from sofagent_tui.tui.tty.input import Input

if TYPE_CHECKING:
    from sofagent_tui.tui.tty.panel import TerminalPanel


class Driver(LinuxDriver):
    def __init__(self, panel: TerminalPanel, **options: Any) -> None:
        self._panel, self._drawing = panel, False
        self._encode = encoder(panel.encoding, os.environ.get("TERM", ""))
        super().__init__(panel, **options)

    def write(self, data: str) -> None:
        self._panel.outlet.send(self._encode(data))

    def start_application_mode(self) -> None:
        # Textual starts again at every SIGCONT, and would then take raw mode for the one to restore.
        if not self._drawing:
            before = self._writer_thread
            super().start_application_mode()  # type: ignore[no-untyped-call]
            # In the background of a shell, it gives up before it has started anything.
            self._drawing = self._writer_thread is not before
            if before and self._drawing:
                # The signal may have come in the middle of a drawing, which then counts as all on screen.
                self._panel.soon(self._panel.repaint)

    def stop_application_mode(self) -> None:
        if self._drawing:
            self._drawing = False
            super().stop_application_mode()

    def close(self) -> None:
        self._panel.outlet.drain()
        super().close()

    def _run_input_thread(self) -> None:
        typed = Input(self._panel.encoding)
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], ESCAPE_DELAY)[0]:
                messages = typed.pause()
            elif (data := self._read()) is None:
                continue
            elif data:
                messages = typed.feed(data)
            else:
                return self._panel.hang_up()
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes | None:
        """Reads what the terminal has sent.

        Empty once the terminal is gone, and None if another reader came first.
        """
        try:
            return os.read(self.fileno, 65_536)
        except BlockingIOError:
            return None
        except OSError:
            return b""
