"""The Overview. As the first screen, it draws its frames first and loads everything else afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.logs.latest import Notice
    from sofagent_tui.core.node.figures import Agent
    from sofagent_tui.tui.panes.overview.board import Board, Need


class OverviewPane(Pane):
    scopes = ("overview", "pane")
    DEFAULT_CSS = """
    OverviewPane #needs, OverviewPane #agents { height: auto; max-height: 40%; }
    .-wide OverviewPane .split > .main { width: 11fr; }
    .-wide OverviewPane .split > .detail { width: 9fr; }
    .-narrow OverviewPane .split > .main { height: auto; }
    .-narrow OverviewPane #needs, .-narrow OverviewPane #agents { max-height: 6; }
    .-narrow OverviewPane #notices { display: none; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.board: Board | None = None
        reading = say("reading…")
        need_columns = Column(most=1), Column(most=28), Column(), Column(most=1, right=True)
        self.needs: RecordList[Need] = RecordList(
            say("Needs you"),
            need_columns,
            self._need_cells,
            lambda need: (need.pane, need.tone, need.folder, bool(need.host)),
            empty=reading,
            ranked=True,
            id="needs",
        )
        agent_columns = Column(most=16), Column(most=20, least=12), Column(most=15), Column(most=12), Column()
        self.agents: RecordList[Agent] = RecordList(
            say("Agents"),
            agent_columns,
            self._agent_cells,
            lambda a: (a.host, a.name, a.session, a.workspace),
            empty=reading,
            ranked=True,
            id="agents",
        )
        self.notices: RecordList[Notice] = RecordList(
            say("Notices"),
            (Column(most=11, right=True), Column(most=1), Column()),
            self._notice_cells,
            id,
            empty=reading,
            ranked=True,
            id="notices",
        )
        self.page = Page("", [Span(reading, "dim")], classes="detail")

    def compose(self) -> ComposeResult:
        lists = Widget(self.needs, self.agents, self.notices, classes="main")
        yield Widget(lists, self.page, classes="split")

    def on_mount(self) -> None:
        self.panel.after_first_screen(lambda: import_module(f"{__package__}.summary"), self._start)

    def _start(self, _loaded: object) -> None:
        from sofagent_tui.tui.panes.overview.board import Board

        self.board = Board(self, self._show)
        self._show()

    def returned_to(self) -> None:
        self._show()

    def _show(self) -> None:
        from sofagent_tui.tui.panes.overview.projects import project_blocks, project_needs
        from sofagent_tui.tui.panes.overview.summary import listed_agents, summary_blocks

        if self.unseen() or not (board := self.board):
            return
        reading = say("reading…")
        self.caption(
            self.needs, say("Needs you"), say("Nothing needs you now.") if board.complete else reading
        )
        needs = [*board.needs(), *(project_needs(board.gathered) if board.gathered else ())]
        self.needs.show(
            [n for n in needs if self.matches(local(n.what), local(n.detail), self._project_of(n))]
        )
        no_agent = say("No agent has been seen. To gate one: sofagent-tui connect claude")
        if board.survey and board.survey.connected:
            no_agent = say("No agent has been seen. Start or restart a connected one, and it shows here.")
        self.agents.empty = (
            say("Nothing matches the filter.") if self.filter else no_agent if board.agents else reading
        )
        self.agents.show(
            [a for a in listed_agents(board) if self.matches(a.host, a.name, a.workspace, a.last_call)]
        )
        if board.notices:
            self.notices.empty = say("Nothing matches the filter.") if self.filter else say("No notices yet.")
            self.notices.show(
                [notice for notice in board.all_notices()[::-1] if self.matches(local(notice.text))]
            )
        projects = project_blocks(board, self.panel.actions["app.projects"].key)
        self.page.show(
            lambda width: summary_blocks(board, width, self.screen.has_class("-narrow")) + projects
        )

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

    def _agent_cells(self, agent: Agent) -> Sequence[Line]:
        from sofagent_tui.tui.panes.overview.summary import agent_cells

        assert self.board
        return agent_cells(agent, self.board, self.panel.nodes.stale(agent.host))

    def _notice_cells(self, notice: Notice) -> Sequence[Line]:
        from sofagent_tui.tui.panes.overview.summary import notice_cells

        return notice_cells(notice, self.services.clock())

    @property
    def problems(self) -> Sequence[Problem]:
        return self.board.problems if self.board else ()

    @property
    def selected_host(self) -> str | None:
        return self.needs.selected.host if self.needs.selected else None

    def filter_changed(self) -> None:
        self._show()

    def why_not(self, verb: str) -> str | None:
        nothing = isinstance(focused := self.app.focused, RecordList) and not focused.items
        return say("Nothing is selected.") if verb == "go" and nothing else super().why_not(verb)

    def do_go(self) -> None:
        from sofagent_tui.core.node.values import key_on

        focused, agent = self.app.focused, self.agents.selected
        need = self.needs.selected if focused is self.needs else None
        notice = self.notices.selected if focused is self.notices else None
        if need and need.host:
            from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

            open_hosts_dialog(self.panel, need.host, need.pane)
        elif need and need.pane == "overview":
            self.panel.perform(self.panel.actions["overview.connect"])
        elif need and need.folder:
            self.panel.desks.visit(need.folder, lambda: self.panel.go(need.pane, need.key))
        elif need:
            self.panel.go(need.pane, need.key)
        elif focused is self.agents and agent and agent.parked:
            self.panel.go("approvals", key_on(agent.host, agent.parked))
        elif focused is self.agents and agent and agent.session_id:
            self.panel.go("sessions", key_on(agent.host, agent.session_id))
        elif focused is self.agents and agent and agent.host:
            from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

            open_hosts_dialog(self.panel, agent.host, "logs")
        elif focused is self.agents and agent and agent.last_seen:
            from sofagent_tui.core.logs.entries import Spot

            self.panel.go("logs", Spot("", -1, agent.last_seen))
        elif notice and notice.host:
            from sofagent_tui.tui.dialogs.hosts import open_hosts_dialog

            open_hosts_dialog(self.panel, notice.host, "logs")
        else:
            self.panel.go("audit" if focused is self.page else "logs", notice and notice.spot)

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
