"""Reusable views. They get values, never paths."""
