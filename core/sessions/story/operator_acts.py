"""What the operator did to a session, as steps of its story: messages, stops, resumes and undos.

They come from the ledger, as a transcript does not show what a hook told the agent.
"""

import json
from collections.abc import Iterable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.sessions.messages import worded
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.sessions.story.steps import Step
from sofagent_tui.core.store import Store

_ENTRIES = """
    SELECT seq, at, kind, who, body FROM ledger
    WHERE kind IN ('session.message', 'session.stopped', 'session.resumed') AND subject = ?
    OR kind = 'checkpoint.undone' AND subject IN (SELECT id FROM checkpoints WHERE vendor = ? AND session = ?)
    ORDER BY at, seq"""
_ECHOED_WITHIN = 30
"""Seconds within which a message that wakes an agent stands in its transcript as a prompt."""


class OperatorActs:
    def __init__(self, store: Store, row: Row | None) -> None:
        self._entries = store.rows(_ENTRIES, (row.id, row.vendor, row.vendor_id)) if row else []

    def steps(self, since: float, until: float, shown: Iterable[Step]) -> list[Step]:
        """Those of a span of time, oldest first, without a message that is already `shown` as a prompt."""
        prompts = [(step.at or 0, step.text) for step in shown if step.kind == "prompt"]
        found = []
        for seq, at, kind, who, body in self._entries:
            if since <= at < until:
                fields = json.loads(body)
                echoes = fields.get("text"), worded({0: str(fields.get("text"))})
                if not any(0 <= then - at < _ECHOED_WITHIN and words in echoes for then, words in prompts):
                    found.append(Step(f"ledger {seq}", at, "note", _sentence(kind, who, fields)))
        return found


def _sentence(kind: str, who: str, fields: dict[str, object]) -> str:
    if kind == "session.message":
        return say("{who} sent a message: {text}", who=who, text=fields["text"])
    if kind == "session.stopped":
        return say("{who} stopped the session.", who=who)
    if kind == "session.resumed":
        return say("{who} resumed the session.", who=who)
    return say("{who} put {n} {n:file|files} back.", who=who, n=fields["files"])
