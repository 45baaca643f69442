"""The Hub pane."""
