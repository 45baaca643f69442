"""The launch: the first screen comes once and whole, and what it does not need comes after it."""

import json
import subprocess
import sys
import threading

from sofagent_tui.core.logs import today
from sofagent_tui.core.policy import load_policy
from tests.support.busy import ON_SCREEN, busy_day
from tests.support.calls import park
from tests.support.driver import Driver
from tests.support.world import PATIENCE

FIRST_FRAME = """
import json, os, sys
from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.lean_textual import load_textual

load_textual()
from sofagent_tui.tui import launch
from sofagent_tui.tui.app import Panel

class FirstFrame(Panel):
    def _display(self, screen, update):
        if update is not None and not self._batch_count:
            rows = [strip.text for strip in screen._compositor.render_strips()]
            os.write(1, json.dumps([rows, list(sys.modules)]).encode())
            os._exit(0)

launch.FIRST_SCREEN_WAIT = 60
services = Services(find_places(None, None), Store(find_home(None, None)), lambda: float(sys.argv[1]))
FirstFrame(services).run(headless=True, size=(120, 40))
"""


def test_the_first_frame_has_all_the_content_and_nothing_else_is_loaded_for_it(world):
    busy_day(world, world.now)
    assert world.run("usage").returncode == 0
    load_policy(world.store)  # As any agent's call does, which leaves the settings in the cache.
    words = [sys.executable, "-c", FIRST_FRAME, str(world.now)]
    done = subprocess.run(words, env=world.env, cwd=world.repo, capture_output=True, check=True)
    rows, modules = json.loads(done.stdout)
    assert [text for text in ON_SCREEN if text not in "\n".join(rows)] == []
    assert "Needs you" in rows[1] and "1 call waits" in rows[1], "the detail stands beside its list at once"
    own = ("core.doctor", "core.connect", "core.hub", "core.audit.engine", "core.policy")
    unwanted = (*(f"sofagent_tui.{name}" for name in own), "watchfiles", "pathspec", "git.", "pydantic")
    unwanted += ("yaml", "ssl", "textual.command")
    assert [name for name in modules if name.startswith(unwanted)] == []


def test_what_is_left_out_of_textual_can_still_be_imported():
    code = (
        "from sofagent_tui.tui.lean_textual import load_textual; load_textual()\n"
        "import ssl, textual.command; print(ssl.SSLContext.__name__, textual.command.Provider.__name__)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "SSLContext Provider\n", done.stderr


async def test_a_part_that_hangs_holds_up_neither_the_screen_nor_the_monitors(world, monkeypatch):
    release, tasks_today = threading.Event(), today.tasks_today
    monkeypatch.setattr("sofagent_tui.tui.launch.STAGE_WAIT", 0.05)
    monkeypatch.setattr(
        today, "tasks_today", lambda services: release.wait(PATIENCE) and tasks_today(services)
    )
    park(world, "Bash", "make deploy")
    world.write(".sofagent/config.yml", "audit: [\n")
    async with world.app().run_test(size=(160, 48)) as pilot:
        ui = Driver(pilot)
        await ui.see("1 call waits", "gate on", "config.yml", "Tasks  reading…")
        release.set()
        await ui.see("none logged today")
