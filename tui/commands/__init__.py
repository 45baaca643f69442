"""Headless commands, a file a subject."""
