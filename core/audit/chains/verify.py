"""Checks every chain of evidence: sofagent's histories and decision logs, and our ledger."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.audit.chains.ledger_chain import check_ledger
from sofagent_tui.core.audit.chains.result import Chain, status_word, worst
from sofagent_tui.core.audit.chains.sofagent_chain import ChainFile
from sofagent_tui.core.audit.chains.walk import Setting
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.sofagent import history_files
from sofagent_tui.core.sofagent.formulas import local_fingerprints
from sofagent_tui.core.store import ledger
from sofagent_tui.core.store.services import Services

__all__ = ["Verification", "status_word", "verify", "verify_poll"]
_QUICK_SECONDS, _REST = 0.05, 20
"""A ledger that takes longer to check is left alone for so many times as long, since every call of an agent
changes the store."""


class Verification(NamedTuple):
    chains: list[Chain]

    @property
    def status(self) -> str:
        return worst(chain.status for chain in self.chains)

    def as_json(self) -> dict[str, object]:
        return {"status": self.status, "chains": [chain.as_json() for chain in self.chains]}


def verify(services: Services) -> Verification:
    return Verification([*_sofagent_chains(services.places, {}), check_ledger(services.store)])


def verify_poll(services: Services) -> Poll[Verification]:
    places, store = services.places, services.store
    files: dict[Path, ChainFile] = {}
    stamps: dict[str, object] = {}
    chains: dict[str, list[Chain]] = {}
    not_before = 0.0

    def poll() -> Verification | None:
        nonlocal not_before
        before = dict(chains)
        if stamps.get("sofagent") != (now := _stamp(places)):
            chains["sofagent"], stamps["sofagent"] = list(_sofagent_chains(places, files)), now
        own = store.path, f"{store.path}-wal", *map(store.home.path, (ledger.KEY_FILE, ledger.HEAD_FILE))
        if stamps.get("ledger") != (now := [*map(stamp, own)]) and time.monotonic() >= not_before:
            began = time.thread_time()
            chains["ledger"], stamps["ledger"] = [check_ledger(store)], now
            if (took := time.thread_time() - began) > _QUICK_SECONDS:
                not_before = time.monotonic() + _REST * took
        return None if chains == before else Verification(chains["sofagent"] + chains["ledger"])

    return poll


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


def _stamp(places: Places) -> object:
    histories = history_files.history_files(places)
    logs = [path for folder in places.data() for path in history_files.decision_logs(folder)]
    paths = *histories, *map(history_files.anchor_file, histories), *logs
    return history_files.read_keys(places), [(path, stamp(path)) for path in paths]
