"""What the panel watches in any pane. The launch calls each module's `start(panel)`."""

STAGES = (
    ("calls", "sessions", "project"),
    ("gate", "profile", "hosts", "daemon", "webhook"),
    ("changes", "doctor"),
)
"""The monitors, in the groups in which they start."""
PROJECT_MONITORS = ("project", "daemon", "doctor", "changes")
"""These are started again in each project, and follow through `panel.desk.live`."""
