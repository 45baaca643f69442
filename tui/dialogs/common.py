"""The everyday dialogs: read, confirm, type a line, choose one of several."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.widget import Widget

from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.page import Contents, Page
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span
from sofagent_tui.widgets.view import set_titles

T = TypeVar("T")


class _Body(Page):
    """A dialog's text. It has no frame of its own, so its position stands on the dialog's."""

    SCOPED_CSS = False
    DEFAULT_CSS = """
    _Body { height: auto; max-height: 60vh; }
    .wide _Body { max-height: 100h; }
    .large _Body { height: 1fr; max-height: 100%; }
    """

    def retitle(self, title: Line | None = None, note: Line | None = None) -> None:
        if isinstance(self.parent, Widget):
            set_titles(self.parent, note=note)


class Show(Dialog):
    def __init__(self, title: Line, contents: Contents, verb: str = "", large: bool = False) -> None:
        super().__init__(title, verb, large)
        self.page: Page = _Body(None, contents)

    def parts(self) -> Iterable[Widget]:
        yield self.page

    def do_read_on(self) -> None:
        self.page.move("page_down")


class Confirm(Show):
    """Asks before what is hard to undo. Enter counts only after a quiet moment."""

    def __init__(
        self, title: Line, contents: Contents, verb: str, accept: Callable[[], object], large: bool = False
    ) -> None:
        super().__init__(title, contents, verb, large)
        self._accept = accept

    def do_confirm(self) -> None:
        if self.panel.deliberate():
            self.finish(self._accept)


class Ask(Show):
    """Asks for one line. If it `decides` something, Enter counts only after a quiet moment."""

    DEFAULT_CSS = "Ask Field { margin-top: 1; }"

    def __init__(
        self,
        title: Line,
        contents: Contents,
        verb: str,
        accept: Callable[[str], object],
        *,
        value: str = "",
        hint: str = "",
        decides: bool = False,
    ) -> None:
        super().__init__(title, contents, verb)
        self.field, self._accept, self._decides = Field(value=value, hint=hint), accept, decides

    def parts(self) -> Iterable[Widget]:
        return self.page, self.field

    def boxes(self) -> list[Widget]:
        return [self.field]

    def movable(self) -> Widget:
        return self.page

    def do_confirm(self) -> None:
        if not self._decides or self.panel.deliberate():
            self.finish(lambda: self._accept(self.field.value))


class Option(NamedTuple, Generic[T]):
    value: T
    label: Line
    note: str = ""


class Choose(Show, Generic[T]):
    """Asks for one of several. If it `decides` something, Enter counts only after a quiet moment."""

    DEFAULT_CSS = "Choose RecordList { height: auto; max-height: 14; }"

    def __init__(
        self,
        title: Line,
        contents: Contents,
        verb: str,
        options: Sequence[Option[T]],
        accept: Callable[[T], object],
        *,
        start: int = 0,
        decides: bool = False,
    ) -> None:
        super().__init__(title, contents, verb)
        self._options, self._accept, self._start, self._decides = options, accept, start, decides
        columns = [Column(most=52), Column()]
        self.list = RecordList[Option[T]](None, columns, lambda o: (o.label, Span(o.note, "dim")), id)

    def parts(self) -> Iterable[Widget]:
        return self.page, self.list

    def boxes(self) -> list[Widget]:
        return [self.list]

    def on_mount(self) -> None:
        self.list.show(self._options)
        self.list.step(self._start)

    def do_confirm(self) -> None:
        if (option := self.list.selected) and (not self._decides or self.panel.deliberate()):
            self.finish(lambda: self._accept(option.value))
