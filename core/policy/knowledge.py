"""Knowledge pages that the active workflow keeps from all of its nodes."""

from __future__ import annotations

import os

from sofagent_tui.core.policy.parts import Touch


def closed_pages(workspace: str, touches: list[Touch]) -> dict[str, str]:
    """For each such page that is read, why it may not be."""
    closed: dict[str, str] = {}
    holds_some: dict[str, bool] = {}
    for touch in touches:
        # A search in the workspace has been looked through, and each page that it finds is a touch.
        read = touch.how in ("read", "find", "name") and not os.path.isdir(touch.path)
        if read and "/knowledge/" in (touch.path + touch.spelt).lower():
            from sofagent_tui.core.sofagent.active_workflow import why_unreadable

            # Each question reads the workflow again, so a search asks about a whole folder first.
            folder = os.path.dirname(touch.path) if touch.how == "find" else None
            if folder and folder not in holds_some:
                holds_some[folder] = bool(why_unreadable(folder, workspace))
            if (not folder or holds_some[folder]) and (reason := why_unreadable(touch.path, workspace)):
                closed[touch.path] = reason
    return closed
