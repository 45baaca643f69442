"""What sessions have used, from their transcripts: model, tokens, cost, context and subagents."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.usage.files import File, every_transcript, with_companions
from sofagent_tui.core.usage.index import Index, opened
from sofagent_tui.core.usage.indexing import catch_up
from sofagent_tui.core.usage.prices import OwnPrices, read_prices
from sofagent_tui.core.usage.sums import Spent, add_up
from sofagent_tui.core.vendors.transcript import reader_of


class Source(NamedTuple):
    """A session, and its transcript's path if a hook has named one."""

    vendor: str
    session: str
    transcript: str | None


class Subagent(NamedTuple):
    id: str
    """The vendor's id for it."""
    description: str
    working: bool
    """Its transcript shows no end yet. That also holds for one that was killed."""


class Spending(NamedTuple):
    spent: Spent | None = None
    """With its subagents. None while that is not known: see `reading` and `problem`."""
    model: str | None = None
    context: int | None = None
    """The tokens that its conversation fills now."""
    window: int | None = None
    """How many it may fill."""
    subagents: tuple[Subagent, ...] = ()
    reading: bool = False
    """Its transcripts are not read to their end, so ask again."""
    problem: str | None = None

    @property
    def context_share(self) -> float | None:
        """How full its context is, from 0 to 1."""
        return min(1, self.context / self.window) if self.context and self.window else None


def spending(services: Services, sources: Sequence[Source], seconds: float | None = None) -> list[Spending]:
    """The figures of each session. Faults are reported in them, and not raised.

    Transcripts are read for about `seconds` at most. With 0, the answer comes from the index alone.
    """
    found = locate(sources, str(services.places.user_home))
    if not any(found):
        return [Spending(problem=why_none(source)) for source in sources]
    prices, _problems = own_prices(services)
    try:
        with opened(services.store) as index:
            outcome = catch_up(index, with_companions([file for file in found if file]), seconds=seconds)
            faults = {problem.file: problem.text for problem in outcome.problems}
            return [
                _figures(index, file, prices, outcome.unread)._replace(problem=faults.get(file.path))
                if file
                else Spending(problem=why_none(source))
                for source, file in zip(sources, found, strict=True)
            ]
    except EXPECTED as error:
        return [Spending(problem=problem_of(services.home.folder, error).text)] * len(sources)


def own_prices(services: Services) -> tuple[OwnPrices, list[Problem]]:
    """The prices in the settings. While those are broken, list prices hold."""
    try:
        return read_prices(services.settings()), []
    except EXPECTED as error:
        return {}, [problem_of(services.home.settings, error)]


def locate(sources: Iterable[Source], user_home: str) -> list[File | None]:
    """Each session's transcript. One that no hook has named, or that has moved, is looked for by its name."""
    listed: dict[str, list[File]] = {}
    found: list[File | None] = []
    for vendor, session, path in sources:
        if not reader_of(vendor):
            found.append(None)
        # A session in a database is named as if it lay inside that file.
        elif path and (os.path.exists(path) or os.path.isfile(os.path.dirname(path))):
            found.append(File(vendor, os.path.realpath(path)))
        else:
            if vendor not in listed:
                listed[vendor] = sorted(every_transcript(user_home, [vendor]), reverse=True)
            files = (f"{name}.{kind}" for name in _names(session) for kind in ("jsonl", "json"))
            endings = (f"/{session}", *files)
            found.append(next((file for file in listed[vendor] if file.path.endswith(endings)), None))
    return found


def _names(session: str) -> tuple[str, ...]:
    """How the name of a session's file may end: in its id, or in the first eight characters of that."""
    return f"/{session}", f"-{session}", f"-{session[:8]}"


def why_none(source: Source) -> str:
    """Why a session has no transcript."""
    if not reader_of(source.vendor):
        return say("The transcripts of {vendor} are not read.", vendor=source.vendor)
    if source.transcript:
        return say("The transcript is missing: {path}", path=source.transcript)
    return say("No transcript was found.")


def _figures(index: Index, file: File, prices: OwnPrices, unread: set[str]) -> Spending:
    session = index.session_in(file.path)
    files = dict(index.progress_of(file.vendor, session)) if session is not None else {}
    reading = not unread.isdisjoint((file.path, *files))
    if session is None or file.path not in files:
        return Spending(reading=reading)
    own = next((each for each in reversed(files.values()) if not each.subagent), files[file.path])
    card = index.card(own.model) if own.model and not own.window else None
    return Spending(
        add_up(index.totals(session=(file.vendor, session)), prices),
        own.model or None,
        own.context,
        own.window or (card.window if card else None),
        tuple(
            Subagent(each.subagent, each.description, each.working)
            for each in files.values()
            if each.subagent
        ),
        reading,
    )
