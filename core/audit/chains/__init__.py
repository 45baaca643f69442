"""Checking chains of evidence: sofagent's histories, and our ledger."""
