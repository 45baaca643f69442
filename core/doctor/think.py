"""think.md: its size, its stale lessons and its secrets."""

from __future__ import annotations

from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.times import HOUR
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.lessons import NAME, think_folders
from sofagent_tui.core.think.memory import Memory, load_memory, secret_problems


def check_size(services: Services) -> Found:
    if not think_files(services):
        return unused(say("no think.md"))
    memory = load_memory(services)
    # A broken store and broken settings have checks of their own.
    elsewhere = (services.store.path, services.home.settings)
    faults = [fault_of(p, say("Mend the file.")) for p in memory.problems if p.file not in elsewhere]
    fix = say("Retire or shorten lessons, or raise 'think.token_budget' in the settings.")
    for file in (file for file in memory.files if file.tokens > memory.budget):
        message = say(
            "about {n:,} tokens, over the budget of {budget:,}", n=file.tokens, budget=memory.budget
        )
        faults.append(Fault("warn", str(file.path), message, fix))
    most = max((file.tokens for file in memory.files), default=0)
    return Found(say("about {n:,} of {budget:,} tokens", n=most, budget=memory.budget), faults)


def check_stale(services: Services) -> Found:
    def faults(memory: Memory) -> list[Fault]:
        found = []
        for lesson in memory.in_state("stale"):
            file, entry, _clause = lesson.sightings[-1]
            message = say("not seen for {n:,} days: {lesson}", n=lesson.idle_days, lesson=lesson.text[:200])
            fix = say("Confirm it, or run 'sofagent-tui think retire {id}'.", id=lesson.id)
            found.append(Fault("warn", str(file.path), message, fix, entry.line))
        return found

    return _of_every_file(services, say("no lesson is stale"), faults)


def check_secrets(services: Services) -> Found:
    fix = say("Edit it out of the file, and replace the secret wherever it is used.")
    return _of_every_file(
        services, say("none found"), lambda memory: [fault_of(p, fix) for p in secret_problems(memory)]
    )


def _of_every_file(services: Services, well: str, faults: Callable[[Memory], list[Fault]]) -> Found:
    if not (files := think_files(services)):
        return unused(say("no think.md"))
    memory = load_memory(services)
    for file in sorted(set(files) - {str(file.path) for file in memory.files}):
        why = next((p.message for p in memory.problems if p.file == file), say("it could not be read"))
        raise FileError(file, why)
    return Found(well, faults(memory))


def think_files(services: Services) -> list[str]:
    return [str(folder.path / NAME) for folder in think_folders(services.places)]


def think_stamp(services: Services) -> object:
    # Lessons go stale with time alone.
    return stamps([*think_files(services), services.home.settings]), services.clock() // HOUR
