"""The shapes of `daemon-notice.md` and `daemon.log`.

A level comes from a line's label, or else from what it states. "0 errors" states no failure.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.times import MOMENT, parse_time
from sofagent_tui.core.logs import failure_words
from sofagent_tui.core.logs.entries import Format, Gist, Level

_STAMPED = lazy_pattern(
    rf"\s*(?P<bullet>[-*]\s+)?(?P<daemon>[\[【]daemon[\]】]\s*)?[\[【]?(?P<time>{MOMENT})[\]】]?\s*"
)
_PROMOTE = lazy_pattern(r"\s*#{2,4}\s*A/B\s+Promote\b\W*", re.IGNORECASE)
_BULLET = lazy_pattern(r"\s*[-*]\s+\**([^:：*]{1,30})\**\s*[:：]\**\s*(.*)")
_PATH = lazy_pattern(r"\s+[-*]\s+(\S.*)")
_TAGS = r"\s*(?:[\[【][^\]】]{1,40}[\]】]\s*){0,3}?"


def _label(words: str) -> str:
    """The pattern of a level's name in brackets, before a colon, or as a field."""
    return rf"(?i:[\[【<] ?(?:{words}) ?[\]】>]|(?:{words})[:：]|.{{0,80}}?\blevel\"?[=:] ?\"?(?:{words})\b)"


_ERROR = lazy_pattern(
    rf"{_TAGS}(?:❌|{_label('error|fatal|panic|critical|failed|错误|失败|异常|严重|致命')}|npm ERR!"
    r"|(?:ERROR|FATAL|FAILED|CRITICAL)\b|(?:Uncaught )?[\w.]{0,40}(?:Error|Exception)(?: \[\w+\])?:"
    r"|Traceback \(|\S{1,200}: line \d+: )"
)
_WARNING = lazy_pattern(
    rf"{_TAGS}(?:⚠|{_label('warn|warning|degrade|警告|告警')}|WARN(?:ING)?\b"
    r"|SkillOpt[:：].{0,200}未安装|巡检层 .{0,40}告警 [1-9])"
)
_INFO = lazy_pattern(rf"{_TAGS}(?:ℹ|✅|{_label('info|debug|信息|提示|调试')}|(?:INFO|DEBUG)\b)")
_LEVEL_FORMS: dict[Level, re.Pattern[str]] = {"error": _ERROR, "warn": _WARNING, "info": _INFO}
_NONE = lazy_pattern(r"[:：]\s*(?:0|none|null|无)\s*(?:$|[,，;；个项条])")
ERROR_SIGNS = (
    *failure_words.SIGNS,
    "fatal",
    "panic",
    "critical",
    "err!",
    "traceback",
    "严重",
    "致命",
    ": line ",
)
WARNING_SIGNS = ("⚠", "warn", "degrade", "警告", "未安装", "告警")
"""Each line of that level holds one of its signs, so a search for failures can skip all other lines."""


def level_of(message: str) -> Level:
    """The level that a message is labelled with. Without a label, it is an error if it states a failure."""
    for level, form in _LEVEL_FORMS.items():
        if match := form.match(message):
            return "info" if _NONE.match(message, match.end() - 1) else level
    return "error" if failure_words.tells_of_failure(message, as_statement=True) else "info"


def stamped(line: str) -> tuple[float | None, str]:
    """The time that a line starts with, if any, and the rest of it."""
    if (match := _STAMPED.match(line)) and ":" in match["time"].replace("：", ":"):
        time = parse_time(match["time"])
        if time is not None:
            return time, line[match.end() :].rstrip()
    return None, line.strip()


def plain_line(line: str, origin: str) -> Gist | None:
    time, message = stamped(line)
    # A stamp that gives no time stays in the message, where it would hide a label.
    unread = _STAMPED.match(message) if time is None else None
    level = level_of(message[unread.end() :] if unread else message)
    return Gist(time, level, origin, message) if line.strip() else None


def _notice(lines: Sequence[str]) -> Gist | None:
    if promote := _PROMOTE.match(lines[0]):
        fields = [(m[1].strip(), m[2].strip()) for line in lines[1:] if (m := _BULLET.match(line))]
        title = "A/B Promote" + "".join(f" · {name}: {value}" for name, value in fields)
        return Gist(parse_time(lines[0][promote.end() :]), "info", "ab", title)
    if re.match(r"\s*# ", lines[0]) or not (gist := plain_line(lines[0], "output")):
        return None
    if gist.time is None or not (form := _STAMPED.match(lines[0])):
        return gist
    if form["bullet"] and not form["daemon"]:
        paths = [m[1].strip() for line in lines[1:] if (m := _PATH.match(line))]
        title = f"{gist.title}: {', '.join(paths)}" if paths else gist.title
        notes = (say("{n} {n:file|files}", n=len(paths)),) if paths else ()
        return gist._replace(origin="watcher", title=title, notes=notes)
    return gist._replace(origin="skillopt" if gist.title.startswith("SkillOpt") else "daemon")


def _heads(line: str) -> object:
    return _PROMOTE.match(line) or (line[:1] in "-*" and _STAMPED.match(line))


def _owns(lines: Sequence[str]) -> int:
    belongs, count = _BULLET if _PROMOTE.match(lines[0]) else _PATH, 1
    for index, line in enumerate(lines[1:], 2):
        if belongs.match(line):
            count = index
        elif line.strip():
            break
    return count


NOTICES = Format(_notice, _heads, _owns)
LOG = Format(lambda lines: plain_line(lines[0], "log"))
