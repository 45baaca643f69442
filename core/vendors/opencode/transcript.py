"""OpenCode's sessions: the tables `session`, `message` and `part` of `opencode.db`.

A subagent has a session of its own. A fork starts with copies of messages, which are older than itself and
have been paid for already.
"""

import contextlib
import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.database import Queries, opened
from sofagent_tui.core.vendors.transcript import (
    Called,
    Happening,
    Json,
    Progress,
    Returned,
    Said,
    Tokens,
    Usage,
    count,
    plausible_time,
)

PATTERNS = ("opencode*.db",)
CUES = ()
QUERIES = Queries(
    sessions="SELECT id FROM session",
    state="""
        SELECT max(time_updated, coalesce(latest, 0)) / 1000.0, messages, (
            SELECT max(time_updated) FROM (
                SELECT time_updated FROM part WHERE session_id = :session ORDER BY rowid DESC LIMIT 20))
        FROM session, (
            SELECT max(time_updated) AS latest, count(*) AS messages FROM message WHERE session_id = :session)
        WHERE id = :session""",
    replies="""
        SELECT message.time_updated AS position, message.id, message.time_created AS created, data
        FROM message JOIN session ON session.id = session_id
        WHERE session_id = :session AND position >= :start AND created >= session.time_created
        ORDER BY created, message.id""",
    steps="""
        SELECT part.rowid AS position, part.id, part.time_created AS created, part.data,
            iif(json_valid(message.data), json_extract(message.data, '$.role'), NULL) AS role
        FROM part JOIN message ON message.id = message_id
        WHERE part.session_id = :session AND position >= :start AND position < :end""",
)
_DESCENDANTS = """
    WITH RECURSIVE family (id) AS (
        SELECT :session UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
    SELECT id FROM family"""
_ANCESTORS = """
    WITH RECURSIVE family (id) AS (
        SELECT :session UNION SELECT parent_id FROM session JOIN family USING (id))
    SELECT id, parent_id, directory, title FROM session JOIN family USING (id)"""


def companions(paths: list[str]) -> Iterator[str]:
    for file in {os.path.dirname(path) for path in paths}:
        with contextlib.suppress(*EXPECTED), opened(file) as database:
            for session in (name for folder, name in map(os.path.split, paths) if folder == file):
                yield from (f"{file}/{row['id']}" for row in database.rows(_DESCENDANTS, session=session))


def begin(path: str) -> Progress:
    file, session = os.path.split(path)
    with opened(file) as database:
        family = {row["id"]: dict(row) for row in database.rows(_ANCESTORS, session=session)}
    root = next((key for key, each in family.items() if each["parent_id"] not in family), session)
    own = family.get(session, {})
    progress = Progress(root, folder=text(own, "directory") or "")
    if root != session:
        progress.subagent = session
        progress.description = re.sub(r" \(@\S+ subagent\)$", "", text(own, "title") or "")
    return progress


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    if record.get("role") != "assistant":
        return
    progress.working = record.get("finish") in (None, "tool-calls", "unknown") and not record.get("error")
    used = inner(record, "tokens")
    output, cache = count(used, "output") + count(used, "reasoning"), inner(used, "cache")
    tokens = Tokens(count(used, "input"), output, count(cache, "read"), count(cache, "write"))
    if any(tokens):
        progress.model, progress.context = text(record, "modelID") or "", sum(tokens)
        yield Usage(record["id"], progress.session, _created(record), progress.model, tokens)


def happenings(record: Json) -> Iterator[Happening]:
    at = _created(record)
    if record.get("type") == "text" and not record.get("synthetic"):
        words = text(record, "text") or ""
        yield Said(record["id"], at, "prompt" if record["role"] == "user" else "reply", words)
    elif record.get("type") == "tool":
        key, state = text(record, "callID") or record["id"], inner(record, "state")
        yield Called(key, at, text(record, "tool") or "?", inner(state, "input"))
        if state.get("status") in ("completed", "error"):
            # A command that fails is still `completed`.
            ok = state["status"] == "completed" and inner(state, "metadata").get("exit", 0) == 0
            yield Returned(key, text(state, "output") or text(state, "error") or "", ok)


def _created(record: Json) -> float | None:
    return plausible_time(record["created"] / 1000) if isinstance(record["created"], int) else None
