"""Audit reports, sofagent's and our own: making them, reading them, and checking their chains."""
