"""The TOML files in which Codex and Gemini CLI keep settings. They are only ever read."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.reading import read_text


def read_toml(file: Path) -> dict[str, Any]:
    """A file that is not there is empty."""
    import tomllib

    try:
        return tomllib.loads(read_text(file))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, RecursionError) as error:
        raise FileError(file, say("not valid TOML: {cause}", cause=str(error))) from None
