"""Steering Claude Code. No event follows an Esc, but `sessions/<pid>.json` and the transcript show it."""

import contextlib
import json
import os
from typing import Any

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.vendors.call import Answer, Event, Reply
from sofagent_tui.core.vendors.claude.adapter import reply
from sofagent_tui.core.vendors.payloads import questions
from sofagent_tui.core.vendors.steering import Glance, Known, Steering, entries_since, with_turn_ended

_INTERRUPTED = "[Request interrupted by user"


class ClaudeSteering(Steering):
    carriers = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop")
    wakes = "hook"

    def ending_turn(self, event: Event, denial: Reply, reason: str) -> Reply | None:
        return with_turn_ended(denial, reason) if event.name == "PreToolUse" else None

    def may_wait(self) -> bool:
        # `claude -p` does not exit while a hook of its runs in the background.
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def answered(self, payload: dict[str, Any], answers: list[str]) -> Reply:
        arguments = inner(payload, "tool_input")
        asked = (question.text for question in questions(arguments).questions)
        edit = {**arguments, "answers": dict(zip(asked, answers, strict=True))}
        return reply("PermissionRequest", Answer("allow", "Answered by the operator", edit))

    def watched(self, known: Known) -> list[str]:
        return [known.transcript, _status_file(known)]

    def glance(self, known: Known) -> Glance | None:
        status, since = _status(known)
        if since > known.changed_at and status == "idle":
            return Glance("interrupted", since)
        if since > known.changed_at and status == "busy" and known.asking:
            return Glance("working", since)
        return None if status else _last_word(known)


def _status_file(known: Known) -> str:
    """It lies beside `projects`, wherever the user has put Claude's folder."""
    return os.path.normpath(f"{known.transcript}/../../../sessions/{known.pid}.json")


def _status(known: Known) -> tuple[str | None, float]:
    """`busy`, `waiting` or `idle`, and since when."""
    with contextlib.suppress(*EXPECTED, ValueError, OverflowError):
        file = _status_file(known)
        found = parse_object(read_bytes(file, MB), file) if known.transcript else {}
        since = found.get("statusUpdatedAt")
        if found.get("sessionId") == known.session and isinstance(since, int | float):
            return text(found, "status"), since / 1000
    return None, 0


def _last_word(known: Known) -> Glance | None:
    for at, entry in entries_since(known.transcript, known.last_seen):
        if entry.get("isApiErrorMessage"):
            return Glance("failed", at)
        if entry.get("type") in ("user", "assistant"):
            said = json.dumps(inner(entry, "message").get("content"))
            interrupted = entry["type"] == "user" and _INTERRUPTED in said[:60]
            return Glance("interrupted", at) if interrupted else None
    return None


STEERING = ClaudeSteering()
