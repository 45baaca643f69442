"""Checks one of sofagent's files against its chain and its anchor. A second check reads only what is new."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.audit.chains.result import DOUBTFUL, TAMPERED, Chain, Flaw, in_order
from sofagent_tui.core.audit.chains.walk import Setting, Walk, WalkedLine
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.lines import Lines
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.sofagent import formulas


class Anchor(NamedTuple):
    entries: int
    link: str
    fingerprint: str


class ChainFile:
    def __init__(self, path: Path, name: str, anchor: Path | None = None, archived: bool = False) -> None:
        self.path, self._name, self._anchor, self._archived = path, name, anchor, archived
        self.last: WalkedLine | None = None
        """The entry that the next file of the same history links to."""
        self._walked: tuple[Walk, object, int, bytes] | None = None
        """The last walk, what it depended on, and the length and digest of what it read."""

    def check(self, setting: Setting, before: WalkedLine | None = None) -> Chain:
        # The anchor is written after the history. Read first, it never promises more than is there.
        anchor, flaws = self._read_anchor()
        try:
            with contextlib.closing(Tail(self.path, hold=True)) as tail:
                tail.look()
                walk = self._walk(tail.lines, setting, before, anchor.entries - 1 if anchor else None)
        except EXPECTED as error:
            self.last, cause = None, problem_of(self.path, error).message
            return Chain(str(self.path), self._name, 0, [Flaw(None, "unreadable", DOUBTFUL, cause)])
        self.last = walk.recent[-1] if walk.recent else None
        found = list(walk.flaws(anchored=bool(anchor or flaws)))
        if anchor:
            edited = {flaw.at for flaw in found if flaw.status == TAMPERED}
            flaws += (flaw for flaw in _against(anchor, walk) if flaw.at not in edited)
        elif self._anchor and walk.signed and not (flaws or self._archived):
            message = say("its anchor, history-chain-head, is missing, so a cut tail would not show")
            flaws.append(Flaw(None, "no-anchor", DOUBTFUL, message))
        note = None
        if walk.count and not walk.signed and not found:
            note = say("sofagent 1.1 signs nothing: the links hold, but anyone could have made them anew")
        return Chain(str(self.path), self._name, walk.count, in_order(found + flaws), note)

    def _walk(self, lines: Lines, setting: Setting, before: WalkedLine | None, wanted: int | None) -> Walk:
        walk, start, digest = Walk(self.path, setting, before, wanted), 0, hashlib.sha256()
        walked, self._walked = self._walked, None
        if walked:
            old, basis, length, known = walked
            for at in range(0, length, MB):
                digest.update(lines.read(at, min(MB, length - at)))
            reachable = wanted is None or wanted >= old.count or old.entry(wanted)
            if digest.digest() == known and basis == (setting, before) and reachable:
                walk, start = old, length
                walk.want(wanted)
            else:
                digest = hashlib.sha256()

        def read(at: int, length: int) -> bytes:
            """The digest is of the very bytes that are checked, whatever happens to the file meanwhile."""
            block = lines.read(at, length)
            digest.update(block)
            return block

        if not start:
            read(0, lines.first)
        finished = True
        for line in Lines(read, lines.size, lines.encoding, lines.first, lines.line_end).forward(start):
            walk.read(lines, line)
            finished = line.finished
        if finished:
            self._walked = walk, (setting, before), lines.size, digest.digest()
        return walk

    def _read_anchor(self) -> tuple[Anchor | None, list[Flaw]]:
        if self._anchor is None or not os.path.lexists(self._anchor):
            return None, []
        try:
            found = read_object(self._anchor, MB)
            count, link, fingerprint = (found.get(k) for k in ("entryCount", "headHash", "envFingerprint"))
            known = found.get("version") == 1 and type(count) is int and count >= 0
            if known and isinstance(link, str) and isinstance(fingerprint, str):
                return Anchor(found["entryCount"], link, fingerprint), []
            cause: str = say("not in a format that we know")
        except EXPECTED as error:
            cause = problem_of(self._anchor, error).message
        message = say("its anchor, {name}, cannot be read: {cause}", name=self._anchor.name, cause=cause)
        return None, [Flaw(None, "bad-anchor", DOUBTFUL, message)]


def _against(anchor: Anchor, walk: Walk) -> Iterator[Flaw]:
    if walk.count < anchor.entries:
        message = say(
            "records were removed: the anchor counts {expected:,}, and the file has {found:,}",
            expected=anchor.entries,
            found=walk.count,
        )
        yield Flaw(walk.count, "cut", TAMPERED, message)
        return
    entry = walk.entry(anchor.entries - 1) if anchor.entries else None
    if not (entry and entry.opened) or formulas.links_to(entry.opened, anchor.fingerprint, anchor.link):
        return
    if entry.proven:
        message = say("the anchor names another record here: records were moved, added or removed")
        yield entry.flaw("anchor", TAMPERED, message)
    else:
        yield entry.flaw("edited", TAMPERED, say("it was edited: it does not match the anchor"))
