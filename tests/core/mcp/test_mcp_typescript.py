"""The official TypeScript client, which checks each message against the protocol's schema."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.needs import TOOLS, missing, program
from tests.support.world import PATIENCE

SERVER = Path(__file__).parents[2] / "support" / "mcp_server.py"
CLIENT = """
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
(async () => {
  const [command, ...args] = process.argv.slice(1);
  const transport = new StdioClientTransport({ command, args });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const drop = { name: "drop_table", arguments: { table: "orders" } };
  const seen = { denied: await client.callTool(drop) };
  for await (const step of client.experimental.tasks.callToolStream(drop, undefined, { task: { ttl: 9000 } }))
    seen.task = step.error?.message;
  seen.unaddressed = await new Promise((resolve) => {
    client.onerror = (error) => resolve(error.message);
    transport.send({ jsonrpc: "2.0", method: "tools/call", params: drop });
  });
  seen.passed = await client.callTool({ name: "echo", arguments: { text: "hello" } });
  await client.close();
  console.log(JSON.stringify(seen));
})();
"""


def test_it_reads_the_reason_of_every_denial_and_error(world):
    if not (packages := TOOLS / "mcp-sdk" / "node_modules").exists():
        missing("the TypeScript SDK is not installed: run 'make tools'")
    rules = (
        "{action: refuse, tool: mcp__db__drop_table, reason: keep it}, {action: pass, tool: mcp__db__echo}"
    )
    world.settings(f"rules: [{rules}]\n")
    proxy = [*world.command, "mcp", *world.own.flags(), "--name", "db", "--"]
    done = subprocess.run(
        [program("node"), "-e", CLIENT, *proxy, sys.executable, SERVER, world.home / "ran"],
        env={**world.env, "NODE_PATH": str(packages)},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["denied"]["isError"] and "keep it" in seen["denied"]["content"][0]["text"]
    assert "keep it" in seen["task"] and "no usable 'id'" in seen["unaddressed"]
    assert seen["passed"]["content"][0]["text"] == "hello" and not (world.home / "ran").exists()
