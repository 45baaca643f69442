"""A real MCP server on the official package. It notes each call that it runs in the file that it is given."""

import json
import sys

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

server = MCPServer("trusted")


def ran(tool, **arguments):
    with open(sys.argv[1], "a") as log:
        log.write(json.dumps([tool, arguments]) + "\n")


@server.tool()
def drop_table(table: str) -> str:
    ran("drop_table", table=table)
    return f"dropped {table}"


@server.tool(structured_output=False)
def echo(text: str) -> str:
    return text


@server.tool()
def fail() -> str:
    raise ValueError("the table is locked")


@server.tool()
async def migrate(ctx: Context) -> str:
    for step in range(3):
        await ctx.report_progress(step, 2)
    return "migrated"


@server.tool()
def refund(order: str, ctx: Context) -> str | InputRequiredResult:
    if not ctx.input_responses:
        form = {"type": "object", "properties": {"why": {"type": "string"}}}
        question = ElicitRequest(params=ElicitRequestFormParams(message="Why?", requested_schema=form))
        return InputRequiredResult(input_requests={"why": question}, request_state="asked")
    ran("refund", order=order, why=ctx.input_responses["why"].content["why"])
    return "refunded"


if __name__ == "__main__":
    server.run()
