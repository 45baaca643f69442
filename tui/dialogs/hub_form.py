"""A template's parameters as a form."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.hub.params import Param, Value, as_text, as_typed
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.field import Field
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, fit, spans, width_of

_LABEL_WIDTH = 32


class _ParamField(Field):
    def __init__(self, param: Param, text: str, margin: int, on_change: Callable[[str], None]) -> None:
        super().__init__("", text, on_change=on_change)
        self.param, self._margin = param, margin
        self.others: Mapping[str, Value] = {}
        """The form's valid values, some of which may limit this one."""

    @property
    def fault(self) -> str | None:
        try:
            return self.param.fault_among({**self.others, self.param.name: self.param.accept(self.value)})
        except UserError as error:
            return error.message

    def take_key(self, key: str, character: str | None) -> bool:
        choices = list(map(as_text, self.param.choices))
        if not choices:
            return super().take_key(key, character)
        at = choices.index(self.value) if self.value in choices else -1
        after = choices[at + 1 :] + choices[: at + 1]
        if key in ("left", "right", "space"):
            self.insert(choices[max(at, 0) - 1] if key == "left" else after[0])
        elif character and character.isprintable():
            self.insert(next((c for c in after if c.casefold().startswith(character.casefold())), self.value))
        else:
            return False
        return True

    def insert(self, text: str) -> None:
        if self.param.choices:
            self._replace(0, len(self.value), text)
        else:
            super().insert(text)

    def row(self, y: int, width: int) -> Line:
        sign = marked("bad") if self.fault else [Span("›" if self.has_focus else " ", "accent")]
        name = Span(self.param.label, "accent" if self.has_focus else "dim")
        self.label = [*fit(name, self._margin), Span(" "), *sign]
        if self.param.choices:
            chosen = Span(self.value, "reverse" if self.has_focus else "")
            return [" ", *spans(self.label), " ", chosen, Span("  ← →" if self.has_focus else "", "dim")]
        return super().row(y, width)


class Form(Dialog):
    """Asks for a template's parameters.

    It stays open beneath the preview, so that going back finds everything as it was typed.
    """

    DEFAULT_CSS = """
    Form .rows { height: auto; max-height: 50vh; margin: 1 0; overflow-y: auto; scrollbar-size-vertical: 1; }
    Form .help { min-height: 2; }
    """

    def __init__(
        self,
        name: str,
        params: Sequence[Param],
        remembered: Mapping[str, Value],
        accept: Callable[[dict[str, Value]], object],
    ) -> None:
        super().__init__(say("Fill in {name}", name=name), say("preview"))
        margin = min(_LABEL_WIDTH, max(width_of(param.label) for param in params))
        starts = [remembered.get(param.name, param.default) for param in params]
        self.fields = [
            _ParamField(
                param, "" if start is None else as_typed(start), margin, lambda _text: self._explain()
            )
            for param, start in zip(params, starts, strict=True)
        ]
        self._accept, self._help = accept, Bar(classes="help")

    def parts(self) -> Iterable[Widget]:
        return Widget(*self.fields, classes="rows"), self._help

    def move(self, verb: str) -> None:
        super().move({"down": "next_box", "up": "previous_box"}.get(verb, verb))

    def focus_moved(self) -> None:
        if self.app.focused:
            self.app.focused.scroll_visible(animate=False, immediate=True)
        self._explain()

    def _share_values(self) -> None:
        values = {}
        for field in self.fields:
            with contextlib.suppress(UserError):
                values[field.param.name] = field.param.accept(field.value)
        for field in self.fields:
            field.others = values
            if field.param.low_param or field.param.high_param:
                field.refresh()

    def _explain(self) -> None:
        self._share_values()
        if isinstance(field := self.app.focused, _ParamField):
            param = field.param
            about = say("{place}: {message}", place=param.name, message=param.wanted)
            default = "" if param.default is None else as_typed(param.default)
            usual = Span(say("default: {value}", value=default) if default else "", "dim")
            self._help.show([marked("bad", field.fault) if field.fault else Span(about, "dim"), usual])

    def do_confirm(self) -> None:
        self._share_values()
        if wrong := next((field for field in self.fields if field.fault), None):
            self.give_focus(wrong)
            self.focus_moved()
        else:
            self._accept({field.param.name: field.param.accept(field.value) for field in self.fields})
