"""The gate as a stdio proxy between an MCP client and its server."""
