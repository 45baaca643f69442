"""How each scripted agent speaks: its vendor's tools, hook payloads and transcript records."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Use(NamedTuple):
    """One use of a tool, as the vendor's hook sees it."""

    tool: str
    input: Json


class Dialect:
    """One session's payloads and transcript. Tools and events have Claude Code's names by default."""

    model: str
    events = {
        "start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "call": "PreToolUse",
        "outcome": "PostToolUse",
        "stop": "Stop",
        "end": "SessionEnd",
    }

    def __init__(self, home: Path, folder: Path, clock: Callable[[], float]) -> None:
        self.session, self.folder, self._clock = str(uuid.uuid4()), folder, clock
        self._context = 14_000
        self.transcript = self._transcript_in(home)
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def payload(self, event: str, **fields: object) -> Json:
        about = {"session_id": self.session, "cwd": str(self.folder), "transcript_path": str(self.transcript)}
        return {"hook_event_name": self.events.get(event, event), **about, **fields}

    def call(self, event: str, call_id: str, use: Use, **fields: object) -> Json:
        return self.payload(event, tool_name=use.tool, tool_input=use.input, tool_use_id=call_id, **fields)

    def outcome(self, call_id: str, use: Use, output: str, ok: bool) -> Json:
        return self.call("outcome", call_id, use, tool_response=output)

    def stop(self, words: str) -> Json:
        return self.payload("stop", last_assistant_message=words)

    def shell(self, command: str) -> Use:
        return Use("Bash", {"command": command})

    def read(self, name: str) -> Use:
        return Use("Read", {"file_path": str(self.folder / name)})

    def edit(self, name: str, old: str, new: str) -> Use:
        """With no `old`, it writes a whole file."""
        path = {"file_path": str(self.folder / name)}
        if old:
            return Use("Edit", {**path, "old_string": old, "new_string": new})
        return Use("Write", {**path, "content": new})

    def log_prompt(self, words: str) -> None:
        raise NotImplementedError

    def log_reply(self, words: str) -> None:
        raise NotImplementedError

    def log_call(self, call_id: str, use: Use) -> None:
        raise NotImplementedError

    def log_result(self, call_id: str, use: Use, output: str, ok: bool) -> None:
        raise NotImplementedError

    def _transcript_in(self, home: Path) -> Path:
        raise NotImplementedError

    def _tokens(self, said: object) -> tuple[int, int, int]:
        """What one reply uses: tokens read from the cache, read afresh, and written. The context grows."""
        cached, fresh, written = self._context, 2_600, 400 + 3 * len(str(said))
        self._context = min(cached + fresh + written, 150_000)
        return cached, fresh, written

    def _now(self) -> str:
        moment = datetime.fromtimestamp(self._clock(), UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _log(self, **record: object) -> None:
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"timestamp": self._now(), **record}, separators=(",", ":")) + "\n")


class Claude(Dialect):
    model = "claude-opus-4-6"

    def outcome(self, call_id: str, use: Use, output: str, ok: bool) -> Json:
        if ok:
            return super().outcome(call_id, use, output, ok)
        return self.call("PostToolUseFailure", call_id, use, error=output)

    def log_prompt(self, words: str) -> None:
        self._log_message("user", content=words)

    def log_reply(self, words: str) -> None:
        self._log_block({"type": "text", "text": words}, "end_turn")

    def log_call(self, call_id: str, use: Use) -> None:
        self._log_block({"type": "tool_use", "id": call_id, "name": use.tool, "input": use.input}, "tool_use")

    def log_result(self, call_id: str, use: Use, output: str, ok: bool) -> None:
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": not ok}
        self._log_message("user", content=[result])

    def _transcript_in(self, home: Path) -> Path:
        return home / ".claude/projects" / str(self.folder).replace("/", "-") / f"{self.session}.jsonl"

    def _log_block(self, block: Json, stop_reason: str) -> None:
        names = "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"
        usage = {"input_tokens": 3, **dict(zip(names, self._tokens(block), strict=True))}
        reply = {"id": f"msg_{uuid.uuid4().hex}", "model": self.model, "stop_reason": stop_reason}
        self._log_message("assistant", **reply, content=[block], usage=usage)

    def _log_message(self, role: str, **message: object) -> None:
        self._log(type=role, sessionId=self.session, cwd=str(self.folder), message={"role": role, **message})


