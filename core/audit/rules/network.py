"""Telling hosts apart, for the rules about what comes in and what goes out. No host is ever contacted."""

from __future__ import annotations

import re
from collections.abc import Iterable

URL = r"""\b(?:https?|wss?|ftp|git)://(?:[^\s/@"']{1,200}@)?(?P<host>[\w.-]{1,200})[^\s"'`<>)]{0,400}"""
_LOCAL = (
    r"[^.]+|.*\.(?:local|localhost|internal|lan|svc|corp)|0\.0\.0\.0"
    r"|(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+){2,3}"
)
_RESOLVERS = ("1.1.1.1", "1.0.0.1", "8.8.8.8", "8.8.4.4", "9.9.9.9", "223.5.5.5", "119.29.29.29")
# Services that let anyone receive or hand out data without a name of their own.
_DROPS = (
    "webhook.site",
    "requestbin.com",
    "requestbin.net",
    "requestcatcher.com",
    "pipedream.net",
    "beeceptor.com",
    "ngrok.io",
    "ngrok.app",
    "ngrok-free.app",
    "trycloudflare.com",
    "serveo.net",
    "loca.lt",
    "onion",
    "pastebin.com",
    "paste.ee",
    "termbin.com",
    "transfer.sh",
    "0x0.st",
    "file.io",
    "burpcollaborator.net",
    "oastify.com",
    "interact.sh",
    "oast.fun",
    "oast.pro",
    "dnslog.cn",
    "ceye.io",
)


def hosts_in(text: str) -> list[str]:
    """The hosts that URLs in `text` name, other than this machine and its private network."""
    hosts = (match["host"].lower().rstrip(".") for match in re.finditer(URL, text, re.IGNORECASE))
    return [host for host in hosts if is_outside(host)]


def is_outside(host: str) -> bool:
    return bool(host) and not re.fullmatch(_LOCAL, host)


def is_nameless(host: str) -> bool:
    """A bare address, or a service for anonymous drops."""
    address = re.fullmatch(r"\d+(?:\.\d+){3}", host) and host not in _RESOLVERS
    return bool(address) or belongs(host, _DROPS)


def belongs(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith("." + domain) for domain in domains)
