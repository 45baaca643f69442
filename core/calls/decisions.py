"""What became of one session's calls, with arguments only where they were edited, as they may be large."""

import json
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import unpack
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import CallState


class Edit(NamedTuple):
    """The arguments that the agent sent, and those that the operator put in their place. Both are masked."""

    asked: dict[str, Any]
    approved: dict[str, Any]


class Decided(NamedTuple):
    id: str
    vendor_id: str | None
    subagent: str | None
    tool: str
    summary: str
    asked_at: float
    state: CallState
    outcome: str | None
    packed_why: str
    edit: Edit | None

    @property
    def why(self) -> str:
        """The operator's note, or else the policy's reason."""
        return unpack(self.packed_why)


def of_session(store: Store, vendor: str, session: str | None, workspace: str) -> list[Decided]:
    """Oldest first. Callers that name no session count as one for each workspace."""
    rows = store.rows(
        "SELECT id, vendor_id, subagent, tool, summary, asked_at, state, outcome, COALESCE(note, reason),"
        " CASE WHEN edited IS NOT NULL THEN input END, edited"
        " FROM calls INDEXED BY calls_by_session WHERE vendor = ?1 AND session IS ?2"
        " AND (?2 IS NOT NULL OR workspace = ?3) ORDER BY seq",
        (vendor, session and storable(session), storable(workspace)),
    )
    return [
        Decided._make((*row, Edit(json.loads(asked), json.loads(edited)) if edited else None))
        for *row, asked, edited in rows
    ]
