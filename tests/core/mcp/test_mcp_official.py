"""The official client and a real server, with the real command between them."""

import asyncio
import json
import sys
import time
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult

from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import queue
from tests.support.calls import wait_parked
from tests.support.world import PATIENCE, wait_for

SERVER = Path(__file__).parents[2] / "support" / "mcp_server.py"
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


def client(world, mode, **options):
    words = [
        "mcp",
        *world.own.flags(),
        "--name",
        "db",
        "--",
        sys.executable,
        str(SERVER),
        str(world.home / "ran"),
    ]
    server = StdioServerParameters(command=world.command[0], args=words, cwd=world.repo)
    return Client(server, mode=mode, read_timeout_seconds=PATIENCE, **options)


def ran(world):
    log = world.home / "ran"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


async def parks(world, call):
    task = asyncio.ensure_future(call)
    (record,) = await asyncio.to_thread(wait_parked, world)
    return task, record


async def answered(world, call, state="approved", **details):
    task, record = await parks(world, call)
    queue.settle(world.store, record.id, state, "operator", time.time(), **details)
    return await task


@pytest.mark.parametrize("mode", ERAS)
async def test_a_conversation(world, mode):
    world.settings("rules:\n  - {action: pass, tool: mcp__db__echo}\n")
    async with client(world, mode) as db:
        assert db.protocol_version == ERAS[mode]
        task, record = await parks(world, db.call_tool("drop_table", {"table": "orders"}))
        assert (record.call.vendor, record.call.tool) == ("mcp", "mcp__db__drop_table")
        assert (record.call.input, record.workspace) == ({"table": "orders"}, str(world.repo))

        # Other traffic flows meanwhile, 10 MB each way too.
        assert "drop_table" in [tool.name for tool in (await db.list_tools()).tools]
        large = "订单 12\n" * (1 << 20)
        assert (await db.call_tool("echo", {"text": large})).content[0].text == large
        assert not task.done() and records.select(world.store)[-1].call.input == {}

        assert world.run("deny", record.id, "--reason", "take a backup first").returncode == 0
        denial = await task
        assert denial.is_error and denial.content[0].text == "Denied by the operator: take a backup first"
        assert ran(world) == []

        result = await answered(world, db.call_tool("drop_table", {"table": "tmp"}))
        assert [item.text for item in result.content] == ["dropped tmp"]
        result = await answered(
            world, db.call_tool("drop_table", {"table": "users"}), edited={"table": "old"}
        )
        assert [item.text for item in result.content] == [
            "dropped old",
            'The operator edited this call. It ran with: {"table": "old"}',
        ]
        assert (await answered(world, db.call_tool("fail"))).is_error

        seen = []

        async def progress(done, total, message):
            seen.append((done, total))

        await answered(world, db.call_tool("migrate", progress_callback=progress))
        beats = len(seen) - 3
        assert beats >= 1
        assert seen == [(n + 1, None) for n in range(beats)] + [(beats + 1 + n, beats + 3) for n in range(3)]

    assert ran(world) == [["drop_table", {"table": "tmp"}], ["drop_table", {"table": "old"}]]
    wait_for(lambda: records.select(world.store)[-1].outcome)
    assert [(record.state, record.outcome) for record in records.select(world.store)] == [
        ("denied", None),
        ("passed", "ok"),
        ("approved", "ok"),
        ("approved", "ok"),
        ("approved", "failed"),
        ("approved", "ok"),
    ]


async def test_a_call_that_needs_input_is_asked_once_and_keeps_its_edit(world):
    async def reply(context, params):
        return ElicitResult(action="accept", content={"why": "broken"})

    async with client(world, "auto", elicitation_callback=reply) as db:
        result = await answered(world, db.call_tool("refund", {"order": "7"}), edited={"order": "8"})
        assert result.content[0].text == "refunded"
        wait_for(lambda: records.select(world.store)[0].outcome)
    assert ran(world) == [["refund", {"order": "8", "why": "broken"}]]
    assert [(record.state, record.outcome) for record in records.select(world.store)] == [("approved", "ok")]


async def test_a_call_that_timed_out_and_was_retried_runs_once(world):
    async with client(world, "legacy") as db:
        task, first = await parks(world, db.call_tool("drop_table", {"table": "orders"}))
        task.cancel()
        await asyncio.to_thread(wait_for, lambda: records.get(world.store, first.id).state == "abandoned")
        task, second = await parks(world, db.call_tool("drop_table", {"table": "orders"}))
        late = world.run("approve", first.id)
        assert late.returncode != 0 and "abandoned" in late.stderr
        assert world.run("approve", second.id).returncode == 0
        assert (await task).content[0].text == "dropped orders"
    assert ran(world) == [["drop_table", {"table": "orders"}]]
