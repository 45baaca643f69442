"""Times and durations. A time is seconds since the epoch, and comes from a clock that is passed in."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import UserError

Clock = Callable[[], float]
MINUTE, HOUR, DAY = 60, 3600, 86400

DATE = r"(\d{4})\s?[-/.年]\s?(\d{1,2})\s?[-/.月]\s?(\d{1,2})(?!\d)\s?日?"
TIME = r"(?:(上午|下午)\s?)?(\d{1,2})[:：](\d{2})(?:[:：](\d{2})([.,]\d+)?)?(?:\s?([AaPp][Mm])\b)?"
MOMENT = rf"{DATE}(?:[T\s]*{TIME}\s?(Z\b|UTC\b|[+-]\d{{2}}:?\d{{2}}\b)?)?"
"""A date with the year first, in any usual spelling, and perhaps a time and a zone. Dates with the year
last are not read, as 01/02/2026 has two meanings."""


def parse_time(text: object) -> float | None:
    """The moment that `text` starts with, taken as local time unless it names a zone."""
    match = re.match(MOMENT, text.strip()) if isinstance(text, str) else None
    if not match:
        return None
    year, month, day, half, hour, minute, second, fraction, suffix, zone = match.groups()
    hours = int(hour or 0)
    if half or suffix:
        hours = hours % 12 + (12 if half == "下午" or (suffix or "").lower() == "pm" else 0)
    try:
        parts = int(year), int(month), int(day), hours, int(minute or 0), int(second or 0)
        moment = datetime(*parts, tzinfo=_zone(zone)).timestamp()
        datetime.fromtimestamp(moment).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
    return moment + (float("0." + fraction[1:]) if fraction else 0)


def _zone(text: str | None) -> tzinfo | None:
    if text is None or text in ("Z", "UTC"):
        return UTC if text else None
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[-2:]))
    return timezone(-offset if text[0] == "-" else offset)


def iso(moment: float | None) -> str | None:
    """For JSON: ISO 8601 in the local zone."""
    if moment is None:
        return None
    precision = "seconds" if moment == int(moment) else "milliseconds"
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec=precision)


def full_time(moment: float | None) -> str:
    return say("unknown") if moment is None else f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"


def short_time(moment: float | None, now: float) -> str:
    """For lists: the time of day for today, else the date too. It does not tick, so the screen can rest."""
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
    """Seconds, from `90s`, `15m`, `1h30m` or `7d`."""
    part = r"(\d{1,9}(?:\.\d+)?)\s*([smhd])\s*"
    units = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY}
    spelt = text.strip().lower()
    seconds = sum(float(number) * units[unit] for number, unit in re.findall(part, spelt))
    if not re.fullmatch(f"(?:{part})+", spelt) or seconds <= 0:
        raise UserError(say("'{text}' is not a duration; write it like 90s, 15m, 2h or 7d", text=text))
    return seconds
