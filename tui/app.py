"""The shell: it holds the panes and dialogs, between the tabs and the footer."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Awaitable, Callable, Hashable, Iterable
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from sofagent_tui import themes
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.files.watch import hold_polls
from sofagent_tui.core.store.services import Services
from sofagent_tui.themes.palettes import PALETTES, textual_theme
from sofagent_tui.tui import shell_actions
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.actions.table import ACTIONS, PANES, remapped
from sofagent_tui.tui.chrome import Chrome
from sofagent_tui.tui.desks import PROJECT_PANES, Desk, Desks
from sofagent_tui.tui.host import Host
from sofagent_tui.tui.keyboard import Keyboard
from sofagent_tui.tui.launch import Launch
from sofagent_tui.tui.live import Live
from sofagent_tui.tui.notifying import Style, chosen_style, notification
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.requests import Requests
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.dialogs.base import Dialog
    from sofagent_tui.tui.nodes import Nodes

T = TypeVar("T")


class _OnlyScreen(Screen[None]):
    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Textual would work out again the styles that each widget has just got when it was mounted."""
        event.refresh_styles = False


class Panel(App[None], inherit_bindings=False):
    # As default CSS it ranks with a pane's own rules, so that the more specific one wins.
    SCOPED_CSS = False
    DEFAULT_CSS = Path(themes.__file__).with_name("panel.tcss").read_text(encoding="utf-8")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]

    def __init__(self, services: Services, pane: str | None = None, theme: str | None = None) -> None:
        # Without its own colours, Textual would turn the terminal's default ones into black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.live = Live(services, self._post)
        self.desks = Desks(self, services)
        self.keyboard = Keyboard(self)
        self.requests = Requests(self)
        self.actions = {action.id: action for action in ACTIONS}
        self.panes: dict[str, Pane] = {}
        self.dialogs: list[Dialog] = []
        self.jobs: set[threading.Thread] = set()
        self.held = contextlib.ExitStack()
        """What is closed with the panel."""
        self.launch = Launch(self)
        self.message: Line = ""
        self.pane_name = pane or next(iter(PANES))
        self._mounting: list[tuple[Awaitable[object], Callable[[], None]]] = []
        self._chrome, self._body = Chrome(self), Widget(id="body")
        self._alert_style: Style = "auto"
        self._apply_settings(theme)

    def _apply_settings(self, theme: str | None) -> None:
        plain = self.no_color or self.console.color_system in ("standard", None)
        chosen = "terminal" if plain and self.console.is_terminal else "dark"
        try:
            settings = self.services.settings()
            chosen = settings.choice("theme", PALETTES, chosen)
            self._alert_style = chosen_style(settings)
            self.actions = remapped(settings.section("keys"))
        except EXPECTED as error:
            self.message = marked("bad", cause(error))
        for name in PALETTES:
            self.register_theme(textual_theme(name))
        self.theme = "terminal" if self.no_color else theme or chosen
        self.stylesheet.set_variables(self.get_css_variables())

    def compose(self) -> ComposeResult:
        yield self._chrome.top
        with self._body:
            yield self._load(self.pane_name)
        yield self._chrome.foot

    def on_mount(self) -> None:
        self.launch.begin(self._attempt)
        self.pane.take_focus()
        self.redraw()

    def after_first_screen(self, job: Callable[[], T], done: Callable[[T], object]) -> None:
        """Runs a job as `work` does, but only once the first screen is drawn, which a thread would slow."""
        if self.launch.drawn:
            self.work(job, done)
        else:
            self.call_after_refresh(self.work, job, done)

    def first_screen_drawn(self) -> None:
        """Called once, before the monitors start."""

    def get_default_screen(self) -> Screen[None]:
        """Textual would give the screen its class only after a first layout, which would be a wrong one."""
        fitting = [name for least, name in self.HORIZONTAL_BREAKPOINTS or () if self.size.width >= least]
        return _OnlyScreen(id="_default", classes=fitting[-1])

    def refresh_css(self, animate: bool = True) -> None:
        """At launch Textual asks for this as the theme has been set, but the stylesheet already has it."""
        if self.launch.drawn:
            super().refresh_css(animate)

    def on_unmount(self) -> None:
        self.live.stop()
        self.held.close()

    # What panes, dialogs and monitors use

    @property
    def desk(self) -> Desk:
        """What belongs to the current project. In a job and its callbacks, to the one it was started in."""
        return self.desks.acting

    @property
    def services(self) -> Services:
        return self.desk.services

    @cached_property
    def node(self) -> Node:
        """This machine's node. Call it only through `requests`, `work` or `live`, never on the key thread."""
        from sofagent_tui.core.node.local import LocalNode

        node = LocalNode(self.services, lambda: self.services)
        self.held.callback(node.close)
        return node

    @cached_property
    def nodes(self) -> Nodes:
        """This machine and the other hosts."""
        from sofagent_tui.tui.nodes import Nodes

        return Nodes(self)

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    @property
    def host(self) -> Host:
        """What has the keyboard: the top dialog, or else the pane."""
        return self.dialogs[-1] if self.dialogs else self.pane

    def tell(self, message: Line, tone: str = "") -> None:
        """Says something above the footer until the next key. `tone` is `ok`, `warn` or `bad`."""
        self.message = marked(tone, message) if tone and isinstance(message, str) else message
        self.redraw()

    def alert(self, text: str) -> None:
        """Rings the bell, and has the terminal show `text` on the desktop."""
        self.bell()
        if self._driver and not self.is_headless:
            self._driver.write(notification(text, self._alert_style))

    def set_badge(self, pane: str, badge: Line) -> None:
        if self._chrome.badges.get(pane) != badge:
            self._chrome.badges[pane] = badge
            self.redraw()

    def set_status(self, name: str, status: Line) -> None:
        """Shows a status in the status line.

        `name` is its place: `demo`, `mode`, `project`, `daemon`, `gate`, `profile` or `hosts`.
        """
        if self._chrome.status.get(name) != status:
            self._chrome.status[name] = status
            self.redraw()

    def deliberate(self) -> bool:
        """Whether the key just pressed came after a quiet moment. If not, it asks for the key again."""
        if complaint := self.keyboard.too_soon():
            self.tell(complaint, "warn")
        return complaint is None

    def restart_quiet(self) -> None:
        """What a confirming key would decide has changed on screen, so the quiet moment starts again."""
        self.keyboard.restart_quiet()

    def go(self, name: str, reveal: Hashable = None, then: Callable[[Pane], None] | None = None) -> None:
        """Opens a pane, and has it select the record with the key `reveal`."""
        self.pane.leave_focus()
        self.pane.display, self.pane_name = False, name

        def arrive() -> None:
            pane = self.panes[name]
            self._dim_behind_dialogs()
            self.host.take_focus()
            if reveal is not None:
                pane.reveal(reveal)
            if then:
                then(pane)

        if name in self.panes:
            self.pane.display = True
            self.pane.returned_to()
            self.call_after_refresh(self.live.wake)  # The polls would slow the drawing.
            arrive()
        else:
            drawn = self.launch.hold_threads()
            self.mount_then(self._load(name), arrive)
            self.call_after_refresh(drawn)

    def renew_panes(self, names: Iterable[str]) -> list[Pane]:
        """Has these panes made anew for the current project, and returns the old ones, hidden."""
        old = [self.panes.pop(name) for name in names if name in self.panes]
        for pane in old:
            pane.display = False
        for pane in self.panes.values():
            pane.services = self.services
        if self.pane_name not in self.panes:
            self.screen.set_focus(None)
            self.mount_then(self._load(self.pane_name), lambda: self.host.take_focus())
        return old

    def open(self, dialog: Dialog) -> None:
        self.host.leave_focus()
        dialog.desk = self.desk.hold()
        self.dialogs.append(dialog)
        self._dim_behind_dialogs()
        self.restart_quiet()
        self.mount_then(dialog, lambda: self.host.take_focus())

    def close(self, dialog: Dialog) -> None:
        if dialog in self.dialogs:
            self.host.leave_focus()
            self.dialogs.remove(dialog)
            self._dim_behind_dialogs()
            dialog.display = False
            self.host.take_focus()
            dialog.remove()
            dialog.desk.release()
            self.restart_quiet()
            self.redraw()

    def _dim_behind_dialogs(self) -> None:
        hosts: list[Host] = [self.pane, *self.dialogs]
        for place, host in enumerate(hosts):
            host.dim(any(dialog.dims for dialog in self.dialogs[place:]))

    def stop_until_fg(self) -> None:
        """Hands the terminal back to the shell, as Ctrl+Z does in other programs."""
        raise UserError(say("This terminal cannot be handed to another program."))

    def work(
        self,
        job: Callable[[], T],
        done: Callable[[T], object] = lambda result: None,
        failed: Callable[[Exception], object] | None = None,
        wake: bool = True,
    ) -> None:
        """Runs `job` in a thread, then `done` here. An error goes to `failed`, or else to the footer.

        Quitting waits for the job, so that no write is cut short. Long reading belongs in `live.follow`.
        With `wake`, everything that is followed is looked at again afterwards.
        """

        def finish(step: Callable[[], object]) -> None:
            self.jobs.discard(thread)
            self.desks.finish(desk, step)
            if wake:
                self.live.wake()

        def run() -> None:
            self.launch.wait_while_held()
            try:
                result = self.desks.run_at(desk, job)
            except Exception as error:
                fault = error
                self._post(
                    lambda: finish(lambda: failed(fault) if failed else self.tell(cause(fault), "bad"))
                )
            else:
                self._post(lambda: finish(lambda: done(result)))

        desk = self.desk.hold()
        thread = threading.Thread(target=run)
        self.jobs.add(thread)
        thread.start()

    def redraw(self) -> None:
        """Brings the tabs and the footer up to date. If they are, nothing goes to the terminal."""
        if self.panes and self.host.is_mounted:
            self._chrome.redraw()

    # From input to action

    async def on_event(self, event: events.Event) -> None:
        """Keys are carried out here, in order: each waits for the screen that the last one opened."""
        if not isinstance(event, events.Key | events.Paste | events.MouseDown) or event.is_forwarded:
            return await super().on_event(event)
        await self.requests.catch_up(event.time)
        await self._finish_mounting()
        self.message = ""
        release_polls = hold_polls()  # They would slow the drawing of the key's answer.
        try:
            if not await self.keyboard.take(event):
                await super().on_event(event)
        except EXPECTED as error:
            self.tell(cause(error), "bad")
        await self.requests.give_head_start()
        await self._finish_mounting()
        self.call_after_refresh(release_polls)

    def perform(self, action: Action) -> None:
        if action.scope in PANES and action.scope != self.pane_name:
            return self.go(action.scope, then=lambda pane: self.perform(action))
        if reason := self.keyboard.why_not(action):
            self.tell(reason, "warn")
        elif action.scope == "tab":
            self.go(action.verb)
        elif action.scope == "move":
            self.host.move(action.verb)
        elif action.scope == "app":
            self._attempt(partial(getattr(shell_actions, f"do_{action.verb}"), self))
        else:
            self._attempt(getattr(self.host, f"do_{action.verb}"))

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except EXPECTED as error:
            self.tell(cause(error), "bad")

    def _post(self, step: Callable[[], None]) -> None:
        async def run() -> None:
            self._attempt(step)
            await self._finish_mounting()

        self.call_later(run)

    def _load(self, name: str) -> Pane:
        module = import_module(f"sofagent_tui.tui.panes.{name}.pane")
        desk = self.desks.current
        pane: Pane = getattr(module, f"{name.capitalize()}Pane")(desk.services)
        pane.live = desk.live if name in PROJECT_PANES else self.live
        self.panes[name] = pane
        return pane

    def mount_then(self, widget: Widget, step: Callable[[], None], parent: Widget | None = None) -> None:
        """Mounts a widget, and runs `step` before the next key is taken."""
        self._mounting.append(((parent or self._body).mount(widget), step))
        self.call_later(self._finish_mounting)

    async def _finish_mounting(self) -> None:
        while self._mounting:
            mounted, step = self._mounting.pop(0)
            await mounted
            self._attempt(step)
        self.redraw()
