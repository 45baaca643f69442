"""Approvals: the parked calls, the waivers in force, and the history of decisions."""
