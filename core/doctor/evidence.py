"""The chains of evidence."""

from __future__ import annotations

from sofagent_tui.core.audit.chains.result import EMPTY, TAMPERED
from sofagent_tui.core.audit.chains.verify import status_word, verify_since
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.doctor.result import Fault, Found, unused
from sofagent_tui.core.doctor.stamps import stamps, store_files, store_stamp
from sofagent_tui.core.sofagent import history_files
from sofagent_tui.core.store.ledger import HEAD_FILE, KEY_FILE
from sofagent_tui.core.store.marks import Mark
from sofagent_tui.core.store.services import Services


def check_chains(services: Services, mark: Mark | None = None) -> Found:
    found, reached = verify_since(services, mark or {})
    if found.status == EMPTY:
        return unused(say("no record yet"))._replace(mark=reached)
    broken = say("Keep a copy of the file, and find out what changed it. 'sofagent-tui verify' lists it all.")
    in_doubt = say("Put back any key or file that is missing. 'sofagent-tui verify' lists it all.")
    faults: list[Fault] = []
    notes: list[str] = []
    for chain in found.chains:
        for flaw in chain.problems:
            tampered = flaw.status == TAMPERED
            faults.append(
                Fault("fail" if tampered else "warn", chain.file, flaw.text, broken if tampered else in_doubt)
            )
        notes.append(
            say(
                "{name}: {status}, {count} ({file})",
                name=chain.name,
                status=status_word(chain.status),
                count=say("{n:,} {n:record|records}", n=chain.records),
                file=services.places.short(chain.file),
            )
        )
        notes += [chain.note] if chain.note else []
    records = sum(chain.records for chain in found.chains)
    return Found(say("intact, with {n:,} {n:record|records}", n=records), faults, notes, mark=reached)


def _sofagent_files(services: Services) -> list[str]:
    histories = history_files.history_files(services.places)
    logs = [path for folder in services.places.data() for path in history_files.decision_logs(folder)]
    return list(map(str, (*histories, *map(history_files.anchor_file, histories), *logs)))


def chain_files(services: Services) -> list[str]:
    return [*_sofagent_files(services), *store_files(services)]


def chains_stamp(services: Services) -> object:
    keys = [*history_files.signing_key_files(services.places), history_files.data_key_file(services.places)]
    ledger_files = map(services.home.path, (KEY_FILE, HEAD_FILE))
    return stamps([*_sofagent_files(services), *keys, *ledger_files]), store_stamp(services)
