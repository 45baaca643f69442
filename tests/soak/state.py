"""All that a command may change, in a form that is the same each time that it runs."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from tests.support.hub import contents

_TIME = re.compile(rb"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d\.\d+Z)?")
_DRAFT = re.compile(
    r"(^|/)(\.[^/]*\.[0-9a-f]{12}\.tmp|\.hub-draft|\.undo-draft|\.store\.db\.new[^/]*|think\.md\.lock)(/|$)"
)
_IGNORED = re.compile(r"shop/\.git/(?!hooks/)|\.sofagent-tui/(?!config\.yml$)")
_DEPLOYED = re.compile(r"shop/\.sofagent/workflows/[^/]+/[^/]+")
_QUESTIONS = {
    "ledger": "SELECT kind FROM ledger ORDER BY seq",
    "calls": "SELECT state, edited FROM calls ORDER BY seq",
    "waivers": "SELECT tool, revoked_at IS NULL FROM waivers",
    "halted": "SELECT 1 FROM facts WHERE name = 'halted'",
    "reports": "SELECT repository FROM reports",
    "waived findings": "SELECT rule, path FROM finding_waivers",
    "accepted": "SELECT settings FROM accepted_configs",
    "reviews": "SELECT 1 FROM think_reviews",
}


class State(NamedTuple):
    files: dict
    """By path. A deployed folder counts as one file, since it too must be wholly old or wholly new."""
    store: dict

    def apart_from(self, *others):
        """Names what is as in none of `others`."""
        return sorted(
            name
            for side, mine in enumerate(self)
            for name in {*mine, *(name for other in others for name in other[side])}
            if all(mine.get(name) != other[side].get(name) for other in others)
        )


def state_of(world):
    files = {}
    for path, (mode, data) in contents(world.home).items():
        # An empty file is as good as none: an append makes the file before it writes.
        if data and not _IGNORED.match(path) and not _DRAFT.search(path):
            whole = found[0] if (found := _DEPLOYED.match(path)) else path
            files.setdefault(whole, {})[path] = mode, _TIME.sub(b"TIME", os.fsencode(data))
    store = {name: [*map(tuple, world.store.rows(sql))] for name, sql in _QUESTIONS.items()}
    world.store.close()
    return State(files, store)


def drafts_in(world):
    return {path for path in world.home.rglob(".*") if _DRAFT.search(Path(path).name)}
