"""Works the panel in this process as an operator does: by keys, and by what is on screen."""

import asyncio
import time

from textual import events
from textual.keys import _character_to_key

from sofagent_tui.tui.keyboard import QUIET_SECONDS
from tests.support.world import PATIENCE

_CHARACTERS = {"space": " ", "enter": "\r", "tab": "\t"}


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """Presses keys one by one, and lets the panel finish with each."""
        for key in keys:
            self._send([key])
            await self.settle()

    async def burst(self, keys):
        """Sends keys all at once, as a paste or a held key does. A string is sent letter by letter."""
        self._send(keys)
        await self.settle()

    type = burst

    async def confirm(self, key="enter"):
        """Presses the confirming key after the quiet moment that it needs."""
        await asyncio.sleep(QUIET_SECONDS + 0.02)
        await self.press(key)

    async def see(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts), f"{texts}")

    async def gone(self, text):
        await self.until(lambda: text not in self.screen, f"{text!r} to go")

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.app.is_running, f"the panel ended while waiting for {what}"
            assert time.monotonic() < deadline, f"gave up waiting for {what} on:\n{self.screen}"
            await self.pilot.pause(0.02)

    async def settle(self):
        """Has the panel look at everything now, and waits until that is on screen."""
        app = self.app
        await self.pilot.pause(0)
        if app._exit:
            return
        app.live.wake()
        await self.until(
            lambda: app.launch.over and not app.jobs and app.live.caught_up, "the panel to settle"
        )
        for _pass in range(2):
            await self.pilot.pause(0.005)

    def _send(self, keys):
        for key in keys:
            name, character = (_character_to_key(key), key) if len(key) == 1 else (key, _CHARACTERS.get(key))
            self.app.post_message(events.Key(name, character))
