"""Parses a line of sofagent's. Most of a record is rule results that recur word for word in other records,
so each of those is parsed once, and written once for the signature."""

from __future__ import annotations

import contextlib
import json
import os
from functools import lru_cache
from typing import Any

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.jsonfile import parse_object

PLACEHOLDER = os.urandom(16).hex()
"""Stands in for the results. It is random, so that no line can pose as having had them taken out."""
_LONGEST = 20_000

plain_json, sorted_json = (
    json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"), sort_keys=sort).encode
    for sort in (False, True)
)


def parse_record(text: str, file: AnyPath) -> tuple[dict[str, Any], str | None]:
    """The record, and its `ruleResults` as sorted JSON if they could be taken apart. Do not change either."""
    before, _found, rest = text.partition(',"ruleResults":[{')
    inner, found, after = rest.partition('}],"')
    if found and len(inner) <= _LONGEST:
        # A cut in the wrong place, as inside a string, leaves a piece that does not parse.
        with contextlib.suppress(FileError):
            results, texts = zip(*map(_result, inner.split("},{")), strict=True)
            record = parse_object(f'{before},"ruleResults":"{PLACEHOLDER}","{after}', file)
            if record.get("ruleResults") == PLACEHOLDER:
                record["ruleResults"] = list(results)
                return record, f"[{','.join(texts)}]"
    return parse_object(text, file), None


@lru_cache(512)
def _result(members: str) -> tuple[dict[str, Any], str]:
    result = parse_object(f"{{{members}}}", "")
    return result, sorted_json(result)
