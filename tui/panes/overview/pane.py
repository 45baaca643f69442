"""The Overview: what needs the operator, the agents, what happened last, and the figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.logs.entries import Spot
from sofagent_tui.core.logs.latest import Notice
from sofagent_tui.core.node.values import Record, agent_of, key_of, key_on
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.overview import preview
from sofagent_tui.tui.panes.overview.agents import AgentRow, agent_cells, agent_columns, agent_rows
from sofagent_tui.tui.panes.overview.board import Board
from sofagent_tui.tui.panes.overview.latest import CALL_COLUMNS, NOTICE_COLUMNS, call_cells, notice_cells
from sofagent_tui.tui.panes.overview.needs import Need, needs_of
from sofagent_tui.tui.panes.overview.projects import project_blocks
from sofagent_tui.tui.panes.overview.summary import summary_blocks, summary_title
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, joined

T = TypeVar("T")
_TALL = 40
"""From this many rows on there is room for column titles and charts, and on a narrow screen for the calls."""
_READING = say("reading…")


def _fill(box: RecordList[T], items: list[T]) -> None:
    """Shows a list's items. Measuring their columns is slow, and is left out while they stay the same."""
    if items and items == box.items:
        box.refresh()
    else:
        box.show(items)


class OverviewPane(Pane):
    scopes = ("overview", "pane")
    DEFAULT_CSS = """
    #overview-top { layout: horizontal; min-height: 3; max-height: 27vh; }
    .-wide #overview-top { min-height: 21vh; }
    #overview-top > #needs, .-wide #overview-latest.main { width: 11fr; }
    #overview-preview, .-wide #overview-figures.detail { width: 9fr; }
    OverviewPane > #agents { height: auto; max-height: 32vh; }
    #overview-latest > #notices { height: auto; max-height: 40%; }
    .-narrow OverviewPane > #agents { max-height: 27vh; }
    .-narrow #overview-preview { display: none; }
    .-narrow #overview-latest.main { height: auto; }
    .-narrow #overview-latest > #notices { max-height: 3; }
    .-narrow #overview-latest > #notices:focus { max-height: 30vh; }
    .-narrow #overview-calls { height: 20vh; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.board: Board | None = None
        self._shown_at = self.app.size
        self.needs: RecordList[Need] = RecordList(
            say("Needs you"),
            (Column(most=1), Column(most=28), Column(), Column(most=1, right=True)),
            self._need_cells,
            lambda need: (need.pane, need.tone, need.folder, bool(need.host)),
            on_select=self._moved,
            ranked=True,
            id="needs",
        )
        self.agents: RecordList[AgentRow] = RecordList(
            say("Agents"),
            (),
            self._agent_cells,
            lambda row: row.key,
            on_select=self._moved,
            ranked=True,
            id="agents",
        )
        self.notices: RecordList[Notice] = RecordList(
            say("Notices"),
            NOTICE_COLUMNS,
            lambda notice: notice_cells(notice, self.services.clock()),
            lambda notice: (notice.host, notice.spot),
            on_select=self._moved,
            ranked=True,
            id="notices",
        )
        self.calls: RecordList[Record] = RecordList(
            "",
            CALL_COLUMNS,
            lambda record: call_cells(record, self.services.clock()),
            key_of,
            on_select=self._moved,
            ranked=True,
            id="overview-calls",
        )
        self.preview = Page("", id="overview-preview")
        self.preview.can_focus = False
        self.page = Page("", classes="detail", id="overview-figures")
        self._top = Widget(self.needs, self.preview, id="overview-top")
        self._previewed: Widget = self.needs

    def compose(self) -> ComposeResult:
        latest = Widget(self.notices, self.calls, classes="main", id="overview-latest")
        yield from (self._top, self.agents, Widget(latest, self.page, classes="split"))

    def on_mount(self) -> None:
        self.board = Board(self, self._show)
        self._show()

    def on_resize(self) -> None:
        if self._shown_at != self.app.size:
            self._show()

    def returned_to(self) -> None:
        self._show()

    def filter_changed(self) -> None:
        self._show()

    # Showing

    def _show(self) -> None:
        if self.unseen() or self.panel.launch.reading or not (board := self.board):
            return
        self._shown_at = width, height = self.app.size
        tall = height >= _TALL
        self.calls.display = tall or not self.screen.has_class("-narrow")
        self._show_needs(board)
        self.agents.columns = agent_columns(width, tall)
        self._show_agents(board)
        self._show_latest(board)
        projects = project_blocks(board, self.panel.actions["app.projects"].key)
        self.page.retitle(summary_title(board))
        self.page.show(lambda width: summary_blocks(board, width, tall) + projects)

    def _show_needs(self, board: Board) -> None:
        self.caption(
            self.needs, say("Needs you"), say("Nothing needs you now.") if board.complete else _READING
        )
        found = needs_of(board)
        self.needs.show(
            [n for n in found if self.matches(local(n.what), local(n.detail), self._project_of(n))]
        )
        self._top.styles.height = len(self.needs.items) + 2

    def _show_agents(self, board: Board) -> None:
        if board.first_run:
            empty = board.set_up_offer
        elif board.survey or (board.agents and board.agents[0]):
            empty = say("No agent has been seen. Start or restart a connected one, and it shows here.")
        else:
            empty = _READING
        self.agents.empty = self._unless_filtered(empty)
        rows = agent_rows(board)
        self.agents.show(
            [
                r
                for r in rows
                if self.matches(r.agent.name, r.task, r.place, r.agent.workspace, r.agent.last_call)
            ]
        )

    def _show_latest(self, board: Board) -> None:
        self.notices.empty = self._unless_filtered(say("No notices yet.") if board.notices else _READING)
        _fill(self.notices, [notice for notice in board.all_notices() if self.matches(local(notice.text))])
        none = say("Each call that an agent makes shows here, with what became of it.")
        self.calls.empty = self._unless_filtered(_READING if board.latest_calls is None else none)
        self.calls.retitle(say("Latest calls on this machine") if board.hosts else say("Latest calls"))
        calls = board.latest_calls or ()
        _fill(
            self.calls, [each for each in calls if self.matches(agent_of(each), each.call.tool, each.summary)]
        )

    def _unless_filtered(self, empty: str) -> str:
        return say("Nothing matches the filter.") if self.filter else empty

    def _project_of(self, need: Need) -> str:
        """The name of a need's project. That of the current one goes without saying."""
        titles = self.board.gathered.titles if self.board and self.board.gathered else {}
        return (
            titles.get(need.folder, "") if need.folder and need.folder != self.panel.desks.visited[0] else ""
        )

    def _need_cells(self, need: Need) -> Sequence[Line]:
        action = "overview.connect" if need.pane == "overview" else f"tab.{need.pane}"
        key = self.panel.actions["app.hosts" if need.host else action].key
        if project := self._project_of(need):
            key = ""  # A pane's key stays in the current project.
        detail = joined((Span(project, "accent"), need.detail))
        return marked(need.tone), Span(need.what, "bold"), detail, Span(key, "accent")

    def _agent_cells(self, row: AgentRow) -> Sequence[Line]:
        stale = self.panel.nodes.stale(row.agent.host)
        return agent_cells(row, self._shown_at.width, self.services.clock(), stale)

    # The selected row's detail

    def focus_moved(self) -> None:
        if isinstance(focused := self.app.focused, RecordList) and self in focused.ancestors:
            self._previewed = focused
        self._moved()

    def _moved(self, _selected: object = None) -> None:
        box, places = self._previewed, self.services.places
        if box is self.agents and (row := self.agents.selected):
            found = preview.of_agent(row, places, self.services.clock())
        elif box is self.calls and (record := self.calls.selected):
            found = preview.of_call(record, places)
        elif box is self.notices and (notice := self.notices.selected):
            found = preview.of_notice(notice)
        elif box is self.needs and (need := self.needs.selected):
            found = preview.of_need(need)
        else:
            found = preview.Preview("", [Span(say("The detail of the selected row shows here."), "dim")])
        self.preview.retitle(found.title)
        self.preview.show(found.blocks, (box.id, found.title))

    def detail(self) -> Page:
        return self.preview if self.preview.display and self.app.focused is not self.page else self.page

    @property
    def problems(self) -> Sequence[Problem]:
        return self.board.problems if self.board else ()

    @property
    def selected_host(self) -> str | None:
        if self._previewed is self.agents and self.agents.selected:
            return self.agents.selected.agent.host
        return self.needs.selected.host if self.needs.selected else None

    # Actions

    def why_not(self, verb: str) -> str | None:
        nothing = isinstance(focused := self.app.focused, RecordList) and not focused.items
        return say("Nothing is selected.") if verb == "go" and nothing else super().why_not(verb)

    def do_go(self) -> None:
        focused = self.app.focused
        if focused is self.needs and (need := self.needs.selected):
            self._go_to_need(need)
        elif focused is self.agents and (row := self.agents.selected):
            self._go_to_agent(row)
        elif focused is self.calls and (record := self.calls.selected):
            if record.state == "parked":
                self.panel.go("approvals", key_of(record))
            else:
                self.panel.go("logs", Spot("calls", record.seq, record.asked_at))
        elif focused is self.notices and (notice := self.notices.selected):
            self._go_to_logs(notice.host, notice.spot)
        else:
            self.panel.go("audit")

    def _go_to_need(self, need: Need) -> None:
        if need.host:
            self._go_to_host(need.host, need.pane)
        elif need.pane == "overview":
            self.panel.perform(self.panel.actions["overview.connect"])
        elif need.folder:
            self.panel.desks.visit(need.folder, lambda: self.panel.go(need.pane, need.key))
        else:
            self.panel.go(need.pane, need.key)

    def _go_to_agent(self, row: AgentRow) -> None:
        """One of sofagent's own has no session, so it leads to the logs of when it was last seen."""
        agent = row.agent
        if agent.parked:
            self.panel.go("approvals", key_on(agent.host, agent.parked))
        elif agent.session_id:
            self.panel.go("sessions", key_on(agent.host, agent.session_id))
        else:
            self._go_to_logs(agent.host, Spot("", -1, agent.last_seen) if agent.last_seen else None)

    def _go_to_logs(self, host: str | None, spot: Spot | None) -> None:
        if host:
            self._go_to_host(host, "logs")
        else:
            self.panel.go("logs", spot)

    def _go_to_host(self, host: str, pane: str) -> None:
        from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

        open_hosts_dialog(self.panel, host, pane)

    def do_loop(self) -> None:
        from sofagent_tui.tui.dialogs.common import Show
        from sofagent_tui.tui.panes.overview.loop import loop_blocks

        panel, services = self.panel, self.panel.services
        panel.work(
            lambda: loop_blocks(services),
            lambda blocks: panel.open(Show(say("sofagent's loop"), blocks, large=True)),
        )

    def do_connect(self) -> None:
        from sofagent_tui.tui.dialogs.connect import connect_dialog

        self.panel.open(connect_dialog(self.panel))
