"""What goes wrong: an error that stops one action, and a problem that is shown beside the rest."""

import sqlite3
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say

Severity = Literal["warn", "fail"]


class UserError(Exception):
    """A fault that the operator can understand from one line. Never shown with a traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class UnknownId(UserError):
    """This machine has no call, session or checkpoint with that id. Another host may."""


class FileError(UserError):
    """A fault in one file, at a line counted from 1 where that is known."""

    def __init__(self, file: object, cause: str, line: int | None = None) -> None:
        self.problem = Problem(str(file), cause, line, "fail")
        super().__init__(self.problem.text)


class AlreadyTakenBack(UserError):
    """An undo that seemed to fail is complete. Raised so that repeating it does not go back two steps."""

    def __init__(self) -> None:
        super().__init__(
            say("the last attempt was cut short, and is now complete. Run this again only to go further back")
        )


class Problem(NamedTuple):
    """A fault in one file that is shown to the operator, while the rest of the work goes on."""

    file: str
    message: str
    line: int | None = None
    level: Severity = "warn"

    @property
    def text(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return say("{place}: {message}", place=place, message=self.message)


EXPECTED = (UserError, OSError, sqlite3.Error)
"""Faults of the input or the machine, as opposed to our own bugs."""


def cause(error: BaseException) -> str:
    """One line that says what happened, for any exception."""
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError):
        reason = _complaint(error.strerror or str(error))
        return Problem(str(error.filename), reason).text if error.filename else reason
    if isinstance(error, sqlite3.Error):
        return say("the store cannot be used: {cause}", cause=_complaint(str(error)))
    return say("internal error: {cause}", cause=f"{type(error).__name__}: {error}")


def problem_of(file: object, error: BaseException) -> Problem:
    """An error that was met while reading `file`, as a problem to show."""
    if isinstance(error, FileError):
        return error.problem
    reason = error.strerror if isinstance(error, OSError) else None
    return Problem(str(file), _complaint(reason) if reason else cause(error), None, "fail")


def _complaint(text: str) -> str:
    from sofagent_tui.core.base.i18n.foreign import as_phrase

    return as_phrase(text)
