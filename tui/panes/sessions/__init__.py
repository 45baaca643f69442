"""The Sessions pane: who is doing what, their stories, and the review and undo of their work."""
