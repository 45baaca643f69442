"""Times and durations. A time is seconds since the epoch, and comes from a clock that is passed in."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import datetime

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.zones import ZONE, zone_of

Clock = Callable[[], float]
MINUTE, HOUR, DAY = 60, 3600, 86400

DATE = r"(\d{4})\s?[-/.年]\s?(\d{1,2})\s?[-/.月]\s?(\d{1,2})(?!\d)\s?日?"
TIME = r"(?:(上午|下午)\s?)?(\d{1,2})[:：](\d{2})(?:[:：](\d{2})([.,]\d+)?)?(?:\s?([AaPp][Mm])\b)?"
MOMENT = rf"{DATE}(?:[Tt\s_]*{TIME}\s?({ZONE})?)?"
"""A date with the year first, in any usual spelling, and perhaps a time and a zone. Dates with the year
last are not read, as 01/02/2026 has two meanings."""

_UNITS = {
    1: "s sec secs second seconds 秒 秒钟",
    MINUTE: "m min mins minute minutes 分 分钟",
    HOUR: "h hr hrs hour hours 小时 个小时",
    DAY: "d day days 天",
    7 * DAY: "w week weeks 周 星期 个星期",
}
"""The names of each unit of a duration. Months and years have no fixed length."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_IN_WORDS = rf"(?ai)(?:[a-z]+,? )??(?:{_NAMED} +(\d\d?)|(\d\d?)[ -]{_NAMED}),?[ -](\d{{4}})\b,?"


def parse_time(text: object) -> float | None:
    """The moment that `text` starts with, taken as local time unless it names a zone.

    None if there is none, or if its zone has several meanings.
    """
    if not isinstance(text, str):
        return None
    match = re.match(MOMENT, text := text.strip())
    if not (match and match[5]):
        match = re.match(MOMENT, _respelt(text[:100]))
    if not match:
        return None
    year, month, day, half, hour, minute, second, fraction, suffix, zone = match.groups()
    hours = int(hour or 0)
    if half or suffix:
        hours = hours % 12 + (12 if half == "下午" or (suffix or "").lower() == "pm" else 0)
    try:
        parts = int(year), int(month), int(day), hours, int(minute or 0), int(second or 0)
        moment = datetime(*parts, tzinfo=zone_of(zone)).timestamp()
        datetime.fromtimestamp(moment).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
    return moment + (float("0." + fraction[1:]) if fraction else 0)


def _respelt(text: str) -> str:
    """`25 Dec 2026`, `Fri Dec 25 2026`, `20261225T060000Z` and `14时30分`, in the form of `MOMENT`."""
    if named := re.match(_IN_WORDS, text):
        month = _MONTHS.index((named[1] or named[4]).casefold()) + 1
        return f"{named[5]}-{month}-{named[2] or named[3]}{text[named.end() :]}"
    if basic := re.match(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", text):
        return "{}-{}-{}T{}:{}:{}".format(*basic.groups()) + text[basic.end() :]
    if clock := re.search(r"(\d\d?)[时点](?:(\d\d?)分(?:(\d\d?)秒)?)?", text):
        spelt = ":".join(part.zfill(2) for part in clock.groups("0"))
        return text[: clock.start()] + spelt + text[clock.end() :]
    return text


def time_of(record: Mapping[str, object], key: str, file: object, problems: list[Problem]) -> float | None:
    """The time under `key`. One that is there, but cannot be read, is a problem of `file`."""
    moment = parse_time(record.get(key))
    if moment is None and record.get(key) is not None:
        message = say("'{key}' is not a time that we can read; write it like 2026-12-25 14:00", key=key)
        problems.append(Problem(str(file), message))
    return moment


def iso(moment: float | None) -> str | None:
    """A time as ISO 8601 in the local zone, for JSON."""
    if moment is None:
        return None
    precision = "seconds" if moment == int(moment) else "milliseconds"
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec=precision)


def full_time(moment: float | None) -> str:
    return say("unknown") if moment is None else f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"


def short_time(moment: float | None, now: float) -> str:
    """A time for a list, with its date unless that is today. It does not tick, so the screen can rest."""
    if moment is None:
        return "?"
    then, today = datetime.fromtimestamp(moment), datetime.fromtimestamp(now)
    if then.date() == today.date():
        return f"{then:%H:%M:%S}"
    return f"{then:%m-%d %H:%M}" if then.year == today.year else f"{then:%Y-%m-%d}"


def span(seconds: float) -> str:
    """A length of time in its largest sensible unit, rounded down."""
    seconds = max(0, seconds)
    if seconds < MINUTE:
        return say("{n} s", n=int(seconds))
    if seconds < 2 * HOUR:
        return say("{n} min", n=int(seconds // MINUTE))
    if seconds < 2 * DAY:
        return say("{n} h", n=int(seconds // HOUR))
    return say("{n} d", n=int(seconds // DAY))


def parse_duration(text: str) -> float:
    """Seconds, from `90s`, `15m`, `1h30m`, `7d`, `2 weeks` or `7天`."""
    units = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
    part = rf"(\d{{1,9}}(?:\.\d+)?)\s*({'|'.join(sorted(units, key=len, reverse=True))})\s*"
    spelt = text.strip().lower()
    seconds = sum(float(number) * units[unit] for number, unit in re.findall(part, spelt))
    if not re.fullmatch(f"(?:{part})+", spelt) or seconds <= 0:
        raise UserError(say("'{text}' is not a duration; write it like 90s, 15m, 2h or 7d", text=text))
    return seconds


def parse_since(text: str, now: float) -> float:
    """The moment that `--since` means: a date, or a duration back from `now`."""
    if (moment := parse_time(text)) is not None:
        return moment
    try:
        return max(0, now - parse_duration(text))
    except UserError:
        raise UserError(
            say("'{text}' is neither a date nor a duration; write it like 2026-12-25 or 7d", text=text)
        ) from None
