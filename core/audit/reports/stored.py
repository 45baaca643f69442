"""Our own reports in the store. The ledger vouches for each by its digest."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence

from sofagent_tui.core.audit.reports.report import Finding, Report, Unchecked, Waived
from sofagent_tui.core.base.i18n import pack, say, unpack
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.store import Store, ledger, storable
from sofagent_tui.core.store.ledger_reading import no_entry_about

SAVED = "report.saved"
COLUMNS = "id", "at", "repository", "body"
MOST_PATHS = 1000
_DAMAGE = ValueError, TypeError, LookupError, AttributeError


def save_report(store: Store, report: Report, who: str) -> Report:
    """Returns the report as it was stored: with its id, and with secrets masked."""
    report = report._replace(project=report.repository and project_of(report.repository))
    report_id, body = os.urandom(6).hex(), _body(report)
    row = report_id, float(report.time or 0), storable(report.repository or ""), body
    with store.writing() as db:
        db.execute("INSERT INTO reports (id, at, repository, body) VALUES (?, ?, ?, ?)", row)
        ledger.append(store, row[1], SAVED, report_id, who, {"digest": ledger.digest(*row)})
    return _report(report_id, body)


def select(
    store: Store, where: str = "1", values: Sequence[object] = (), limit: int = -1
) -> tuple[list[Report], list[Problem]]:
    """The newest `limit` reports that match, oldest first. `where` is our own SQL, never outside text."""
    sql = f"SELECT id, body FROM reports WHERE {where} ORDER BY seq DESC LIMIT ?"
    reports, problems = [], []
    for row in reversed(store.rows(sql, (*values, limit))):
        try:
            reports.append(_report(row["id"], row["body"]))
        except _DAMAGE:
            problems.append(_damaged(store, row))
    # The first release stored no project.
    older = {r.repository for r in reports if not r.project}
    projects = {folder: project_of(folder) for folder in older if folder}
    placed = [
        r._replace(project=projects[r.repository]) if r.repository in projects and not r.project else r
        for r in reports
    ]
    return placed, problems


def numbered(store: Store, first: int, end: int) -> Iterator[tuple[int, Report]]:
    """The reports whose `seq` is from `first` up to, but not including, `end`, without damaged ones."""
    for seq, report_id, body in store.rows(
        "SELECT seq, id, body FROM reports WHERE seq >= ? AND seq < ? ORDER BY seq", (first, end)
    ):
        try:
            yield seq, _report(report_id, body)
        except _DAMAGE:
            continue


def last_seq(store: Store) -> int:
    """Grows with each report that is stored."""
    return int(store.value("SELECT MAX(seq) FROM reports") or 0)


def repositories(store: Store) -> list[tuple[str, str | None, float]]:
    """Each checkout that has a report, with the project and the time that its latest gives."""
    sql = (
        "SELECT repository, CASE WHEN json_valid(body) THEN json_extract(body, '$.project') END, at"
        " FROM reports WHERE seq IN (SELECT max(seq) FROM reports WHERE repository != '' GROUP BY repository)"
    )
    return [(folder, project, at) for folder, project, at in store.rows(sql)]


def report_row(store: Store, report_id: str) -> sqlite3.Row | None:
    """The columns of a report that its ledger entry covers."""
    return next(
        iter(store.rows(f"SELECT {', '.join(COLUMNS)} FROM reports WHERE id = ?", (report_id,))), None
    )


def reports_without_entry(store: Store, after: int) -> list[str]:
    """The ids of the reports after a number whose saving is not in the ledger."""
    sql = f"SELECT id FROM reports WHERE seq > ? AND {no_entry_about('reports.id', [SAVED])}"
    return [str(row["id"]) for row in store.rows(sql, (after, SAVED))]


def _damaged(store: Store, row: sqlite3.Row) -> Problem:
    return Problem(store.path, say("the stored report {id} is damaged", id=row["id"]), None, "fail")


def _body(report: Report) -> str:
    findings = [
        {
            **finding._asdict(),
            "message": pack(finding.message, mask),
            "waived": finding.waived
            and finding.waived._replace(reason=mask(finding.waived.reason))._asdict(),
        }
        for finding in report.findings
    ]
    fields = {
        **report._asdict(),
        "task": report.task and mask(report.task),
        "message": report.message and mask(report.message),
        "findings": findings,
        "unchecked": [(rule, pack(why, mask)) for rule, why in report.unchecked],
        "paths": report.paths[:MOST_PATHS],
    }
    del fields["id"]
    return json.dumps({"version": 1, **fields}, separators=(",", ":"))


def _report(report_id: str, body: str) -> Report:
    fields = json.loads(body)
    findings = (
        Finding(
            **{name: found[name] for name in ("rule", "level", "file", "line")},
            message=unpack(found["message"]),
            waived=found["waived"] and Waived(**found["waived"]),
            fingerprint=found.get("fingerprint", ""),
        )
        for found in fields["findings"]
    )
    decoded = {
        "id": report_id,
        "findings": tuple(findings),
        "unchecked": tuple(Unchecked(rule, unpack(why)) for rule, why in fields["unchecked"]),
        "checked": tuple(fields["checked"]),
        "paths": tuple(fields["paths"]),
    }
    return Report(**{name: value for name, value in (fields | decoded).items() if name in Report._fields})
