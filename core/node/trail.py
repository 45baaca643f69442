"""Works out what belongs with a session, a call, a report, a task or a notice."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from sofagent_tui.core.audit.reports.coverage import stand_in
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.audit.trail.makers import Maker, Makers
from sofagent_tui.core.audit.trail.work import commits_of, work_since
from sofagent_tui.core.calls import records
from sofagent_tui.core.calls.periods import USUAL_CALL
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.logs.entries import SourceKind, Spot, TimelineEntry
from sofagent_tui.core.logs.nearby import around
from sofagent_tui.core.node.links import Link, LinkKind, Subject
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.sessions.story.pages import prompt_before
from sofagent_tui.core.store.services import Services

_WRITTEN: dict[SourceKind, LinkKind] = {"tasks": "task", "notices": "notice", "own": "notice"}
_ALL: dict[SourceKind, LinkKind] = {"audits": "report", "calls": "call", **_WRITTEN}
_MOST_GUESSES = 3
"""So many records of each kind are offered for being close in time."""
_LONGEST_TITLE = 400


def links_of(services: Services, subject: Subject) -> list[Link]:
    """What belongs with a subject. The sure links come first."""
    store, found = services.store, []
    if subject.session:
        row = rows.find(store, subject.session)
        made = _made(services, row.project or row.workspace, row.first_seen, row.last_seen)
        found = [link for maker, link in made if maker.session_id == row.id][::-1]
    elif subject.call:
        record = records.get(store, subject.call)
        end = record.ended_at or record.decided_at or record.asked_at
        made = _made(services, record.project or record.workspace, record.asked_at, end)
        found = [*_behind(services, Maker(record, False)), *(x for m, x in made if m.record.id == record.id)]
        found += _nearby(services, record.asked_at, _WRITTEN, Subject(text=record.id))
    elif report := subject.report:
        found = [_report_link(services, report)] if subject.spot else []
        found += origin_of(services, report)
        names = Subject(title=report.title, text=f"{report.id} {report.commit or ''}")
        found += _nearby(services, report.time, _WRITTEN, names) if report.time else []
    elif subject.spot:
        found = _nearby(services, subject.spot.order, _ALL, subject)
    return sorted(found, key=lambda link: link.guess)


def origin_of(services: Services, report: Report) -> list[Link]:
    """The session, the prompt and the call behind each commit that a report is about."""
    here = str(services.places.repo)
    folder = next(filter(os.path.isdir, filter(None, (report.repository, report.project))), here)
    makers = Makers(services.store, report.project or project_of(folder))
    attempt = makers.of_attempt(report)
    found = [attempt] if attempt else [makers.of_commit(commit) for commit in commits_of(folder, report)]
    links = (
        link
        for maker in found
        if maker
        for link in (*_behind(services, maker), _call_link(maker.record, maker.guess))
    )
    # Of two links to the same thing, the sure one stays.
    once: dict[tuple[str, str, str], Link] = {}
    for link in sorted(links, key=lambda link: link.guess):
        once.setdefault((link.kind, link.id, link.step), link)
    return list(once.values())


def _behind(services: Services, maker: Maker) -> Iterator[Link]:
    """A call's session and its prompt. Without a transcript, only the session's first prompt is known."""
    record, call = maker.record, maker.record.call
    if row := rows.get(services.store, call.vendor, call.session or record.workspace):
        yield Link(
            "session", f"{row.name} {_line(row.task or '')}".strip(), row.first_seen, maker.guess, row.id
        )
        if prompt := prompt_before(services, row.id, record.asked_at):
            yield Link("prompt", _line(prompt.text), prompt.at, maker.guess, row.id, prompt.key)


def _made(services: Services, folder: str, since: float, until: float) -> Iterator[tuple[Maker, Link]]:
    """The commits that calls made in a project in a period, and those that its hook stopped, oldest first."""
    project, first, last = project_of(folder), since - 1, until + USUAL_CALL
    work, makers = work_since(services, project, first), Makers(services.store, project)
    found = []
    for commit, checkout, report in work.commits:
        during = first <= commit.authored <= last or commit.time <= last
        if during and (maker := makers.of_commit(commit)):
            shown = report or stand_in(commit)._replace(repository=checkout)
            title = f"{commit.sha[:7]} {_line(commit.title)}"
            found.append(
                (
                    maker,
                    _report_link(services, shown, maker.guess)._replace(
                        kind="commit", title=title, at=commit.time
                    ),
                )
            )
    for report in work.loose:
        if (report.time or 0) <= last and (maker := makers.of_attempt(report)):
            found.append((maker, _report_link(services, report, maker.guess)))
    yield from sorted(found, key=lambda pair: pair[1].at or 0)


def _nearby(
    services: Services, moment: float, kinds: dict[SourceKind, LinkKind], subject: Subject
) -> list[Link]:
    """The records close to a moment that name what the subject names, and the nearest of the others."""
    names, guesses, found = _hashes(subject.text), dict.fromkeys(kinds.values(), 0), []
    for source, entry in sorted(
        around(services, moment, kinds), key=lambda pair: abs(pair[1].order - moment)
    ):
        if entry.gist is None or (subject.spot and entry.key == subject.spot[:2]):
            continue
        kind, gist, report = kinds[source], entry.gist, entry.gist.report
        own = f"{report.id} {report.commit or ''}" if report else gist.call or entry.text
        # A task and an audit that have one title are about the same work.
        titled = kind in ("task", "report") and bool(gist.title) and gist.title == subject.title
        guess = not (titled or names & _hashes(own))
        guesses[kind] += guess
        if not guess or guesses[kind] <= _MOST_GUESSES:
            found.append(_entry_link(services, kind, entry, guess))
    return found


def _hashes(text: str) -> set[str]:
    """The starts of what looks like the id of a call, a report or a commit. A plain number may be a date."""
    words = re.findall(r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])", text)
    return {word[:7] for word in words if not word.isdecimal() or len(word) in (12, 40)}


def _entry_link(services: Services, kind: LinkKind, entry: TimelineEntry, guess: bool) -> Link:
    assert entry.gist
    if entry.gist.report:
        return _report_link(services, entry.gist.report, guess)
    return Link(kind, entry.gist.headline, entry.gist.time, guess, entry.gist.call or "", spot=entry.spot)


def _call_link(record: records.Record, guess: bool) -> Link:
    spot = Spot("calls", record.seq, record.asked_at)
    return Link("call", f"{record.call.tool}  {record.summary}", record.asked_at, guess, record.id, spot=spot)


def _report_link(services: Services, report: Report, guess: bool = False) -> Link:
    project = report.project
    other = project and project != project_of(str(services.places.repo)) and os.path.isdir(project)
    return Link("report", report.title, report.time, guess, report=report, folder=project if other else None)


def _line(text: str) -> str:
    return " ".join(text[:_LONGEST_TITLE].split())
