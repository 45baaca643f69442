"""Task logs in Markdown, as sofagent's script writes them and as agents do."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.times import DATE, MOMENT, TIME, parse_time
from sofagent_tui.core.base.zones import ZONE
from sofagent_tui.core.logs.daemonlog import plain_line, stamped
from sofagent_tui.core.logs.entries import Format, Gist, Level, Task, TaskKind, TaskOutcome
from sofagent_tui.core.logs.failure_words import tells_of_failure

_HEAD = lazy_pattern(r" {0,3}##(?!#)|Loop (?:checkpoint|failure|closure)\s*[|｜]")
_WHEN = lazy_pattern(
    rf"\s*[\[【]?(?:(?P<moment>{MOMENT})|(?P<time>{TIME}(?:\s?(?:{ZONE}))?))?[\]】]?\s*(?:[—–|]+|-+(?!\S))?\s*"
)
_LABELS = {
    "status": ("状态", "检查点", "status"),
    "tokens": ("token", "tokens", "已用 token", "已用token"),
    "cost": ("费用", "已用费用", "cost"),
    "model": ("模型", "model"),
    "title": ("任务", "task"),
    "skills": ("skills",),
    "plan": ("计划",),
    "spent": ("实际消耗",),
    "marks": ("标记",),
    "other": ("skill 评分", "编排模板", "反思", "当前步数", "重试次数"),
}
_NAMES = {label: name for name, labels in _LABELS.items() for label in labels}
_FIELD = lazy_pattern(r"\s*(?:[-*]\s+|[|｜]\s*)?\**([^|｜:：*]{1,20})\**\s*([|｜:：])\**(.*)")
_TAG = lazy_pattern(r"#(failed|good|bad|checkpoint)\b")
_TAGS_ALONE = lazy_pattern(r"\s*(?:[-*]\s+)?(?:#(?:failed|good|bad|checkpoint)\s*)+$")
_UNKNOWN = ("", "-", "?", "？", "未记录", "未知")
_PARTIAL = lazy_pattern(
    r"\W*(?:部分|尚?[未没]完成|完成度\D{0,3}\d\d?(?:\.\d+)?\s?[%％]|partial|incomplete|unfinished"
    r"|not (?:done|complete|finished))"
)
_SUCCEEDED = lazy_pattern(
    r"\W*(?:(?:已|执行|任务|测试|全部|.{0,12}重试.{0,6}?)?(?:成功|完成|通过)(?![率中])|succe|ok\b|done\b|pass|complete)"
    r"|\s*✅"
)
_LEVELS: dict[TaskOutcome | None, Level] = {"failed": "error", "partial": "warn", "ok": "ok", None: "info"}
_OUTCOME_WORDS: dict[TaskOutcome | None, str] = {
    "ok": say("succeeded"),
    "partial": say("partly done"),
    "failed": say("failed"),
}
_LOOP_WORDS = {
    "Loop checkpoint": say("checkpoint"),
    "Loop failure": say("failed"),
    "Loop closure": say("ended"),
}
WARNING_SIGNS = ("部分", "未完成", "partial", "#bad", "没完成", "完成度", "incomplete", "unfinished")
TASK_STARTS = ("##", " ##", "  ##", "   ##", "loop ", "\ufeff")

_NUMBER = r"(?<![\d.,-])((?:[1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,12})?)(?![.,~-]?\d)"
_SCALES = {"": 1, "k": 1000, "千": 1000, "万": 10_000, "m": 1_000_000}
_SPELLINGS = {"USD": ("$", "us$", "usd", "美元"), "CNY": ("¥", "cny", "rmb", "元"), "EUR": ("€", "eur")}
_CURRENCIES = {spelling: code for code, spellings in _SPELLINGS.items() for spelling in spellings}
_CURRENCY = f"({'|'.join(map(re.escape, _CURRENCIES))})"


def task_format(file: str, day: str | None) -> Format:
    """The format of one task log. `day` dates the headings that give only a time."""
    return Format(lambda lines: _read(lines, file, day), _HEAD.match, _owns)


def day_in(text: str) -> str | None:
    """The date in a file's name or title."""
    match = re.search(DATE, text) or re.search(r"(?<!\d)(20\d\d)(\d\d)(\d\d)(?!\d)", text)
    return "-".join(match.groups()) if match else None


def line_level(line: str) -> Level | None:
    """The level that one line gives to its record, for when a file is shown line by line."""
    if line.lstrip().startswith("Loop failure"):
        return "error"
    name, value = _field(line) or ("", "")
    if name in ("status", "marks") or _TAGS_ALONE.match(line):
        return _level(_outcome(value, _TAG.findall(line)), _TAG.findall(line))
    return None


def tokens_in(text: str, labelled: bool = False) -> int | None:
    """The count of tokens in a text. `labelled` is for text that holds other numbers too."""
    tail = r"\s*个?\s*tokens?\b" if labelled else r"\s*个?\s*(?:tokens?)?\s*(?:\(.*)?$"
    head = "" if labelled else r"^[~约≈\s]*"
    match = re.search(rf"{head}{_NUMBER}\s*([km千万]?){tail}", _folded(text))
    # 12.400 with no scale is twelve thousand in some countries, and in none a count.
    if not match or ("." in match[1] and not match[2] and float(match[1].replace(",", "")) % 1):
        return None
    return round(float(match[1].replace(",", "")) * _SCALES[match[2]])


