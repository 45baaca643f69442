"""Qwen Code's transcripts: `chats/<session>.jsonl` and `subagents/<session>/`, in `projects/<folder>`.

Tokens are read from the session's telemetry records. Only those name the model of a subagent's reply, and
hold the requests that Qwen makes on the side. A forked session starts with a copy of its parent's lines.
"""

import contextlib
import glob
import os
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.vendors.qwen.tool_list import current_name
from sofagent_tui.core.vendors.transcript import (
    Called,
    Happening,
    Json,
    Progress,
    Returned,
    Said,
    Tokens,
    Usage,
    count,
    moment,
    name_of_file,
    objects,
    texts,
)

PATTERNS = ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl", "projects/*/subagents/*/*.jsonl")
CUES = (b"api_response", b'"usageMetadata"', b'"isSidechain"')
_OWN_TAGS = ("<system-reminder>", "<qwen:")
_REFERENCED_FILES = "\n--- Content from referenced files ---"


def companions(paths: list[str]) -> Iterator[str]:
    for path in paths:
        folder = glob.escape(f"{path.rpartition('/chats/')[0]}/subagents/{name_of_file(path)}")
        yield from glob.iglob(f"{folder}/agent-*.jsonl")


def begin(path: str) -> Progress:
    name = name_of_file(path)
    if not name.startswith("agent-"):
        return Progress(name)
    progress = Progress(os.path.basename(os.path.dirname(path)), name.removeprefix("agent-"))
    with contextlib.suppress(*EXPECTED):
        about = read_object(path.removesuffix(".jsonl") + ".meta.json")
        progress.description = text(about, "description") or ""
    return progress


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    progress.folder = progress.folder or text(record, "cwd") or ""
    if record.get("type") == "assistant":
        progress.working = not _words(record) or any("functionCall" in part for part in _parts(record))
        progress.model = text(record, "model") or progress.model
        progress.context = count(inner(record, "usageMetadata"), "totalTokenCount") or progress.context
        progress.window = count(record, "contextWindowSize") or progress.window
    elif progress.subagent and not progress.description and record.get("type") == "user":
        progress.description = _words(record)
    event = _telemetry(record)
    if event.get("event.name") != "qwen-code.api_response":
        return
    prompt, cached = count(event, "input_token_count"), count(event, "cached_content_token_count")
    # Some providers count reasoning in the output, and some beside it. All have it in the total.
    output = max(count(event, "output_token_count"), count(event, "total_token_count") - prompt)
    if prompt or output:
        key = f"{event.get('response_id')} {event.get('event.timestamp')}"
        tokens = Tokens(max(0, prompt - cached), output, cached)
        yield Usage(key, progress.session, moment(record), text(event, "model") or "", tokens)


def _telemetry(record: Json) -> Json:
    """The event in a record of telemetry. Any other record has an empty one."""
    return inner(inner(record, "systemPayload"), "uiEvent")


def happenings(record: Json) -> Iterator[Happening]:
    kind, at, event = record.get("type"), moment(record), _telemetry(record)
    if kind == "user":
        typed = record.get("subtype") in (None, "mid_turn_user_message")
        shown = text(inner(record, "systemPayload"), "displayText")
        yield Said("", at, "prompt" if typed else "note", shown or _words(record))
    elif kind == "assistant":
        yield Said("", at, "reply", _words(record))
    elif event.get("event.name") == "qwen-code.api_error":
        yield Said("", at, "note", text(event, "error_message") or "")
    for part in _parts(record):
        if call := inner(part, "functionCall"):
            yield _called(call, at)
        elif result := inner(part, "functionResponse"):
            yield _returned(result, inner(record, "toolCallResult"))


def _parts(record: Json) -> list[Json]:
    return objects(inner(record, "message").get("parts"))


def _words(record: Json) -> str:
    """A message without the model's thoughts, and without the files and the context that Qwen adds."""
    said = texts([part for part in _parts(record) if not part.get("thought")])
    return "".join(each for each in said if not each.startswith(_OWN_TAGS)).partition(_REFERENCED_FILES)[0]


def _called(call: Json, at: float | None) -> Called:
    """The hook is told of the tool behind `tool_call`."""
    tool, arguments = text(call, "name") or "?", inner(call, "args")
    if tool == "tool_call" and (behind := text(arguments, "name")):
        tool, arguments = behind, inner(arguments, "arguments")
    return Called(text(call, "id") or "", at, current_name(tool), arguments)


def _returned(result: Json, about: Json) -> Returned:
    response, shown = inner(result, "response"), inner(about, "resultDisplay")
    printed = text(shown, "output") if shown.get("type") == "shell_result" else None
    output = printed or text(response, "output") or text(response, "error") or ""
    return Returned(text(result, "id") or "", output, "error" not in response)
