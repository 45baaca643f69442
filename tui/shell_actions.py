"""Carries out the actions that work in every pane: those whose id starts with `app.`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.themes.palettes import PALETTES
from sofagent_tui.tui.actions.table import PANES

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def do_help(panel: Panel) -> None:
    from sofagent_tui.tui.dialogs.finder import help_dialog

    shared = [action for action in panel.keyboard.offered() if action.scope != panel.pane_name]
    own = [action for action in panel.actions.values() if action.scope == panel.pane_name]
    panel.open(help_dialog(panel.pane_name, own + shared))


def do_palette(panel: Panel) -> None:
    from sofagent_tui.tui.dialogs.finder import Palette

    here = [a for a in panel.keyboard.offered() if a.scope != "move" and a.id != "app.palette"]
    elsewhere = [a for a in panel.actions.values() if a.scope in PANES and a.scope != panel.pane_name]
    panel.open(Palette(here + elsewhere, panel.perform))


def do_halt(panel: Panel) -> None:
    from sofagent_tui.tui.dialogs.halt import open_halt_dialog

    open_halt_dialog(panel)


def do_projects(panel: Panel) -> None:
    from sofagent_tui.tui.dialogs.projects import Projects

    panel.open(Projects())


def do_hosts(panel: Panel) -> None:
    from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

    open_hosts_dialog(panel, panel.pane.selected_host)


def do_theme(panel: Panel) -> None:
    names = list(PALETTES)
    panel.theme = names[(names.index(panel.theme) + 1) % len(names)]
    panel.tell(say("Theme {name}. To keep it, write 'theme: {name}' in the settings.", name=panel.theme))


def do_suspend(panel: Panel) -> None:
    panel.stop_until_fg()


def do_quit(panel: Panel) -> None:
    panel.exit()
