"""The policy's settings, fast enough for the hook: what was parsed once is kept until the file changes."""

import contextlib
import json
import os
import zlib
from typing import Any

from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.store import Store

CACHE_FILE = "policy.cache"
CACHE_VERSION = 1


def load_policy(store: Store) -> Policy:
    """The policy that the settings give. Bad settings raise nothing: see `Policy.broken`."""
    if not os.path.lexists(store.home.settings):
        return Policy()
    try:
        key = _key(store)
        return _cached(store, key) or _parsed(store, key)
    except EXPECTED as error:
        # How long the operator keeps calls is not known either, so none may be dropped.
        return Policy(keep_passed_days=36500, broken=problem_of(store.home.settings, error).text)


def _key(store: Store) -> str:
    """A text that differs whenever the settings do, or the release that reads them."""
    file = store.home.settings
    # Another release may read the same text differently, and it comes with another copy of this file.
    return repr((CACHE_VERSION, stamp(__file__), stamp(file), zlib.crc32(read_bytes(file))))


def _cached(store: Store, key: str) -> Policy | None:
    with contextlib.suppress(*EXPECTED, ValueError, TypeError, LookupError):
        cache: dict[str, Any] = json.loads(read_bytes(store.home.path(CACHE_FILE)))
        if cache["key"] == key:
            rules, *rest = cache["policy"]
            return Policy(tuple(Rule(*rule) for rule in rules), *rest)
    return None


def _parsed(store: Store, key: str) -> Policy:
    from sofagent_tui.core.env.settings import load_settings
    from sofagent_tui.core.files.writing import write_atomic
    from sofagent_tui.core.policy.reading import read_policy

    policy = read_policy(load_settings(store.home))
    if not store.read_only and _key(store) == key:
        # Without a cache the next call is only slower.
        with contextlib.suppress(OSError):
            store.home.make()
            cache = {"version": CACHE_VERSION, "key": key, "policy": policy}
            write_atomic(store.home.path(CACHE_FILE), json.dumps(cache).encode(), 0o600)
    return policy
