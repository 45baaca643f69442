"""The colours of each theme. Colour marks state, and is never the only signal."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from rich.style import Style
from textual.theme import Theme


class Palette(NamedTuple):
    dark: bool
    background: str
    surface: str
    selected: str
    frame: str
    text: str
    dim: str
    accent: str
    ok: str
    warn: str
    bad: str


# The greys have so little blue in them that they stay grey among 256 colours.
PALETTES = {
    "dark": Palette(
        True,
        "#15171b",
        "#1f2228",
        "#2f353e",
        "#434a55",
        "#d5dae2",
        "#929aa6",
        "#6cb2f5",
        "#7fcf8e",
        "#e8bb62",
        "#f4837d",
    ),
    "light": Palette(
        False,
        "#fbfbf9",
        "#f0f0ec",
        "#dce7f5",
        "#b9bec6",
        "#23282f",
        "#5d6673",
        "#0b5fb4",
        "#186f34",
        "#855400",
        "#b8241f",
    ),
    "high-contrast": Palette(
        True,
        "#000000",
        "#000000",
        "#00307a",
        "#ffffff",
        "#ffffff",
        "#dadada",
        "#5fffff",
        "#5fff5f",
        "#ffff00",
        "#ffafaf",
    ),
    # The terminal's own 16 colours. NO_COLOR starts from this one, as it selects by reversing.
    "terminal": Palette(
        True, "default", "default", "", "default", "default", "", "cyan", "green", "yellow", "red"
    ),
}


def textual_theme(name: str) -> Theme:
    palette = PALETTES[name]
    ansi = palette.background == "default"
    prefix = "ansi_" if ansi else ""
    variables = {"frame": prefix + palette.frame, "quiet": prefix + (palette.dim or "default")}
    if ansi:
        variables |= {"ansi-background": "ansi_black", "ansi-foreground": "ansi_white"}
    return Theme(
        name,
        primary=prefix + palette.accent,
        accent=prefix + palette.accent,
        success=prefix + palette.ok,
        warning=prefix + palette.warn,
        error=prefix + palette.bad,
        foreground=prefix + palette.text,
        background=prefix + palette.background,
        surface=prefix + palette.surface,
        dark=palette.dark,
        variables=variables,
        ansi=ansi,
    )


@cache
def tone_style(theme: str, tones: str) -> Style:
    """The style of some tones, such as `"bad bold"`. The later one wins."""
    palette = PALETTES[theme]
    styles = {
        "bold": Style(bold=True),
        "reverse": Style(reverse=True),
        "underline": Style(underline=True),
        "dim": Style(color=palette.dim) if palette.dim else Style(dim=True),
        "frame": Style(color=palette.frame),
        "accent": Style(color=palette.accent),
        "ok": Style(color=palette.ok),
        "warn": Style(color=palette.warn),
        "bad": Style(color=palette.bad),
        "mark": Style(color=palette.warn, reverse=True),
        "selected": Style(bgcolor=palette.selected) if palette.selected else Style(reverse=True),
    }
    return Style.combine([Style(), *(styles[tone] for tone in tones.split())])
