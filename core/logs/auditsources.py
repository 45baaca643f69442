"""The audits as sources of the timeline: our own reports, and each of sofagent's histories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.audit.reports.report import Report, trigger_word, verdict_word
from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.projects import name_of
from sofagent_tui.core.files.lines import RawLine
from sofagent_tui.core.files.tail import Growth, Tail
from sofagent_tui.core.logs.entries import Gist, Level, Query, SourceKind, TimelineEntry
from sofagent_tui.core.logs.storesources import Table, wants

if TYPE_CHECKING:
    from sofagent_tui.core.sofagent.history_files import Keys

HISTORY = "history:"
"""Before a path, it names that history as a source."""
_LEVELS: dict[str | None, Level] = {"pass": "ok", "warn": "warn", "fail": "error"}
_MOST_FINDINGS = 30


class OwnAudits(Table):
    name = "audits"
    kind = "audits"

    def look(self) -> int | None:
        """The place from which it has changed, if it has."""
        before, last = self.end, stored.last_seq(self._store)
        self.end = last and last + 1
        return None if before == self.end else min(before, self.end)

    def _first(self) -> int:
        return 1

    def _page(self, first: int, end: int) -> Iterator[TimelineEntry]:
        for seq, report in stored.numbered(self._store, first, end):
            yield _entry(self.name, seq, report.time or 0, report)


class History:
    """One history of sofagent's. A line that holds no audit is passed over: the Audit pane tells of it."""

    kind: SourceKind = "audits"

    def __init__(self, path: str, places: Places) -> None:
        self.path, self.name, self._places, self._tail = path, HISTORY + path, places, Tail(path)
        self._keys: Keys | None = None

    @property
    def end(self) -> int:
        return self._tail.lines.size

    @property
    def modified(self) -> float | None:
        return self._tail.modified

    def look(self) -> Growth | None:
        if growth := self._tail.look():
            self._keys = None
        return growth

    def after(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        lines = self._tail.lines
        later = (line for line in lines.forward(lines.line_start(place)) if line.start >= place)
        return self._entries(later, query, 0)

    def before(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        return self._entries(self._tail.lines.backward(place), query, self._tail.modified or 0)

    def _entries(self, lines: Iterable[RawLine], query: Query, order: float) -> Iterator[TimelineEntry]:
        """A line without a time takes that of the line before it, and the first takes `order`."""
        for line in lines:
            if report := self._read(line):
                entry = _entry(self.name, line.start, order := report.time or order, report)
                yield entry if wants(query, entry) else entry._replace(gist=None)
            else:
                yield TimelineEntry(self.name, line.start, order, None)

    def _read(self, line: RawLine) -> Report | None:
        from sofagent_tui.core.audit.reports.records import to_report
        from sofagent_tui.core.sofagent.history_files import Locked, line_id, open_line, read_keys

        self._keys = self._keys or read_keys(self._places)
        try:
            opened = open_line(self.path, self._tail.lines, line, self._keys)
        except (FileError, Locked):
            return None
        report = to_report(opened.record, line_id(line)) if opened else None
        return report if report and report.trigger != "event" else None


def _entry(source: str, start: int, order: float, report: Report) -> TimelineEntry:
    verdict = verdict_word(report.verdict)
    fields = (
        (say("Verdict"), verdict),
        (say("Trigger"), trigger_word(report.trigger)),
        (say("Project"), report.project and name_of(report.project)),
        (say("Commit"), report.commit and report.commit[:12]),
    )
    gist = Gist(
        report.time,
        _LEVELS.get(report.verdict, "info"),
        say("audit"),
        report.title,
        (verdict, *report.fired),
        tuple((label, value) for label, value in fields if value),
        report=report,
    )
    findings = report.standing[:_MOST_FINDINGS]
    text = "\n".join(" ".join(filter(None, (f.rule, f.place, local(f.message)))) for f in findings)
    return TimelineEntry(source, start, order, gist, text)