class Codex(Dialect):
    model = "gpt-5.4"
    _turn = ""

    def payload(self, event: str, **fields: object) -> Json:
        return super().payload(event, model=self.model, turn_id=self._turn, **fields)

    def read(self, name: str) -> Use:
        return self.shell(f"sed -n '1,200p' {name}")

    def edit(self, name: str, old: str, new: str) -> Use:
        head = [f"*** Update File: {name}", "@@"] if old else [f"*** Add File: {name}"]
        lines = [sign + line for sign, text in (("-", old), ("+", new)) for line in text.splitlines()]
        return Use("apply_patch", {"command": "\n".join(["*** Begin Patch", *head, *lines, "*** End Patch"])})

    def log_prompt(self, words: str) -> None:
        if not self._turn:
            self._log(type="session_meta", payload={"id": self.session, "cwd": str(self.folder)})
        self._turn = str(uuid.uuid4())
        self._log_event("task_started", turn_id=self._turn, model_context_window=258_400)
        self._log(type="turn_context", payload={"turn_id": self._turn, "model": self.model})
        self._log_event("user_message", message=words)

    def log_reply(self, words: str) -> None:
        self._log_event("agent_message", message=words)
        self._log_usage(words)
        self._log_event("task_complete", turn_id=self._turn, last_agent_message=words)

    def log_call(self, call_id: str, use: Use) -> None:
        command = use.input["command"]
        if use.tool == "apply_patch":
            item = {"type": "custom_tool_call", "name": use.tool, "input": command}
        else:
            item = {
                "type": "function_call",
                "name": "exec_command",
                "arguments": json.dumps({"cmd": command}),
            }
        self._log(type="response_item", payload={**item, "call_id": call_id})
        self._log_usage(use)

    def log_result(self, call_id: str, use: Use, output: str, ok: bool) -> None:
        kind = "custom_tool_call_output" if use.tool == "apply_patch" else "function_call_output"
        told = f"Process exited with code {int(not ok)}\nOutput:\n{output}"
        self._log(type="response_item", payload={"type": kind, "call_id": call_id, "output": told})

    def _transcript_in(self, home: Path) -> Path:
        began = datetime.fromtimestamp(self._clock())
        return home / f".codex/sessions/{began:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.session}.jsonl"

    def _log_event(self, kind: str, **fields: object) -> None:
        self._log(type="event_msg", payload={"type": kind, **fields})

    def _log_usage(self, said: object) -> None:
        cached, fresh, written = self._tokens(said)
        usage = {"input_tokens": cached + fresh, "cached_input_tokens": cached, "output_tokens": written}
        reply = {"turn_id": self._turn, "response_id": f"resp_{uuid.uuid4().hex}"}
        self._log(type="token_usage_record", payload={**reply, "usage": usage})


class Gemini(Dialect):
    model = "gemini-2.5-pro"
    events = {
        **Dialect.events,
        "prompt": "BeforeAgent",
        "call": "BeforeTool",
        "outcome": "AfterTool",
        "stop": "AfterAgent",
    }
    _calling: Json
    """The message with the call that is under way. It is written again, whole, with the call's result."""

    def outcome(self, call_id: str, use: Use, output: str, ok: bool) -> Json:
        return self.call("outcome", call_id, use, tool_response={"llmContent": self._told(use, output, ok)})

    def stop(self, words: str) -> Json:
        return self.payload("stop", prompt_response=words)

    def shell(self, command: str) -> Use:
        return Use("run_shell_command", {"command": command})

    def read(self, name: str) -> Use:
        return super().read(name)._replace(tool="read_file")

    def edit(self, name: str, old: str, new: str) -> Use:
        return super().edit(name, old, new)._replace(tool="replace" if old else "write_file")

    def log_prompt(self, words: str) -> None:
        if not self.transcript.exists():
            (self.transcript.parent.parent / ".project_root").write_bytes(bytes(self.folder))
            self._log(sessionId=self.session, kind="main")
        self._log(id=str(uuid.uuid4()), type="user", content=[{"text": words}])

    def log_reply(self, words: str) -> None:
        self._log(**self._message(words))

    def log_call(self, call_id: str, use: Use) -> None:
        self._calling = self._message("")
        self._log_tool_call(call_id, use, status="executing")

    def log_result(self, call_id: str, use: Use, output: str, ok: bool) -> None:
        result = [{"functionResponse": {"response": {"output": self._told(use, output, ok)}}}]
        self._log_tool_call(call_id, use, status="success", result=result, resultDisplay=output or " ")

    def _transcript_in(self, home: Path) -> Path:
        name = f"session-{datetime.fromtimestamp(self._clock()):%Y-%m-%dT%H-%M}-{self.session[:8]}.jsonl"
        return home / ".gemini/tmp" / self.folder.name / "chats" / name

    def _told(self, use: Use, output: str, ok: bool) -> str:
        if use.tool != "run_shell_command":
            return output
        return f"Output: {output}" + ("" if ok else "\nExit Code: 1") + "\nProcess Group PGID: 1"

    def _message(self, words: str) -> Json:
        cached, fresh, written = self._tokens(words)
        tokens = {"input": cached + fresh, "cached": cached, "output": written}
        about = {"id": str(uuid.uuid4()), "timestamp": self._now(), "type": "gemini", "model": self.model}
        return {**about, "content": words, "tokens": tokens}

    def _log_tool_call(self, call_id: str, use: Use, **fields: object) -> None:
        call = {"id": call_id, "name": use.tool, "args": use.input, "timestamp": self._now(), **fields}
        self._log(**self._calling, toolCalls=[call])


DIALECTS: dict[str, type[Dialect]] = {"claude": Claude, "codex": Codex, "gemini": Gemini}
