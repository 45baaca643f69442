"""The Hub pane: templates and deployments, and the way from one to the other."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import language, say
from sofagent_tui.core.base.problems import Problem, problem_of
from sofagent_tui.core.files.watch import when_changed
from sofagent_tui.core.hub import sources
from sofagent_tui.core.hub.check import failures
from sofagent_tui.core.hub.params import Value
from sofagent_tui.core.hub.plan import Request, plan_activate, plan_rollback
from sofagent_tui.core.hub.status import Listed, Overview, follow_overview
from sofagent_tui.core.hub.template import BUILT_IN
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.hub.detail import graph_page, readme_page, state_line
from sofagent_tui.tui.panes.long_page import LongPage
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.blocks import Cut
from sofagent_tui.widgets.meters import marked, meter
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

# The dialogs and `apply` are imported when first used, so that the pane opens sooner.
if TYPE_CHECKING:
    from sofagent_tui.tui.dialogs.hub_preview import Prepared


class HubPane(Pane):
    scopes = ("hub", "pane")
    DEFAULT_CSS = """
    .-narrow HubPane .split > .main { height: auto; }
    .-narrow HubPane #other { display: none; }
    HubPane #templates { height: auto; max-height: 40vh; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.overview: Overview | None = None
        self.bar, self.page = Bar(), LongPage(self.panel, classes="detail")
        self._other = LongPage(self.panel, id="other")
        """Below the list, where there is room: whichever of the graph and the README is not on the page."""
        self._drawn: object = None
        columns = [Column(say("Template"), 34), Column(say("State"))]
        self.list = RecordList[Listed](
            say("Templates"), columns, _cells, _key, on_select=self._show_detail, id="templates"
        )
        self._readme = self._fetching = False
        self._unfetched: list[Problem] = []
        self._progress: tuple[str, int] | None = None
        self._stop = threading.Event()
        self._wanted: Hashable = None

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Widget(Widget(self.list, self._other, classes="main"), self.page, classes="split")

    def on_mount(self) -> None:
        self.follow(follow_overview(self.services), self._loaded, gap=1, tick=5)
        progress = when_changed(lambda: self._progress, lambda: True)
        self._progress_follower = self.follow(progress, lambda _new: self._show_bar(), tick=60)
        if not self.services.read_only:
            self.panel.after_first_screen(self._recover, lambda _none: None)
            self.do_fetch()

    def _recover(self) -> None:
        from sofagent_tui.core.hub.apply import recover

        recover(self.services)

    def on_unmount(self) -> None:
        self._stop.set()

    # Showing

    @property
    def problems(self) -> Sequence[Problem]:
        failed = {problem.file for problem in self._unfetched}
        others = self.overview.problems if self.overview and not self._fetching else []
        return [*self._unfetched, *(problem for problem in others if problem.file not in failed)]

    def _loaded(self, overview: Overview) -> None:
        self.overview = overview
        self.filter_changed()

    def filter_changed(self) -> None:
        items = sorted(self.overview.items if self.overview else [], key=_in_other_language)
        items = [item for item in items if self.filter or not _in_other_language(item)]
        self.caption(self.list, say("Templates"), say("Reading…"))
        self.list.show([i for i in items if self.matches(i.name, i.about("name"), i.about("description"))])
        self._show_bar()
        self.reveal(self._wanted)

    def reveal(self, key: Hashable) -> None:
        """Selects the deployment that is named `key`, now or once it is listed."""
        item = next((item for item in self.list.items if item.state and item.name == key), None)
        self._wanted = None if item and self.list.select(_key(item)) else key

    def _show_bar(self) -> None:
        rows = [Cut(marked("warn", problem.text)) for problem in self._unfetched[:2]]
        if self._fetching and (progress := self._progress):
            words = say("Fetching {source}: {n}%", source=progress[0], n=progress[1])
            rows = [Cut([*meter(progress[1] / 100), " ", Span(words, "dim")])]
        self.bar.show(rows)

    def _show_detail(self, item: Listed | None) -> None:
        if (item, self._readme) == self._drawn:
            return
        self._drawn = item, self._readme
        graph, readme = (self._other, self.page) if self._readme else (self.page, self._other)
        graph.retitle(item.name if item else "")
        readme.retitle(say("README"))
        if item:
            graph.show(graph_page(self.services.places, item), (_key(item), False))
            # Only once the graph is on screen, which loading the Markdown parser would hold back.
            self.call_after_refresh(self._show_readme)
        else:
            graph.show(())
            readme.show(())

    def _show_readme(self) -> None:
        if item := self.list.selected:
            page = self.page if self._readme else self._other
            page.show_soon(lambda width: readme_page(item, width), (_key(item), True))

    def label(self, action: Action) -> str:
        return say("graph") if action.verb == "view" and self._readme else action.label

    def why_not(self, verb: str) -> str | None:
        item = self.list.selected
        if verb == "fetch" and self._fetching:
            return say("The sources are being fetched.")
        if verb not in ("deploy", "activate", "rollback"):
            return super().why_not(verb)
        if not item:
            return say("No template is selected.")
        if verb != "deploy":
            return None if item.state and item.state.origin else say("It has not been deployed from here.")
        for problem in failures(item.checked.problems):
            return problem.text
        return None if item.template else say("Its template is not at hand.")

    # Acting

    def do_view(self) -> None:
        self._readme = not self._readme
        self._show_detail(self.list.selected)

    def do_fetch(self) -> None:
        def progress(source: str, percent: int) -> None:
            self._progress = source, percent
            self._progress_follower.stir()

        def done(problems: list[Problem]) -> None:
            self._fetching, self._progress, self._unfetched = False, None, problems
            self.filter_changed()

        self._fetching = True
        self.panel.work(
            lambda: sources.fetch_all(self.services, progress, self._stop),
            done,
            lambda error: done([problem_of(self.services.home.settings, error)]),
        )

    def do_deploy(self) -> None:
        from sofagent_tui.tui.dialogs.hub_form import Form
        from sofagent_tui.tui.dialogs.hub_preview import prepare_deploy

        if not ((item := self.list.selected) and (template := item.template)):
            return
        state, form = item.state, None

        def go_on(values: dict[str, Value]) -> None:
            request = Request(template, values, activate=bool(state and state.active))
            self._preview(lambda: prepare_deploy(self.services, request), lambda: form and form.close())

        if not template.params:
            return go_on({})
        form = Form(item.name, template.params, state.origin.values if state and state.origin else {}, go_on)
        self.panel.open(form)

    def do_new(self) -> None:
        from sofagent_tui.tui.dialogs.hub_new import ask_for_template

        ask_for_template(self.panel, self.list.selected)

    def do_activate(self) -> None:
        from sofagent_tui.tui.dialogs.hub_preview import prepare

        if item := self.list.selected:
            self._preview(lambda: prepare(self.services, plan_activate(self.services, item.name)))

    def do_rollback(self) -> None:
        from sofagent_tui.tui.dialogs.hub_preview import prepare

        if item := self.list.selected:
            self._preview(lambda: prepare(self.services, plan_rollback(self.services, item.name)))

    def _preview(self, job: Callable[[], Prepared], finished: Callable[[], object] = lambda: None) -> None:
        from sofagent_tui.tui.dialogs.hub_preview import Preview

        asked_from = self.panel.host

        def show(prepared: Prepared) -> None:
            # The operator may have gone elsewhere meanwhile, or have pressed the key twice.
            if self.panel.host is asked_from:
                self.panel.open(Preview(prepared, finished))

        self.panel.work(job, show)


def _in_other_language(item: Listed) -> bool:
    """Whether it is a built-in template in the language that the operator does not use.

    Only a filter lists those, and last.
    """
    unused = item.found and item.found.source == BUILT_IN and not item.state
    return bool(unused) and item.name.isascii() != (language() == "en")


def _key(item: Listed) -> Hashable:
    return item.name, item.found and item.found.folder


def _cells(item: Listed) -> Sequence[Line]:
    return item.name, state_line(item) or Span(say("not deployed"), "dim")
