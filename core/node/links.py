"""A node's values for the trail: where it starts, and what it leads to."""

from typing import Literal, NamedTuple

from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.logs.entries import Spot

LinkKind = Literal["session", "prompt", "call", "commit", "report", "task", "notice"]


class Subject(NamedTuple):
    """What a trail starts from: a session, a call, a report, or else a record of the timeline."""

    session: str | None = None
    call: str | None = None
    report: Report | None = None
    spot: Spot | None = None
    title: str = ""
    text: str = ""
    """These two are those of the record at `spot`."""
    host: str | None = None


class Link(NamedTuple):
    kind: LinkKind
    title: str
    at: float | None
    guess: bool = False
    """Nothing but their times joins the two."""
    id: str = ""
    """Of the call, or for a session or a prompt that of the session."""
    step: str = ""
    """A prompt's key in its session's story."""
    spot: Spot | None = None
    report: Report | None = None
    """For a commit that no audit saw, a stand-in that has no verdict."""
    folder: str | None = None
    """The project to switch to for a report, if it is not the current one."""
    host: str | None = None
