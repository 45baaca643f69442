"""One HTTP post, with a time limit on the whole. What it says of a failure never holds the URL."""

from __future__ import annotations

import contextlib
import re
import threading
import urllib.error
import urllib.request
from email.utils import parsedate_to_datetime

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.notify.formats import RETRY_SECONDS, Failure, failure_in
from sofagent_tui.core.notify.target import Target

TIME_LIMIT = 15.0
_MAX_REPLY = 1 << 16


def post(target: Target, url: str, body: bytes, now: float) -> Failure | None:
    # A socket's own limit is for each read, and does not cover looking up a name.
    results: list[Failure | None] = []
    thread = threading.Thread(target=lambda: results.append(_exchange(target, url, body, now)), daemon=True)
    thread.start()
    thread.join(TIME_LIMIT)
    return results[0] if results else Failure(say("no reply within {n} s", n=f"{TIME_LIMIT:g}"))


def _exchange(target: Target, url: str, body: bytes, now: float) -> Failure | None:
    # With no handler for redirects: one would turn the post into a GET, and look like success.
    opener = urllib.request.OpenerDirector()
    for handler in urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler:
        opener.add_handler(handler())
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "sofagent-tui"}
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=TIME_LIMIT) as reply:
            text = reply.read(_MAX_REPLY).decode(errors="replace")
            return failure_in(target, reply.status, _seconds(reply.headers.get("Retry-After", ""), now), text)
    except urllib.error.URLError as error:
        # It wraps only what goes wrong before the request is out.
        return Failure(say("it cannot be reached: {cause}", cause=_cause(error.reason)), RETRY_SECONDS)
    except Exception as error:
        return Failure(say("no usable reply: {cause}", cause=_cause(error)))


def _cause(error: object) -> str:
    """An exception's own text may quote the URL."""
    return str(getattr(error, "reason", None) or getattr(error, "strerror", None) or type(error).__name__)


def _seconds(retry_after: str, now: float) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}", retry_after.strip()):
        return max(1.0, float(retry_after))
    with contextlib.suppress(ValueError, OverflowError):
        return max(1.0, parsedate_to_datetime(retry_after).timestamp() - now)
    return None
