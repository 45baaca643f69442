"""The timeline of task logs, notices and calls."""
