"""Fades what lies behind a dialog."""

from __future__ import annotations

from functools import cache, lru_cache

from rich.color import Color as RichColor
from rich.color import blend_rgb
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from sofagent_tui.themes.palettes import PALETTES

_FADE = 0.6
_FAINT = Style(dim=True)


class Dimming(LineFilter):
    """Moves each colour towards the theme's background. The terminal's own colours become faint text."""

    def __init__(self, theme: str) -> None:
        super().__init__()
        self._background = RichColor.parse(PALETTES[theme].background)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, _faded(style, self._background)) for text, style, _control in segments]


dimming = cache(Dimming)
"""A theme's one filter. Textual remembers each row by the filter that it went through."""


@lru_cache(1024)
def _faded(style: Style | None, background: RichColor) -> Style:
    if style is None or background.triplet is None:
        return _FAINT
    towards = background.triplet

    def fade(colour: RichColor | None) -> RichColor | None:
        return colour and RichColor.from_triplet(blend_rgb(colour.get_truecolor(), towards, _FADE))

    return Style(color=fade(style.color), bgcolor=fade(style.bgcolor), reverse=style.reverse)