def cost_in(text: str, labelled: bool = False) -> tuple[float, str] | tuple[None, None]:
    """The amount and currency in a text. A bare number is in US dollars, as the script means it."""
    text = _folded(text)
    if match := re.search(rf"(?<![a-z]){_CURRENCY}\s*{_NUMBER}", text):
        return float(match[2].replace(",", "")), _CURRENCIES[match[1]]
    if match := re.search(rf"{_NUMBER}\s*{_CURRENCY}", text):
        return float(match[1].replace(",", "")), _CURRENCIES[match[2]]
    if not labelled and (match := re.fullmatch(rf"[~约≈\s]*{_NUMBER}\s*", re.sub(r"^\.", "0.", text))):
        return float(match[1].replace(",", "")), "USD"
    return None, None


def money(amount: float, currency: str | None) -> str:
    digits = f"{amount:,.2f}" if round(amount, 2) == amount else f"{amount:,.6f}".rstrip("0")
    return {"USD": "$", "CNY": "¥", "EUR": "€"}.get(currency or "", "") + digits


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:300]).lower()


def _field(line: str) -> tuple[str, str] | None:
    if not (match := _FIELD.match(line)) or not (name := _NAMES.get(match[1].strip().lower())):
        return None
    value = match[3].strip()
    if match[2] in "|｜" and value.endswith(("|", "｜")):
        value = value[:-1]
    return name, value.strip().strip("*")


def _owns(lines: Sequence[str]) -> int:
    """How many lines make the record: up to its last field. What follows is shown by itself."""
    count = 1
    for index, line in enumerate(lines[1:] if lines[0].lstrip().startswith("#") else (), 2):
        if line.lstrip().startswith(("|", "｜")) or _field(line) or _TAGS_ALONE.match(line):
            count = index
        elif stamped(line)[0] is not None:
            break
    return count


def _outcome(status: str, tags: Sequence[str]) -> TaskOutcome | None:
    if "failed" in tags:
        return "failed"
    if _PARTIAL.match(status := status.lower()):
        return "partial"
    if tells_of_failure(status):
        return "failed"
    return "ok" if _SUCCEEDED.match(status) or "good" in tags else None


def _level(outcome: TaskOutcome | None, tags: Sequence[str]) -> Level:
    level = _LEVELS[outcome]
    return "warn" if "bad" in tags and level != "error" else level


def _read(lines: Sequence[str], file: str, day: str | None) -> Gist | None:
    head = lines[0].strip()
    if not _HEAD.match(lines[0]):
        return None if head.startswith("# ") or head == "---" else plain_line(head, "task")
    if head.startswith("Loop"):
        return _loop(head, file)
    when = _WHEN.match(head, 2)
    assert when
    time = parse_time(when["moment"] or (when["time"] and day and f"{day} {when['time']}"))
    found = dict(field for field in map(_field, lines[1:]) if field and field[1] not in _UNKNOWN)
    title = head[when.end() :]
    tagged = (title, found.get("marks", ""), *filter(_TAGS_ALONE.match, lines[1:]))
    tags = _TAG.findall(" ".join(tagged))
    # In an agent's record the tag only says that a checkpoint was passed on the way.
    checkpoint = title.startswith("#checkpoint")
    plan = re.sub(r"^.*/|\d{4}-\d\d-\d\d-\d{6}-|\.md$", "", found.get("plan", ""))
    title = title.removeprefix("#checkpoint").strip() or found.get("title") or plan or say("(no title)")
    status = found.get("status") or found.get("marks") or " ".join(f"#{t}" for t in tags if t != "checkpoint")
    outcome = _outcome(status, tags)
    spent = found.get("spent", "")
    tokens = tokens_in(found["tokens"]) if "tokens" in found else tokens_in(spent, labelled=True)
    cost, currency = cost_in(found["cost"]) if "cost" in found else cost_in(spent, labelled=True)
    skills = tuple(filter(None, map(str.strip, re.split("[,，、]", found.get("skills", "")))))
    kind: TaskKind = "checkpoint" if checkpoint else "task"
    task = Task(
        time, title, file, kind, status or None, outcome, tokens, cost, currency, found.get("model"), skills
    )
    notes = (
        _OUTCOME_WORDS.get(outcome) or status or (say("checkpoint") if checkpoint else ""),
        "" if cost is None else money(cost, currency),
        "" if tokens is None else say("{n:,} tokens", n=tokens),
    )
    unread = [
        found[name] for name, value in (("tokens", tokens), ("cost", cost)) if name in found and value is None
    ]
    trouble = say("'{text}' cannot be read as a number", text=unread[0][:40]) if unread else None
    if time is None and (when["moment"] or when["time"]):
        trouble = say("'{text}' gives no valid date and time", text=when["moment"] or when["time"])
    return Gist(time, _level(outcome, tags), "task", title, tuple(filter(None, notes)), (), task, trouble)


def _loop(line: str, file: str) -> Gist:
    name, *cells = (cell.strip() for cell in re.split("[|｜]", line))
    times = (parse_time(cell) for cell in cells if re.search(TIME, cell))
    time = next((time for time in times if time is not None), None)
    failed, title = name == "Loop failure", " · ".join(filter(None, cells)) or name
    task = Task(time, title, file, "loop", name, "failed" if failed else None)
    return Gist(time, "error" if failed else "info", "task", title, (_LOOP_WORDS.get(name, name),), (), task)
