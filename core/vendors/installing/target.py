"""What we must know of a vendor to install our hook, and to tell whether it is in force."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Severity, problem_of
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.programs import is_other_installation
from sofagent_tui.core.env.projects import places_of
from sofagent_tui.core.vendors.installing.command import Hook
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.vendor import Vendor

MARGIN = 60
"""Seconds by which the vendor's limit exceeds our wait."""

FaultKind = Literal[
    "settings", "command", "store", "events", "fail-closed", "timeout", "disabled", "untrusted", "outdated",
    "policy",
]  # fmt: skip


class Fault(NamedTuple):
    """Something wrong with an installed hook."""

    kind: FaultKind
    level: Severity
    """`fail` if calls may go ungated or cannot run at all, else `warn`."""
    file: str
    message: str
    fix: str
    fixable: bool = False
    """Connecting again mends it."""
    line: int | None = None


class Sandbox(NamedTuple):
    """Whether the vendor confines the commands that it runs, as its settings have it."""

    on: bool
    setting: str
    lacks: tuple[str, ...] = ()
    """Programs without which it runs them unconfined all the same."""


class Target(ABC):
    """One vendor's settings on this machine."""

    vendor: Vendor
    file_name: str
    tolerates: tuple[str, ...] = ()
    """What it accepts in that file beyond plain JSON in UTF-8: see `Document.liberties`."""
    longest_wait: float = 7 * 86400

    def __init__(self, places: Places) -> None:
        self.places = places
        self.name, self.title = self.vendor.name, self.vendor.title
        self.folder = Path(self.vendor.locate(self.vendor.folder, str(places.user_home)))
        self.file = self.folder / self.file_name

    @abstractmethod
    def install(self, document: Document, hook: Hook) -> None:
        """Puts our hook into the document, and leaves alone whatever is right already."""

    @abstractmethod
    def remove(self, document: Document) -> None: ...

    @abstractmethod
    def commands(self, document: Document) -> dict[str, str]:
        """Our command lines in the file, by the kind of event that each is for."""

    @abstractmethod
    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        """What is wrong with our hook in a file that holds it."""

    @abstractmethod
    def gaps(self) -> list[str]:
        """What still gets past the gate, or cannot be checked, when all is well."""

    def sandbox(self) -> Sandbox | None:
        """None where that is not known."""
        return None

    def checkouts(self) -> list[Path]:
        """This repository, after its main checkout if it is a worktree. The settings of both may count."""
        return [Path(top) for top, below in reversed(places_of(str(self.places.repo))) if not below]

    def own_files(self) -> dict[Path, bytes]:
        """Files that are ours alone, and their content."""
        return {}

    def advice(self) -> list[str]:
        """What the user must still do after connecting, apart from mending faults."""
        return []

    def advice_on_removal(self, document: Document) -> list[str]:
        """What the user must do once our hook has left this file."""
        return []

    def moved(self, variable: str | None) -> Path | None:
        """The place that one of the vendor's own variables names."""
        value = variable and os.environ.get(variable, "").strip()
        return Path(os.path.abspath(os.path.expanduser(value))) if value else None

    def require_readable(self, document: Document) -> None:
        """Raises an error for a file that the agent would skip, hooks and all, mostly without a word."""
        mends = {
            "comment": say("remove the comments"),
            "comma": say("remove the comma before the closing bracket"),
            "duplicate": say("remove the repeated key"),
            "json5": say("write it as plain JSON"),
        }
        for liberty, line in document.liberties.items():
            if liberty not in self.tolerates:
                mend = mends.get(liberty) or say("save it as UTF-8 without a byte order mark")
                raise FileError(self.file, self.cannot_read(mend), line)

    def cannot_read(self, mend: str) -> str:
        return say("{agent} cannot read this file: {mend}", agent=self.title, mend=mend)

    def repairable(self, kind: FaultKind, level: Severity, message: str, file: Path | None = None) -> Fault:
        fix = say("Run 'sofagent-tui connect {vendor}'.", vendor=self.name)
        return Fault(kind, level, str(file or self.file), message, fix, fixable=True)

    def too_short(self, event: str, hook: Hook, level: Severity) -> Fault:
        wait = f"{hook.wait:.10g}"
        message = say("the time-out for {event} does not cover the hook's wait of {n} s", event=event, n=wait)
        return self.repairable("timeout", level, message)

    def command_faults(self, hook: Hook, home: Home) -> Iterator[Fault]:
        if program := hook.missing_program():
            message = say("the hook runs {program}, which is missing", program=program)
            yield self.repairable("command", "fail", message)
        elif is_other_installation(other := hook.program[-1]):
            message = say(
                "the hook runs another installation, {program}. An older one denies every call once this"
                " one has used the store",
                program=other,
            )
            yield self.repairable("command", "warn", message)
        for flag, expected in ("--store", home.folder), ("--settings", home.settings):
            if (used := hook.flag(flag)) and os.path.realpath(used) != os.path.realpath(expected):
                message = say(
                    "the hook uses {used}, not this panel's {expected}", used=used, expected=expected
                )
                yield self.repairable("store", "warn", message)
                return


def unreadable(file: Path, error: BaseException, level: Severity = "fail") -> Fault:
    problem = problem_of(file, error)
    return Fault("settings", level, problem.file, problem.message, say("Mend the file."), line=problem.line)


def switched_off(file: Path, setting: str) -> Fault:
    message = say("'{setting}' switches the hook off", setting=setting)
    return Fault("disabled", "fail", str(file), message, say("Remove that setting."))


def read_others(*files: Path) -> Iterator[Document | Fault]:
    """Further settings files that may switch hooks off. What one that cannot be read does is not known."""
    for file in dict.fromkeys(files):
        try:
            yield Document(file)
        except NotADirectoryError:
            continue
        except EXPECTED as error:
            yield unreadable(file, error, "warn")
