"""The last records of a file that has since been overwritten, cut or deleted. They stay in the timeline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from sofagent_tui.core.logs.entries import Query, SourceKind, TimelineEntry
from sofagent_tui.core.logs.filesource import FileSource

RETAINED = "retained:"
"""The name of a `Retained` source is this prefix and the file's path."""
KEPT = 1000


@dataclass(frozen=True)
class Retained:
    """A source made of the records that one file has lost."""

    name: str
    entries: Sequence[TimelineEntry] = ()
    latest: Sequence[int] = ()
    """Where those that the last overwrite added used to start."""
    rewriting: bool = False
    """The file has held nothing new since, so it may be being written again with the same records."""
    kind: SourceKind = "retained"
    modified: None = None

    @property
    def end(self) -> int:
        return len(self.entries)

    def after(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        return self._wanted(range(place, self.end), query)

    def before(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        return self._wanted(range(min(place, self.end) - 1, -1, -1), query)

    def brought_up_to_date(self, lost: FileSource | None, file: FileSource | None, start: int) -> Retained:
        """A copy with what the file has just `lost`, and without what it holds again from `start` on."""
        added = _last_records(lost, 0, KEPT)
        if not (added or self.rewriting):
            return self
        again = Counter(entry.text for entry in _last_records(file, start, 2 * KEPT))
        kept = []
        for entry in reversed([*self.entries, *added][-KEPT:]):
            again[entry.text] -= 1
            if again[entry.text] < 0:
                kept.append(entry)
        unfinished = bool(file and file.lines.line_start(file.end) < file.end)
        new = set(map(id, added))
        latest = [entry.start for entry in kept if id(entry) in new]
        return Retained(self.name, tuple(reversed(kept)), latest, (+again).total() <= unfinished)

    def _wanted(self, places: range, query: Query) -> Iterator[TimelineEntry]:
        for place in places:
            entry = self.entries[place]
            if entry.gist and query.wants(entry.gist, entry.text.lower):
                yield entry._replace(source=self.name, start=place)


def _last_records(file: FileSource | None, start: int, count: int) -> list[TimelineEntry]:
    if file is None:
        return []
    entries = takewhile(lambda entry: entry.start >= start, islice(file.before(file.end, Query()), 4 * count))
    return list(islice((entry for entry in entries if entry.gist), count))[::-1]
