"""What the proxy adds to a call that needs nobody, beside the same real server with no proxy."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.bench.harness import Result, medians, scratch_world

SERVER = Path(__file__).parent.parent / "support" / "mcp_server.py"
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def round_trip(world, argv):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = world.enter_context(subprocess.Popen(argv, env=world.env, cwd=world.repo, **pipes))
    count = 0

    def measure(size):
        nonlocal count
        count += 1
        text = f"{count} " + "some words " * (size // 11)
        params = {"name": "echo", "arguments": {"text": text}, "_meta": META}
        line = json.dumps({"jsonrpc": "2.0", "id": count, "method": "tools/call", "params": params})
        began = time.perf_counter()
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
        reply = process.stdout.readline()
        took = time.perf_counter() - began
        assert json.loads(reply)["result"]["content"][0]["text"] == text
        return 1000 * took

    return measure


def run():
    with scratch_world() as world:
        world.settings("rules:\n  - {action: pass, tool: mcp__db__echo}\n")
        server = [sys.executable, str(SERVER), str(world.home / "ran")]
        gated = round_trip(world, [*world.command, "mcp", "--name", "db", "--", *server])
        direct = round_trip(world, server)
        for what, size, rounds in ("small", 100, 200), ("10 MB", 10 << 20, 3):
            ours, theirs = medians(lambda n=size: gated(n), lambda n=size: direct(n), rounds=rounds)
            yield Result(f"MCP: a {what} call that passes", ours, "ms", "with no proxy", theirs)
