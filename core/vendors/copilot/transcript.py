"""Copilot CLI's transcripts: `session-state/<session>/events.jsonl`.

A subagent's records are in the same file, marked with its `agentId`. They count towards the session's cost,
and are no part of its story.
"""

import os
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.vendors.copilot.tools import call_started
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
    moment,
)

PATTERNS = ("session-state/*/events.jsonl",)
CUES = (b'"session.usage_record"', b'"session.start"')


def companions(paths: list[str]) -> list[str]:
    return []


def begin(path: str) -> Progress:
    return Progress(os.path.basename(os.path.dirname(path)))


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    data = inner(record, "data")
    if record.get("type") == "session.start":
        progress.folder = text(inner(data, "context"), "cwd") or ""
    if record.get("type") != "session.usage_record" or not (used := inner(data, "usage")):
        return
    read, written = count(used, "cacheReadTokens"), count(used, "cacheWriteTokens")
    fresh = max(0, count(used, "inputTokens") - read - written)
    tokens, model = Tokens(fresh, count(used, "outputTokens"), read, written), text(used, "model") or ""
    if "agentId" not in record and used.get("interactionType") in (None, "conversation-agent"):
        progress.model, progress.context = model or progress.model, sum(tokens)
        progress.window = count(used, "maxPromptTokens") or None
    at = moment(record)
    yield Usage(f"{record.get('id')} {at}", progress.session, at, model, tokens)


def happenings(record: Json) -> Iterator[Happening]:
    kind, data, at = (
        None if "agentId" in record else record.get("type"),
        inner(record, "data"),
        moment(record),
    )
    if kind in ("user.message", "assistant.message") and (words := text(data, "content")):
        # What Copilot itself tells the model, such as a skill's text, names its source.
        if kind == "assistant.message" or data.get("source") in (None, "user"):
            yield Said("", at, "prompt" if kind == "user.message" else "reply", words)
    elif kind in ("session.error", "abort"):
        yield Said("", at, "note", text(data, "message") or text(data, "reason") or "")
    elif kind == "tool.execution_start":
        yield Called(text(data, "toolCallId") or "", at, *call_started(data))
    elif kind == "tool.execution_complete":
        output = text(inner(data, "result"), "content") or text(inner(data, "error"), "message") or ""
        ok = data.get("success") is True and not inner(data, "shellExecution").get("exitCode")
        yield Returned(text(data, "toolCallId") or "", _without_status(output), ok)


def _without_status(output: str) -> str:
    """Copilot ends a command's output with a line of its own, which tells nothing if all went well."""
    before, _newline, last = output.rpartition("\n")
    return before if last.startswith("<shellId: ") and last.endswith(" exit code 0>") else output
