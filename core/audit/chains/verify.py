"""Checks every chain of evidence: sofagent's histories and decision logs, and our ledger."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.audit.chains.ledger_chain import check_ledger, check_ledger_since
from sofagent_tui.core.audit.chains.result import Chain, packed, status_word, unpacked, worst
from sofagent_tui.core.audit.chains.sofagent_chain import ChainFile
from sofagent_tui.core.audit.chains.walk import Setting
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.sofagent import history_files
from sofagent_tui.core.sofagent.formulas import local_fingerprints
from sofagent_tui.core.store import ledger, marks
from sofagent_tui.core.store.services import Services

__all__ = ["Verification", "status_word", "verify", "verify_poll"]
CHECK = "evidence.chains"
"""The id of the doctor's check, under which its mark is saved."""
_QUICK_SECONDS, _REST = 0.05, 20
"""A ledger with a flaw is read whole each time. If that takes longer than the first, it is left alone for so
many times as long, since every call of an agent changes the store."""


class Verification(NamedTuple):
    chains: list[Chain]

    @property
    def status(self) -> str:
        return worst(chain.status for chain in self.chains)

    def as_json(self) -> dict[str, object]:
        return {"status": self.status, "chains": [chain.as_json() for chain in self.chains]}


def verify(services: Services) -> Verification:
    """Checks everything."""
    return Verification([*_sofagent_chains(services.places, {}), check_ledger(services.store)])


def verify_since(services: Services, mark: marks.Mark) -> tuple[Verification, marks.Mark]:
    """Checks what is new since a mark, and returns the next one."""
    theirs, their_mark = _sofagent_since(services.places, mark.get("sofagent"), {})
    ours, our_mark = check_ledger_since(services.store, mark.get("ledger"))
    return Verification([*theirs, ours]), {"sofagent": their_mark, "ledger": our_mark}


def verify_poll(services: Services) -> Poll[Verification]:
    """Follows the chains. It goes on from where the doctor's check of them has come to."""
    places, store = services.places, services.store
    files: dict[Path, ChainFile] = {}
    stamps: dict[str, object] = {}
    chains: dict[str, list[Chain]] = {}
    mark: marks.Mark = {}
    not_before = 0.0

    def poll() -> Verification | None:
        nonlocal not_before
        before = dict(chains)
        if stamps.get("mark") != (now := stamp(marks.mark_file(store.home, CHECK))):
            mark.update(marks.read_mark(store.home, CHECK))
            stamps["mark"], stamps["ledger"] = now, None
        if stamps.get("sofagent") != (seen := _stamp(places)):
            chains["sofagent"], mark["sofagent"] = _sofagent_since(places, mark.get("sofagent"), files)
            stamps["sofagent"] = seen
        own = store.path, f"{store.path}-wal", *map(store.home.path, (ledger.KEY_FILE, ledger.HEAD_FILE))
        if stamps.get("ledger") != (latest := [*map(stamp, own)]) and time.monotonic() >= not_before:
            began = time.thread_time()
            ours, mark["ledger"] = check_ledger_since(store, mark.get("ledger"))
            chains["ledger"], stamps["ledger"] = [ours], latest
            if not mark["ledger"] and (took := time.thread_time() - began) > _QUICK_SECONDS:
                not_before = time.monotonic() + _REST * took
        return None if chains == before else Verification(chains["sofagent"] + chains["ledger"])

    return poll


def _sofagent_since(
    places: Places, mark: marks.Mark | None, files: dict[Path, ChainFile]
) -> tuple[list[Chain], marks.Mark]:
    """sofagent's chains. They are not read while their files and keys are as the mark has them."""
    now = _stamp(places)
    with contextlib.suppress(*marks.UNUSABLE):
        if mark and mark["stamp"] == now and marks.is_recent(mark["whole_at"]):
            return [*map(unpacked, mark["chains"])], mark
    chains = list(_sofagent_chains(places, files))
    if any(flaw.kind == "unreadable" and flaw.at is None for chain in chains for flaw in chain.problems):
        return chains, {}
    return chains, {"stamp": now, "whole_at": time.time(), "chains": [*map(packed, chains)]}


def _sofagent_chains(places: Places, files: dict[Path, ChainFile]) -> Iterator[Chain]:
    keys, fingerprints = history_files.read_keys(places), tuple(local_fingerprints(places))
    for folder in places.data():
        # sofagent 1.1 wrote into the project. Anywhere else, a key means that records were signed.
        early = folder.origin == "project" or (folder.origin != "home" and not keys.signing)
        setting, before = Setting(keys, fingerprints, early), None
        live = history_files.history_file(folder)
        for path in (*history_files.archives(folder), live):
            name = say("sofagent's history") if path == live else say("An archive of sofagent's history")
            file = files.setdefault(
                path, ChainFile(path, name, history_files.anchor_file(path), path != live)
            )
            chain, before = file.check(setting, before), file.last
            if chain.problems or stamp(path):
                yield chain
        for path in history_files.decision_logs(folder):
            file = files.setdefault(path, ChainFile(path, say("sofagent's decision log")))
            yield file.check(setting._replace(may_be_early=False))


def _stamp(places: Places) -> str:
    histories = history_files.history_files(places)
    logs = [path for folder in places.data() for path in history_files.decision_logs(folder)]
    paths = *histories, *map(history_files.anchor_file, histories), *logs
    setting = history_files.read_keys(places), [*local_fingerprints(places)], places.data()
    return ledger.digest(repr(setting), [(str(path), stamp(path)) for path in paths])
