"""sofagent's own files and their formats."""
