"""What became of one session's calls, without their arguments, which may be large."""

from typing import NamedTuple

from sofagent_tui.core.base.i18n import unpack
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import CallState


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

    @property
    def why(self) -> str:
        """The operator's note, or else the policy's reason."""
        return unpack(self.packed_why)


def of_session(store: Store, vendor: str, session: str | None, workspace: str) -> list[Decided]:
    """Oldest first. Callers that name no session count as one for each workspace."""
    rows = store.rows(
        "SELECT id, vendor_id, subagent, tool, summary, asked_at, state, outcome, COALESCE(note, reason)"
        " FROM calls INDEXED BY calls_by_session WHERE vendor = ?1 AND session IS ?2"
        " AND (?2 IS NOT NULL OR workspace = ?3) ORDER BY seq",
        (vendor, session and storable(session), storable(workspace)),
    )
    return [Decided(*row) for row in rows]
