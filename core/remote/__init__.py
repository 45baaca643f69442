"""The nodes of other hosts: both ends of JSON-RPC over `ssh HOST sofagent-tui serve`."""
