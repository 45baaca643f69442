"""What every pane can do: filter, open the detail, go back, and copy."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.files.watch import Follower, Poll
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.host import Host
from sofagent_tui.tui.live import Live
from sofagent_tui.widgets.blocks import Indented
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.page import Page
from sofagent_tui.widgets.text import Line, Span, joined
from sofagent_tui.widgets.view import View

if TYPE_CHECKING:
    from sofagent_tui.core.node.links import Subject

T = TypeVar("T")
_MOST_COPIED = 1_000_000
"""In characters. Nothing is drawn while the terminal takes them."""


class Pane(Host):
    """A subclass sets `scopes = ("<name>", "pane")`, and starts following its data in `on_mount`."""

    DEFAULT_CLASSES = "pane"
    has_trail: ClassVar[bool] = False
    """Set by a pane that gives a `trail_subject`."""
    live: Live
    """Set by the panel. For the pane of one project, it ends when the panel leaves that project."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self.filter = ""

    def follow(self, poll: Poll[T], show: Callable[[T], None], **pace: float) -> Follower[T]:
        """Follows a value as `live.follow` does, but next to free while another pane is open."""
        return self.live.follow(poll, show, unseen=self.unseen, **pace)

    def share(self, source: Callable[[Services], Poll[T]], show: Callable[[T], None], **pace: float) -> None:
        self.live.share(source, show, unseen=self.unseen, **pace)

    def unseen(self) -> bool:
        return not self.display

    def returned_to(self) -> None:
        """Draws what has changed while it was not on screen, for a pane that does not do so meanwhile."""

    def filter_changed(self) -> None:
        """Shows the list again under `self.filter`."""

    def matches(self, *texts: str | None) -> bool:
        """Whether every word of the filter is in one of `texts`, whatever its case."""
        whole = "\n".join(filter(None, texts)).casefold()
        return all(word in whole for word in self.filter.casefold().split())

    @property
    def problems(self) -> Sequence[Problem]:
        """What could not be read."""
        return ()

    @property
    def selected_host(self) -> str | None:
        """The host of what is selected, if that is not on this machine."""
        return None

    def caption(self, records: View, name: Line, empty: Line) -> None:
        """Titles a list, with the filter and the count of problems, and sets what it says when empty."""
        count = say("{n:,} {n:problem|problems}", n=len(self.problems)) if self.problems else ""
        records.retitle(joined((name, self.filter and f"/{self.filter}", count and Span(count, "bad"))))
        records.empty = say("Nothing matches the filter.") if self.filter else empty

    def offers(self, verb: str) -> bool:
        if verb == "trail":
            return self.has_trail
        return super().offers(verb) and (verb != "problems" or bool(self.problems))

    def why_stay(self) -> str | None:
        """What would be lost if the panel switched to another project now. A job is never lost."""
        return None

    def reveal(self, key: Hashable) -> None:
        """Selects the record that another pane points to. Its data may not have loaded yet."""

    def trail_subject(self) -> Subject | None:
        """What is selected, as the start of a trail."""
        return None

    def detail(self) -> Page | None:
        return next(iter(self.query(".detail").results(Page)), None)

    def copied(self) -> str:
        """The text that is copied or saved. It may be long, so another thread asks for it."""
        return page.as_text() if (page := self.detail()) else ""

    def set_filter(self, text: str) -> None:
        self.filter = text
        self.filter_changed()

    def do_filter(self) -> None:
        from sofagent_tui.tui.dialogs.prompt import Prompt

        self.panel.open(Prompt("/", self.filter, on_change=self.set_filter))

    def do_problems(self) -> None:
        from sofagent_tui.tui.dialogs.common import Show

        short = self.services.places.short
        texts = [(p.level, p._replace(file=short(p.file)).text) for p in self.problems]
        blocks = [
            Indented(text, [*marked("bad" if level == "fail" else "warn"), " "]) for level, text in texts
        ]
        self.panel.open(Show(say("Problems"), blocks))

    def do_open(self) -> None:
        if (page := self.detail()) and self.app.focused is page and self.has_trail:
            self.do_trail()
        elif page:
            self.give_focus(page)

    def do_trail(self) -> None:
        from sofagent_tui.tui.trail import open_trail

        if subject := self.trail_subject():
            open_trail(self.panel, subject)
        else:
            self.panel.tell(say("Nothing else is known to belong with this."))

    def do_back(self) -> None:
        if (boxes := self.boxes()) and self.app.focused is not boxes[0]:
            self.give_focus(boxes[0])
        elif self.filter:
            self.set_filter("")

    def do_detail_down(self) -> None:
        if page := self.detail():
            page.move("page_down")

    def do_detail_up(self) -> None:
        if page := self.detail():
            page.move("page_up")

    def do_copy(self) -> None:
        def send(text: str) -> None:
            key = self.panel.actions["pane.save"].key
            if len(text) > _MOST_COPIED:
                return self.panel.tell(
                    say("That is too long for a clipboard. {key} saves a file.", key=key), "warn"
                )
            self.app.copy_to_clipboard(text)
            # OSC 52 is never acknowledged, so this is all that can honestly be said.
            self.panel.tell(
                say("Sent to terminal. If your clipboard did not get it, {key} saves a file.", key=key)
            )

        self._with_copied(send)

    def do_save(self) -> None:
        from sofagent_tui.tui.dialogs.save import save_dialog

        def ask(text: str) -> None:
            if self.panel.host is self:
                self.panel.open(save_dialog(self.panel, self.scopes[0], text))

        self._with_copied(ask)

    def _with_copied(self, use: Callable[[str], None]) -> None:
        def arrived(text: str) -> None:
            use(text) if text else self.panel.tell(say("There is nothing here to copy."), "warn")

        self.panel.requests.read(self.copied, arrived)
