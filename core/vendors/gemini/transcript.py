"""Gemini CLI's transcripts: `tmp/<project>/chats/session-….jsonl`, and `chats/<session>/` for subagents.

A message is written again whenever it changes, under the same id. Older versions wrote one JSON object with
all the `messages`, which a resumed session copies into a new file. What is rewound or removed later has still
happened and been paid for, so those records are skipped.
"""

import contextlib
import glob
import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.reading import read_text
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

PATTERNS = ("tmp/*/chats/**/*.json", "tmp/*/chats/**/*.jsonl")
CUES = (b'"tokens"', b'"sessionId"')
_OWN_TAGS = ("<session_context>", "<hook_context>")
_REFERENCED_FILES = "\n--- Content from referenced files ---"
_RUNNING = ("validating", "scheduled", "awaiting_approval", "executing")


def companions(paths: list[str]) -> Iterator[str]:
    """A session's file ends in the first eight characters of its id."""
    for path in paths:
        folder, start = glob.escape(os.path.dirname(path)), glob.escape(name_of_file(path)[-8:])
        yield from glob.iglob(f"{folder}/{start}*/*.json*")
        yield from glob.iglob(f"{folder}/session-*-{start}.jsonl")


def begin(path: str) -> Progress:
    project, _chats, below = path.rpartition("/chats/")
    parent = os.path.dirname(below) if project else ""
    progress = Progress(parent, name_of_file(path)) if parent else Progress(name_of_file(path))
    # Older versions keep only a hash of the project's path.
    with contextlib.suppress(*EXPECTED):
        progress.folder = read_text(f"{project}/.project_root").strip() if project else ""
    return progress


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    if not progress.subagent:
        progress.session = text(record, "sessionId") or progress.session
    for message in _messages(record):
        if progress.subagent and not progress.description and message.get("type") == "user":
            progress.description = _typed(message)
        if message.get("type") != "gemini" or not (used := inner(message, "tokens")):
            continue
        cached = count(used, "cached")
        fresh = max(0, count(used, "input") - cached) + count(used, "tool")
        tokens = Tokens(fresh, count(used, "output") + count(used, "thoughts"), cached)
        progress.model, progress.context = text(message, "model") or progress.model, sum(tokens)
        tools = [call.get("name") for call in objects(message.get("toolCalls"))]
        progress.working = "complete_task" not in tools and bool(tools or not message.get("content"))
        at = moment(message)
        yield Usage(f"{message.get('id')} {at}", progress.session, at, progress.model, tokens)


def happenings(record: Json) -> Iterator[Happening]:
    for message in _messages(record):
        kind, key, at = message.get("type"), text(message, "id") or "", moment(message)
        if kind == "user":
            yield Said(key, at, "prompt", _typed(message))
        elif kind in ("gemini", "error"):
            words = "".join(texts(message.get("content")))
            yield Said(key, at, "reply" if kind == "gemini" else "note", words)
        for number, call in enumerate(objects(message.get("toolCalls"))):
            call_id = f"{key} {text(call, 'id') or number}"
            yield Called(call_id, at, text(call, "name") or "?", inner(call, "args"))
            if call.get("status") not in _RUNNING:
                yield _returned(call_id, call)


def _messages(record: Json) -> list[Json]:
    return objects(record.get("messages") or inner(record, "$set").get("messages")) or [record]


def _typed(message: Json) -> str:
    """What the user typed, without the files and the context that Gemini CLI adds to it."""
    parts = texts(message.get("displayContent") or message.get("content"))
    return "".join(part for part in parts if not part.startswith(_OWN_TAGS)).partition(_REFERENCED_FILES)[0]


def _returned(call_id: str, call: Json) -> Returned:
    """A command that fails is still a `success`. Its exit code is in what the model was told."""
    responses = [inner(inner(part, "functionResponse"), "response") for part in objects(call.get("result"))]
    told = "\n".join(text(each, "output") or text(each, "error") or "" for each in responses)
    failed = call.get("name") == "run_shell_command" and re.search(r"^Exit Code: -?[1-9]", told, re.MULTILINE)
    return Returned(
        call_id, text(call, "resultDisplay") or told, call.get("status") == "success" and not failed
    )
