"""What a vendor's `transcript.py` must provide, and the values in which it reports, alike for all vendors.

A transcript is a series of JSON records. A reader is handed one record at a time, and skips what it does not
know. It never opens the transcript itself, so following a file as it grows is the same for every vendor.
A vendor that keeps its sessions in SQLite also has `QUERIES`, a `database.Queries`, which select the records.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol, cast

from sofagent_tui.core.vendors.database import Queries
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

Json = dict[str, Any]
_MOST_TOKENS = 10**9
"""No reply is this large. A larger count is damage, and could overflow a sum."""
_YEAR_3000 = 32_503_680_000


class Tokens(NamedTuple):
    input: int = 0
    """Without those that were read from the cache or written to it."""
    output: int = 0
    """With reasoning."""
    cache_read: int = 0
    cache_write: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Usage(NamedTuple):
    """What one reply of a model used."""

    id: str
    """The same in every copy of the reply, in whichever file."""
    session: str
    at: float | None
    model: str
    """Empty if the transcript does not say."""
    tokens: Tokens
    hour_cache_write: int = 0
    """How many of the cache writes are kept for an hour, which costs more."""
    web_searches: int = 0
    variant: str = ""
    """What selects another price list, as genai-prices names it: `speed=fast`."""


@dataclass
class Progress:
    """What a reader has learnt from one file so far. It is kept as JSON between two readings."""

    session: str
    """For a subagent's file, the session that started it."""
    subagent: str | None = None
    """The vendor's id for the subagent whose file this is."""
    description: str = ""
    """What that subagent was asked to do."""
    working: bool = True
    """Whether that subagent has yet to finish."""
    folder: str = ""
    model: str = ""
    context: int | None = None
    """The tokens that the conversation filled at its last reply."""
    window: int | None = None
    """How many it may fill, where the transcript says."""
    notes: Json = field(default_factory=dict)
    """Whatever else the reader must remember. Never text of the conversation."""


class Said(NamedTuple):
    id: str
    """Empty, unless the vendor writes a message more than once."""
    at: float | None
    kind: Literal["prompt", "reply", "note"]
    """A note is the program's own word, such as that the turn was interrupted."""
    text: str


class Called(NamedTuple):
    id: str
    at: float | None
    tool: str
    input: Json
    """The tool and its input are as the vendor's hook names them."""


class Returned(NamedTuple):
    id: str
    """That of the call."""
    output: str
    ok: bool | None


Happening = Said | Called | Returned


class Reader(Protocol):
    """One vendor's transcripts."""

    PATTERNS: tuple[str, ...]
    """Globs for all of them, from each of the vendor's folders. With `QUERIES`, for its databases."""
    CUES: tuple[bytes, ...]
    """A line that holds none of these is of no use to `usages`, and need not be parsed."""

    def companions(self, paths: list[str]) -> Iterable[str]:
        """Further files that may belong to these sessions, such as their subagents'. Too many do no harm."""

    def begin(self, path: str) -> Progress:
        """What is known of a file before its first record."""

    def usages(self, record: Json, progress: Progress) -> Iterator[Usage]:
        """The replies that a record accounts for. It also brings `progress` up to date."""

    def happenings(self, record: Json) -> Iterator[Happening]:
        """What a record adds to the session's story. Records may come in any order."""


def reader_of(vendor: str) -> Reader | None:
    known = vendor in VENDORS and VENDORS[vendor].has_transcripts
    return cast(Reader, vendor_module(vendor, "transcript")) if known else None


def queries_of(vendor: str) -> Queries | None:
    """The SQL of a vendor whose transcripts are in a database."""
    return getattr(reader_of(vendor), "QUERIES", None)


def name_of_file(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def count(values: Json, key: str) -> int:
    """A number of tokens, which a gateway may have sent as text. Anything that cannot be one is 0."""
    try:
        number = int(values.get(key) or 0)
    except (TypeError, ValueError, OverflowError):
        return 0
    return number if 0 < number < _MOST_TOKENS else 0


def moment(record: Json) -> float | None:
    """The time in a record's `timestamp`."""
    try:
        seconds = datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
    return plausible_time(seconds)


def plausible_time(seconds: float) -> float | None:
    return seconds if 0 < seconds < _YEAR_3000 else None


def objects(value: object) -> list[Json]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """The texts of a message, whose content is one string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in objects(content) if isinstance(block.get("text"), str)]
