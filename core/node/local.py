"""The node of this machine. What only some screens need is imported late, for a quick start."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import context, records, totals, waiting, waivers
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.env.programs import alive
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.gate import halt, queue
from sofagent_tui.core.node import inbox
from sofagent_tui.core.node.history import History, HistoryPage
from sofagent_tui.core.node.local_sessions import LocalSessions
from sofagent_tui.core.node.values import (
    DEFAULT_SECONDS,
    HERE,
    REACHES,
    SCOPES,
    Answered,
    CallContext,
    Decision,
    GateStatus,
    Habit,
    Inbox,
    LoopRun,
    Offer,
    Offers,
    Reach,
    Record,
    Rule,
    Scope,
    Teachable,
    Unavailable,
    Waiver,
)
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sofagent import loops
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.table import effects_of

if TYPE_CHECKING:
    from sofagent_tui.core.gate.suggesting import Habits, Suggestion
    from sofagent_tui.core.node.figures import Agent, Calls
    from sofagent_tui.core.node.links import Link, Subject
    from sofagent_tui.core.node.projects import Project
    from sofagent_tui.core.node.review import FileDiff, Report, Review, Span, Turn
    from sofagent_tui.core.node.undo import Checkpoint, Preview, Undone, Wish
    from sofagent_tui.core.node.usage import Grouping, Story, UsageReport, Wanted

T = TypeVar("T")


class LocalNode(LocalSessions):
    """Answers from this machine's store and files. `Node` says what each method does."""

    def __init__(self, services: Services, in_view: Callable[[], Services] | None = None) -> None:
        """`in_view` gives the services of the project that is meant now, for a panel that can switch."""
        self._in_view = in_view or (lambda: services)
        self._store, self._clock = services.store, services.clock
        self._follow_inbox = _for_project_in_view(self._in_view, inbox.follow_inbox)
        self._latest: inbox.Waiting | None = None
        self._history = History()
        self._today: totals.Tally | None = None
        self._follow_status: Poll[GateStatus] | None = None
        self._status: GateStatus = "unused"
        self._habits: tuple[float, Habits] | None = None
        """With the day on which they were begun."""
        self._name = f"{os.getpid()}-{os.urandom(3).hex()}"
        self._held = contextlib.ExitStack()

    @property
    def _services(self) -> Services:
        return self._in_view()

    def revision(self) -> str:
        return repr(self._store.stamp())

    def inbox(self, tidy: bool = False) -> Inbox:
        if tidy:
            self._store.finish_erasing()
            self._latest = self._follow_inbox() or self._latest
        found = (self._latest if tidy else None) or inbox.read_inbox(self._services)
        runs = {run.id: _plain(run) for run in found.sofagent.runs.values()}
        return Inbox(found.parked, found.to_resume, runs, list(found.sofagent.problems), found.halted_by)

    def history(self, words: str = "", limit: int = -1, passed: bool = True) -> list[Record]:
        queues = self._latest.sofagent if self._latest else inbox.read_sofagent(self._services)
        return self._history.search(self._services, queues, words, limit, passed)

    def begin_listing(self, words: str = "", limit: int = -1) -> HistoryPage:
        self._history.begin_listing(self._services, inbox.read_sofagent(self._services), words, limit)
        return self._history.next_page()

    def go_on_listing(self) -> HistoryPage:
        return self._history.next_page()

    def call(self, call_id: str) -> Record | None:
        return inbox.as_it_stands(self._services, call_id)

    def context(self, call_id: str) -> CallContext:
        try:
            record = records.get(self._store, call_id)
        except UserError:
            return CallContext([], {})  # It is one of sofagent's, or has been pruned.
        changes = effects_of(record.call).changes if record.state == "parked" else ()
        files = {each.path: context.overwritten(record, each) for each in changes if each.old is None}
        from sofagent_tui.core.node.judged import consequences

        found, teachable = consequences(self._store, record)
        task = rows.task_of(self._store, record.call)
        return CallContext(context.before(self._store, record), files, tuple(found), teachable, task)

    def habit(self, call_id: str) -> Habit | None:
        from sofagent_tui.core.gate import waivers_always
        from sofagent_tui.core.gate.suggesting import Habits
        from sofagent_tui.core.policy import load_policy

        # A judgement also depends on the files on disk, so none is kept for more than a day.
        policy, today = load_policy(self._store), self._clock() // DAY
        if self._habits is None or (self._habits[0], self._habits[1].policy) != (today, policy):
            self._habits = today, Habits(self._store, policy)
        if record := records.find(self._store, call_id):
            for found in self._habits[1].suggestions(self._clock() - 7 * DAY, record):
                return Habit(Rule(found.rule, waivers_always.sentence(found.rule)), found.prompts)
        return None

    def teach(self, what: Teachable, effect: Effect) -> str:
        from sofagent_tui.core.policy.saving import set_value

        set_value(self._store, (what.setting, what.name), effect, operator(), self._clock())
        return self._services.places.short(self._services.home.settings)

    def answer(
        self,
        call_id: str,
        decision: Decision,
        note: str | None = None,
        edited: dict[str, Any] | None = None,
        asked_at: float | None = None,
    ) -> Answered:
        queues = inbox.read_sofagent(self._services)
        record = inbox.find(self._services, queues, call_id)
        _require_round(call_id, record.asked_at, asked_at)
        done = inbox.answer(self._services, queues, record, decision, note, edited)
        return Answered(done, _plain(self._run(call_id)) if call_id in queues.runs else None)

    def deny_all(self, call_ids: list[str], note: str | None) -> list[Record]:
        calls = [records.get(self._store, call_id) for call_id in call_ids]
        return queue.deny_each(self._store, calls, operator(), self._clock(), note)

    def waivers(self) -> list[Waiver]:
        return waivers.in_force(self._store, self._clock())

    def offers(self, call_id: str) -> Offers:
        from sofagent_tui.core.gate.waivers_grant import require_waivable

        record = records.get(self._store, call_id)
        require_waivable(self._store, record, self._clock())
        offers = {}
        for scope in SCOPES:
            rule = self._rule(record, scope)
            for reach in REACHES:
                offers[scope, reach] = Offer(self._draft(record, scope, reach), _widened(rule, reach, record))
        return offers

    def grant(
        self, call_id: str, scope: Scope, seconds: float, shown: Waiver | None = None, reach: Reach = HERE
    ) -> Waiver:
        from sofagent_tui.core.gate.waivers_grant import grant

        call_id = records.whole_id(self._store, call_id)
        return grant(self._store, call_id, scope, seconds, operator(), self._clock(), reach, shown)

    def revoke(self, waiver_id: str) -> Waiver:
        return waivers.revoke(self._store, waiver_id, operator(), self._clock())

    def pass_always(self, call_id: str, rule: Rule) -> str:
        from sofagent_tui.core.gate import waivers_always

        record = records.get(self._store, call_id)
        waivers_always.pass_always(self._store, record, rule.written, operator(), self._clock())
        return self._services.places.short(self._services.home.settings)

    def suggestions(self, since: float) -> list[Suggestion]:
        from sofagent_tui.core.gate.suggesting import Habits
        from sofagent_tui.core.policy.reading import read_policy

        return Habits(self._store, read_policy(self._services.settings())).suggestions(since)

    def halted_by(self) -> str | None:
        return halt.halted_by(self._store)

    def halt(self) -> int:
        return halt.halt(self._store, operator(), self._clock())

    def resume(self) -> bool:
        return halt.resume(self._store, operator(), self._clock())

    def checkpoints(self, session: str | None = None) -> list[Checkpoint]:
        from sofagent_tui.core.node.review import checkpoints

        return checkpoints(self._services, session)

    def checkpoint(self, checkpoint_id: str) -> Checkpoint:
        from sofagent_tui.core.checkpoints.records import get

        return get(self._store, checkpoint_id)

    def turns(self, session: str) -> list[Turn]:
        from sofagent_tui.core.node.review import turns

        return turns(self._services, session)

    def review(self, span: Span) -> Review:
        from sofagent_tui.core.node.review import review

        return review(self._services, span)

    def change_diff(self, span: Span, path: str) -> FileDiff:
        from sofagent_tui.core.node.review import diff

        return diff(self._services, span, path)

    def audit_changes(self, span: Span, task: str | None = None) -> Report:
        from sofagent_tui.core.node.review import audit

        return audit(self._services, span, task)

    def prune_checkpoints(self) -> int:
        from sofagent_tui.core.gate.tidying import tidy

        return tidy(self._store, self._clock())

    def preview_undo(self, checkpoint_id: str, wish: Wish) -> Preview:
        from sofagent_tui.core.node.undo import preview

        return preview(self._services, checkpoint_id, wish)

    def undo(self, checkpoint_id: str, wish: Wish, token: str | None = None) -> Undone:
        from sofagent_tui.core.node.undo import undo

        return undo(self._services, checkpoint_id, wish, token)

    def resume_command(self) -> list[str]:
        return loops.resume_command(self._services)

    def resume_run(self, run_id: str, asked_at: float) -> LoopRun:
        run = self._run(run_id)
        _require_round(run_id, run.asked_at, asked_at)
        return _plain(loops.resume(self._services, run))

    def agents(self) -> tuple[list[Agent], list[Problem]]:
        from sofagent_tui.core.sessions.agents import read_agents

        return read_agents(self._services)

    def agents_revision(self, pids: list[int]) -> str:
        folders = self._services.places.candidates()
        files = [stamp(folder.path / "subagents" / "runtime.json") for folder in folders]
        # The end of a process changes an agent's state too, and changes no file.
        dead = [pid for pid in pids if not alive(pid)]
        return repr((self.sessions_revision(), files, dead))

    def projects(self) -> list[Project]:
        from sofagent_tui.core.node.projects import read_projects

        return read_projects(self._services)

    def calls_today(self) -> Calls:
        from sofagent_tui.core.logs import today

        counted = self._today = totals.tally(self._store, today.midnight(self._clock()), self._today)
        return counted.figures()

    def usage(self, since: float, by: Grouping, seconds: float | None = None) -> UsageReport:
        from sofagent_tui.core.sessions.usage import usage_report

        return usage_report(self._services, since, by, seconds)

    def story(self, session: str, wanted: Wanted) -> Story:
        from sofagent_tui.core.sessions.story.pages import read_story

        return read_story(self._services, session, wanted)

    def story_revision(self, session: str) -> str:
        from sofagent_tui.core.sessions.story.pages import story_stamp

        return repr((self.revision(), story_stamp(self._services, session)))

    def links(self, subject: Subject) -> list[Link]:
        from sofagent_tui.core.node.trail import links_of

        return links_of(self._services, subject)

    def origin(self, report: Report) -> list[Link]:
        from sofagent_tui.core.node.trail import origin_of

        return origin_of(self._services, report)

    def gate_status(self) -> GateStatus:
        from sofagent_tui.core.node.setup import follow_status

        self._follow_status = self._follow_status or _for_project_in_view(self._in_view, follow_status)
        self._status = self._follow_status() or self._status
        return self._status

    def profile(self) -> str:
        from sofagent_tui.core.node.setup import profile_name

        return profile_name(self._services)

    def be_present(self) -> None:
        home = self._services.home
        waiting.sweep(home, time.time())
        if not waiting.listening(home, waiting.PANELS, self._name):
            self._held.callback(waiting.Listener(home, waiting.PANELS, self._name).close)

    def close(self) -> None:
        self._held.close()

    def _run(self, run_id: str) -> loops.Run:
        if run := inbox.read_sofagent(self._services).runs.get(run_id):
            return run
        raise _moved_on(run_id)

    def _draft(self, record: Record, scope: Scope, reach: Reach) -> Waiver | Unavailable:
        from sofagent_tui.core.gate.waivers_grant import draft

        try:
            return draft(self._store, record, scope, DEFAULT_SECONDS, operator(), self._clock(), reach)
        except UserError as error:
            return Unavailable(error.message)

    def _rule(self, record: Record, scope: Scope) -> Rule | Unavailable:
        from sofagent_tui.core.gate import waivers_always

        try:
            written = waivers_always.rule_for(self._store, record, scope, self._clock())
            return Rule(written, waivers_always.sentence(written))
        except UserError as error:
            return Unavailable(error.message)


def _for_project_in_view(in_view: Callable[[], Services], follow: Callable[[Services], Poll[T]]) -> Poll[T]:
    """A poll that starts afresh whenever another project comes into view."""
    poll_for = lru_cache(1)(follow)
    return lambda: poll_for(in_view())()


def _widened(rule: Rule | Unavailable, reach: Reach, record: Record) -> Rule | Unavailable:
    if isinstance(rule, Unavailable):
        return rule
    from sofagent_tui.core.gate import waivers_always

    written = waivers_always.widened(rule.written, reach, record.project or record.workspace)
    return Rule(written, waivers_always.sentence(written))


def _require_round(run_id: str, asked_at: float, shown: float | None) -> None:
    if shown is not None and shown != asked_at:
        raise _moved_on(run_id)


def _moved_on(run_id: str) -> UserError:
    return UserError(say("Run {id} has moved on since it was shown. Look at it again.", id=run_id))


def _plain(run: loops.Run) -> LoopRun:
    rejected = run.answer is not None and run.answer.decision == "reject"
    return LoopRun(
        run.id,
        run.asked_at,
        str(run.data),
        run.status,
        run.waiting,
        run.to_resume,
        rejected,
        loops.why_not_resume(run),
    )
