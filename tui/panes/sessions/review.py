"""The review of a session's work: its turns, the files of one, and the diff of one of those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.review import ChangedFile, FileDiff, Report, Review, change_word
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.undo import Wish
from sofagent_tui.core.node.values import key_of
from sofagent_tui.tui.loading import Loader
from sofagent_tui.tui.panes.audit.detail import report_summary, verdict_mark
from sofagent_tui.tui.panes.long_page import LongPage
from sofagent_tui.tui.panes.sessions.facts import line_counts
from sofagent_tui.tui.panes.sessions.rows import title_of
from sofagent_tui.tui.panes.sessions.turns import Work, work_of
from sofagent_tui.widgets.blocks import Block, Indented
from sofagent_tui.widgets.diff import diff_line
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_CHANGE_TONES = {"added": "ok", "changed": "warn", "removed": "bad"}


class ReviewView(Widget):
    DEFAULT_CSS = """
    ReviewView #turns { height: auto; max-height: 50%; }
    .-narrow ReviewView > .main { layout: horizontal; height: 7; }
    .-narrow ReviewView #turns { height: 1fr; max-height: 100%; }
    """
    SCOPED_CSS = False

    def __init__(self, panel: Panel) -> None:
        self.turns = RecordList[Work](
            "",
            (Column(most=14), Column(most=11, right=True), Column()),
            self._turn_cells,
            lambda work: work.span,
            on_select=self._turn_moved,
            id="turns",
        )
        self.files = RecordList[ChangedFile](
            say("Files"),
            (Column(most=8), Column(), Column(most=14, right=True)),
            _file_cells,
            lambda file: file.path,
            on_select=self._file_moved,
            id="files",
        )
        self.page = LongPage(panel, classes="detail")
        super().__init__(
            Widget(self.turns, self.files, classes="main"), self.page, classes="split", id="review"
        )
        self._panel = panel
        self._works = Loader(panel, self._show_turns, self._failed)
        self._reviews = Loader(panel, self._show_files, self._failed)
        self._diffs = Loader(panel, self._show_diff, self._failed)
        self._audits = Loader(panel, self._show_audit, self._failed)
        self.session: Session | None = None
        self._notes: list[Block] = []
        self._listed: Work | None = None
        """The turn whose files are listed, or being read."""
        self._auditing = False

    def open(self, session: Session, audit: bool = False) -> None:
        self.session, self._listed = session, None
        self.turns.empty = say("Reading…")
        self.turns.retitle(joined((Span(session.host or "", "bold"), title_of(session))))
        self.turns.show([])
        self._auditing = audit
        self.reload()

    def reload(self) -> None:
        if session := self.session:
            self._works.load(key_of(session), session.host, lambda node: work_of(node, session.id))

    def audit(self) -> None:
        """Shows the audit's word on the selected turn, until another row is selected."""
        if (session := self.session) and (work := self.turns.selected):
            self._auditing = True
            self.page.retitle(say("Audit"))
            self.page.show([Span(say("Auditing…"), "dim")], "audit")
            self._audits.load(work.span, session.host, lambda node: node.audit_changes(work.span))

    def wish(self, since: bool) -> tuple[str, str, Wish] | None:
        """What an undo of the selection is: its title, its checkpoint, and how far it goes."""
        if (work := self.turns.selected) is None:
            return None
        file = self.files.selected if not self.turns.has_focus and not since else None
        name = (
            say("{work} and all after it", work=work.name)
            if since and work.span.reach == "turn"
            else work.name
        )
        title = say(
            "Undo: {what}", what=say("{place}: {message}", place=name, message=file.path) if file else name
        )
        return (
            title,
            work.span.checkpoint,
            Wish((file.path,) if file else (), work.span.reach == "turn" and not since),
        )

    def _turn_cells(self, work: Work) -> Sequence[Line]:
        now = self._panel.nodes.now(self.session.host if self.session else None)
        idle = work.span.reach == "turn" and work.turn.changed is False
        return (
            Span(work.name, "dim" if idle else ""),
            Span(short_time(work.turn.started_at, now), "dim"),
            Span(work.about, "dim"),
        )

    def _show_turns(self, works: list[Work]) -> None:
        self.turns.empty = say(
            "No checkpoint yet. One is taken as each turn of a connected agent starts and ends."
        )
        self.turns.show(works)

    def _turn_moved(self, work: Work | None) -> None:
        before, self._listed = self._listed, work
        if before is None or work is None or before.span != work.span:
            self._auditing, self._notes = self._auditing and before is None, []
            self.files.empty = say("Reading…") if work else ""
            self.files.show([])
            if self._auditing:
                self.audit()
        if work and (session := self.session):
            self._reviews.load(work.span, session.host, lambda node: node.review(work.span))
        else:
            self._reviews.forget()

    def _show_files(self, review: Review) -> None:
        self._notes = [Indented(Span(note, "dim"), [*marked("warn"), " "]) for note in review.notes]
        self.files.empty = say("No file changed.")
        auditing = self._auditing
        self.files.show(review.files)
        self._auditing = auditing

    def _file_moved(self, file: ChangedFile | None) -> None:
        self._auditing = self._auditing and not self.files.has_focus
        if self._auditing:
            return
        self.page.retitle(file.path if file else "")
        if file and (session := self.session) and (work := self._listed):
            self._diffs.load(
                (work.span, file.path), session.host, lambda node: node.change_diff(work.span, file.path)
            )
        else:
            self._diffs.forget()
            self.page.show(self._notes, "notes")

    def _show_diff(self, diff: FileDiff) -> None:
        notes = ["", *self._notes] if self._notes else []

        def blocks(_width: int) -> list[Block]:
            lines = (
                Span(text, "dim") if sign == "@" else diff_line(sign, text, number)
                for sign, number, text in diff.lines
            )
            return [*lines, *notes]

        if not self._auditing:
            self.page.show_soon(blocks, diff.path)

    def _show_audit(self, report: Report) -> None:
        if self._auditing:
            self.page.retitle(joined((say("Audit"), verdict_mark(report))))
            self.page.show(report_summary(report), "audit")

    def _failed(self, why: str) -> None:
        self.page.show([Span(why, "warn")], "failure")


def _file_cells(file: ChangedFile) -> Sequence[Line]:
    return (
        Span(change_word(file.change), _CHANGE_TONES[file.change]),
        file.path,
        line_counts(file.added, file.removed),
    )
