"""Expansions beyond a plain `$name`: arrays, defaults, patterns, and zsh's subscripts and modifiers.

Shells differ in the corners of these, so none is taken as proof that a line only reads. They are worked out
to find what the line touches.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import (
    OUTPUT,
    SOME_NUMBER,
    SOME_VALUE,
    UNRESOLVED,
    VARIABLE,
    is_known,
    marks_of,
    unmarked,
)
from sofagent_tui.core.policy.shell.arithmetic import expand_again, look_into, park_unproven, work_out
from sofagent_tui.core.policy.shell.globs import regex
from sofagent_tui.core.policy.shell.limits import TooComplex
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.states import Undecided
from sofagent_tui.core.policy.shell.tree import QUOTE, Parameter, is_name, restored

_MODIFIER = r":([fwg]*)(?:([aAcehlPqQrtu])|s(.)(.*?)\3(.*?)(?:\3|$))"
_NOT_EMPTY = OUTPUT + OUTPUT
"""Marks an unknown value for the case that it is not empty."""


def items_of(piece: Parameter, after: str, expander: Scope) -> tuple[list[str], str]:
    """The items that a parameter yields, and what is left of the text `after` it."""
    shown = piece.prefix != "#" and piece.operator not in ("+", ":+")
    value = expander.variable(piece.name, shown)
    index = "@" if piece.name in ("@", "*") else None
    if piece.index is not None:
        index = expander.text(piece.index)
    if after and expander.walk.as_zsh():
        return _with_suffix(value, index, after, expander)
    items = _indexed(value, index, expander)
    if piece.prefix or piece.operator:
        expander.walk.collector.park(UNRESOLVED, "read")
    if piece.prefix == "!":
        items = [SOME_NUMBER] if index in ("@", "*") else _indirect(piece, "".join(items), expander)
    if piece.operator:
        items = _operated(piece, items, index in ("@", "*"), expander)
    joins = piece.quoted and (piece.name == "*" or index in ("*", None))
    return [SOME_NUMBER] if piece.prefix == "#" else [" ".join(items)] if joins else items, after


def _indexed(value: str | tuple[str, ...], index: str | None, expander: Scope) -> list[str]:
    items = [value] if isinstance(value, str) else list(value)
    if index in ("@", "*") or index is None and isinstance(value, str):
        return items
    zsh = expander.walk.as_zsh()
    if index is None:
        return items if zsh else items[:1]
    if not (ends := re.fullmatch(r"(-?[0-9]{1,9})(?:,(-?[0-9]{1,9}))?", index)) or not is_known(
        "".join(items)
    ):
        if not ends:
            work_out(index, expander)
        return [item + VARIABLE for item in items]
    # Zsh counts from 1, and takes the characters of a text for its items.
    row = list(value) if zsh else items
    first, last = (
        int(end) + len(row) if end[0] == "-" else int(end) - zsh for end in (ends[1], ends[2] or ends[1])
    )
    chosen = row[max(first, 0) : max(last + 1, 0)]
    return ["".join(chosen)] if isinstance(value, str) or not chosen else chosen


def _indirect(piece: Parameter, name: str, expander: Scope) -> list[str]:
    """`${!name}`: the variable that another names."""
    if piece.operator in ("@", "*") and not piece.operand:
        return [SOME_VALUE]
    look_into(name, expander)
    if is_name(name):
        return _indexed(expander.variable(name), None, expander)
    expander.walk.collector.park(say("it reads a variable whose name the gate cannot tell"), "secret")
    return [SOME_VALUE]


def _operated(piece: Parameter, items: list[str], is_array: bool, expander: Scope) -> list[str]:
    operator = piece.operator
    if operator[-1] in "-=+?":
        return _defaulted(piece, items, expander)
    if operator[0] in "#%/":
        pattern, new = expander.pattern(piece.operand), expander.text(piece.replacement)
        expander.walk.budget.spend(
            sum(len(item) ** (2 if operator[0] == "/" else 1) for item in items) // 200
        )
        if not is_known(pattern):
            return [item + VARIABLE for item in items]
        return _each(items, lambda item: _replaced(item, operator, regex(pattern), new))
    operand = expander.text(piece.operand)
    if operator == ":":
        if operand[:1].isalpha() and expander.walk.as_zsh():
            return _modified(items, ":" + operand, expander)[0]
        return _sliced(items, operand, is_array, piece.name in ("@", "*"), expander)
    if operator + operand == "@P":
        park_unproven(expander)
        expand_again(" ".join(items), expander)
    case = {"^^": str.upper, "@U": str.upper, ",,": str.lower, "@L": str.lower}.get(operator + operand)
    return _each(items, case) if case else [item + VARIABLE for item in items]


def _defaulted(piece: Parameter, items: list[str], expander: Scope) -> list[str]:
    """`${name:-text}` and its like. A variable at which we have no guess counts as unset."""
    other, value, kind = expander.value(piece.operand), "".join(items), piece.operator[-1]
    if kind == "?":
        return items
    if value == "…" + OUTPUT and is_name(piece.name) and piece.index is None and not piece.prefix:
        raise Undecided(piece.name, ["…" + _NOT_EMPTY, OUTPUT])
    missing = value == SOME_VALUE or not unmarked(value) and (piece.operator[0] == ":" or not items)
    if kind == "+":
        return ["" if missing and is_known(value) else other + marks_of(value)]
    if missing and kind == "=":
        expander.state = expander.state.setting(piece.name, other + marks_of(value))
    return [other + marks_of(value)] if missing else items


def _each(items: list[str], change: Callable[[str], str]) -> list[str]:
    """Changes the guess at each item. What was wholly unknown stays so."""
    return [item if unmarked(item) == "…" else change(unmarked(item)) + marks_of(item) for item in items]


def _replaced(text: str, operator: str, pattern: re.Pattern[str], new: str) -> str:
    """A text with what a pattern matches taken off one end, or replaced."""
    if len(text) > 10_000:
        raise TooComplex
    places = range(len(text) + 1)
    if operator[-1] == "#":
        ends = [at for at in places if pattern.fullmatch(text, 0, at)]
        return new + text[ends[0 if operator == "#" else -1] :] if ends else text
    if operator[-1] == "%":
        starts = [at for at in places if pattern.fullmatch(text, at)]
        return text[: starts[-1 if operator == "%" else 0]] + new if starts else text
    done, at = "", 0
    while at < len(text):
        starts_here = pattern.match(text, at)
        end = starts_here and next((end for end in places[:at:-1] if pattern.fullmatch(text, at, end)), None)
        if end and operator == "/":
            return done + new + text[end:]
        done, at = (done + new, end) if end else (done + text[at], at + 1)
    return done


def _sliced(items: list[str], operand: str, is_array: bool, from_one: bool, expander: Scope) -> list[str]:
    """`${name:offset:length}`."""
    if not (numbers := re.fullmatch(r" *(-?[0-9]{1,9})? *(?:: *(-?[0-9]{1,9}))?", operand)):
        work_out(operand, expander)
        return [item + VARIABLE for item in items]
    start, length = int(numbers[1] or 0), slice(int(numbers[2]) if numbers[2] else None)
    if not is_array:
        return _each(items, lambda item: item[start:][length])
    return items[start - (from_one and start > 0) :][length] if is_known("".join(items)) else items


def _with_suffix(
    value: str | tuple[str, ...], index: str | None, after: str, expander: Scope
) -> tuple[list[str], str]:
    """What zsh makes of `$name[1,3]`, `$name:h`, and a name that goes on in another alphabet."""
    text = restored(after.partition(QUOTE)[0])
    if longer := re.match(r"\w+", text):
        return [""], after[longer.end() :]
    used = 0
    if text.startswith("["):
        park_unproven(expander)
        index, closed, _rest = text[1:].partition("]")
        used = len(index) + 1 + len(closed)
        if not closed:
            # The subscript goes on in another piece of the word, which may be any variable.
            index = " ".join(expander.state.variables)
    items, more = _modified(_indexed(value, index, expander), text[used:], expander)
    return items, after[used + more :]


def _modified(items: list[str], text: str, expander: Scope) -> tuple[list[str], int]:
    """Items after the history modifiers with which a text starts, and how long those are."""
    at, folder = 0, expander.state.folder
    while found := re.compile(_MODIFIER, re.DOTALL).match(text, at):
        expander.walk.collector.park(UNRESOLVED, "read")
        at, flags = found.end(), found[1]
        # With `f` it is repeated until nothing changes.
        for _round in range(20 if "f" in flags else 1):
            expander.walk.budget.spend(len("".join(items)) * len(found[0]) // 100)
            items = _each(items, lambda item: _modify(item, found, folder))
    # These take a count or a separator, or are the `:h2` that only braces allow.
    expander.walk.flawed |= bool(re.match(r":[fwg]*[FW]\W", text[at:]) or at and text[at:].isdecimal())
    return items, at


def _modify(item: str, modifier: re.Match[str], folder: str) -> str:
    if not modifier[2]:
        return item.replace(modifier[4], modifier[5], -1 if "g" in modifier[1] else 1)
    stem, dot, ending = item.rpartition(".")
    has_ending = dot and "/" not in ending
    whole = os.path.join(folder, item)
    return {
        "h": os.path.dirname(item.rstrip("/") or item) or ".",
        "t": os.path.basename(item.rstrip("/")),
        "r": stem if has_ending else item,
        "e": ending if has_ending else "",
        "l": item.lower(),
        "u": item.upper(),
        "Q": re.sub(r"""['"\\]""", "", item),
        "a": os.path.normpath(whole),
        **dict.fromkeys("AP", os.path.realpath(whole) if modifier[2] in "AP" else ""),
    }.get(modifier[2], item)
