"""The argument parser that all commands share."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from sofagent_tui.core.base.i18n import LANGUAGES, _, language, language_named, local, say
from sofagent_tui.core.base.problems import UserError

SHARED_DEFAULTS = {
    **dict.fromkeys(("repo", "data", "store", "settings", "lang", "host")),
    **dict.fromkeys(("json", "read_only", "all_hosts"), False),
}


def _translated(text: str) -> str:
    if language() == "en":
        return text
    from sofagent_tui.core.base.i18n.foreign import as_phrase

    return local(as_phrase(text))


# argparse sends its own words through gettext, which knows neither our catalog nor --lang.
vars(argparse)["_"] = _translated


class Parser(argparse.ArgumentParser):
    """Takes the shared flags at every level, so that they may stand before or after a command."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_abbrev": False, "add_help": False, **options})
        self._positionals.title, self._optionals.title = _("arguments"), _("options")
        # With a default of their own, a subcommand's flags would overwrite those given before it.
        add = self.add_argument_group(_("shared options"), argument_default=argparse.SUPPRESS).add_argument
        add("--repo", metavar="DIR", help=_("the repository; by default the one around the working folder"))
        add("--data", metavar="DIR", help=_("sofagent's data folder"))
        add("--store", metavar="DIR", help=_("our own folder, in place of $SOFAGENT_TUI_HOME"))
        add("--settings", metavar="FILE", help=_("our settings file"))
        add("--lang", type=language_named, choices=LANGUAGES, help=_("the language; by default the locale's"))
        add("--json", action="store_true", help=_("print one JSON value and nothing else"))
        add("--read-only", action="store_true", help=_("change nothing, anywhere"))
        add("--host", metavar="NAME", help=_("do it on this host, where a command can"))
        add("--all-hosts", action="store_true", help=_("list, halt or resume here and on every host"))
        add("-h", "--help", action="help", help=_("show this help"))

    def error(self, message: str) -> NoReturn:
        raise UserError(say("{cause} (see '{command} --help')", cause=message, command=self.prog))


def positive(text: str) -> int:
    """Reads an argument that must be a whole number from 1."""
    if not (text.isascii() and text.isdecimal() and 0 < int(text) < 1 << 62):
        raise argparse.ArgumentTypeError(_("'{text}' is not a whole number from 1", text=text))
    return int(text)
