"""What the panel watches in any pane. Each module's `start(panel)` is called after the first screen."""

import os

MONITORS = tuple(
    name
    for name in ("calls", "daemon", "doctor", "changes", "webhook")
    if os.path.exists(os.path.join(os.path.dirname(__file__), f"{name}.py"))
)
