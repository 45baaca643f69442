"""The time zone that a stamp names: an offset, an abbreviation, a place, or a name in Chinese."""

from __future__ import annotations

import re
import time
from datetime import UTC, timedelta, timezone, tzinfo

# fmt: off
_HOURS = {
    "HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5,
    "EDT": -4, "NST": -3.5, "NDT": -2.5, "ADT": -3, "BRT": -3, "WET": 0, "WEST": 1, "CET": 1, "WAT": 1,
    "CEST": 2, "EET": 2, "SAST": 2, "CAT": 2, "EEST": 3, "MSK": 3, "EAT": 3, "IDT": 3, "PKT": 5, "ICT": 7,
    "WIB": 7, "WITA": 8, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "WIT": 9, "ACST": 9.5, "AEST": 10,
    "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "北京时间": 8, "中国标准时间": 8, "香港时间": 8, "东京时间": 9,
}
_PLACES = {
    "PT": "America/Los_Angeles", "MT": "America/Denver", "CT": "America/Chicago", "ET": "America/New_York",
    "太平洋时间": "America/Los_Angeles", "美西时间": "America/Los_Angeles", "美东时间": "America/New_York",
}
# fmt: on
_AMBIGUOUS = ("CST", "IST", "BST", "AST", "GST", "SST")
"""Each is used in several zones: CST in both China and Chicago."""
_IN_LOWER_CASE = ("utc", "pst", "pdt", "cst", "cdt", "edt", "cet", "cest", "jst")
"""Others, such as `west`, would be ordinary words."""
_AREAS = "Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US"
_NAME = (
    rf"(?:{'|'.join((*_HOURS, *_PLACES, *_AMBIGUOUS, *_IN_LOWER_CASE))})(?![A-Za-z0-9_+/]|[.-]\w)"
    rf"|(?:{_AREAS})(?:/[A-Z][A-Za-z0-9_+-]{{1,30}}){{1,2}}"
)
_FROM_UTC = r"(?:UTC|GMT)(?:[+-]\d{1,2}(?::?\d{2})?)?\b"
ZONE = (
    rf"{_FROM_UTC}|[Zz]\b|[+-]\d{{2}}:?\d{{2}}\b|(?<=\d)\+\d{{2}}\b"
    rf"|{_NAME}|[(（\[](?:{_FROM_UTC}|{_NAME})[)）\]]"
)


def zone_of(text: str | None) -> tzinfo | None:
    """The zone that a match of `ZONE` names, or None for local time.

    Raises `ValueError` if it cannot be told. An abbreviation of this machine's own zone means that zone.
    """
    if not (name := (text or "").strip("()（）[]")):
        return None
    if "/" in name or name in _PLACES:
        from zoneinfo import ZoneInfo

        try:
            return ZoneInfo(_PLACES.get(name, name))
        except LookupError:
            raise ValueError(name) from None
    if found := re.search(r"([+-])(\d\d??):?(\d\d)?$", name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    name = name.upper()
    if name in time.tzname:
        return timezone(timedelta(seconds=-(time.timezone if name == time.tzname[0] else time.altzone)))
    if name in _AMBIGUOUS:
        raise ValueError(name)
    return timezone(timedelta(hours=_HOURS[name])) if name in _HOURS else UTC
