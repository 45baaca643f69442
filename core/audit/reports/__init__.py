"""Audit reports, sofagent's and our own: reading them, storing them and summing them up."""
