"""Turns a command line into one call of a command, and any error into one line."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from importlib import import_module

from sofagent_tui.core.base.i18n import LANGUAGES, _, language_named, language_of, local, say, set_language
from sofagent_tui.core.base.problems import EXPECTED, UnknownId, UserError, cause
from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import warn
from sofagent_tui.tui.commands.parser import SHARED_DEFAULTS, Parser
from sofagent_tui.tui.commands.table import COMMANDS, NEED_A_FOLDER, ON_HOSTS

COULD_NOT_RUN = 3
_FLAGS_WITH_VALUE = ("--repo", "--data", "--store", "--settings", "--lang", "--host", "--pane", "--theme")


def dispatch(words: list[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(words)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # Python's own exit code for a bug is 1, which for `audit` and `verify` would mean "only a warning".
        if not isinstance(error, EXPECTED) and os.environ.get("SOFAGENT_TUI_DEBUG"):
            raise
        warn(cause(error))
        return COULD_NOT_RUN
    return code


def _run(words: list[str]) -> int:
    own = words[: words.index("--")] if "--" in words else words
    flags = [part for word in own for part in word.split("=", 1)]
    asked = flags[flags.index("--lang") + 1 :][:1] if "--lang" in flags else []
    code = language_named("".join(asked))
    set_language(code if code in LANGUAGES else language_of(os.environ))

    parser, rest = _parser_for(words)
    args = parser.parse_args(rest, argparse.Namespace(**SHARED_DEFAULTS))
    _check_host_flags(parser, args)
    store = Store(find_home(args.store, args.settings), args.read_only)
    services = Services(find_places(args.repo or _folder_to_work_in(parser), args.data), store)
    if not args.lang:
        _use_language_of_settings(services)
    with contextlib.closing(store), contextlib.ExitStack() as args.held:
        try:
            return int(args.run(services, args))
        except UnknownId as error:
            if parser.prog.split()[-1] in ON_HOSTS and _has_hosts(services):
                raise UserError(
                    say("{cause}. If it is on another host, add --host NAME", cause=error.message)
                ) from None
            raise


def _has_hosts(services: Services) -> bool:
    with contextlib.suppress(*EXPECTED):
        return bool(services.settings().data.get("hosts"))
    return False


def _use_language_of_settings(services: Services) -> None:
    # A broken file is reported by whatever needs it. It must not stop `deny` or `halt`.
    with contextlib.suppress(*EXPECTED):
        settings = services.settings()
        try:
            set_language(settings.language(language_of(os.environ)))
        except UserError as error:
            warn(cause(error))


def _check_host_flags(parser: Parser, args: argparse.Namespace) -> None:
    """A command that is meant for another host must never run here instead."""
    if args.host is not None and args.all_hosts:
        raise UserError(say("give either --host or --all-hosts"))
    if (args.host is not None or args.all_hosts) and parser.prog.split()[-1] not in ON_HOSTS:
        raise UserError(
            say(
                "'{command}' takes no --host or --all-hosts: run it there with ssh. These do: {commands}",
                command=parser.prog,
                commands=", ".join(ON_HOSTS),
            )
        )


def _folder_to_work_in(parser: Parser) -> str | None:
    """None for the working folder. If it was deleted, a command that needs none runs in no project."""
    try:
        os.getcwd()
    except FileNotFoundError:
        if parser.prog.split()[-1] in NEED_A_FOLDER:
            raise UserError(
                say("the working folder was deleted: change to another, or give --repo")
            ) from None
        warn(say("the working folder was deleted, so no project is read"))
        return os.sep
    return None


def add_arguments(parser: Parser, command: str) -> None:
    """Loads one command's module, and has it fill the parser."""
    getattr(import_module(f"{__package__}.{COMMANDS[command][0]}"), f"add_{command}")(parser)


def _parser_for(words: list[str]) -> tuple[Parser, list[str]]:
    for position, word in enumerate(words):
        if word.startswith("-") or (position and words[position - 1] in _FLAGS_WITH_VALUE):
            continue
        if word not in COMMANDS:
            raise UserError(say("unknown command '{name}' (see 'sofagent-tui --help')", name=word))
        parser = Parser(prog=f"sofagent-tui {word}", description=local(COMMANDS[word][1]))
        add_arguments(parser, word)
        return parser, words[:position] + words[position + 1 :]

    from sofagent_tui.tui.commands.panel import add_panel

    listing = "\n".join(f"  {name:<12}{local(purpose)}" for name, (_module, purpose) in COMMANDS.items())
    parser = Parser(
        prog="sofagent-tui",
        usage="%(prog)s [COMMAND] [options]",
        description=_("Supervise AI agents. With no command, it opens the panel."),
        epilog=f"{_('commands')}:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_panel(parser)
    return parser, words
