"""The checks that the pane and the command run: the core's, with readers for the screen's own settings."""

from __future__ import annotations

from sofagent_tui.core.doctor.result import Check
from sofagent_tui.core.doctor.table import all_checks
from sofagent_tui.core.store.services import Services


def checks() -> list[Check]:
    return all_checks((_theme, _keys, _notifications))


def _theme(services: Services) -> object:
    from sofagent_tui.themes.palettes import PALETTES

    return services.settings().choice("theme", PALETTES, "dark")


def _notifications(services: Services) -> object:
    from sofagent_tui.tui.notifying import chosen_style

    return chosen_style(services.settings())


def _keys(services: Services) -> object:
    from sofagent_tui.tui.actions.table import remapped

    return remapped(services.settings().section("keys"))
