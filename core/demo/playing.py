"""Plays the demo's story: its past at once, and today's sessions in threads, which end with the panel."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import waiting
from sofagent_tui.core.demo import scripts, shop, workspace
from sofagent_tui.core.demo.actor import Actor, Ended
from sofagent_tui.core.demo.scripts import Script
from sofagent_tui.core.store.notices import add_notice
from sofagent_tui.core.store.services import Services

_SETTINGS = "profile: balanced\n"
_PACE = 40
"""Seconds that each step took in a session that is over."""


@contextlib.contextmanager
def playing(services: Services) -> Iterator[None]:
    """Fills the demo's empty home, and has its agents work for as long as the block runs."""
    over = threading.Event()
    cast = _play_the_past(services)
    threads = [threading.Thread(target=_play_live, args=(services, *each, over)) for each in cast]
    try:
        for thread in threads:
            thread.start()
        yield
    finally:
        over.set()
        _wake_the_idle(services)
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()


def _play_the_past(services: Services) -> list[tuple[Actor, Script]]:
    now, settings = services.clock(), Path(services.home.settings)
    services.home.make()
    # No file changes in these turns, and a checkpoint would be dated today.
    workspace.write(settings, _SETTINGS + "checkpoints: {enabled: false}\n")
    workspace.furnish(services)
    workspace.connect_agents(services)
    for work in shop.history():
        # So that its commit call, after three others and an edit for each file, comes with the commit.
        began = now - work.days_ago * DAY - _PACE * (3 + len(work.files))
        scripts.past_work(Actor(services, work.vendor, services.places.repo, began, _PACE), work)
    cast = []
    for script in scripts.scripts():
        folder, age = workspace.add_worktree(services, script.branch, script.rewound), script.minutes_ago * 60
        actor = Actor(services, script.vendor, folder, now - age, _PACE)
        scripts.look_around(actor, script)
        cast.append((actor, script))
    workspace.write(settings, _SETTINGS)
    return cast


def _play_live(services: Services, actor: Actor, script: Script, over: threading.Event) -> None:
    with contextlib.suppress(Ended), contextlib.closing(services.store):
        try:
            actor.go_live(over)
            actor.prompt(script.go_on)
            script.play(actor)
        except EXPECTED as error:
            text = say("A scripted agent failed: {cause}", cause=cause(error))
            add_notice(services.store, services.clock(), "warn", "demo", text)


def _wake_the_idle(services: Services) -> None:
    """An agent that waits for a word from the operator would otherwise see the end only a second later."""
    for name in os.listdir(services.home.make(waiting.SESSIONS)):
        waiting.listening(services.home, waiting.SESSIONS, name, wake=True)
