"""The one interface through which the panel and the commands reach calls, agents and decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.problems import Problem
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

if TYPE_CHECKING:
    from sofagent_tui.core.gate.suggesting import Suggestion
    from sofagent_tui.core.node.figures import Agent, Calls
    from sofagent_tui.core.node.undo import ChangedFile, Checkpoint, Preview, Undone, Wish


class Node(Protocol):
    """One machine's answers. Only plain values cross it, and any method may block."""

    def revision(self) -> str:
        """Returns a text that differs after any change to the store. Compare within one thread."""

    def inbox(self, tidy: bool = False) -> Inbox:
        """Returns all that waits. `tidy`, for a panel, also sets aside loop runs' outdated answers."""

    def history(self, words: str = "", limit: int = -1, passed: bool = True) -> list[Record]:
        """Returns every call, oldest first, or the newest `limit` that mention each of `words`."""

    def call(self, call_id: str) -> Record | None:
        """Returns a call as it stands now, or None if it is gone."""

    def context(self, call_id: str) -> CallContext:
        """Returns what a call would do, the calls before it, and the files that it would overwrite."""

    def habit(self, call_id: str) -> Habit | None:
        """Returns the rule that would pass this call, if the last week's approvals suggest it."""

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

    def waivers(self) -> list[Waiver]:
        """Returns the waivers in force, oldest first."""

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

    def halted_by(self) -> str | None:
        """Returns who has halted the gate, if anybody has."""

    def halt(self) -> int:
        """Halts the gate, and returns how many parked calls that denied."""

    def resume(self) -> bool:
        """Ends a halt, and returns whether there was one."""

    def checkpoints(self, session: str | None = None) -> list[Checkpoint]:
        """Returns a session's checkpoints, by the vendor's id for it, or else this workspace's."""

    def checkpoint(self, checkpoint_id: str) -> Checkpoint:
        """Returns one checkpoint, or raises that there is none."""

    def changes(self, checkpoint_id: str, until: str | None = None) -> list[ChangedFile]:
        """Returns what differs between a checkpoint and a later one, or else the present."""

    def change_diff(self, checkpoint_id: str, path: str, until: str | None = None) -> str:
        """Returns one of those files' changes as a patch."""

    def preview_undo(self, checkpoint_id: str, wish: Wish) -> Preview:
        """Returns what an undo would do."""

    def undo(self, checkpoint_id: str, wish: Wish, token: str | None = None) -> Undone:
        """Puts files back, after a new checkpoint. With a preview's `token`, only if that still holds."""

    def resume_command(self) -> list[str]:
        """Returns the command that resumes a loop run."""

    def resume_run(self, run_id: str, asked_at: float) -> LoopRun:
        """Resumes an answered loop run, which can take hours, and returns it as that left it."""

    def agents(self) -> tuple[list[Agent], list[Problem]]:
        """Returns the agents, longest unseen first, and what could not be read."""

    def agents_revision(self, pids: list[int]) -> str:
        """Returns a text that differs when the agents, with these processes, may have changed."""

    def calls_today(self) -> Calls:
        """Returns the figures of the calls since midnight."""

    def gate_status(self) -> GateStatus:
        """Returns whether the gate is in the agents' way."""

    def profile(self) -> str:
        """Returns the name of the profile, or nothing while the settings are broken."""

    def be_present(self) -> None:
        """Tells the gate that somebody is here, until `close`. Repeat it, as the folder may be replaced."""

    def close(self) -> None:
        """Ends the presence."""
