"""The one interface through which the panel and the commands reach calls, agents and decisions.

`core/remote` reads its annotations to carry each method to another host, so every type here is really
imported. That is slow: elsewhere, import `Node` only under `TYPE_CHECKING`.
"""

from __future__ import annotations

from typing import Any, Protocol, TypeVar

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.gate.suggesting import Suggestion
from sofagent_tui.core.node.figures import Agent, Calls
from sofagent_tui.core.node.history import HistoryPage
from sofagent_tui.core.node.links import Link, Subject
from sofagent_tui.core.node.projects import Project
from sofagent_tui.core.node.review import FileDiff, Report, Review, Span, Turn
from sofagent_tui.core.node.sessions import Figures, Sent, Session, Spending, Status
from sofagent_tui.core.node.undo import Checkpoint, Preview, Undone, Wish
from sofagent_tui.core.node.usage import Grouping, Story, UsageReport, Wanted
from sofagent_tui.core.node.values import (
    HERE,
    Answered,
    CallContext,
    Decision,
    GateStatus,
    Habit,
    Inbox,
    LoopRun,
    Offers,
    Reach,
    Record,
    Rule,
    Scope,
    Teachable,
    Waiver,
)

_Method = TypeVar("_Method")
READING: set[object] = set()
HERE_ONLY: set[object] = set()


def reading(method: _Method) -> _Method:
    """Marks a method that changes nothing. Any other is closed to a read-only viewer on another host."""
    READING.add(method)
    return method


def here_only(method: _Method) -> _Method:
    """Marks a method that makes sense only within one process, and is not served to other hosts."""
    HERE_ONLY.add(method)
    return method


