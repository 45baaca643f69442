"""One line of typed text. It takes each key at once, so a fast typist's keys cannot overtake each other."""

from __future__ import annotations

from collections.abc import Callable

from textual.geometry import Offset

from sofagent_tui.widgets.text import Line, Span, spans, width_of
from sofagent_tui.widgets.view import View


class Field(View, can_focus=True):
    """Its first value is a default, which typing or pasting replaces and an editing key keeps."""

    DEFAULT_CSS = "Field { height: 1; }"

    def __init__(
        self,
        label: Line = "›",
        value: str = "",
        *,
        hint: str = "",
        on_change: Callable[[str], None] = lambda value: None,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.label, self.value, self._hint, self._on_change = label, value, hint, on_change
        self._cursor, self._selected = len(value), bool(value)

    def keep_value(self) -> None:
        """Has typing add to the first value, where that is the user's own text and no default."""
        self._selected = False

    def insert(self, text: str) -> None:
        text = " ".join(text.splitlines()) if len(text) > 1 else text
        self._replace(0 if self._selected else self._cursor, self._cursor, text)

    def take_key(self, key: str, character: str | None) -> bool:
        """Whether the key was one for editing."""
        at, end = self._cursor, len(self.value)
        word = self.value[:at].rstrip().rfind(" ") + 1
        moves = {"left": at - 1, "right": at + 1, "home": 0, "ctrl+a": 0, "end": end, "ctrl+e": end}
        cuts = {"backspace": at - 1, "delete": at + 1, "ctrl+u": 0, "ctrl+k": end, "ctrl+w": word}
        if key in moves:
            self._cursor, self._selected = max(0, min(moves[key], end)), False
            self.refresh()
        elif key in cuts:
            self._replace(max(0, min(at, cuts[key])), max(at, cuts[key]), "")
        elif character and (character.isprintable() or character == "\u3000"):
            self.insert(character)
        else:
            return False
        return True

    def row(self, y: int, width: int) -> Line:
        named = Span(self.label, "accent") if isinstance(self.label, str) else self.label
        label = [Span(" "), *spans(named), Span(" ")]
        if not self.has_focus:
            return [*label, self.value or Span(self._hint, "dim")]
        room = max(1, width - width_of(label) - 3)
        before, after = self.value[: self._cursor][-room:], self.value[self._cursor :]
        while width_of(before) > room:
            before = before[1:]
        # An input method draws its candidates at the terminal's cursor.
        self.app.cursor_position = self.region.offset + Offset(width_of([*label, before]), 0)
        rest = after[1:] if self.value else Span(self._hint, "dim")
        if self._selected:
            return [*label, Span(before, "accent reverse")]
        return [*label, before, Span(after[:1] or " ", "reverse"), rest]

    def _replace(self, start: int, end: int, text: str) -> None:
        self.value, self._cursor = self.value[:start] + text + self.value[end:], start + len(text)
        self._selected = False
        self.refresh()
        self._on_change(self.value)
