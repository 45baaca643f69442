"""The one JSON reader for outside data."""

from __future__ import annotations

import json
import sys
from typing import Any

from sofagent_tui.core.files import MB, AnyPath, decode, read_text
from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import FileError, UserError

MAX_DEPTH = 100
MAX_PAYLOAD = 64 * MB


def parse_object(text: str, file: AnyPath, first_line: int = 1) -> dict[str, Any]:
    """The JSON object that `text` holds. `first_line` is the line of the file on which it starts."""
    too_deep = say("nested deeper than the limit of {n} levels", n=MAX_DEPTH)
    try:
        value = json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, _cause(error)
        raise FileError(file, say("not valid JSON: {cause}", cause=cause), line) from None
    except ValueError as error:
        raise FileError(file, say("not valid JSON: {cause}", cause=str(error)), first_line) from None
    except RecursionError:
        raise FileError(file, too_deep, first_line) from None
    if not isinstance(value, dict):
        raise FileError(file, say("not a JSON object"), first_line)
    if text.count("{") + text.count("[") > MAX_DEPTH and _too_deep(value):
        raise FileError(file, too_deep, first_line)
    return value


def read_object(path: AnyPath, limit: int = 16 * MB) -> dict[str, Any]:
    return parse_object(read_text(path, limit), path)


def read_stdin() -> dict[str, Any]:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        raise UserError(say("the payload is larger than the limit of {size} MB", size=MAX_PAYLOAD // MB))
    return parse_object(decode(data, "stdin"), "stdin")


def _cause(error: json.JSONDecodeError) -> str:
    from sofagent_tui.core.fullwidth import mistyped

    if not error.doc.strip():
        return say("it is empty")
    return mistyped(error.doc[error.pos : error.pos + 1]) or error.msg


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return False
    return True
