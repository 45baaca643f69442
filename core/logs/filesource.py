"""The records of one log file, found from any byte without an index, so that size costs nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile

from sofagent_tui.core.base.safetext import uncoloured
from sofagent_tui.core.base.secrets import MASK, mask
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.lines import LINE_LIMIT, Lines, RawLine
from sofagent_tui.core.logs import tasklog
from sofagent_tui.core.logs.entries import LINE_SHOWN, Format, Gist, Query, SourceKind, TimelineEntry
from sofagent_tui.core.logs.prefilter import Prefilter

REACH = 16384
"""A head owns no line that starts further than this below it."""
WHOLE_LINE = 2 * MB
_FIRST_STEP, _LARGEST_STEP = 1024, 65536
_SEARCH_BLOCK = MB // 2
_MOST_TROUBLES = 1000
# Alone, a line from the body of a private key has nothing that would mark it as a secret.
_KEY_BODY = re.compile(r"(?m)^(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/]{60,76}={0,2}$")

Group = list[RawLine]


@dataclass(frozen=True)
class FileSource:
    """The records of a log file, as it was at one moment."""

    name: str
    kind: SourceKind
    format: Format
    lines: Lines
    modified: float
    not_after: float | None = None
    """No record is later. With it, a merge need not open the file until it has come back that far."""
    raw: bool = False
    """Every line is a record, and is shown as it stands."""
    troubles: dict[int, str] = field(default_factory=dict)
    """Why records that were read could not be understood, by offset."""

    @property
    def end(self) -> int:
        return self.lines.size

    def after(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        prefilter = Prefilter(query, self.lines, self.format.json)
        if place < self.end:
            groups = self._search_forward(place, prefilter) if prefilter else self._forward(place)
            yield from self._entries(groups, query)

    def before(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        if self.not_after and place >= self.end:
            yield TimelineEntry(self.name, self.end, self.not_after, None)
        prefilter, place = Prefilter(query, self.lines, self.format.json), min(place, self.end)
        yield from self._entries(
            self._search_backward(place, prefilter) if prefilter else self._backward(place), query
        )

    def record_start(self, offset: int) -> int:
        """A place from which every record that text at `offset` could change is read again."""
        return self._anchor(offset)

    def whole(self, entry: TimelineEntry) -> TimelineEntry:
        """Reads an entry again, with much more of its long lines."""
        group = next(self._forward(entry.start), [])
        return entry._replace(text=self._shown(group, WHOLE_LINE), cut=_too_long(group, WHOLE_LINE))

    def _text(self, line: RawLine, most: int = LINE_LIMIT) -> str:
        return uncoloured(self.lines.text(line, most))

    def _shown(self, group: Group, most: int) -> str:
        # Half of a secret would not be recognised, so a line that is cut loses its last word too.
        texts = (self._text(line, most) for line in group)
        pairs = zip(group, texts, strict=True)
        whole = "\n".join(_without_last_word(text) if len(line.data) > most else text for line, text in pairs)
        return _KEY_BODY.sub(MASK, mask(whole))

    def _entries(self, groups: Iterator[Group], query: Query) -> Iterator[TimelineEntry]:
        order: float | None = None
        for group in groups:
            start, gist, text = group[0].start, *self._read(group)
            if gist and gist.time is not None:
                order = gist.time
            elif order is None:
                order = self._time_near(group[0])
            if gist and gist.trouble and group[-1].finished and len(self.troubles) < _MOST_TROUBLES:
                self.troubles[start] = gist.trouble
            if gist and (not query or query.wants(gist, lambda: self._searched(group, gist))):  # noqa: B023
                yield TimelineEntry(self.name, start, order, gist, text, _too_long(group, LINE_SHOWN))
            else:
                yield TimelineEntry(self.name, start, order, None)

    def _read(self, group: Group) -> tuple[Gist | None, str]:
        text = self._shown(group, LINE_SHOWN)
        # JSON is masked value by value: it must be whole and unchanged to be parsed.
        gist = self.format.read([self.lines.text(group[0])] if self.format.json else text.split("\n"))
        if gist and gist.trouble and self.format.json and not group[0].finished:
            gist = Gist(None, "info", gist.origin, text)
        if self.raw:
            level = (self.kind == "tasks" and tasklog.line_level(text)) or (gist.level if gist else "info")
            gist = Gist(gist.time if gist else None, level, gist.origin if gist else "", text)
        return gist, text

    def _searched(self, group: Group, gist: Gist) -> str:
        decoded = (gist.headline, *(n for n in gist.notes if type(n) is str)) if self.format.json else ()
        text = "\n".join(map(self._text, group))
        return "\n".join((text, *decoded)) if "\\" in text else text

    def _time_near(self, line: RawLine) -> float:
        """Where a record with no time is put: with a neighbour, or at the file's last change."""
        if line.end >= self.end:
            return self.modified
        near = chain(islice(self._backward(line.start), 30), islice(self._forward(line.end), 30))
        times = (gist.time for group in near if (gist := self._read(group)[0]))
        return next((time for time in times if time is not None), self.modified)

    # From lines to records

    def _heads(self, line: RawLine) -> object:
        return line.data and self.format.heads and self.format.heads(self._text(line, 120))

    def _anchor(self, offset: int) -> int:
        """The start of a record at or before `offset`: the head that may own that line, or the line."""
        start = self.lines.line_start(offset)
        if self.format.heads and not self.raw:
            for line in self.lines.backward(start + 1):
                if start - line.end > REACH:
                    break
                if self._heads(line):
                    return line.start
        return start

    def _groups(self, anchor: int) -> Iterator[Group]:
        section: Group = []
        for line in self.lines.forward(anchor):
            heads = not self.raw and self._heads(line)
            if section and (heads or line.start - section[0].end > REACH):
                yield from self._split(section)
                section = []
            if section or heads:
                section.append(line)
            else:
                yield [line]
        yield from self._split(section)

    def _split(self, section: Group) -> Iterator[Group]:
        if section:
            count = self.format.owns([self._text(line, LINE_SHOWN) for line in section])
            yield section[:count]
            yield from ([line] for line in section[count:])

    def _forward(self, place: int) -> Iterator[Group]:
        return (group for group in self._groups(self._anchor(place)) if group[0].start >= place)

    def _backward(self, place: int) -> Iterator[Group]:
        step = _FIRST_STEP
        while place > self.lines.first:
            anchor = self._anchor(place - step)
            yield from reversed(list(takewhile(lambda g: g[0].start < place, self._groups(anchor))))  # noqa: B023
            place, step = anchor, min(2 * step, _LARGEST_STEP)

    def _group_at(self, offset: int) -> Group | None:
        return next((group for group in self._groups(self._anchor(offset)) if group[-1].end > offset), None)

    # Searching. The records on the edges of a block are always read: they may match across an edge.

    def _search_forward(self, place: int, prefilter: Prefilter) -> Iterator[Group]:
        done = place
        while (start := done) < self.end:
            end = min(start + _SEARCH_BLOCK, self.end)
            for offset in (start, *prefilter.places(start, end), end - 1):
                if offset < done:
                    continue
                if not (group := self._group_at(offset)):
                    return
                done = group[-1].end
                if group[0].start >= place:
                    yield group

    def _search_backward(self, place: int, prefilter: Prefilter) -> Iterator[Group]:
        done = place
        while (end := done) > self.lines.first:
            start = max(end - _SEARCH_BLOCK, self.lines.first)
            for offset in (end - 1, *reversed(prefilter.places(start, end)), start):
                if offset >= done:
                    continue
                if not (group := self._group_at(offset)):
                    return
                done = group[0].start
                yield group


def _too_long(group: Group, most: int) -> bool:
    return any(len(line.data) > most for line in group)


def _without_last_word(text: str) -> str:
    return text[:-300] + re.sub(r"[!-~]+$", "", text[-300:]) + "…"
