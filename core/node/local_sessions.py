"""The part of this machine's node that lists and steers sessions. It loads what it needs at first use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from sofagent_tui.core.env.home import operator
from sofagent_tui.core.sessions import rows
from sofagent_tui.core.store.services import Services

if TYPE_CHECKING:
    from sofagent_tui.core.node.sessions import Figures, Sent, Session, Spending, Status


class LocalSessions(ABC):
    """`Node` says what each method does."""

    @property
    @abstractmethod
    def _services(self) -> Services: ...

    def sessions(self, everything: bool = False, figures: Figures = "none") -> list[Session]:
        from sofagent_tui.core.sessions.listing import describe

        store, now = self._services.store, self._services.clock()
        return describe(self._services, rows.latest(store, 0 if everything else now - rows.RECENT), figures)

    def session(self, session_id: str, figures: Figures = "none") -> Session:
        from sofagent_tui.core.sessions.listing import describe

        return describe(self._services, [self._row(session_id)], figures)[0]

    def spending(self) -> dict[str, Spending]:
        from sofagent_tui.core.sessions.listing import spending_of

        found = rows.latest(self._services.store, self._services.clock() - rows.RECENT)
        return dict(zip((row.id for row in found), spending_of(self._services, found, "quick"), strict=True))

    def sessions_revision(self) -> str:
        from sofagent_tui.core.sessions.listing import revision

        return revision(self._services.store, self._services.clock())

    def status(self) -> Status:
        from sofagent_tui.core.sessions.status import read_status

        return read_status(self._services.store, self._services.clock())

    def say(self, session_id: str, text: str) -> Sent:
        from sofagent_tui.core.sessions.talking import send

        return send(self._services.store, self._row(session_id), text, operator(), self._services.clock())

    def answer_question(self, session_id: str, answers: list[str], since: float | None = None) -> None:
        from sofagent_tui.core.sessions.talking import answer

        answer(
            self._services.store, self._row(session_id), answers, since, operator(), self._services.clock()
        )

    def stop_session(self, session_id: str) -> int:
        from sofagent_tui.core.gate.stopping import stop

        return stop(self._services.store, self._row(session_id), operator(), self._services.clock())

    def resume_session(self, session_id: str) -> bool:
        from sofagent_tui.core.gate.stopping import resume

        return resume(self._services.store, self._row(session_id), operator(), self._services.clock())

    def mark_seen(self, session_id: str, since: float | None = None) -> None:
        from sofagent_tui.core.sessions.turns import change

        change(self._services.store, self._row(session_id), {"seen_at": since or self._services.clock()})

    def jump(self, session_id: str) -> str | None:
        from sofagent_tui.core.sessions.terminal import jump

        return jump(self._row(session_id))

    def _row(self, session_id: str) -> rows.Row:
        return rows.find(self._services.store, session_id)
