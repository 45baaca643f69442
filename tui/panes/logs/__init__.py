"""The Logs pane: one timeline of every source, or one source raw."""
