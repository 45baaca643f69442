"""What Cursor loads from a project: its rules, `AGENTS.md` and `CLAUDE.md`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.instructions import Load, existing, files_below, front_matter


def loads(places: Places) -> Iterator[Load]:
    yield from existing(places.repo / name for name in ("AGENTS.md", "CLAUDE.md", ".cursorrules"))
    for rule in existing(files_below(places.repo / ".cursor" / "rules", ".mdc")):
        head, body = front_matter(rule.text)
        yield rule._replace(text=body, at_start=bool(re.search(r"^alwaysApply: *true\b", head, re.M)))
