"""Which host an address names, and what it means to reach it."""

import re
from collections.abc import Callable, Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Row,
    Subcommands,
    asks_for_help,
    doing,
    listed,
    resolve,
)

_METADATA = (
    "169.254.169.254",
    "169.254.170.2",
    "100.100.100.200",
    "metadata.google.internal",
    "fd00:ec2::254",
)
"""A cloud machine gets its credentials from these."""
_LOOPBACK = re.compile(r"(?:[\w.-]+\.)?localhost|127(?:\.\d{1,3}){1,3}|0\.0\.0\.0|::1?")
_HOST_VARIABLE = re.compile(r"\w*(?:HOST|URL|ENDPOINT|PROXY|SERVER|ADDR)\w*=", re.IGNORECASE)


def host_of(address: str) -> str:
    """The host of a URL or of `user@host:path`, in lower case. A computed one keeps its mark."""
    authority = re.split(r"[/?#\\]", re.sub(r"^[\w+.:-]*://", "", address), maxsplit=1)[0].rpartition("@")[2]
    host = authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]
    return host.lower().removesuffix(".")


def is_local(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def is_remote_path(word: str) -> bool:
    """Whether a word is a URL or `host:path`, as git, scp and rsync tell them from a file."""
    return ":" in word.partition("/")[0] and not word.startswith("file:")


def domains(hosts: Sequence[str]) -> tuple[str, ...]:
    """The hosts as a rule may name them. A computed one is `…`, which no rule names."""
    return tuple(dict.fromkeys(host if host and is_known(host) else "…" for host in hosts))


def request(hosts: Sequence[str], method: str = "GET", credentials: bool = False) -> Meaning:
    """What it means to send a request to some hosts."""
    if not hosts:
        return Meaning(("read",))
    reached, method = domains(hosts), method.upper()
    host = listed(reached)
    if all(map(is_local, hosts)):
        return Meaning(("run",), say("sends a request to {host}", host=host), domains=reached)
    if method == "DELETE":
        meaning = doing("destroy", say("deletes something on {host}", host=host))
    elif method not in ("GET", "HEAD", "OPTIONS"):
        meaning = doing("publish", say("sends data to {host}", host=host))
    elif any(each in _METADATA for each in hosts):
        meaning = doing("secret", say("asks {host} for this machine's cloud credentials", host=host))
    elif credentials:
        meaning = doing("fetch", say("sends credentials to {host}", host=host))
    else:
        meaning = doing("fetch", say("reads from {host}", host=host))
    return (meaning.plus("secret") if credentials else meaning)._replace(domains=reached)


def chooses_host(invocation: Invocation, *options: str) -> bool:
    """Whether a command names a host of its own, by a URL, a variable or one of these options."""
    return any(map(_HOST_VARIABLE.match, invocation.assigned)) or any(
        "://" in word or word.partition("=")[0] in options or word[:2] in options for word in invocation.words
    )


def client(entry: Row | Subcommands, *host_options: str) -> Callable[[Invocation], Meaning]:
    """The row of a service's client, which reaches the host in its settings unless it is told another."""

    def meaning(invocation: Invocation) -> Meaning:
        if asks_for_help(invocation.words):
            return Meaning(("read",))
        return resolve(entry, invocation)._replace(contained=not chooses_host(invocation, *host_options))

    return meaning
