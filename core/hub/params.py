"""A template's parameters: declared in `params.yml`, given as text, and held to their type and limits."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, get_args

from sofagent_tui.core.base.i18n import language, say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env.settings import Section, unknown_key
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.yamlfile import parse_yaml
from sofagent_tui.core.hub.amounts import amount_of, meanings_of

PARAMS = "params.yml"
NAME = r"[^\W\d][\w-]{0,63}"
VERSION = 1
MAX_PARAMS = 100
MAX_LENGTH = 10_000
Kind = Literal["text", "number", "choice", "list"]
_KINDS: tuple[Kind, ...] = get_args(Kind)
_KEYS = ("name", "type", "label", "default", "min", "max", "integer", "choices")
_COMMAS = "[,，、;；\t\n]"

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
    low_param: str | None = None
    high_param: str | None = None
    """Other parameters, whose values limit this one."""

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
        fault = say("'{key}' must be {wanted}", key=self.name, wanted=self.wanted)
        if self.kind == "number" and isinstance(given, str) and (meanings := meanings_of(given)):
            spoken, strict = (f"{meaning:f}" for meaning in meanings)
            fault = say("{fault}; this could be {a} or {b}", fault=fault, a=spoken, b=strict)
        raise UserError(fault)

    def fault_among(self, values: Mapping[str, Value]) -> str | None:
        """Why its value in `values` breaks a limit that another parameter sets, if it does."""
        if (value := values.get(self.name)) is None:
            return None
        size = len(value) if isinstance(value, str | list) else value
        low, high = values.get(self.low_param or ""), values.get(self.high_param or "")
        if isinstance(low, int | float) and size < low:
            limit, other = say("at least {n}", n=as_text(low)), self.low_param
        elif isinstance(high, int | float) and size > high:
            limit, other = say("at most {n}", n=as_text(high)), self.high_param
        else:
            return None
        return say("'{key}' must be {limit}, the value of '{other}'", key=self.name, limit=limit, other=other)

    def _typed(self, given: object) -> Value | None:
        if self.kind == "list":
            return _list(given)
        if (text := _scalar(given)) is None or self.kind == "text":
            return text
        if self.kind == "choice":
            same = [choice for choice in self.choices if as_text(choice) == text.strip()]
            alike = [choice for choice in self.choices if _plain(as_text(choice)) == _plain(text)]
            return same[0] if same else alike[0] if len(alike) == 1 else None
        # `2%` is 2 only where the parameter is in percent. Elsewhere it might be 0.02.
        in_percent = re.search("percent|[%％]|百分", " ".join((self.name, *self.labels.values())))
        number = _number(text.strip().rstrip("%％") if in_percent else text)
        return None if self.integer and isinstance(number, float) else number


def _plain(text: str) -> str:
    """A name without its case, its width and the spaces around it."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _scalar(value: object) -> str | None:
    return as_text(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def _number(text: str) -> int | float | None:
    if (number := amount_of(text)) is None:
        return None
    return int(number) if number == int(number) else float(number)


def _list(given: object) -> list[str] | None:
    if isinstance(given, str) and not given.lstrip().startswith("["):
        return [item.strip() for item in re.split(_COMMAS, given) if item.strip()]
    try:
        items = json.loads(given, parse_float=str) if isinstance(given, str) else given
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
    given = {_name_meant(key, params): value for key, value in given.items()}
    offered = {**{p.name: p.default for p in params if p.default is not None}, **remembered, **given}
    if missing := [name for name in names if name not in offered]:
        flags = " ".join(f"--set {name}=…" for name in missing)
        raise UserError(say("a value is missing: add {flags}", flags=flags))
    values = {param.name: param.accept(offered[param.name]) for param in params}
    for fault in filter(None, (param.fault_among(values) for param in params)):
        raise UserError(fault)
    return values


def _name_meant(key: str, params: Sequence[Param]) -> str:
    """The parameter that `key` names: by its name, or by the label that the form shows for it alone."""
    if not (names := [param.name for param in params]):
        raise UserError(say("this template has no parameters"))
    if key in names:
        return key
    alike = [p.name for p in params if _plain(key) in map(_plain, filter(None, (p.name, *p.labels.values())))]
    if len(alike) == 1:
        return alike[0]
    fault = unknown_key(key, names)
    raise UserError(say("{fault} (the parameters are {names})", fault=fault, names=", ".join(names)))


def read_params(data: bytes) -> list[Param]:
    top, lines = parse_yaml(text := decode(data, PARAMS), PARAMS)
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
    typed = (parse_yaml(text, PARAMS, as_typed=True).data or {}).get("params") or []
    for (name, item), spelt in zip(items, typed.values() if isinstance(typed, dict) else typed, strict=False):
        if not re.fullmatch(NAME, name):
            item.fail("name", say("a parameter needs a name of letters, digits, '_' and '-'"))
        if name in params:
            item.fail("name", say("the key '{key}' stands twice", key=name))
        params[name] = _param(name, item.only(_KEYS), spelt or {})
    for name, item in items:
        _check_linked(params[name], item, params)
    return list(params.values())


def _check_linked(param: Param, item: Section, params: Mapping[str, Param]) -> None:
    """Refuses a limit that names no other number, and defaults that break such a limit."""
    numbers = [name for name, other in params.items() if other.kind == "number" and other is not param]
    for key, name in ("min", param.low_param), ("max", param.high_param):
        if name and name not in numbers:
            message = say("'{key}' must be a number, or the name of another number parameter", key=key)
            item.fail(key, say("{place}: {message}", place=message, message=unknown_key(name, numbers)))
    if fault := param.fault_among({name: p.default for name, p in params.items() if p.default is not None}):
        item.fail("default", fault)


def _limit(item: Section, key: str, spelt: object) -> tuple[float | None, str | None]:
    """The limit under `key`: a number, or else another parameter's name, bare or as a placeholder."""
    if item.data.get(key) is None:
        return None, None
    if isinstance(spelt, str) and (number := _number(spelt)) is not None:
        return float(number), None
    if isinstance(text := item.data[key], str) and re.fullmatch(NAME, name := text.strip("{} ")):
        return None, name
    return item.number(key, 0, -1e18, 1e18), None


def _param(name: str, item: Section, spelt: Mapping[str, Any]) -> Param:
    """One declaration. `spelt` has its values as they were typed, as YAML would make 8 of `010`."""
    kind = item.choice("type", _KINDS, "text")
    if isinstance(item.data.get("label"), dict):
        labels = {code: item.section("label").text(code) for code in ("en", "zh")}
    else:
        labels = {"en": item.text("label")}
    (low, low_param), (high, high_param) = (_limit(item, key, spelt.get(key)) for key in ("min", "max"))
    if low is not None and high is not None and low > high:
        item.fail("min", say("'min' is above 'max'"))
    choices = spelt.get("choices")
    listed = isinstance(choices, list) and bool(choices) and all(map(_scalar, choices))
    if (kind == "choice") != listed:
        item.fail("choices", say("'type: choice' goes with 'choices', a list of texts or numbers"))
    choices = tuple(map(_choice, item.data["choices"], choices or ())) if listed else ()
    param = Param(
        name, kind, labels, low, high, item.flag("integer", False), choices, None, low_param, high_param
    )
    default = spelt.get("default")
    if kind == "number" and isinstance(default, str) and _number(default) is None and ":" not in default:
        default = item.data["default"]  # YAML's own spellings, such as 1_000.
    try:
        return param if default is None else replace(param, default=param.accept(default))
    except UserError as error:
        item.fail("default", error.message)


def _choice(value: object, spelt: str) -> Value:
    """A choice is a number only if it reads the same as one."""
    return value if isinstance(value, int | float) and _scalar(value) == spelt else spelt
