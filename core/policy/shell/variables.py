"""Which variables a line may set without changing what its commands do."""

from __future__ import annotations

import os
import re

from sofagent_tui.core.policy.shell.tree import is_name

_SETTING = r"(?![/:.]).*"
_LOCALE = r"C|POSIX|(?:\w+\.)?(?i:UTF-?8)"
_WORD = r"[\w,:*=+-]*"
_HARMLESS = {
    "TZ NO_COLOR FORCE_COLOR CI NODE_ENV PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE": _SETTING,
    "RUST_BACKTRACE RUST_LOG": _SETTING,
    # In some Asian encodings a backslash or a backquote can be half of a character.
    "LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME": _LOCALE,
    "PAGER GIT_PAGER GH_PAGER AWS_PAGER": "(?:cat)?",
    # Zsh works the first two out as arithmetic, which can run a command.
    "COLUMNS LINES GOMAXPROCS CARGO_BUILD_JOBS RUST_TEST_THREADS RUST_MIN_STACK OMP_NUM_THREADS": "[0-9]+",
    "TERM CLICOLOR CLICOLOR_FORCE PY_COLORS CARGO_TERM_COLOR DEBUG VERBOSE LOG_LEVEL SOURCE_DATE_EPOCH"
    " CGO_ENABLED GOOS GOARCH GOARM GOAMD64 GO111MODULE GOEXPERIMENT GOTRACEBACK GOGC GOMEMLIMIT"
    " CARGO_INCREMENTAL CARGO_NET_OFFLINE RUST_LIB_BACKTRACE RUST_TEST_NOCAPTURE"
    " PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING PYTHONFAULTHANDLER PYTHONDEVMODE PYTHONASYNCIODEBUG"
    " PYTEST_DISABLE_PLUGIN_AUTOLOAD PIP_DISABLE_PIP_VERSION_CHECK UV_OFFLINE UV_FROZEN UV_NO_SYNC"
    " NODE_NO_WARNINGS NEXT_TELEMETRY_DISABLED DO_NOT_TRACK DOTNET_NOLOGO DOTNET_CLI_TELEMETRY_OPTOUT": _WORD,
    "GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS": "0",
    "GOWORK GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    # Any other value may point the same command at a live database.
    "RAILS_ENV RACK_ENV MIX_ENV APP_ENV FLASK_ENV": "test|testing|dev|development",
    # Other options of these load or run a program.
    "GOFLAGS": r"(?:-(?:mod|count|tags|buildvcs|p)=[\w,]+ ?|-(?:race|v|short|trimpath) ?)*",
    "NODE_OPTIONS": r"(?:--(?:max[-_]old[-_]space[-_]size=[0-9]+|no-warnings|experimental-vm-modules) ?)*",
    "RUSTFLAGS RUSTDOCFLAGS": r"(?:-[ADW] ?[\w:]++ ?)*",
}
"""Variables that only tune how a program builds, logs or prints, and the values with which that holds."""
_SHELLS_OWN = """
    PATH IFS CDPATH HOME ENV PWD OLDPWD SHELL SHELLOPTS GLOBIGNORE PAGER EXECIGNORE FPATH RANDOM SRANDOM
    SECONDS LINENO OPTIND OPTERR OPTARG TMOUT MAILCHECK POSIXLY_CORRECT TMPDIR UID EUID PPID GROUPS DIRSTACK
    FUNCNAME FUNCNEST PIPESTATUS REPLY SHLVL LANG GLOBSORT _
    ARGC ARGV0 BAUD COLUMNS DIRSTACKSIZE EGID ERRNO GID KEYBOARD_HACK KEYTIMEOUT LINES LISTMAX LOGCHECK
    MODULE_PATH NULLCMD PERIOD READNULLCMD REPORTMEMORY REPORTTIME SAVEHIST STTY TERM TERMINFO TERMINFO_DIRS
    TIMEFMT TMPPREFIX TMPSUFFIX TTYIDLE USERNAME WATCH ZDOTDIR FIGNORE MAILPATH WORDCHARS SPROMPT MANPATH
    aliases argv builtins cdpath commands dirstack fignore fpath funcfiletrace funcsourcetrace funcstack
    functions functions_source functrace galiases histchars history historywords jobdirs jobstates jobtexts
    keymaps mailpath manpath mapfile module_path modules nameddirs options parameters patchars path pipestatus
    prompt psvar reswords saliases signals status termcap terminfo userdirs usergroups watch widgets
"""
"""Bash's, then zsh's. Some are numbers, whose assignment is arithmetic, and some define commands."""
_FAMILIES = (
    *("BASH", "ZSH", "ZLE_", "PS", "PROMPT", "HIST", "EPOCH", "COMP", "TRY_BLOCK_", "zsh_", "dis_"),
    *("LD_", "DYLD_", "GIT_", "LC_", "XDG_"),
)


def is_harmless(assignment: str) -> bool:
    """For `NAME=value` in a command's environment."""
    name, _equals, value = assignment.partition("=")
    return any(name in names.split() and re.fullmatch(values, value) for names, values in _HARMLESS.items())


def is_private(name: str) -> bool:
    """For `name=value` on its own: neither the shell nor any program that it starts takes notice."""
    return is_name(name) and not (
        name in _SHELLS_OWN.split() or name in os.environ or name.startswith(_FAMILIES)
    )
