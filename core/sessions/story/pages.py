"""Reads one page of a session's story.

A page is read backwards, so the newest costs the same however long the transcript is, and a call's result has
been seen before the call. Nothing is remembered between two pages: they are joined by their positions.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.base.problems import EXPECTED, UserError, problem_of
from sofagent_tui.core.calls import decisions
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.messages import LEAD
from sofagent_tui.core.sessions.names import id_of, name_of
from sofagent_tui.core.sessions.spending import Source, locate, why_none
from sofagent_tui.core.sessions.story.matching import Records
from sofagent_tui.core.sessions.story.operator_acts import OperatorActs
from sofagent_tui.core.sessions.story.sides import Line, Sides, sides_of
from sofagent_tui.core.sessions.story.steps import Step, call_step, recorded_step, said_step, with_decision
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.usage.files import File, states
from sofagent_tui.core.vendors.call import Call
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.core.vendors.transcript import Called, Returned, Said, reader_of

_LOOK_AHEAD = 60
"""How many lines past a page's end, of those that tell something, are read for the results of its calls."""


class Wanted(NamedTuple):
    """Which page to read. By default it is the newest."""

    words: str = ""
    """Only the steps that mention each of these."""
    before: int | None = None
    """The `start` of another page, for the `limit` steps before it."""
    after: int | None = None
    """The `end` of another page, or 0, for what follows it. `limit` does not apply then."""
    limit: int = 200


class Story(NamedTuple):
    """One page. A step at its edge may be on the next page too, with the same key."""

    id: str
    name: str
    task: str | None
    steps: list[Step]
    """Oldest first."""
    start: int = 0
    """0 if there is no earlier page."""
    end: int = 0
    last: bool = True
    problem: str | None = None
    """Why the transcript is not shown. The steps are then only the calls that came through the gate."""


class _Session(NamedTuple):
    source: Source
    file: File | None
    row: rows.Row | None = None


def read_story(services: Services, session: str, wanted: Wanted) -> Story:
    """`session` is our id or the vendor's. Raises a `UserError` if there is no such session."""
    source, file, row = _find(services, session)
    workspace, own_id = (row.workspace, row.vendor_id) if row else ("", source.session)
    story = Story(id_of(*source[:2]), name_of(source.vendor, own_id), row.task if row else None, [])
    decided = decisions.of_session(services.store, source.vendor, own_id, workspace)
    records = Records(decided, source.vendor, workspace)
    page = _Page(source.vendor, workspace, records, OperatorActs(services.store, row), wanted)
    try:
        if file and (reader := reader_of(file.vendor)):
            with sides_of(file, reader, wanted.before, wanted.after) as sides:
                return page.read(sides, story)
        problem = why_none(source)
    except EXPECTED as error:
        problem = problem_of(file and file.path, error).text
    calls = page.recorded(0, math.inf, [])
    return story._replace(
        steps=calls if wanted.after is not None else calls[-wanted.limit :], problem=problem
    )


def prompt_before(services: Services, session: str, moment: float) -> Step | None:
    """The last prompt that a session was given before a moment, if its transcript shows one."""
    wanted = Wanted()
    while True:
        story = read_story(services, session, wanted)
        for step in reversed(story.steps):
            if step.kind == "prompt" and step.at is not None and step.at <= moment:
                return step
        if not story.start:
            return None
        wanted = Wanted(before=story.start)


def story_stamp(services: Services, session: str) -> object:
    """Differs when the session's transcript has changed."""
    file = _find(services, session).file
    return file and list(states([file], []))


def _find(services: Services, wanted: str) -> _Session:
    """A session that never came through our hook is found by the vendor's whole id."""
    home = str(services.places.user_home)
    try:
        row = rows.find(services.store, wanted)
    except UserError:
        sources = [Source(vendor, wanted, None) for vendor in VENDORS] if len(wanted) > 8 else []
        for source, file in zip(sources, locate(sources, home), strict=True):
            if file:
                return _Session(source, file)
        raise
    source = Source(row.vendor, row.session, row.transcript)
    return _Session(source, locate([source], home)[0], row)


