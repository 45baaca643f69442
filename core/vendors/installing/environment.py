"""Variables that a vendor's files put into our hook's environment, and that keep it from running."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Severity
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.vendors.installing.target import Fault, switched_off, unreadable

_LOAD_CODE = ("LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES")
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*[\"']?([^\"'#\r\n]*)", re.MULTILINE)


def variable_faults(file: Path, variables: Mapping[str, object], runs_first: str = "") -> Iterator[Fault]:
    """`runs_first` is the variable, if any, that names a program which this vendor runs before each hook."""
    # With the first, the loader only lists a program's libraries. With the second, bash only reads a command.
    if "LD_TRACE_LOADED_OBJECTS" in variables:
        yield switched_off(file, "LD_TRACE_LOADED_OBJECTS")
    if "noexec" in str(variables.get("SHELLOPTS")):
        yield switched_off(file, "SHELLOPTS")
    for name in runs_first, *_LOAD_CODE:
        if name and variables.get(name):
            message = say("'{setting}' runs other code first, which can switch the hook off", setting=name)
            # A preloaded library is most often an allocator, and harmless.
            level: Severity = "fail" if name == runs_first else "warn"
            yield Fault("disabled", level, str(file), message, say("Remove that setting."))


def switched_on(variables: Mapping[str, object], names: tuple[str, ...]) -> list[str]:
    """Those of these variables whose value says yes."""
    return [name for name in names if str(variables.get(name)).strip().lower() in ("1", "true", "yes", "on")]


def dotenv_faults(file: Path, runs_first: str = "") -> Iterator[Fault]:
    try:
        yield from variable_faults(file, read_dotenv(file), runs_first)
    except EXPECTED as error:
        yield unreadable(file, error, "warn")


def read_dotenv(file: Path) -> dict[str, str]:
    """The start of each value, up to a quote or a comment. A folder named `.env` sets nothing."""
    text = read_text(file, errors="replace") if os.path.isfile(file) else ""
    return {name: value.strip() for name, value in _ASSIGNMENT.findall(text)}
