"""The one JSON reader for outside data."""

from __future__ import annotations

import json
import sys
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.reading import read_text

MAX_DEPTH = 100
MAX_PAYLOAD = 64 * MB


def parse_object(
    text: str | bytes, file: AnyPath, first_line: int = 1, finite: bool = True, deepest: int = MAX_DEPTH
) -> dict[str, Any]:
    """The JSON object that `text` holds. `first_line` is the line of the file on which it starts.

    Without `finite`, a number out of range is the caller's to refuse. Bytes are left to `json.loads`.
    """
    too_deep = say("nested deeper than the limit of {n} levels", n=deepest)
    try:
        if isinstance(text, bytes):
            value = json.loads(text, parse_constant=_refuse, parse_float=_finite if finite else float)
        else:
            value = (_FINITE if finite else _ANY).decode(text)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, _cause(error)
        raise FileError(file, say("not valid JSON: {cause}", cause=cause), line) from None
    except UnicodeDecodeError:
        raise FileError(file, say("not UTF-8 text"), first_line) from None
    except ValueError as error:
        raise FileError(file, say("not valid JSON: {cause}", cause=str(error)), first_line) from None
    except RecursionError:
        raise FileError(file, too_deep, first_line) from None
    if not isinstance(value, dict):
        raise FileError(file, say("not a JSON object"), first_line)
    may_be_deep = isinstance(text, bytes) or text.count("{") + text.count("[") > deepest
    if may_be_deep and _too_deep(value, deepest):
        raise FileError(file, too_deep, first_line)
    return value


def read_object(path: AnyPath, limit: int = 16 * MB) -> dict[str, Any]:
    return parse_object(read_text(path, limit), path)


def read_payload() -> dict[str, Any]:
    """The JSON object that an agent sends to a hook."""
    return parse_object(_stdin_bytes(), "stdin")


def read_stdin() -> dict[str, Any]:
    """The JSON object that a person pipes in, perhaps from a file in any encoding."""
    from sofagent_tui.core.files.encoding import decode

    return parse_object(decode(_stdin_bytes(), "stdin"), "stdin")


def _stdin_bytes() -> bytes:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        raise UserError(say("the payload is larger than the limit of {size} MB", size=MAX_PAYLOAD // MB))
    return data


def _cause(error: json.JSONDecodeError) -> str:
    from sofagent_tui.core.base.fullwidth import mistyped
    from sofagent_tui.core.base.i18n.foreign import as_phrase

    if not error.doc.strip():
        return say("it is empty")
    found = error.doc[error.pos : error.pos + 3]
    if found.startswith(("//", "/*", "#", "```")):
        return say("it holds a comment or a Markdown fence")
    if found.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        return say("a comma stands after the last item")
    return mistyped(found[:1]) or as_phrase(error.msg)


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _finite(digits: str) -> float:
    """Reads a number. Refuses one such as `1e999`, which would come out as `Infinity`: not JSON."""
    if abs(number := float(digits)) > sys.float_info.max:
        raise ValueError(f"{digits[:20]} is out of range")
    return number


_ANY = json.JSONDecoder(parse_constant=_refuse)
_FINITE = json.JSONDecoder(parse_constant=_refuse, parse_float=_finite)


def _too_deep(value: Any, deepest: int) -> bool:
    level = [value]
    for _ in range(deepest):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inner if isinstance(item, dict | list)]):
            return False
    return True
