"""Reads the Markdown files in whose front matter several vendors define their subagents."""

import re
from pathlib import Path
from typing import Any

from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.yamlfile import MAX_BYTES, parse_yaml

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|\Z)", re.DOTALL)


def agents_in(file: Path) -> list[dict[str, Any]]:
    """The fields of each agent that a file defines. Raises an error if they cannot be read."""
    front = _FRONT_MATTER.match(read_text(file, MAX_BYTES))
    data = parse_yaml(front[1], file, 2).data if front else None
    return [agent for agent in (data if isinstance(data, list) else [data]) if isinstance(agent, dict)]
