"""Checks one of sofagent's chains line by line, each record with its own fingerprint.

A signature protects a record's content. A link needs no key, so it only shows careless changes of order.
Whatever an editor could use to look merely old or unsigned is a doubt at the least.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.audit.chains.result import DOUBTFUL, TAMPERED, Flaw, Status
from sofagent_tui.core.audit.reports import records
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.times import MINUTE, full_time, parse_time
from sofagent_tui.core.files.lines import Lines, RawLine
from sofagent_tui.core.sofagent import formulas
from sofagent_tui.core.sofagent.history_files import Keys, Locked, Opened, line_id, open_line

GENESIS = "genesis"
OVERLAP = 32
"""Audits that run at once may link to any of this many records before them."""
_EVENT_FIELDS = {"timestamp", "event", "disabledRules", "count"}
_EDITED = say("it was edited: its signature does not match")


class Setting(NamedTuple):
    """What a check depends on, beside the file."""

    keys: Keys
    fingerprints: tuple[str, ...]
    """Tried for the records of sofagent 1.1, which do not name their own."""
    may_be_early: bool
    """Whether sofagent 1.1, which signs nothing, could have written this file."""


class WalkedLine(NamedTuple):
    at: int
    line: RawLine
    opened: Opened | None
    """None if it cannot be read."""
    proven: bool = False
    """Its signature matches."""

    def flaw(self, kind: str, status: Status, message: str) -> Flaw:
        report = self.opened and records.to_report(self.opened.record, line_id(self.line))
        if not report:
            return Flaw(self.at, kind, status, message)
        title = f"{full_time(report.time)} {report.title[:60]}".strip()
        return Flaw(self.at, kind, status, message, title, report.id)


class Walk:
    def __init__(self, file: Path, setting: Setting, before: WalkedLine | None, wanted: int | None) -> None:
        """Starts a walk through one file.

        `before` ends the archive that this file continues. The anchor needs the entry at `wanted`.
        """
        self.file, self.setting, self._wanted = file, setting, wanted
        self.count = self.signed = 0
        self.recent: deque[WalkedLine] = deque([before._replace(at=-1)] if before else [], OVERLAP)
        self._kept: WalkedLine | None = None
        self._flaws: list[Flaw] = []
        self._tallies: dict[str, tuple[WalkedLine, int]] = {}
        """Doubts that tend to hold for many records: the first such record, and how many there are."""
        self._events: list[WalkedLine] = []
        self._signatures: set[str] = set()
        self._current_key_seen = self._current_data_key_seen = False
        self._latest = ""

    def entry(self, at: int) -> WalkedLine | None:
        return next((entry for entry in (self._kept, *self.recent) if entry and entry.at == at), None)

    def want(self, at: int | None) -> None:
        """Keeps another entry, which is a recent one or still to come."""
        self._wanted, self._kept = at, None if at is None else self.entry(at)

    def read(self, lines: Lines, line: RawLine) -> None:
        entry = WalkedLine(self.count, line, None)
        try:
            if (opened := open_line(self.file, lines, line, self.setting.keys)) is None:
                return
            self._current_data_key_seen |= opened.key == 0
            entry = self._check(WalkedLine(self.count, line, opened), opened)
        except Locked:
            # A lost key can only have come before the current one.
            if self._current_data_key_seen:
                self._flaws.append(entry.flaw("edited", TAMPERED, say("it was edited: it does not decrypt")))
            else:
                self._tally("encrypted", entry)
        except FileError as error:
            self._unreadable(entry, error.problem.message)
        self.recent.append(entry)
        self._kept = entry if entry.at == self._wanted else self._kept
        self.count += 1

    def _unreadable(self, entry: WalkedLine, cause: str) -> None:
        if entry.line.finished:
            status: Status = DOUBTFUL if self.setting.may_be_early and not self.signed else TAMPERED
            self._flaws.append(entry.flaw("unreadable", status, cause))
        else:
            self._flaws.append(entry.flaw("unreadable", DOUBTFUL, say("the last line is unfinished")))

    def _check(self, entry: WalkedLine, opened: Opened) -> WalkedLine:
        record = opened.record
        if "event" in record and not record.keys() & {"hmacSig", "prevHash", "exitCode"}:
            self._events.append(entry)
            return entry
        if "hmacSig" in record:
            entry = entry._replace(proven=self._signature(entry, opened))
        elif records.is_early(record) and "ts" not in record:
            self._tally("early", entry)
        else:
            self._tally("unsigned", entry)
        self._link(entry, record)
        if entry.proven:
            self._place(entry, record)
        if self._events:
            self._vouch(record)
        return entry

    def _signature(self, entry: WalkedLine, opened: Opened) -> bool:
        self.signed += 1
        keys = self.setting.keys.signing
        for fingerprint in self._fingerprints(opened.record):
            if any(formulas.signed_by(opened, key, fingerprint) for key in keys):
                self._current_key_seen = True
                return True
        # A lost key can only have come before the current one.
        if self._current_key_seen:
            self._flaws.append(entry.flaw("edited", TAMPERED, _EDITED))
        else:
            self._tally("other-key" if keys else "no-key", entry)
        return False

    def _fingerprints(self, record: dict[str, Any]) -> tuple[str, ...]:
        own = formulas.own_fingerprint(record)
        return self.setting.fingerprints if own is None else (own,)

    def _link(self, entry: WalkedLine, record: dict[str, Any]) -> None:
        link, previous = record.get("prevHash"), self.recent[-1] if self.recent else None
        if link is None or link == "unknown":
            return self._tally("unlinked", entry)
        if (link == GENESIS and not entry.at) or (previous and not previous.opened):
            return None
        fingerprints, guessed = self._fingerprints(record), formulas.own_fingerprint(record) is None
        for earlier in islice(reversed(self.recent), 1 if guessed else OVERLAP):
            if earlier.opened and any(formulas.links_to(earlier.opened, fp, link) for fp in fingerprints):
                return None if earlier is previous else self._tally("overlap", entry)
        if guessed:
            self._tally("foreign", entry)
        elif link == GENESIS:
            self._tally("overlap", entry)
        elif previous is None or previous.at < 0:
            message = say(
                "it follows a record that is not here: the beginning was cut, or an archive is gone"
            )
            self._flaws.append(entry.flaw("broken-link", DOUBTFUL, message))
        elif previous.proven or (previous.opened and self._beyond_proof(previous.opened.record)):
            message = say("it does not follow the record before it: one was removed, moved or changed")
            self._flaws.append(entry.flaw("broken-link", DOUBTFUL, message))
        elif not self._flaws or self._flaws[-1].at != previous.at or self._flaws[-1].status != TAMPERED:
            message = say("it was edited, or the record after it removed: the next link does not match")
            self._flaws.append(previous.flaw("edited", TAMPERED, message))
        return None

    def _beyond_proof(self, record: dict[str, Any]) -> bool:
        """An event, which overlapping audits can lose; or signed, with no key to tell whether rightly."""
        return not self.setting.keys.signing if "hmacSig" in record else "event" in record

    def _place(self, entry: WalkedLine, record: dict[str, Any]) -> None:
        """Links can be made anew by anyone, but a signed time or a second copy still tells."""
        time = str(record.get("timestamp") or record.get("ts") or self._latest)
        if record["hmacSig"] in self._signatures:
            self._flaws.append(entry.flaw("repeated", DOUBTFUL, say("it is a copy of an earlier record")))
        elif time < self._latest and (parse_time(time) or 0) < (parse_time(self._latest) or 0) - MINUTE:
            message = say("it is older than the record before it: it was moved, or the clock was set back")
            self._flaws.append(entry.flaw("out-of-order", DOUBTFUL, message))
        self._signatures.add(record["hmacSig"])
        self._latest = time

    def _vouch(self, audit: dict[str, Any]) -> None:
        """An event is unsigned. It is believed if an audit of its own follows that left those rules out."""
        ran = {records.rule_of(r) for r in records.results_of(audit) if r.get("status") != "SKIPPED"}
        time = parse_time(audit.get("timestamp")) or 0
        for entry in self._events[-OVERLAP:]:
            event = entry.opened.record if entry.opened else {}
            rules, written = records.disabled_rules(event), parse_time(event.get("timestamp")) or 0
            plain = event.keys() == _EVENT_FIELDS and event["event"] == "rule_disabled"
            if plain and rules and ran.isdisjoint(rules) and abs(time - written) < 10 * MINUTE:
                return self._events.remove(entry)
        return None

    def _tally(self, kind: str, entry: WalkedLine) -> None:
        first, count = self._tallies.get(kind, (entry, 0))
        self._tallies[kind] = first, count + 1

    def flaws(self, anchored: bool) -> Iterator[Flaw]:
        """What was found so far. The walk can go on afterwards."""
        yield from self._flaws
        tallies = dict(self._tallies)
        if self._events:
            tallies["event"] = self._events[0], len(self._events)
        if self.setting.may_be_early and not (self.signed or anchored or self.count == 1):
            tallies.pop("early", None)
        edited = {flaw.at for flaw in self._flaws if flaw.status == TAMPERED}
        for kind, (first, count) in tallies.items():
            if count == 1 and first.at in edited:
                continue
            message, keys = _DOUBTS[kind], self.setting.keys
            for problem in {"no-key": keys.signing_problems, "encrypted": keys.data_problems}.get(kind, ()):
                message = say("{message}; {cause}", message=message, cause=problem.text)
            if count > 1:
                message = say("{message} ({n:,} records in all)", message=message, n=count)
            yield first.flaw("unsigned" if kind == "early" else kind, DOUBTFUL, message)


_DOUBTS = {
    "no-key": say(
        "its signature cannot be checked: sofagent's key (~/.sofagent-key) is missing or unreadable"
    ),
    "other-key": say("its signature does not match: the key was replaced since, or the record edited"),
    "encrypted": say("it is encrypted, and no key in sofagent's keys folder opens it"),
    "unsigned": say("it has no signature: it was written without a key, or the signature was removed"),
    "early": say("it has no signature: sofagent 1.1 wrote it, or it was made to look so"),
    "unlinked": say("it has no link to the record before it"),
    "overlap": say("it links to an earlier record: audits ran at once, or records were moved or added"),
    "foreign": say(
        "its link cannot be recomputed here: sofagent 1.1 wrote it on another machine, as another user "
        "or in another folder, or the record before it was edited"
    ),
    "event": say("it is an unsigned event that no audit after it bears out"),
}
