"""Tells a file that was never written from one that cannot be reached."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.files import AnyPath


def blocked(path: AnyPath) -> list[Problem]:
    """Why a path that was not found could not have been reached.

    A folder that is linked to a disk which is not mounted must not look like one with nothing in it.
    """
    nearest = os.path.abspath(path)
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.exists(nearest):
        return [Problem(nearest, say("a link to nothing"))] if os.path.islink(nearest) else []
    # The path itself may have appeared meanwhile.
    sound = os.path.isdir(nearest) or nearest == os.path.abspath(path)
    return [] if sound else [Problem(nearest, say("not a folder"))]
