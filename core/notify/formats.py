"""Each service's request, and what its reply means."""

from __future__ import annotations

import base64
import hmac
import json
import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.notify.announcements import Event
from sofagent_tui.core.notify.target import Target

RETRY_SECONDS = 60.0
_RETRIED = {
    "feishu": {11232: RETRY_SECONDS},
    # -1 is "busy". A robot that sends over 20 messages in a minute is shut out for ten.
    "dingtalk": {-1: RETRY_SECONDS, 130101: 600.0, 410100: 600.0},
    "wecom": {-1: RETRY_SECONDS, 45009: RETRY_SECONDS, 45033: RETRY_SECONDS},
}
"""For each service that answers with a code: those that mean "not now", and the pause after each."""
_TOO_MANY = re.compile(r"too[ _]many[ _]request|rate_?limited", re.IGNORECASE)
"""Says "not now" where a code does not: Feishu's 9499 also stands for a bad request."""


class Failure(NamedTuple):
    cause: str
    retry_in: float | None = None
    """Set only where the message surely did not arrive, and may on another try."""


def request(target: Target, text: str, events: list[Event], host: str, now: float) -> tuple[str, bytes]:
    url = target.url
    body: dict[str, object]
    if target.format == "feishu":
        body = {"msg_type": "text", "content": {"text": text}}
        if target.secret:
            # Feishu takes the time and the secret as the key, and signs nothing with it.
            body |= {"timestamp": str(int(now)), "sign": _sign(f"{int(now)}\n{target.secret}", "")}
    elif target.format in ("dingtalk", "wecom"):
        body = {"msgtype": "text", "text": {"content": text}}
        if target.secret and target.format == "dingtalk":
            parts, moment = urlsplit(url), int(now * 1000)
            signed = urlencode(
                {"timestamp": moment, "sign": _sign(target.secret, f"{moment}\n{target.secret}")}
            )
            url = parts._replace(query="&".join(filter(None, (parts.query, signed)))).geturl()
    elif target.format == "slack":
        body = {"text": text, "mrkdwn": False}
    else:
        dated = [
            event | {key: iso(event[key]) for key in ("time", "expires_at") if key in event}
            for event in events
        ]
        body = {"version": 1, "host": host, "text": text, "events": dated}
    return url, json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")


def _sign(key: str, text: str) -> str:
    key_bytes, text_bytes = (part.encode(errors="surrogateescape") for part in (key, text))
    return base64.b64encode(hmac.digest(key_bytes, text_bytes, "sha256")).decode()


def failure_in(target: Target, status: int, retry_after: float | None, body: str) -> Failure | None:
    """Why the service did not take the message, if it did not. Most report errors under HTTP 200."""
    code, said = _verdict(target, body)
    word = _slack_word(body) if target.format == "slack" else body
    not_now = status in (429, 503)
    if code:
        pause = _RETRIED[target.format].get(code, RETRY_SECONDS if not_now or _TOO_MANY.match(said) else None)
        cause = say("error {code}: {message}", code=code, message=_scrubbed(said, target))
        return Failure(cause, pause and (retry_after or pause))
    named = re.fullmatch(r"[a-z_]{1,60}", word)
    if not 200 <= status < 300 or (target.format == "slack" and named and word != "ok"):
        shown = f"HTTP {status} {_scrubbed(word, target) if named else ''}".strip()
        return Failure(shown, (retry_after or RETRY_SECONDS) if not_now or _TOO_MANY.match(word) else None)
    if (target.format in _RETRIED and code is None) or (target.format == "slack" and word != "ok"):
        return Failure(say("the reply is not one that {service} gives", service=target.format))
    return None


def _slack_word(body: str) -> str:
    """`ok`, or the name of an error. An incoming webhook sends the bare word, and a workflow's sends JSON."""
    try:
        reply = parse_object(body, "")
    except UserError:
        return body.strip()
    return "ok" if reply.get("ok") is True else str(reply.get("error", ""))


def _verdict(target: Target, body: str) -> tuple[int | None, str]:
    try:
        reply = parse_object(body, "") if target.format in _RETRIED else {}
    except UserError:
        return None, ""
    feishu = ("code", "msg"), ("StatusCode", "StatusMessage")
    for number, words in feishu if target.format == "feishu" else (("errcode", "errmsg"),):
        if re.fullmatch(r"-?[0-9]{1,12}", code := str(reply.get(number))):
            return int(code), str(reply.get(words, ""))
    return None, ""


def _scrubbed(text: str, target: Target) -> str:
    """A service may quote the request back, so each word that holds a part of the URL or the secret goes."""
    parts = [part for part in re.findall(r"[A-Za-z0-9]+", f"{target.url} {target.secret}") if len(part) > 3]
    parts = [
        part for part in parts if part not in ("access", "token", "send", "robot", "hook", "webhook", "open")
    ]
    text = text.replace(target.secret, "…") if target.secret else text
    words = text[:2000].split()
    return " ".join("…" if "=" in word or any(part in word for part in parts) else word for word in words)[
        :200
    ]
