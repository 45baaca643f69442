"""A scripted model, and an agent CLI that talks to it. Run inside a network namespace of its own:

    python agents_model.py SCRIPT REQUESTS COMMAND...

SCRIPT is a JSON list of `[tool, arguments]`. The model makes these calls one after another, then says "done".
A third item names a pipe, which the model reads to its end before that call, so that a test can act there.
With null for its tool, the last step is the closing word.
Every request's body is added to REQUESTS as a line.
"""

import ctypes
import fcntl
import json
import re
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8399
PROMPT, CACHED, OUTPUT, REASONING = 1000, 300, 50, 7
"""The tokens of every reply. The prompt includes the cached ones, and the output the reasoning."""


def call_id(step):
    return f"scripted{step}x"


def anthropic(step, call):
    if call:
        block = {"type": "tool_use", "id": call_id(step), "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    usage = {"input_tokens": PROMPT - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def responses(step, call):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": call_id(step), "name": call[0], "input": call[1]}
    else:
        arguments = json.dumps(call[1])
        item = {"type": "function_call", "call_id": call_id(step), "name": call[0], "arguments": arguments}
        if "/" in call[0]:
            item["namespace"], item["name"] = call[0].split("/")
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    usage = {"input_tokens": PROMPT, "output_tokens": OUTPUT, "total_tokens": PROMPT + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    usage["output_tokens_details"] = {"reasoning_tokens": REASONING}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def gemini(step, call):
    part = {"text": "done"}
    if call:
        part = {"functionCall": {"id": call_id(step), "name": call[0], "args": call[1]}}
    usage = {"promptTokenCount": PROMPT, "cachedContentTokenCount": CACHED, "thoughtsTokenCount": REASONING}
    usage |= {"candidatesTokenCount": OUTPUT - REASONING, "totalTokenCount": PROMPT + OUTPUT}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage}


def completions(step, call):
    delta = {"content": "done"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {"tool_calls": [{"index": 0, "id": call_id(step), "type": "function", "function": function}]}
    ending = "tool_calls" if call else "stop"
    usage = {"prompt_tokens": PROMPT, "completion_tokens": OUTPUT, "total_tokens": PROMPT + OUTPUT}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    usage["completion_tokens_details"] = {"reasoning_tokens": REASONING}
    chunk = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion.chunk", "model": "scripted"}
    chunk["created"] = int(time.time())
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": ending}]}
    yield {**chunk, "choices": [], "usage": usage}


ROUTES = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": completions,
}


def serve(script, log):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            path = self.path.partition("?")[0]
            if not (route := next((ROUTES[end] for end in ROUTES if path.endswith(end)), None)):
                return self.send_error(404)
            with open(log, "a") as file:
                file.write(json.dumps(json.loads(body)) + "\n")
            step = max((int(n) + 1 for n in re.findall(r"scripted(\d+)x", body)), default=0)
            if route is responses and not json.loads(body).get("tools") and "exec_command" not in body:
                step = len(script)  # Codex asks for the session's title on the side.
            if step < len(script) and script[step][2:]:
                Path(script[step].pop()).read_text()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in route(step, script[step] if step < len(script) and script[step][0] else None):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if route is completions:
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *_arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def raise_loopback():
    assert [name for _index, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


def end_with_parent():
    """A test that fails kills only this process."""
    parent_death_signal = 1
    ctypes.CDLL(None).prctl(parent_death_signal, signal.SIGKILL)


if __name__ == "__main__":
    raise_loopback()
    with open(sys.argv[1]) as steps:
        serve(json.load(steps), sys.argv[2])
    sys.exit(subprocess.call(sys.argv[3:], preexec_fn=end_with_parent))
