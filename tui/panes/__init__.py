"""The panes: a folder each, whose `pane.py` is loaded when the pane is first opened."""
