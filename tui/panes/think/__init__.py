"""The Think pane."""