class _Page:
    def __init__(
        self, vendor: str, workspace: str, records: Records, acts: OperatorActs, wanted: Wanted
    ) -> None:
        self._vendor, self._workspace, self._records, self._wanted = vendor, workspace, records, wanted
        self._acts = acts
        self._words = wanted.words.casefold().split()
        self._results: dict[str, Returned] = {}
        self._seen: set[tuple[str, str]] = set()
        """The messages and calls of which a later version has been read."""

    def read(self, sides: Sides, story: Story) -> Story:
        after, limit = self._wanted.after, self._wanted.limit
        earlier, later, end, size = sides
        until = self._look_ahead(later) if end < size else math.inf
        steps: list[Step] = []
        start, since = after or 0, until
        for line in earlier:
            steps += (step for step in self._steps(line) if step.mentions(self._words))
            since = _time_of(line) or since
            if after is None and len(steps) >= limit:
                start = line.start
                break
        calls = self.recorded(since if start else 0, until, steps)
        merged = list(heapq.merge(reversed(steps), calls, key=lambda step: step.at or 0))
        return story._replace(steps=merged, start=start, end=end, last=end >= size)

    def recorded(self, since: float, until: float, shown: list[Step]) -> list[Step]:
        """The steps of a span of time that only our own records have, oldest first."""
        calls = (
            recorded_step(each, Call(self._vendor, each.tool, {}, self._workspace))
            for each in self._records.unmatched(since, until)
        )
        steps = heapq.merge(calls, self._acts.steps(since, until, shown), key=lambda step: step.at or 0)
        return [step for step in steps if step.mentions(self._words)]

    def _look_ahead(self, later: Iterable[Line]) -> float:
        """Notes what the lines after the page say of its steps, and returns when the first of them is."""
        first = None
        for line in islice(later, _LOOK_AHEAD):
            first = first or _time_of(line)
            for each in line.happenings:
                if isinstance(each, Returned):
                    self._results[each.id] = each
                elif self._is_new(each) and isinstance(each, Called):
                    self._records.match(self._call(each), each.at)
        return first or math.inf

    def _steps(self, line: Line) -> Iterator[Step]:
        """A line's steps, the last one first."""
        for number, each in reversed(list(enumerate(line.happenings))):
            key = f"{type(each).__name__} {each.id}" if each.id else f"{line.start}.{number}"
            if isinstance(each, Returned):
                self._keep(each)
            elif isinstance(each, Said):
                # Some vendors record our message as the user's prompt. It already stands as a note.
                is_ours = each.kind == "prompt" and each.text.startswith(LEAD)
                if each.text.strip() and not is_ours and self._is_new(each):
                    yield said_step(key, each)
            elif self._is_new(each):
                call = self._call(each)
                decided, returned = self._records.match(call, each.at), self._results.pop(each.id, None)
                ran = call._replace(input=decided.edit.approved) if decided and decided.edit else call
                step = call_step(key, each.at, ran, returned, sent=call)
                yield with_decision(step, decided, call) if decided else step

    def _keep(self, returned: Returned) -> None:
        """Keeps a result until its call is reached. A search may pass any number whose call never is."""
        self._results.setdefault(returned.id, returned)
        if len(self._results) > 4 * _LOOK_AHEAD:
            del self._results[next(iter(self._results))]

    def _is_new(self, happening: Said | Called) -> bool:
        key = type(happening).__name__, happening.id
        new = not happening.id or key not in self._seen
        self._seen.add(key)
        return new

    def _call(self, called: Called) -> Call:
        return Call(self._vendor, called.tool, called.input, self._workspace, vendor_id=called.id)


def _time_of(line: Line) -> float | None:
    return next((each.at for each in line.happenings if not isinstance(each, Returned)), None)
