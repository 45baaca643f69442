"""Codex's transcripts: `sessions/Y/M/D/rollout-<time>-<thread>.jsonl`. A subagent is a thread of its own.

Newer versions write a `token_usage_record` for each reply. Older ones write only `token_count`, with the
thread's running total, which they sometimes repeat, and which a fork copies with the rest of the history.
"""

import glob
import json
import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.fields import inner, text
from sofagent_tui.core.base.i18n import say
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
    texts,
)

PATTERNS = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")
CUES = (
    b'"session_meta"',
    b'"turn_context"',
    b'"token_count"',
    b'"token_usage_record"',
    b'"task_started"',
    b'"task_complete"',
    b'"turn_aborted"',
    b'"thread_settings_applied"',
    b'"user_message"',
    b'"UserMessage"',
)
_SHELLS = ("exec_command", "shell_command", "shell")
_UUID_LENGTH = 36


def companions(paths: list[str]) -> Iterator[str]:
    """Only its content shows whose subagent a thread is. It cannot have started before its parent."""
    earliest: dict[str, str] = {}
    for path in paths:
        if dated := re.fullmatch(r"(.*)/\d{4}/\d\d/\d\d/(rollout-[\d-]+T)[^/]+", path):
            earliest[dated[1]] = min(dated[2], earliest.get(dated[1], dated[2]))
    for root, day in earliest.items():
        threads = glob.iglob(f"{glob.escape(root)}/*/*/*/rollout-*.jsonl")
        yield from (thread for thread in threads if os.path.basename(thread) >= day)


def begin(path: str) -> Progress:
    return Progress(name_of_file(path)[-_UUID_LENGTH:])


def usages(record: Json, progress: Progress) -> Iterator[Usage]:
    payload, notes = inner(record, "payload"), progress.notes
    kind = payload.get("type") if record.get("type") == "event_msg" else record.get("type")
    if kind == "session_meta":
        _introduce(payload, progress)
    elif kind in ("turn_context", "task_started"):
        progress.model = text(payload, "model") or progress.model
        progress.window = count(payload, "model_context_window") or progress.window
        progress.working, notes["turn"] = True, text(payload, "turn_id")
    elif kind in ("task_complete", "turn_aborted"):
        progress.working = False
    elif kind == "thread_settings_applied":
        notes["tier"] = text(inner(payload, "thread_settings"), "service_tier")
    elif kind == "token_usage_record" and inner(payload, "usage"):
        notes["itemised"], progress.model = True, text(payload, "model") or progress.model
        reply = text(payload, "response_id") or f"{progress.session} {record.get('timestamp')}"
        # It may have been counted already, if its `token_count` came first.
        if list(_tokens(inner(payload, "thread_token_usage"))) != notes.get("total"):
            yield _usage(f"{payload.get('turn_id')} {reply}", _tokens(payload["usage"]), record, progress)
    elif kind == "token_count" and (info := inner(payload, "info")):
        progress.window = count(info, "model_context_window") or progress.window
        if not notes.get("itemised"):
            yield from _since_last_total(info, record, progress)
    elif progress.subagent:
        # Its parent's prompts may come first, in a copied history, so the latest one describes it.
        for said in happenings(record):
            if isinstance(said, Said) and said.kind == "prompt":
                progress.description = said.text


def _introduce(meta: Json, progress: Progress) -> None:
    """Reads a `session_meta`. The first is the thread's own, and any other came with a copied history."""
    thread = text(meta, "id") or progress.session
    if "origin" not in progress.notes:
        progress.session, progress.folder = thread, text(meta, "cwd") or ""
        spawned = inner(inner(inner(meta, "source"), "subagent"), "thread_spawn")
        if parent := text(spawned, "parent_thread_id") or text(meta, "parent_thread_id"):
            progress.session, progress.subagent = text(meta, "session_id") or parent, thread
    progress.notes["origin"] = thread


def _since_last_total(info: Json, record: Json, progress: Progress) -> Iterator[Usage]:
    notes = progress.notes
    total, last = _tokens(inner(info, "total_token_usage")), _tokens(inner(info, "last_token_usage"))
    before, notes["total"] = notes.get("total"), list(total)
    if before == notes["total"]:
        return
    added = Tokens(*(now - then for now, then in zip(total, before or Tokens(), strict=True)))
    # A file's first total may include its parent's, and a subagent's starts again after a copied history.
    restarted = min(added) < 0 or total == last or (before is None and any(last))
    reply = f"{notes.get('turn') or notes.get('origin') or progress.session} {tuple(total)}"
    usage = _usage(reply, last if restarted else added, record, progress)
    progress.context = sum(last) or progress.context
    yield usage


def _usage(reply: str, tokens: Tokens, record: Json, progress: Progress) -> Usage:
    progress.context, tier = sum(tokens), progress.notes.get("tier")
    variant = f"service_tier={tier}" if tier else ""
    return Usage(reply, progress.session, moment(record), progress.model, tokens, variant=variant)


def _tokens(used: Json) -> Tokens:
    """Codex counts cached tokens inside the input, and reasoning inside the output."""
    read, written = count(used, "cached_input_tokens"), count(used, "cache_write_input_tokens")
    fresh = max(0, count(used, "input_tokens") - read - written)
    return Tokens(fresh, count(used, "output_tokens"), read, written)


def happenings(record: Json) -> Iterator[Happening]:
    """Messages are taken from the events. The `response_item` copies also hold injected instructions."""
    payload, at = inner(record, "payload"), moment(record)
    kind, call = payload.get("type"), text(payload, "call_id") or ""
    if record.get("type") == "compacted":
        yield Said("", at, "note", say("The conversation was compacted."))
    elif kind in ("user_message", "agent_message") and (words := text(payload, "message")):
        yield Said("", at, "prompt" if kind == "user_message" else "reply", words)
    elif kind == "item_completed":
        item = inner(payload, "item")
        if item.get("type") in ("UserMessage", "AgentMessage"):
            words = "\n".join(texts(item.get("content")))
            yield Said("", at, "prompt" if item["type"] == "UserMessage" else "reply", words)
    elif kind == "turn_aborted":
        yield Said("", at, "note", say("The turn was interrupted."))
    elif kind == "error" and (words := text(payload, "message")):
        yield Said("", at, "note", words)
    elif kind in ("function_call", "custom_tool_call") and (tool := text(payload, "name")):
        yield Called(call, at, *_as_the_hook_sees(tool, payload))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield _returned(call, "\n".join(texts(payload.get("output"))))


def _as_the_hook_sees(tool: str, payload: Json) -> tuple[str, Json]:
    if source := text(payload, "input"):
        return tool, {"command" if tool == "apply_patch" else "input": source}
    arguments = _object_in(text(payload, "arguments") or "")
    command = arguments.get("cmd") or arguments.get("command")
    if tool in _SHELLS and isinstance(command, list):
        command = command[-1] if command[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, command))
    return ("Bash", {"command": command}) if tool in _SHELLS and command else (tool, arguments)


def _returned(call: str, output: str) -> Returned:
    """A command's output follows a few lines about its run. Older versions wrap it in JSON instead."""
    if isinstance((wrapped := _object_in(output)).get("output"), str):
        code = inner(wrapped, "metadata").get("exit_code")
        return Returned(call, wrapped["output"], None if code is None else code == 0)
    about, found, rest = output.partition("\nOutput:\n")
    ended = re.search(r"^(?:Process exited with code|Exit code:) (-?\d+)$", about, re.MULTILINE)
    return Returned(call, rest if found else output, ended[1] == "0" if ended else None)


def _object_in(source: str) -> Json:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
