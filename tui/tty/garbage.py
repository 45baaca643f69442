"""Keeps Python's search for garbage short, as it stops every thread, the keys' too."""

from __future__ import annotations

import asyncio
import gc
import time

_LONG_SECONDS = 0.01
_OLDEST = 2
_STEP, _STEP_DURING_KEYS = 5_000, 100_000
"""How many new objects start a search: as a rule, and while a key is being answered."""
_KEY_SECONDS = 0.15


class ShortCollections:
    """Has the collector work in small steps, and pass over what a long search has found to be in use.

    Objects that are passed over are still freed with their last reference. Those that end in a cycle stay
    until `sweep`.
    """

    def __init__(self) -> None:
        self._began = 0.0
        self._passed_over = False
        self._resuming: asyncio.TimerHandle | None = None
        gc.freeze()
        gc.set_threshold(_STEP, 2, 2)
        gc.callbacks.append(self._collecting)
        gc.enable()

    def give_way(self) -> None:
        """Puts off the searches for a moment, so that the key that was just pressed is answered first."""
        if self._resuming:
            self._resuming.cancel()
        gc.set_threshold(_STEP_DURING_KEYS)
        self._resuming = asyncio.get_running_loop().call_later(_KEY_SECONDS, gc.set_threshold, _STEP)

    def pass_over(self) -> None:
        """Leaves all that exists now out of the coming searches."""
        gc.freeze()
        self._passed_over = True

    def sweep(self) -> None:
        """Searches everything once, if more has been passed over since. It is for when nobody is typing."""
        if self._passed_over:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._passed_over = False

    def _collecting(self, phase: str, info: dict[str, int]) -> None:
        if phase == "start":
            self._began = time.thread_time()
        elif info["generation"] == _OLDEST and time.thread_time() - self._began > _LONG_SECONDS:
            self.pass_over()
