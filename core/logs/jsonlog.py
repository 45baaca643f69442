"""The logs with one JSON object a line: a task's file operations, and a sub-agent's progress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.safetext import uncoloured
from sofagent_tui.core.base.times import parse_time, span
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.logs.entries import LINE_SHOWN, Format, Gist, Level, Task, cut

ERROR_SIGNS = ("false",)


def operations_format(file: str) -> Format:
    def read(record: dict[str, Any], line: str) -> Gist:
        time = parse_time(record.get("ts") or record.get("timestamp"))
        title = " ".join(_texts(record, "op", "file")) or cut(line, LINE_SHOWN)
        task = Task(time, title, file, "operation")
        return Gist(time, "info", "task", title, _texts(record, "context"), (), task)

    return _format("task", read)


def progress_format(role: str) -> Format:
    def read(record: dict[str, Any], line: str) -> Gist:
        kind, success = record.get("kind"), record.get("success")
        level: Level = "info"
        notes = _texts(record, "kind")
        if kind == "node-start":
            notes = (say("started"),)
        elif kind == "node-end":
            level = "ok" if success is True else "error" if success is False else "info"
            notes = ({"ok": say("succeeded"), "error": say("failed"), "info": say("ended")}[level],)
        if (took := _count(record, "durationMs")) is not None:
            notes += (f"{took} ms" if took < 1000 else span(took / 1000),)
        if (tokens := _count(record, "tokenCount")) is not None:
            notes += (say("{n:,} tokens", n=tokens),)
        tool, subject = "".join(_texts(record, "toolName")), " ".join(_texts(record, "taskName", "target"))
        title = subject or tool or "".join(_texts(record, "kind"))
        origin = (*_texts(record, "role"), role)[0]
        notes = tuple(note for note in (*notes, *_texts(record, "resultSummary")) if note != title)
        time = parse_time(record.get("timestamp"))
        return Gist(time, level, origin, title or cut(line, LINE_SHOWN), notes, tool=tool if subject else "")

    return _format(role, read)


def _format(origin: str, read: Callable[[dict[str, Any], str], Gist]) -> Format:
    def read_line(lines: Sequence[str]) -> Gist | None:
        if not lines[0].strip():
            return None
        try:
            return read(parse_object(lines[0], ""), lines[0])
        except FileError as error:
            cause = error.problem.message
            return Gist(None, "warn", origin, cut(lines[0], LINE_SHOWN), (say("unreadable"),), trouble=cause)

    return Format(read_line, json=True)


def _texts(record: dict[str, Any], *keys: str) -> tuple[str, ...]:
    return tuple(
        cut(uncoloured(value), 1000) for key in keys if isinstance(value := record.get(key), str) and value
    )


def _count(record: dict[str, Any], key: str) -> int | None:
    value = record.get(key)
    return int(value) if type(value) in (int, float) and value is not None and 0 <= value < 1e15 else None
