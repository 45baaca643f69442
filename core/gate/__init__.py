"""The gate: judges a tool call, and parks it until the operator answers."""
