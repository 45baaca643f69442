"""What a crash prints. Values and the exception's text may hold logs or arguments, so neither is in it."""

from __future__ import annotations

import os
import traceback

from sofagent_tui.core.base.i18n import say

_FRAMES = 12


def crash_report(error: BaseException) -> list[str]:
    if os.environ.get("SOFAGENT_TUI_DEBUG"):
        return "".join(traceback.format_exception(error)).splitlines()
    places = [
        f"  {_short(frame.f_code.co_filename)}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return [
        say("the panel crashed with {kind}, at:", kind=type(error).__name__),
        *places[-_FRAMES:],
        say("Parked calls keep waiting. Please report these lines: they hold none of your data."),
    ]


def _short(file: str) -> str:
    """A file's path without the folders above the package, which may name the user."""
    folder = os.path.dirname(file)
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return file.removeprefix(folder).lstrip(os.sep)
