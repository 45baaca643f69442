"""sofagent's fingerprint, link and signature. They hash records as JavaScript would write them."""

from __future__ import annotations

import hashlib
import hmac
import json
import re
import socket
from collections.abc import Iterator
from typing import Any

from sofagent_tui.core.env.home import operator
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.sofagent.history_files import Opened
from sofagent_tui.core.sofagent.history_lines import PLACEHOLDER, plain_json, sorted_json

_OUTSIDE_LINK = ("prevHash", "hashVersion")
_OUTSIDE_SIGNATURE = (*_OUTSIDE_LINK, "hmacSig", "hmacAlgo")
# Where Python and JavaScript may differ: in fractions, and in the order of numeric or astral keys.
_UNUSUAL = re.compile(r'\d[.eE][-+eE\d]+[,\]}]|"\d+":|[\U00010000-\U0010ffff]')


def local_fingerprints(places: Places) -> list[str]:
    """Those of a writer on this machine: at a repository's root, outside any, or in a subfolder of ours."""
    who = f"{socket.gethostname()}-{operator()}"
    folders = ".git", "unknown", places.repo / ".git"
    return [hashlib.sha256(_bytes(f"{who}-{folder}-")).hexdigest()[:8] for folder in folders]


def own_fingerprint(record: dict[str, Any]) -> str | None:
    """The fingerprint that a record says it was chained with.

    Empty for the first kind of chain, which has none. None if the record does not say.
    """
    if record.get("hashVersion") != 2:
        return ""
    return given if isinstance(given := record.get("envFingerprint"), str) else None


def links_to(opened: Opened, fingerprint: str, link: object) -> bool:
    """Whether `link` is what a writer with this fingerprint makes of the record."""
    suffix = _suffix(fingerprint)
    return any(hashlib.sha256(text + suffix).hexdigest()[:16] == link for text in _linked_texts(opened))


def signed_by(opened: Opened, key: bytes, fingerprint: str) -> bool:
    suffix, signature = _suffix(fingerprint), opened.record["hmacSig"]
    texts = _written(opened, _OUTSIDE_SIGNATURE, sort=True)
    return any(hmac.digest(key, text + suffix, "sha256").hex()[:32] == signature for text in texts)


def config_signature(key: bytes, settings: dict[str, Any]) -> str:
    """The signature of `config.yml`. It covers the values, and so neither comments nor the order of keys."""
    return hmac.digest(key, _bytes(_exactly(settings, sort=True)), "sha256").hex()


def _linked_texts(opened: Opened) -> Iterator[bytes]:
    # An untouched line is already written as the link needs it, which saves writing it again.
    before, found, after = opened.text.rpartition(f',"prevHash":"{opened.record.get("prevHash")}"')
    if found:
        yield _bytes(before + after.removeprefix(',"hashVersion":2'))
    yield from _written(opened, _OUTSIDE_LINK, sort=False)


def _written(opened: Opened, without: tuple[str, ...], sort: bool) -> Iterator[bytes]:
    """The quick way, and then the exact one if that could differ."""
    fields = _less(opened.record, without)
    if sort and opened.sorted_results:
        fields["ruleResults"] = PLACEHOLDER
        yield _bytes(sorted_json(fields).replace(f'"{PLACEHOLDER}"', opened.sorted_results, 1))
    else:
        yield _bytes((sorted_json if sort else plain_json)(fields))
    if _UNUSUAL.search(opened.text):
        yield _bytes(_exactly(_less(json.loads(opened.text, parse_float=_Digits), without), sort))


def _less(record: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in names}


class _Digits(str):
    """A number as the file spells it."""


def _exactly(value: Any, sort: bool) -> str:
    if isinstance(value, list):
        return "[" + ",".join(_exactly(item, sort) for item in value) + "]"
    if not isinstance(value, dict):
        return value if isinstance(value, _Digits) else plain_json(value)
    names = sorted(value, key=lambda name: name.encode("utf-16-be", "surrogatepass")) if sort else value
    members = (
        f"{plain_json(name)}:{_exactly(value[name], sort)}" for name in sorted(names, key=_array_index)
    )
    return "{" + ",".join(members) + "}"


def _array_index(name: str) -> int:
    """JavaScript puts such keys first, in numeric order."""
    no_index = (1 << 32) - 1
    return min(int(name), no_index) if re.fullmatch(r"0|[1-9][0-9]{0,9}", name) else no_index


def _suffix(fingerprint: str) -> bytes:
    return _bytes(f"|{fingerprint}") if fingerprint else b""


def _bytes(text: str) -> bytes:
    """A lone surrogate becomes the escape that JavaScript writes for it."""
    return text.encode(errors="backslashreplace")
