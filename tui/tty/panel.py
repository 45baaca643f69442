"""The panel on a terminal that may fall behind, go away or be lent to an editor."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from textual import events

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import cause
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui import preloading
from sofagent_tui.tui.app import Panel
from sofagent_tui.tui.tty.driver import Driver
from sofagent_tui.tui.tty.garbage import ShortCollections
from sofagent_tui.tui.tty.outlet import Outlet

T = TypeVar("T")
_AWAY_SECONDS = 120


class TerminalPanel(Panel, inherit_bindings=False):
    def __init__(self, services: Services, pane: str | None, theme: str | None) -> None:
        super().__init__(services, pane, theme)
        self.driver_class = Driver
        self.encoding = sys.stdout.encoding
        self.outlet = Outlet(sys.stdout.fileno(), self._outlet_emptied, self.hang_up)
        self.ended_by: int | None = None
        """The signal that ended it."""
        self.crash: BaseException | None = None
        self.untold: list[Exception] = []
        """Errors of jobs that have not reached the screen."""
        self._stale = self._lent = False
        self._collections: ShortCollections | None = None

    def on_load(self) -> None:
        asyncio.get_running_loop().set_exception_handler(self._loop_failed)
        if self.ended_by:
            self.exit()

    def first_screen_drawn(self) -> None:
        collections = self._collections = ShortCollections()
        self.set_interval(_AWAY_SECONDS, partial(self._sweep_if_away, collections))
        self.launch.afterwards(lambda: preloading.start(self, collections.pass_over))

    def _sweep_if_away(self, collections: ShortCollections) -> None:
        if self.keyboard.idle_seconds > _AWAY_SECONDS:
            collections.sweep()

    @property
    def _ending(self) -> bool:
        """Whether the panel is ending.

        From here on, keys and results that are still queued do nothing: there is no screen for them.
        """
        return bool(self._exit or self.ended_by or self.crash)

    async def on_event(self, event: events.Event) -> None:
        if self._collections and isinstance(event, events.Key):
            self._collections.give_way()
        if not (self._ending and isinstance(event, events.InputEvent | events.Paste)):
            await super().on_event(event)

    def _attempt(self, step: Callable[[], object]) -> None:
        if not self._ending:
            super()._attempt(step)

    # Ending. These are called from signal handlers and from any thread.

    def signalled(self, number: int) -> None:
        if self.ended_by or (self._lent and number in (signal.SIGINT, signal.SIGQUIT)):
            return  # Typed in an editor, Ctrl+C is the editor's.
        self.ended_by = number
        if self._lent and number == signal.SIGHUP and os.getsid(0) == os.getpid():
            # Only a session's leader hears of a hang-up, and must pass it on, as a shell does.
            os.killpg(0, signal.SIGHUP)
        self.soon(self.exit)

    def hang_up(self) -> None:
        self.signalled(signal.SIGHUP)

    def crashed(self, error: BaseException) -> None:
        """Ends the panel after a bug. Once the panel is ending, a thread that finds it gone is no crash."""
        if not self._ending:
            self.crash = error
            self.soon(self.exit)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints the exception's text and every local variable."""
        self.crash = self.crash or error
        self.panic()

    def _loop_failed(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if self.is_running and (error := context.get("exception")):
            self.crashed(error)

    def soon(self, step: Callable[[], object]) -> None:
        if loop := self._loop:
            with contextlib.suppress(RuntimeError):  # The loop has just closed.
                loop.call_soon_threadsafe(self._in_context, step)

    def _in_context(self, step: Callable[[], object]) -> None:
        with self._context():
            step()

    def work(
        self,
        job: Callable[[], T],
        done: Callable[[T], object] = lambda result: None,
        failed: Callable[[Exception], object] | None = None,
        wake: bool = True,
    ) -> None:
        def noted() -> T:
            try:
                return job()
            except Exception as error:
                self.untold.append(error)
                raise

        def told(error: Exception) -> None:
            self.untold.remove(error)
            if failed:
                failed(error)
            else:
                self.tell(cause(error), "bad")

        super().work(noted, done, told, wake)

    # A slow terminal

    def _display(self, screen: Any, renderable: Any) -> None:
        """Draws an update.

        While the terminal is behind, nothing is drawn. One whole screen follows when it has caught up.
        """
        if renderable is not None and self.outlet.behind:
            self._stale, renderable = True, None
            if not self.outlet.behind:
                self._outlet_emptied()  # It emptied just before the mark was set.
        super()._display(screen, renderable)

    def _outlet_emptied(self) -> None:
        if self._stale:
            self.soon(self.repaint)

    def repaint(self) -> None:
        """Has the whole screen drawn again."""
        self._stale = False
        if self.is_running and self.screen_stack and not self._ending:
            self.restart_quiet()
            self.screen.refresh(layout=True)

    def deliberate(self) -> bool:
        """Nobody can confirm what has not reached their screen."""
        if self._stale or self.outlet.behind:
            self.tell(say("The screen was behind, so that key decided nothing."), "warn")
            return False
        return super().deliberate()

    # Lending the terminal

    def stop_until_fg(self) -> None:
        """Stops the whole job, as a terminal does. With no shell to return to, the kernel ignores that."""
        with self.suspend():
            handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            # Stopped while it holds the store's write lock, the panel would have every agent's call denied.
            while self.services.store.writers and not self.ended_by:
                time.sleep(0.005)
            os.killpg(0, signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, handler)
        self.restart_quiet()

    @contextlib.contextmanager
    def suspend(self) -> Iterator[None]:
        # Textual takes the terminal back only if nothing was raised, so it is never shown an exception.
        with contextlib.ExitStack() as stack:
            lending = super().suspend()
            lending.__enter__()
            stack.callback(lending.__exit__, None, None, None)
            stack.callback(setattr, self, "_lent", False)
            self._lent = True
            yield
