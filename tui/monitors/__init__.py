"""What the panel watches in any pane. Each module's `start(panel)` is called after the first screen."""

MONITORS = ("calls", "sessions", "project", "profile", "hosts", "daemon", "doctor", "changes", "webhook")
PROJECT_MONITORS = ("project", "daemon", "doctor", "changes")
"""These are started again in each project, and follow through `panel.desk.live`."""
