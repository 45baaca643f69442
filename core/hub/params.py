"""A template's parameters: declared in `params.yml`, given as text, and held to their type and limits."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, get_args

from sofagent_tui.core.base.i18n import language, say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env.settings import Section, unknown_key
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.yamlfile import parse_yaml

PARAMS = "params.yml"
NAME = r"[^\W\d][\w-]{0,63}"
VERSION = 1
MAX_PARAMS = 100
MAX_LENGTH = 10_000
Kind = Literal["text", "number", "choice", "list"]
_KINDS: tuple[Kind, ...] = get_args(Kind)
_KEYS = ("name", "type", "label", "default", "min", "max", "integer", "choices")
_COMMAS = "[,，\n]"

Value = str | int | float | list[str]


@dataclass(frozen=True)
class Param:
    name: str
    kind: Kind
    labels: Mapping[str, str]
    low: float | None = None
    high: float | None = None
    """The limits of a number, of a text's length, or of a list's count."""
    integer: bool = False
    choices: tuple[Value, ...] = ()
    default: Value | None = None

    @property
    def label(self) -> str:
        return self.labels.get(language()) or next(filter(None, self.labels.values()), self.name)

    @property
    def wanted(self) -> str:
        """What it takes, in words."""
        if self.kind == "choice":
            return say("one of {choices}", choices=", ".join(map(as_text, self.choices)))
        number = say("a whole number") if self.integer else say("a number")
        kind = {"text": say("text"), "list": say("a list with commas between items")}.get(self.kind, number)
        if self.low is None and self.high is None:
            return kind
        low, high = (None if limit is None else as_text(limit) for limit in (self.low, self.high))
        if low and high:
            limits = say("{low} to {high}", low=low, high=high)
        else:
            limits = say("at least {n}", n=low) if low else say("at most {n}", n=high)
        if self.kind == "text":
            return say("text of {limits} characters", limits=limits)
        if self.kind == "list":
            return say("{kind}, {limits} of them", kind=kind, limits=limits)
        return say("{kind} ({limits})", kind=kind, limits=limits)

    @property
    def example(self) -> Value:
        """Stands in where a template is checked or shown before it is filled in."""
        if self.default is not None:
            return self.default
        examples: dict[str, Value] = {"number": self.low or 0, "list": [f"<{self.name}>"]}
        return self.choices[0] if self.choices else examples.get(self.kind, f"<{self.name}>")

    def accept(self, given: object) -> Value:
        """The value that was typed, remembered or declared, in this parameter's type."""
        value = self._typed(given)
        if isinstance(value, str | list):
            text = as_text(value)
            if len(text) > MAX_LENGTH or re.search("[\0\ud800-\udfff]", text):
                limit = say("valid text of at most {n:,} characters", n=MAX_LENGTH)
                raise UserError(say("'{key}' must be {wanted}", key=self.name, wanted=limit))
        if value is not None:
            size = len(value) if isinstance(value, str | list) else value
            if (self.low is None or size >= self.low) and (self.high is None or size <= self.high):
                return value
        raise UserError(say("'{key}' must be {wanted}", key=self.name, wanted=self.wanted))

    def _typed(self, given: object) -> Value | None:
        if self.kind == "list":
            return _list(given)
        if (text := _scalar(given)) is None or self.kind == "text":
            return text
        if self.kind == "choice":
            return next((choice for choice in self.choices if as_text(choice) == text.strip()), None)
        number = _number(text)
        return None if self.integer and isinstance(number, float) else number


def _scalar(value: object) -> str | None:
    return as_text(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def _number(text: str) -> int | float | None:
    """Takes full-width digits, and commas between thousands. `1,5` has two meanings, so it has none here."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not re.fullmatch(r"[-+]?((\d{1,18}|\d{1,3}(,\d{3}){1,5})(\.\d{1,30})?|\.\d{1,30})", text, re.ASCII):
        return None
    number = Decimal(text.replace(",", ""))
    return int(number) if number == int(number) else float(number)


def _list(given: object) -> list[str] | None:
    if isinstance(given, str) and not given.lstrip().startswith("["):
        return [item.strip() for item in re.split(_COMMAS, given) if item.strip()]
    try:
        items = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return None
    texts = [_scalar(item) for item in items] if isinstance(items, list) else [None]
    return None if None in texts else [text or "" for text in texts]


def as_text(value: Value) -> str:
    """A value as it reads inside a sentence."""
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
    return str(value)


def as_typed(value: Value) -> str:
    """What an operator would type to get `value`."""
    text = as_text(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) and _list(text) != value else text


def choose_values(
    params: Sequence[Param], given: Mapping[str, object], remembered: Mapping[str, object]
) -> dict[str, Value]:
    """Each parameter's value: the one given, else the one last deployed, else its default."""
    names = [param.name for param in params]
    for name in given:
        if name not in names:
            raise UserError(unknown_key(name, names) if names else say("this template has no parameters"))
    offered = {**{p.name: p.default for p in params if p.default is not None}, **remembered, **given}
    if missing := [name for name in names if name not in offered]:
        flags = " ".join(f"--set {name}=…" for name in missing)
        raise UserError(say("a value is missing: add {flags}", flags=flags))
    return {param.name: param.accept(offered[param.name]) for param in params}


def read_params(data: bytes) -> list[Param]:
    top, lines = parse_yaml(decode(data, PARAMS), PARAMS)
    if not isinstance(top, dict | None):
        raise FileError(PARAMS, say("the parameters must stand under 'params'"), 1)
    file = Section(PARAMS, top or {}, lines)
    if (version := file.number("version", VERSION, 1)) > VERSION:
        file.fail("version", say("format {n} needs a newer sofagent-tui", n=as_text(version)))
    if isinstance(file.only(("version", "params")).data.get("params"), list):
        items = [(item.text("name"), item) for item in file.sections("params")]
    else:
        items = [(str(name), file.section("params").section(name)) for name in file.section("params").data]
    if len(items) > MAX_PARAMS:
        file.fail("params", say("more than the limit of {n} parameters", n=MAX_PARAMS))
    params: dict[str, Param] = {}
    for name, item in items:
        if not re.fullmatch(NAME, name):
            item.fail("name", say("a parameter needs a name of letters, digits, '_' and '-'"))
        if name in params:
            item.fail("name", say("the key '{key}' stands twice", key=name))
        params[name] = _param(name, item.only(_KEYS))
    return list(params.values())


def _param(name: str, item: Section) -> Param:
    kind = item.choice("type", _KINDS, "text")
    if isinstance(item.data.get("label"), dict):
        labels = {code: item.section("label").text(code) for code in ("en", "zh")}
    else:
        labels = {"en": item.text("label")}
    low, high = (None if item.data.get(k) is None else item.number(k, 0, -1e18, 1e18) for k in ("min", "max"))
    if low is not None and high is not None and low > high:
        item.fail("min", say("'min' is above 'max'"))
    choices = item.data.get("choices")
    if (kind == "choice") != (isinstance(choices, list) and bool(choices) and all(map(_is_choice, choices))):
        item.fail("choices", say("'type: choice' goes with 'choices', a list of texts or numbers"))
    choices = tuple(choices or ()) if kind == "choice" else ()
    param = Param(name, kind, labels, low, high, item.flag("integer", False), choices)
    try:
        default = item.data.get("default")
        return param if default is None else replace(param, default=param.accept(default))
    except UserError as error:
        item.fail("default", error.message)


def _is_choice(value: object) -> bool:
    return bool(_scalar(value)) and (not isinstance(value, float) or math.isfinite(value))
