"""Runs the panel in a real terminal, and ends it cleanly whatever happens."""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import language, say, set_language
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.dispatch import COULD_NOT_RUN
from sofagent_tui.tui.commands.output import warn
from sofagent_tui.tui.lean_textual import load_textual

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel
    from sofagent_tui.tui.tty.panel import TerminalPanel

_ENDING = signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM
_NOTICEABLE_SECONDS = 0.5


def run_panel(
    services: Services, pane: str | None, theme: str | None, begin: Callable[[Panel], None] | None = None
) -> int:
    """Returns the exit code. `begin` is called once the first screen is drawn."""
    _suit_terminal()
    gc.disable()  # Loading makes next to no garbage. The panel resumes the search after its first screen.
    load_textual()
    from sofagent_tui.tui.tty.panel import TerminalPanel

    panel = TerminalPanel(services, pane, theme)
    if begin:
        panel.call_later(panel.after_first_screen, lambda: panel, begin)
    _hear_signals(panel)
    # After each system call a thread waits this long for a busy one. Python's 5 ms add up to a lag.
    sys.setswitchinterval(0.001)
    threading.excepthook = lambda fault: panel.crashed(fault.exc_value or fault.exc_type())
    on_screen = [stream.fileno() for stream in (sys.stdout, sys.stderr) if stream.isatty()]
    try:
        panel.run()
    except Exception as error:
        panel.crash = panel.crash or error
    for number in signal.SIGTSTP, signal.SIGCONT:
        signal.signal(number, signal.SIG_DFL)
    if not panel.outlet.drain():
        # Another word to this terminal would fail, or block for ever.
        for fd in on_screen:
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)
    return _finish(panel)


def _suit_terminal() -> None:
    """Sets Textual's variables for this terminal. It must come before Textual is imported and reads them."""
    if (term := os.environ.get("TERM")) in ("dumb", "unknown"):
        raise UserError(
            say(
                "the panel cannot be drawn with TERM={term}. Use commands such as calls, approve, tasks and "
                "doctor: see 'sofagent-tui --help'",
                term=term,
            )
        )
    # With the Kitty keyboard protocol on, some terminals deliver no text from a Chinese input method.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    # An exported size would outrank the real one, through every resize.
    for name in "COLUMNS", "LINES":
        os.environ.pop(name, None)
    if not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)
    if language() == "zh" and not "中".encode(sys.stdout.encoding, "ignore"):
        set_language("en")


def _hear_signals(panel: TerminalPanel) -> None:
    """Has signals end the panel, up to the process's end, so that a second cannot cut the clearing up
    short.
    """
    for number in _ENDING:
        signal.signal(number, lambda number, frame: panel.signalled(number))
    # Of two signals close together, as at a hang-up, another thread may take both. Python then runs no
    # handler until the main thread wakes, and that may be waiting for an editor.
    heard, tell = os.pipe()
    os.set_blocking(tell, False)
    signal.set_wakeup_fd(tell, warn_on_full_buffer=False)

    def listen() -> None:
        while numbers := os.read(heard, 64):
            panel.hang_up() if signal.SIGHUP in numbers else panel.soon(lambda: None)

    threading.Thread(target=listen, name="signals", daemon=True).start()


def _finish(panel: TerminalPanel) -> int:
    """Waits for the jobs, so that no write is cut short, and says what the screen no longer can."""
    jobs = list(panel.jobs)
    for job in jobs:
        job.join(_NOTICEABLE_SECONDS / len(jobs))
    if any(job.is_alive() for job in jobs):
        _last_word(say("waiting for work in progress to finish"))
    for job in jobs:
        job.join()
    for error in panel.untold:
        if isinstance(error, EXPECTED):
            _last_word(cause(error))
        else:
            panel.crash = panel.crash or error
    if panel.crash:
        from sofagent_tui.tui.tty.crash import crash_report

        for line in crash_report(panel.crash):
            _last_word(line)
        return COULD_NOT_RUN
    return 128 + panel.ended_by if panel.ended_by else 0


def _last_word(text: str) -> None:
    with contextlib.suppress(OSError):
        warn(text)
