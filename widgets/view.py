"""What every view shares: drawing safe spans in the theme's tones, a frame, and moving by key."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from sofagent_tui.themes.palettes import tone_style
from sofagent_tui.widgets.text import Line, Span, fit, spans, wrap

WHEEL_ROWS = 3
_FRAME_STYLES = {
    "dim": "$quiet",
    "frame": "$frame",
    "accent": "$primary",
    "ok": "$success",
    "warn": "$warning",
    "bad": "$error",
    "mark": "$warning reverse",
}


def set_titles(widget: Widget, title: Line | None = None, note: Line | None = None) -> None:
    """The texts on the top and bottom of a frame. As plain strings, Textual would read them as markup."""
    for name, line in ("border_title", title), ("border_subtitle", note):
        if line is not None and (pieces := spans(line)) != widget.__dict__.get(f"_shown_{name}"):
            widget.__dict__[f"_shown_{name}"] = pieces
            styled = [
                (s.text[:300], " ".join(_FRAME_STYLES.get(t, t) for t in s.tone.split())) for s in pieces
            ]
            setattr(widget, name, Content.assemble(*styled) or None)


class Dimmable(Widget):
    """A widget that fades while the pane or dialog that holds it is `dimmed`."""

    def get_line_filters(self) -> Sequence[LineFilter]:
        if not any(getattr(holder, "dimmed", False) for holder in self.ancestors):
            return super().get_line_filters()
        from sofagent_tui.widgets.dimming import dimming

        return [*super().get_line_filters(), dimming(self.app.theme)]


class View(Dimmable):
    """Draws only the rows that are on screen. A subclass gives `row`, and `step` if it scrolls."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "View { width: 1fr; height: 1fr; }"
    empty: Line = ""
    """What a list says while it has nothing to show."""
    _base_style: Style | None = None
    """Textual works it out from all ancestors, which for every row would be a third of the drawing."""

    def __init__(self, title: Line | None = None, *, classes: str = "", id: str | None = None) -> None:
        """Makes an empty view. With a `title`, even an empty one, it has a frame."""
        super().__init__(classes=classes if title is None else f"{classes} framed", id=id)
        set_titles(self, title)

    def retitle(self, title: Line | None = None, note: Line | None = None) -> None:
        set_titles(self, title, note)

    def row(self, y: int, width: int) -> Line:
        raise NotImplementedError

    def row_tone(self, y: int) -> str:
        """A tone for the whole of a row, such as `selected`."""
        return ""

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Our tones are true colours already, and turning them into such would copy every row."""
        return [each for each in super().get_line_filters() if not isinstance(each, ANSIToTruecolor)]

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base_style = None
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return self._strip(fit(self.row(y, width), width), self.row_tone(y))

    def _strip(self, pieces: Iterable[Span], row_tone: str) -> Strip:
        if self._base_style is None:
            self._base_style = self.rich_style
        base, theme = self._base_style, self.app.theme
        return Strip([Segment(s.text, base + tone_style(theme, f"{s.tone} {row_tone}")) for s in pieces])

    def step(self, rows: int) -> None:
        """Moves the selection or the view down by `rows`, or up if negative, as far as it can go."""

    def move(self, verb: str) -> None:
        page, far = max(1, self.size.height - 1), 1 << 40
        self.step(
            {"down": 1, "up": -1, "page_down": page, "page_up": -page, "last": far, "first": -far}[verb]
        )

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.step(WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.step(-WHEEL_ROWS)


def empty_row(message: Line, y: int, width: int) -> Line:
    """Row `y` of what a view says while it has nothing to show."""
    rows = wrap(Span(message, "dim") if isinstance(message, str) else message, width - 2)
    return [" ", *rows[y]] if y < len(rows) else ""
