"""JSON-RPC messages: reading the client's strictly, and making our own.

The server never gets the client's bytes, only our own spelling of what we understood. So a repeated key or
a stray carriage return cannot make it read another message than the one that was judged.
"""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.files.jsonfile import parse_object

Message = dict[str, Any]
Id = str | int | float

CALL, CANCELLED, PROGRESS = "tools/call", "notifications/cancelled", "notifications/progress"
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603
DENIED = 403
"""Our own error code, outside the range that JSON-RPC reserves."""
CONTINUING = ("inputResponses", "requestState")
_MEMBERS = ("jsonrpc", "id", "method", "params", "result", "error")
_CALL_PARAMS = ("name", "arguments", "_meta", "task", *CONTINUING)
_SCALAR = rb'(?:"(?:[^"\\]|\\.)*"|[-+.\w]+)'
_MEMBER = rb'\s*"\w+"\s*:\s*' + _SCALAR + rb"\s*"
_FIRST_MEMBERS = re.compile(rb"\s*\{((?:%b,)*)" % _MEMBER)
_LAST_MEMBERS = re.compile(rb"((?:,%b)+)\}\s*\Z" % _MEMBER)


def read(line: bytes) -> list[Message]:
    """The messages on one of the client's lines: one, or those of a batch."""
    try:
        text = line.decode()
        if not text.lstrip().startswith("["):
            # `encode` refuses a number out of range, and by then the request's id is known.
            return [parse_object(text, "stdin", finite=False)]
        if batch := [parse_object(json.dumps(item), "stdin") for item in json.loads(text)]:
            return batch
        raise UserError(say("not a JSON object"))
    except FileError as error:
        raise UserError(error.problem.message) from None
    except (ValueError, RecursionError) as error:
        raise UserError(say("not valid JSON: {cause}", cause=getattr(error, "reason", str(error)))) from None


def envelope(start: bytes, end: bytes) -> Message:
    """The plain members, such as `id` and `method`, at the two ends of a line that cannot be read whole.

    Some SDKs write the id before the payload, and some after it.
    """
    found: Message = {}
    for match in _FIRST_MEMBERS.match(start), _LAST_MEMBERS.search(end):
        with contextlib.suppress(ValueError):
            found |= json.loads(b"{%b}" % match[1].strip(b",")) if match else {}
    return found


def check(message: Message) -> None:
    """Raises for a message that a lenient server could take for a call which we did not see as one."""
    _only(message, _MEMBERS)
    if "method" not in message:
        if "result" not in message and "error" not in message:
            raise _unusable("method")
        return
    method = message["method"]
    if not isinstance(method, str) or not method.isprintable():
        raise _unusable("method")
    if method != CALL and re.sub(r"[\W_]", "", method.casefold()) == "toolscall":
        raise _unusable("method")
    if (method == CALL or "id" in message) and id_of(message) is None:
        raise _unusable("id")
    if method == CALL:
        if not isinstance(params := message.get("params"), dict):
            raise _unusable("params")
        _only(params, _CALL_PARAMS)
        if not isinstance(params.get("name"), str) or not params["name"] or "\0" in params["name"]:
            raise _unusable("name")
        if not isinstance(params.get("arguments"), dict | None):
            raise _unusable("arguments")


def _only(values: Message, known: tuple[str, ...]) -> None:
    # Some servers match keys in any case, and would read `Method` or `Arguments`.
    for key in values:
        if key not in known:
            raise UserError(say("unknown key '{key}'", key=key[:80]))


def _unusable(key: str) -> UserError:
    return UserError(say("the message has no usable '{key}'", key=key))


def id_of(values: Message, key: str = "id") -> Id | None:
    value = values.get(key)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return None if value in (float("inf"), float("-inf")) else value


def part(values: Message, key: str) -> Message:
    return value if isinstance(value := values.get(key), dict) else {}


def encode(message: object, strict: bool = False) -> bytes:
    try:
        text = json.dumps(message, ensure_ascii=False, allow_nan=not strict, separators=(",", ":"))
    except ValueError:
        raise UserError(say("the message holds a number that is too large")) from None
    # A lone surrogate becomes the JSON escape that it arrived as.
    return text.encode(errors="backslashreplace") + b"\n"


def error(request: Id | None, code: int, text: str) -> Message:
    """An error reply. One to no known request has no id, as MCP does not allow JSON-RPC's null."""
    reply_to = {} if request is None else {"id": request}
    return {"jsonrpc": "2.0", **reply_to, "error": {"code": code, "message": f"sofagent-tui: {text}"}}


def denial(request: Id, reason: str, as_task: bool) -> Message:
    """The reply to a call that does not run. It is a result, as only a result is sure to reach the model.

    A client that asked for a task takes no other result than a task, so it gets an error.
    """
    if as_task:
        return error(request, DENIED, reason)
    result = {"resultType": "complete", "isError": True, "content": [{"type": "text", "text": reason}]}
    return {"jsonrpc": "2.0", "id": request, "result": result}


def heartbeat(token: Id, count: int) -> Message:
    params = {
        "progressToken": token,
        "progress": count,
        "message": "Waiting for the operator in sofagent-tui",
    }
    return {"jsonrpc": "2.0", "method": PROGRESS, "params": params}


def outcome_of(reply: Message) -> tuple[bool | None, str]:
    """Whether a call succeeded, and if not, what the server said."""
    if not isinstance(result := reply.get("result"), dict):
        return False, str(part(reply, "error").get("message", ""))
    if result.get("isError"):
        content = result["content"] if isinstance(result.get("content"), list) else []
        return False, " ".join(
            str(item.get("text", "")) for item in content if isinstance(item, dict)
        ).strip()
    # A task has only been started.
    return None if "task" in result or result.get("resultType", "complete") != "complete" else True, ""
