"""Keeps what was read from the settings until they change, as the YAML parser is slow to load.

The policy's loader writes the cache, whenever it has had to parse the file.
"""

import contextlib
import json
import zlib
from typing import Any

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.reading import read_bytes, stamp

CACHE_FILE = "policy.cache"
CACHE_VERSION = 1
UNUSABLE = (*EXPECTED, ValueError, TypeError, LookupError)
"""What a cache that is missing, outdated or damaged raises, as it is read or taken apart."""


def cache_key(home: Home) -> str:
    """A text that differs whenever the settings do, or the release that reads them."""
    # Another release may read the same text differently, and it comes with another copy of this file.
    return repr((CACHE_VERSION, stamp(__file__), stamp(home.settings), zlib.crc32(read_bytes(home.settings))))


def read_cache(home: Home, key: str, part: str) -> Any:
    """One part of the cache. Raises one of `UNUSABLE` unless that was kept under this key."""
    cache = json.loads(read_bytes(home.path(CACHE_FILE)))
    if cache["key"] != key:
        raise LookupError(key)
    return cache[part]


def write_cache(home: Home, key: str, **parts: object) -> None:
    """Keeps the parts, unless the settings have changed since `key` was taken."""
    from sofagent_tui.core.files.writing import write_atomic

    if cache_key(home) == key:
        # Without a cache the next reader is only slower.
        with contextlib.suppress(OSError):
            home.make()
            cache = {"version": CACHE_VERSION, "key": key, **parts}
            write_atomic(home.path(CACHE_FILE), json.dumps(cache).encode(), 0o600)
