"""The Doctor pane: every check, what is wrong first, and the safe fixes."""

from __future__ import annotations

from collections.abc import Hashable

from textual.app import ComposeResult
from textual.widget import Widget

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.doctor.result import TROUBLE, Repair, Result, repairs_of
from sofagent_tui.core.files.watch import Follower, when_changed
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.tui.actions.table import PANES
from sofagent_tui.tui.monitors.doctor import rounds_of, share_checks
from sofagent_tui.tui.panes.base import Pane
from sofagent_tui.tui.panes.doctor import detail
from sofagent_tui.widgets.bar import Bar, apart
from sofagent_tui.widgets.blocks import Cut
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Span, joined


class DoctorPane(Pane):
    scopes = ("doctor", "pane")
    DEFAULT_CSS = """
    .-wide DoctorPane .split > .main { width: 4fr; }
    .-wide DoctorPane .split > #side { width: 3fr; }
    .-wide DoctorPane #side.-shared > .detail { height: auto; max-height: 70%; }
    .-narrow DoctorPane .split > .main { height: 1fr; }
    .-narrow DoctorPane .split > #side { height: 1fr; }
    DoctorPane #others { display: none; }
    .-wide DoctorPane .-shared > #others { display: block; }
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.own_results: list[Result] = []
        self.sofagent_results: list[Result] = []
        self.bar, self.page = Bar(), Page("", classes="detail")
        self._others = Page(say("Also needs attention"), id="others")
        self._others.can_focus = False
        self._side = Widget(self.page, self._others, id="side")
        columns = [Column(most=10), Column(most=22), Column()]
        self.list = RecordList[Result](
            say("Checks"), columns, detail.cells, lambda r: r.id, on_select=self._show_detail, classes="main"
        )
        self._chosen = False
        """Until the operator has chosen a row, the selection stays on the worst as results arrive."""
        self._wanted: Hashable = None
        self._asking_sofagent: Follower[list[Result] | str] | None = None

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Widget(self.list, self._side, classes="split")

    def on_mount(self) -> None:
        self.filter_changed()
        share_checks(self.panel, self._loaded)

    def on_show(self) -> None:
        rounds_of(self.panel).look()

    # Showing

    def _loaded(self, results: list[Result]) -> None:
        if results == self.own_results:
            return self._show_bar()
        self.own_results = results
        self.filter_changed()
        self.panel.redraw()

    def filter_changed(self) -> None:
        self.caption(self.list, say("Checks"), say("checking…"))
        ordered = (*sorted(self.own_results, key=_rank), *sorted(self.sofagent_results, key=_rank))
        self.list.show([r for r in ordered if self.matches(r.id, r.status, *map(local, _words(r)))])
        if self._wanted is not None and self.list.select(self._wanted):
            self._wanted, self._chosen = None, True
        if not self._chosen:
            self.list.step(-self.list.index)
        self._show_bar()

    def reveal(self, key: Hashable) -> None:
        """Selects the check with this id."""
        self._wanted = key
        self.set_filter("")

    def before_input(self, action: Action | None) -> None:
        self._chosen |= bool(self.own_results) and not (action and action.scope in ("tab", "app"))

    def _show_bar(self) -> None:
        busy = say("checking…") if rounds_of(self.panel).checking else ""
        note = Span(say("running sofagent's doctor…") if self._asking_sofagent else busy, "dim")
        self.bar.show(lambda width: [Cut(apart(detail.summary(self.own_results), note, width))])

    def _show_detail(self, result: Result | None) -> None:
        self.page.retitle(joined((result.group, result.title)) if result else "")
        key = None if self.services.read_only else self.panel.actions["doctor.fix"].key
        self.page.show(
            detail.detail(self.services.places, result, key) if result else (), result and result.id
        )
        others = [each for each in self.list.items if each.faults and each != result]
        self._others.show(detail.to_do(self.services.places, others))
        self._side.set_class(bool(others), "-shared")

    def offers(self, verb: str) -> bool:
        result = self.list.selected
        if verb == "accept":
            return bool(result and result.id == "config.accepted" and result.status == "warn")
        if verb == "visit":
            return bool(result and result.pane in PANES)
        return super().offers(verb)

    def label(self, action: Action) -> str:
        result = self.list.selected
        return PANES.get(result.pane or "", "") if action.verb == "visit" and result else action.label

    def why_not(self, verb: str) -> str | None:
        if verb == "fix" and not self._repairs(everything=False):
            return say("This check has no safe fix.")
        if verb == "fix_all" and not self._repairs(everything=True):
            return say("Nothing has a safe fix.")
        if verb == "theirs" and self._asking_sofagent:
            return say("running sofagent's doctor…")
        return super().why_not(verb)

    def why_stay(self) -> str | None:
        return say("Switch when sofagent's doctor has finished.") if self._asking_sofagent else None

    # Acting

    def do_run(self) -> None:
        rounds_of(self.panel).run_again()
        self._show_bar()

    def do_open(self) -> None:
        if self.page.has_focus and self.offers("visit"):
            self.do_visit()
        else:
            super().do_open()

    def do_visit(self) -> None:
        if (result := self.list.selected) and result.pane:
            self.panel.go(result.pane)

    def do_accept(self) -> None:
        from sofagent_tui.tui.dialogs.audit_config import accept_dialog

        self.panel.open(accept_dialog(self.panel))

    def _repairs(self, everything: bool) -> list[Repair]:
        return repairs_of(self.own_results if everything else filter(None, [self.list.selected]))

    def do_fix(self) -> None:
        self._offer(self._repairs(everything=False))

    def do_fix_all(self) -> None:
        self._offer(self._repairs(everything=True))

    def _offer(self, repairs: list[Repair]) -> None:
        from sofagent_tui.core.doctor.runner import repair
        from sofagent_tui.tui.dialogs.common import Confirm

        def done(failed: dict[Repair, str]) -> None:
            self.do_run()
            for why in failed.values():
                return self.panel.tell(say("not fixed: {cause}", cause=why), "bad")
            self.panel.tell(say("Made {n} {n:fix|fixes}.", n=len(repairs)), "ok")

        def accept() -> None:
            self.panel.work(lambda: repair(self.services, repairs), done)

        title = say("Make {n} safe {n:fix|fixes}?", n=len(repairs))
        self.panel.open(Confirm(title, detail.plan(repairs), say("fix"), accept))

    def do_theirs(self) -> None:
        def ask() -> list[Result] | str:
            from sofagent_tui.core.doctor.sofagent_doctor import run_their_doctor

            try:
                return run_their_doctor(self.services)
            except EXPECTED as error:
                return cause(error)

        # Followed, and not a job, so that quitting does not wait for it.
        self._asking_sofagent = self.live.follow(when_changed(lambda: None, ask), self._sofagent_answered)
        self._show_bar()

    def _sofagent_answered(self, answer: list[Result] | str) -> None:
        if self._asking_sofagent:
            self.live.unfollow(self._asking_sofagent)
        self._asking_sofagent, self.sofagent_results = None, [] if isinstance(answer, str) else answer
        self.filter_changed()
        if isinstance(answer, str):
            return self.panel.tell(answer, "bad")
        self.list.step(len(self.list.items))
        self.list.select(min(answer, key=_rank).id)
        self.panel.tell(joined((say("sofagent's doctor:"), detail.summary(answer)), " "))


def _rank(result: Result) -> int:
    return TROUBLE.index(result.status) if result.status in TROUBLE else len(TROUBLE) + (not result.used)


def _words(result: Result) -> tuple[str, ...]:
    return result.group, result.title, result.message, *(fault.message for fault in result.faults)
