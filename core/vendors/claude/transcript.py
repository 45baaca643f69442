"""Claude Code's transcripts: `projects/<folder>/<session>.jsonl`, and `<session>/subagents/` beside it.

A reply is written as a line for each of its blocks, each with the usage so far. A forked session starts with
a copy of its parent's lines.
"""

import contextlib
import glob
import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.files.jsonfile import read_object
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

PATTERNS = ("projects/**/*.jsonl",)
CUES = (b'"usage"',)
_NO_MODEL = "<synthetic>"
"""The model of a message that Claude Code wrote itself, such as an API error."""
_OWN_TAGS = re.compile(r"<(local-command-\w+|system-reminder|task-notification|bash-std\w+|ide_\w+)>")
"""How the texts start that Claude Code sends in the user's name."""


def companions(paths: list[str]) -> Iterator[str]:
    for path in paths:
        folder = glob.escape(os.path.splitext(path)[0])
        yield from glob.iglob(f"{folder}/subagents/**/agent-*.jsonl", recursive=True)


def begin(path: str) -> Progress:
    name = name_of_file(path)
    if not name.startswith("agent-"):
        return Progress(name)
    progress = Progress(os.path.basename(path.rpartition("/subagents/")[0]), name.removeprefix("agent-"))
    # Older versions write no such file. The subagent's prompt then describes it.
    with contextlib.suppress(*EXPECTED):
        about = read_object(path.removesuffix(".jsonl") + ".meta.json")
        progress.description = text(about, "description") or ""
    return progress


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    progress.session = text(record, "sessionId") or progress.session
    progress.folder = progress.folder or text(record, "cwd") or ""
    # Some versions nest a subagent's lines in those of its parent.
    nested = inner(inner(record, "data"), "message") if record.get("type") == "progress" else {}
    line = nested or record
    message = inner(line, "message")
    if progress.subagent and not progress.description and line.get("type") == "user":
        progress.description = " ".join(texts(message.get("content")))
    used, model = inner(message, "usage"), text(message, "model") or ""
    if not used or model == _NO_MODEL or not (nested or line.get("type") == "assistant"):
        return
    tokens = Tokens(
        count(used, "input_tokens"),
        count(used, "output_tokens"),
        count(used, "cache_read_input_tokens"),
        count(used, "cache_creation_input_tokens"),
    )
    if not nested and (progress.subagent or not record.get("isSidechain")):
        progress.model, progress.context = model, sum(tokens)
        progress.working = not _ends_turn(message)
    # Anthropic's ids are unique, and come with a `requestId`. Another server may give every reply the same.
    request = "" if text(line, "requestId") else text(line, "requestRef") or ""
    yield Usage(
        (text(message, "id") or text(line, "uuid") or f"{progress.session} {line.get('timestamp')}")
        + request,
        text(record, "requestSessionId") or progress.session,
        moment(line) or moment(record),
        model,
        tokens,
        min(tokens.cache_write, count(inner(used, "cache_creation"), "ephemeral_1h_input_tokens")),
        count(inner(used, "server_tool_use"), "web_search_requests"),
        "speed=fast" if used.get("speed") == "fast" else "",
    )


def _ends_turn(message: Json) -> bool:
    """Older versions write no `stop_reason`. There a reply ends the turn if its last block is text."""
    if reason := message.get("stop_reason"):
        return reason not in ("tool_use", "pause_turn")
    return any(block.get("type") == "text" for block in objects(message.get("content"))[-1:])


def happenings(record: Json) -> Iterator[Happening]:
    kind, at, message = record.get("type"), moment(record), inner(record, "message")
    if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
        return
    if kind == "system" and record.get("subtype") == "compact_boundary":
        yield Said("", at, "note", say("The conversation was compacted."))
    elif kind == "attachment" and inner(record, "attachment").get("type") == "queued_command":
        yield from _prompt(record["attachment"].get("prompt"), at)
    elif kind == "user":
        for block in objects(message.get("content")):
            if block.get("type") == "tool_result" and (call := text(block, "tool_use_id")):
                yield Returned(call, "\n".join(texts(block.get("content"))), not block.get("is_error"))
        yield from _prompt(message.get("content"), at)
    elif kind == "assistant":
        for words in texts(message.get("content")):
            yield Said("", at, "note" if message.get("model") == _NO_MODEL else "reply", words)
        for block in objects(message.get("content")):
            if block.get("type") == "tool_use" and (tool := text(block, "name")):
                yield Called(text(block, "id") or "", at, tool, inner(block, "input"))


def _prompt(content: object, at: float | None) -> Iterator[Said]:
    words = "\n".join(each for each in texts(content) if not _OWN_TAGS.match(each))
    if words.startswith("[Request interrupted"):
        yield Said("", at, "note", say("The turn was interrupted."))
    elif words.startswith("<command-"):
        yield Said("", at, "prompt", f"{_tagged(words, 'command-name')} {_tagged(words, 'command-args')}")
    elif words.startswith("<bash-input>"):
        yield Said("", at, "prompt", "! " + _tagged(words, "bash-input"))
    elif words:
        yield Said("", at, "prompt", words)


def _tagged(words: str, tag: str) -> str:
    return words.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