class Node(Protocol):
    """One machine's answers. Only plain values cross it, and any method may block."""

    @here_only
    def revision(self) -> str:
        """Returns a text that differs after any change to the store. Compare within one thread."""

    @reading
    def inbox(self, tidy: bool = False) -> Inbox:
        """Returns all that waits. `tidy`, for a panel, also sets aside loop runs' outdated answers."""

    @reading
    def history(self, words: str = "", limit: int = -1, passed: bool = True) -> list[Record]:
        """Returns every call, oldest first, or the newest `limit` that mention each of `words`."""

    @reading
    def begin_listing(self, words: str = "", limit: int = -1) -> HistoryPage:
        """Returns the first page of what `history` would. It ends any listing that was begun before."""

    @reading
    def go_on_listing(self) -> HistoryPage:
        """Returns the next page of that listing."""

    @reading
    def call(self, call_id: str) -> Record | None:
        """Returns a call as it stands now, or None if it is gone."""

    @reading
    def context(self, call_id: str) -> CallContext:
        """Returns what a call would do, the calls before it, and the files that it would overwrite."""

    @reading
    def habit(self, call_id: str) -> Habit | None:
        """Returns the rule that would pass this call, if the last week's approvals suggest it."""

    @reading
    def suggestions(self, since: float) -> list[Suggestion]:
        """Returns the rules that would have saved prompts since a time, the most useful first."""

    def teach(self, what: Teachable, effect: Effect) -> str:
        """Saves the effect of a program or a tool, and returns the file's name."""

    def answer(
        self,
        call_id: str,
        decision: Decision,
        note: str | None = None,
        edited: dict[str, Any] | None = None,
        asked_at: float | None = None,
    ) -> Answered:
        """Answers one call. A loop run asks again under one id, so `asked_at` names the round shown."""

    def deny_all(self, call_ids: list[str], note: str | None) -> list[Record]:
        """Denies those of the calls that are still parked, and returns them."""

    @reading
    def waivers(self) -> list[Waiver]:
        """Returns the waivers in force, oldest first."""

    @reading
    def offers(self, call_id: str) -> Offers:
        """Drafts a waiver and a rule for each scope and reach, or raises why the call cannot be waived."""

    def grant(
        self, call_id: str, scope: Scope, seconds: float, shown: Waiver | None = None, reach: Reach = HERE
    ) -> Waiver:
        """Grants a waiver, unless it would cover something other than the draft `shown`."""

    def revoke(self, waiver_id: str) -> Waiver:
        """Ends a waiver now."""

    def pass_always(self, call_id: str, rule: Rule) -> str:
        """Saves a rule, approves the calls that it passes, and returns the file's name."""

    @reading
    def halted_by(self) -> str | None:
        """Returns who has halted the gate, if anybody has."""

    def halt(self) -> int:
        """Halts the gate, and returns how many parked calls that denied."""

    def resume(self) -> bool:
        """Ends a halt, and returns whether there was one."""

    @reading
    def checkpoints(self, session: str | None = None) -> list[Checkpoint]:
        """Returns a session's checkpoints, or else this workspace's, oldest first."""

    @reading
    def checkpoint(self, checkpoint_id: str) -> Checkpoint:
        """Returns one checkpoint, or raises that there is none."""

    @reading
    def turns(self, session: str) -> list[Turn]:
        """Returns a session's turns that have checkpoints, and its undos, oldest first."""

    @reading
    def review(self, span: Span) -> Review:
        """Returns the files that a turn or a session changed, and what is left out."""

    @reading
    def change_diff(self, span: Span, path: str) -> FileDiff:
        """Returns the diff of one of those files, with secrets masked. A long one is cut."""

    @reading
    def audit_changes(self, span: Span, task: str | None = None) -> Report:
        """Runs the audit on those changes, and stores nothing."""

    @reading
    def preview_undo(self, checkpoint_id: str, wish: Wish) -> Preview:
        """Returns what an undo would do."""

    def prune_checkpoints(self) -> int:
        """Packs and prunes the checkpoints now, and returns how many were forgotten."""

    def undo(self, checkpoint_id: str, wish: Wish, token: str | None = None) -> Undone:
        """Puts files back, after a new checkpoint. With a preview's `token`, only if that still holds."""

    @reading
    def resume_command(self) -> list[str]:
        """Returns the command that resumes a loop run."""

    def resume_run(self, run_id: str, asked_at: float) -> LoopRun:
        """Resumes an answered loop run, which can take hours, and returns it as that left it."""

    @reading
    def agents(self) -> tuple[list[Agent], list[Problem]]:
        """Returns the agents, longest unseen first, and what could not be read."""

    @here_only
    def agents_revision(self, pids: list[int]) -> str:
        """Returns a text that differs when the agents, with these processes, may have changed."""

    @reading
    def projects(self) -> list[Project]:
        """Returns the projects that were worked in or audited, longest unseen first."""

    @reading
    def sessions(self, everything: bool = False, figures: Figures = "none") -> list[Session]:
        """Returns the sessions of the last day, or all, in order of need."""

    @reading
    def session(self, session_id: str, figures: Figures = "none") -> Session:
        """Returns one session. Here and below, its id may be ours, the vendor's, or the start of either."""

    @here_only
    def spending(self) -> dict[str, Spending]:
        """Returns only the quick figures of the last day's sessions, by their ids."""

    @reading
    def status(self) -> Status:
        """Returns the few figures for a status bar."""

    def say(self, session_id: str, text: str) -> Sent:
        """Queues a message, and wakes an idle session with it where that can be done."""

    def answer_question(self, session_id: str, answers: list[str], since: float | None = None) -> None:
        """Answers each of a session's questions. With its `since`, only if they are still those shown."""

    def stop_session(self, session_id: str) -> int:
        """Denies a session's calls until it is resumed, and returns how many of them were parked."""

    def resume_session(self, session_id: str) -> bool:
        """Ends a session's stop, and returns whether there was one."""

    def mark_seen(self, session_id: str, since: float | None = None) -> None:
        """Notes that the operator has seen the turn that ended at `since`, or whichever has ended by now."""

    def jump(self, session_id: str) -> str | None:
        """Shows a session's tmux pane. From outside that tmux, returns the command that does."""

    @reading
    def calls_today(self) -> Calls:
        """Returns the figures of the calls since midnight."""

    @reading
    def usage(self, since: float, by: Grouping, seconds: float | None = None) -> UsageReport:
        """Returns the tokens and cost since a time. It reads transcripts for about `seconds` at most."""

    @reading
    def story(self, session: str, wanted: Wanted) -> Story:
        """Returns one page of a session's story."""

    @here_only
    def story_revision(self, session: str) -> str:
        """Returns a text that differs when that story may have changed."""

    @reading
    def links(self, subject: Subject) -> list[Link]:
        """Returns what belongs with a session, a call, a report, a task or a notice, sure links first."""

    @reading
    def origin(self, report: Report) -> list[Link]:
        """Returns the session, the prompt and the call behind the commits of a report."""

    @reading
    def gate_status(self) -> GateStatus:
        """Returns whether the gate is in the agents' way."""

    @reading
    def profile(self) -> str:
        """Returns the name of the profile, or nothing while the settings are broken."""

    @here_only
    def be_present(self) -> None:
        """Tells the gate that somebody is here, until `close`. Repeat it, as the folder may be replaced."""

    @here_only
    def close(self) -> None:
        """Ends the presence."""
