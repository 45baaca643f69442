"""What the panel watches in any pane. Each module's `start(panel)` is called after the first screen."""

MONITORS = ("calls", "profile", "daemon", "doctor", "changes", "webhook")
