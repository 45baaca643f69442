"""Opens the panel in stages, since all threads share one interpreter and would only slow each other.

First the pane reads what it shows, and is drawn once, with that. Then the monitors start, a few at a time.
A pane that a key opens later is drawn first, and reads afterwards.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from sofagent_tui.core.files.watch import hold_polls
from sofagent_tui.tui.monitors import PROJECT_MONITORS, STAGES

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

FIRST_SCREEN_WAIT = 0.3
"""How many seconds the first screen waits for its content. What is slower fills in afterwards."""
STAGE_WAIT = 1.0
"""How many seconds each later stage waits for the one before."""
PANE_WAIT = 0.15
"""How many seconds a job waits for a new pane to be drawn."""


class Launch:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._stages = list(STAGES)
        self._waiting: list[Callable[[], object]] = []
        self.reading = True
        """Whether the first screen's content is still being read, so that drawing would be wasted."""
        self.drawn = self.over = False
        self._jobs_may_start = threading.Event()
        self._jobs_may_start.set()
        panel.live.keep_first_results()

    def begin(self, attempt: Callable[[Callable[[], None]], None]) -> None:
        """Reads the first screen's content. The panel calls it once the first pane is mounted."""
        panel = self._panel
        if panel.pane.scopes[0] == "overview":  # It loads what these monitors need in any case.
            self._start(_load(self._stages.pop(0)))
        panel.live.show_first_results(FIRST_SCREEN_WAIT, attempt)
        self.reading = False
        panel.pane.returned_to()
        panel.call_after_refresh(self._first_screen_drawn)

    def afterwards(self, step: Callable[[], object]) -> None:
        """Runs `step` with the last stage, or now if the launch is over."""
        if self.over:
            step()
        else:
            self._waiting.append(step)

    def hold_threads(self) -> Callable[[], None]:
        """Delays the start of polls and jobs, until the returned function is called."""
        release_polls = hold_polls()
        self._jobs_may_start.clear()

        def release() -> None:
            self._jobs_may_start.set()
            release_polls()

        return release

    def wait_while_held(self) -> None:
        self._jobs_may_start.wait(PANE_WAIT)

    def _first_screen_drawn(self) -> None:
        self.drawn = True
        self._panel.first_screen_drawn()
        self._next_stage()

    def _next_stage(self) -> None:
        panel = self._panel

        def load() -> list[ModuleType]:
            panel.live.wait_for_first_polls(STAGE_WAIT)
            return _load(names)

        def start(monitors: list[ModuleType]) -> None:
            self._start(monitors)
            self._next_stage()

        if self._stages:
            names = self._stages.pop(0)
            return panel.work(load, start, wake=False)
        self.over = True
        for step in self._waiting:
            step()
        panel.live.watcher.start()

    def _start(self, monitors: list[ModuleType]) -> None:
        for monitor in monitors:
            if monitor.__name__.rpartition(".")[2] in PROJECT_MONITORS:
                self._panel.desks.in_every_project(partial(monitor.start, self._panel))
            else:
                monitor.start(self._panel)


def _load(names: Sequence[str]) -> list[ModuleType]:
    return [import_module(f"sofagent_tui.tui.monitors.{name}") for name in names]
