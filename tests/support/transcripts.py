"""Transcripts as Claude Code, Codex and Gemini CLI write them, a record at a time."""

import json
from datetime import UTC, datetime

from tests.support.world import NOW

OPUS = "claude-opus-4-6"
"""$5 for a million tokens in, $25 out, $0.50 read from the cache, and $6.25 or $10 written to it."""


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class _Writer:
    def add(self, record):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
        return self

    def tick(self):
        self.at += 1
        return stamp(self.at)


class ClaudeLog(_Writer):
    def __init__(self, world, session="s-1", at=NOW - 600, subagent=None, folder=None):
        self.session, self.at, self.folder = session, at, str(folder or world.repo)
        name = f"{session}/subagents/agent-{subagent}" if subagent else session
        self.path = world.home / ".claude/projects" / self.folder.replace("/", "-") / f"{name}.jsonl"
        self.sidechain, self._count, self._name = bool(subagent), 0, name

    def line(self, kind, message, **more):
        envelope = {"sessionId": self.session, "cwd": self.folder, "isSidechain": self.sidechain}
        return self.add({**envelope, "type": kind, "message": message, "timestamp": self.tick(), **more})

    def prompt(self, text, **more):
        return self.line("user", {"role": "user", "content": text}, **more)

    def reply(self, *blocks, id=None, model=OPUS, tokens=(1000, 100, 0, 0), usage=None, **more):
        """A line for each block, each with the usage."""
        self._count += 1
        id = id or f"msg_{self._name}_{self._count}"
        names = "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        used = {**dict(zip(names, tokens, strict=True)), **(usage or {})}
        for block in blocks or ["Done."]:
            content = [{"type": "text", "text": block} if isinstance(block, str) else block]
            message = {"id": id, "model": model, "content": content, "usage": used}
            self.line("assistant", message, requestId=f"req_{id}", **more)
        return self

    def call(self, id, tool, arguments, output=None, failed=False, **options):
        self.reply({"type": "tool_use", "id": id, "name": tool, "input": arguments}, **options)
        return self if output is None else self.result(id, output, failed)

    def result(self, id, output, failed=False):
        return self.prompt(
            [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}]
        )


class CodexLog(_Writer):
    """An older version's, with running totals only."""

    def __init__(self, world, thread, at=NOW - 600, **meta):
        self.at = at
        self.path = world.home / f".codex/sessions/2026/12/25/rollout-2026-12-25T13-50-00-{thread}.jsonl"
        self.line("session_meta", id=thread, cwd=str(world.repo), **meta)

    def line(self, kind, /, **payload):
        return self.add({"timestamp": self.tick(), "type": kind, "payload": payload})

    def turn(self, turn, prompt="Go", model="gpt-5.4"):
        self.line("turn_context", turn_id=turn, model=model)
        return self.line("event_msg", type="user_message", message=prompt)

    def count(self, total, last):
        names = "input_tokens", "cached_input_tokens", "output_tokens"
        total, last = (dict(zip(names, each, strict=True)) for each in (total, last))
        info = {"total_token_usage": total, "last_token_usage": last, "model_context_window": 200_000}
        return self.line("event_msg", type="token_count", info=info)


def gemini_message(id, at=NOW - 600, **more):
    tokens = {"input": 1000, "output": 43, "cached": 300, "thoughts": 7, "tool": 0, "total": 1050}
    usual = {"type": "gemini", "content": "Done.", "tokens": tokens, "model": "gemini-2.5-flash"}
    return {"id": id, "timestamp": stamp(at), **usual, **more}


class GeminiLog(_Writer):
    def __init__(self, world, session):
        self.path = world.home / f".gemini/tmp/shop/chats/session-2026-12-25T05-50-{session[:8]}.jsonl"
        self.add({"sessionId": session, "projectHash": "0" * 64, "kind": "main"})
        (self.path.parent.parent / ".project_root").write_text(str(world.repo))
