"""Turns a node's values into JSON and back, led by their type annotations.

What comes back is checked, as it is another machine's word. Two things are particular to us, and keep a
general library from doing this: any text may be a phrase, which stays translatable, and a field named `host`
never travels, but is filled in by whoever receives the value.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from sofagent_tui.core.base.i18n import Phrase, known_phrase

_EARLIEST, _LATEST = -1e10, 1e11
"""Any float may be a time, and outside this range no date can be shown for it."""


class Malformed(ValueError):
    """A message does not have the form that the protocol gives it."""


def pack(kind: Any, value: Any) -> Any:
    """A value of the type `kind`, as plain JSON values."""
    base, parts = _shape(kind)
    if value is None or base in (Any, object, Literal, bool, int, float):
        return value
    if base is str:
        return _pack_text(value)
    if base is Union:
        if len(choices := _choices(parts)) == 1:
            return pack(next(iter(choices.values())), value)
        name = next(name for name, choice in choices.items() if _is_a(choice, value))
        return {name: pack(choices[name], value)}
    if fields := fields_of(base):
        return {name: pack(field, getattr(value, name)) for name, field in fields.items() if name != "host"}
    if issubclass(base, Mapping):
        if parts[0] is str:
            return {key: pack(parts[1], item) for key, item in value.items()}
        return [pack(tuple[*parts], pair) for pair in value.items()]  # type: ignore[valid-type]
    items = sorted(value) if isinstance(value, set | frozenset) else value
    return [pack(part, item) for part, item in zip(_item_types(base, parts, len(items)), items, strict=True)]


def unpack(kind: Any, data: Any, host: str | None = None) -> Any:
    """The value that `pack` was given, if `data` is of the type `kind`. It comes from `host`."""
    try:
        return _unpack(kind, data, host)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise Malformed(str(error)[:200]) from None


def _unpack(kind: Any, data: Any, host: str | None) -> Any:
    base, parts = _shape(kind)
    if base in (Any, object):
        return data
    if base is str:
        return data if type(data) is str else _unpack_phrase(data)
    if base is Union:
        if data is None and NoneType in parts:
            return None
        if len(choices := _choices(parts)) == 1:
            return _unpack(next(iter(choices.values())), data, host)
        [(name, inner)] = data.items()
        return _unpack(choices[name], inner, host)
    if base in (Literal, NoneType, bool, int, float):
        return _checked(base, parts, data)
    if fields := fields_of(base):
        return _unpack_record(base, fields, data, host)
    if issubclass(base, Mapping):
        pairs = map(list, data.items()) if parts[0] is str else _list(data)
        found = dict(_unpack(tuple[*parts], pair, host) for pair in pairs)  # type: ignore[valid-type]
        return base(found) if issubclass(base, dict) else found
    kinds = _item_types(base, parts, len(_list(data)))
    items = [_unpack(part, item, host) for part, item in zip(kinds, data, strict=True)]
    return base(items) if base in (tuple, set, frozenset) else items


def _unpack_record(base: Any, fields: dict[str, Any], data: Any, host: str | None) -> Any:
    """Fields that a later release has added are left out, and those that it lacks take their defaults."""
    values = {name: _unpack(fields[name], item, host) for name, item in data.items() if name in fields}
    record = base(**values | ({"host": host} if "host" in fields else {}))
    if hasattr(record, "as_json"):
        record.as_json()  # Fields that do not fit together fail here, and not later on the screen.
    return record


def _checked(base: Any, choices: tuple[Any, ...], data: Any) -> Any:
    if base is Literal:
        fits = data in choices
    elif base is float:
        fits = type(data) in (int, float) and _EARLIEST < data < _LATEST
    else:
        fits = type(data) is base and (base is not int or abs(data) < 1 << 63)
    if not fits:
        raise Malformed(f"{data!r:.40} is no {choices or base.__name__}")
    return data


def _list(data: Any) -> list[Any]:
    if type(data) is not list:
        raise Malformed(f"{data!r:.40} is no list")
    return data


def _pack_text(text: object) -> Any:
    if isinstance(text, Phrase):
        values = {key: v if type(v) in (int, float) else _pack_text(v) for key, v in text.values.items()}
        return {"text": str(text), "say": text.template, "with": values}
    return str(text)


def _unpack_phrase(data: Any) -> str:
    """One that this release does not know stays its English text."""
    if type(data) is not dict or type(data.get("text")) is not str:
        raise Malformed(f"{data!r:.40} is no text")
    values = {key: _unpack_phrase(v) if type(v) is dict else v for key, v in data["with"].items()}
    return known_phrase(data.get("say"), values) or str(data["text"])


@cache
def _shape(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    """A type's class and its arguments: `list` and `(str,)` for `list[str]`."""
    base = get_origin(kind) or kind or NoneType
    return Union if base is UnionType else base, get_args(kind)


@cache
def fields_of(base: Any) -> dict[str, Any]:
    """The types of a record's fields. Empty for any other class."""
    is_record = hasattr(base, "_fields") or dataclasses.is_dataclass(base)
    return get_type_hints(base) if is_record else {}


@cache
def _choices(parts: tuple[Any, ...]) -> dict[str, Any]:
    return {part.__name__: part for part in parts if part is not NoneType}


def _is_a(kind: Any, value: Any) -> bool:
    base, parts = _shape(kind)
    return value in parts if base is Literal else isinstance(value, (int, float) if base is float else base)


def _item_types(base: Any, parts: tuple[Any, ...], count: int) -> tuple[Any, ...]:
    return parts if base is tuple and ... not in parts else parts[:1] * count
