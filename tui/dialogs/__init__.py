"""Dialogs: boxes over a pane that take all keys until they close."""
