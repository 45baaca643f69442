"""Finds the entries of a think.md, in all of sofagent's formats, and the lessons in them.

Every position is an index into the file's text, so that a change can touch the chosen characters alone.

The file is sofagent's line format, and is not given to a Markdown parser. Agents append to it blindly, so an
entry must be found after a fence that was never closed, and under a heading with no space after its `##`;
CommonMark finds neither. markdown-it-py also gives lines but no columns, and its parse of 5,000 entries takes
several times as long as all of this module's work.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sofagent_tui.core.base.patterns import lazy_pattern
from sofagent_tui.core.base.times import MOMENT, parse_time
from sofagent_tui.core.think.bullets import Bullet, find_bullets, may_hold_list, names_lessons
from sofagent_tui.core.think.wording import NO_TAGS, SEPARATOR, SUPERSEDED, TAG, bare, digest_of, tags_in

_LANDMARK = lazy_pattern(
    r"\n {0,3}(?:(?P<level>#{1,6})(?:[ \t]+|(?<=##)(?=[\d\[]))(?P<title>.*)"
    r"|(?P<fence>```|~~~)[^`\n]*(?![^\n])|(?P<data>---.*数据变更回溯))"
)
_ZONE = lazy_pattern(r"\W{0,4}(反思区|归档区)")
_ZONED_TITLE = lazy_pattern(
    r"[\[【]?(?:\d{4}\s?[-/.年]|YYYY)|[日周月年]摘要|会话交接|当前项目|最优拆法|用户偏好"
)
_LESSON_LINE = lazy_pattern(
    r"^[ \t]*(?:[-*+•－][ \t]*)?\**[#＃]教训\**(?:[ \t]*[:：](?:\*\*(?= ))?|(?=\s))(.*)", re.M
)
_MOMENT = lazy_pattern(f"YYYY-MM-DD(?: HH:MM)?|{MOMENT}(?!摘要)")
_GENERATED = lazy_pattern(r"20\d\d-\d\d-\d\d \d\d:\d\d 任务")
_WEIGHT = lazy_pattern(r"(?:\||^[-* #]*) ?权重 ?[:=]? ?(\d*\.?\d+)(?![\d.%])", re.M)
_SUBHEADING = lazy_pattern(r" {0,3}#{3,6}\s")
_ASIDE = lazy_pattern(
    r"\s*+(?:$|>|←|<!--.*-->\s*$|[-*_]{3,}+\s*$"
    r"|[-* #]*+(?:(?:权重(?:构成)?|影响链)\s?[:：\d]|(?<=#)教训[:：]?\s*$))"
)
_BELONGS = lazy_pattern(r"\s*(?:[-*+•－]\s*[#＃]|←|权重)")
_PLAIN_TITLE = lazy_pattern(r"日摘要|任务\s?[:：]\s*(?:[(（](?:手动记录|未指定)[)）])?")


class Clause(NamedTuple):
    """One lesson as it stands in an entry."""

    start: int
    end: int
    text: str
    digest: str
    tags: frozenset[str]


class ThinkEntry(NamedTuple):
    """One heading of a think.md, or one item of a list of lessons, with the lines that belong to it."""

    start: int
    end: int
    """After its last line. What lies between here and `limit` is blank, or text that we do not know."""
    limit: int
    line: int
    title: str
    time: float | None
    weight: float | None
    clauses: tuple[Clause, ...]
    whole: bool
    """It has no `#教训` line, so all of it is the lesson."""

    @property
    def teaches_nothing(self) -> bool:
        """Whether it has a place for a lesson and none in it, as the record of a clean run has."""
        return not self.whole and not self.clauses


def plain_lines(text: str) -> str:
    """`text` with plain line ends and spaces, and every character still at its index."""
    return text.replace("\r\n", " \n").replace("\r", "\n").replace("\xa0", " ").replace("\u3000", " ")


def parse_entries(text: str, known: Mapping[str, ThinkEntry] | None = None) -> list[ThinkEntry]:
    """The entries outside the archive zone, those without a lesson too.

    `known` comes from `by_text`, for an earlier version of the file. What is unchanged is not parsed again.
    """
    text = plain_lines(text)
    marks = [*_sections(text), (len(text), len(text), None)]
    entries, line, counted = [], 1, 0
    has_lists, list_level = may_hold_list(text), 0
    for (start, body, title), (limit, _body, _title) in zip(marks, marks[1:], strict=False):
        if title is None:
            continue
        if known and not has_lists and (same := known.get(text[start:limit])) and same.title == title:
            line, counted = line + text.count("\n", counted, start), start
            entries.append(_moved(same, start, line))
            continue
        lines, bullets, whole = _lesson_lines(text, body, limit), [], bool(title)
        if has_lists:
            list_level = _list_level(text[start:body], list_level)
            bullets = _listed_lessons(text, body, limit, title, lines, bool(list_level))
            # The heading of a list is no lesson, nor are the words that introduce it.
            whole = whole and not (bullets or (list_level and not _has_prose(text[body:limit], title)))
        if lines or whole:
            if not title:
                # Text under no heading is an entry only if it calls itself a lesson.
                start = body = lines[0].start()
            line, counted = line + text.count("\n", counted, start), start
            entries.append(
                _entry(text, start, body, bullets[0].start if bullets else limit, line, title, lines)
            )
        for index, bullet in enumerate(bullets, 1):
            line, counted = line + text.count("\n", counted, bullet.start), bullet.start
            following = bullets[index].start if index < len(bullets) else limit
            entries.append(_item(text, bullet, following, line, "" if lines else title))
    return entries


def by_text(text: str, entries: Iterable[ThinkEntry]) -> dict[str, ThinkEntry]:
    """The entries of a text that do not depend on what surrounds them, by their own text."""
    if may_hold_list(text):
        return {}
    text = plain_lines(text)
    return {text[e.start : e.limit]: e for e in entries if e.title and not e.whole and text[e.start] == "#"}


def _moved(entry: ThinkEntry, start: int, line: int) -> ThinkEntry:
    if (start, line) == (entry.start, entry.line):
        return entry
    by = start - entry.start
    clauses = [Clause(c.start + by, c.end + by, c.text, c.digest, c.tags) for c in entry.clauses]
    title, time, weight = entry.title, entry.time, entry.weight
    return ThinkEntry(
        start, entry.end + by, entry.limit + by, line, title, time, weight, tuple(clauses), False
    )


def _entry(
    text: str, start: int, body: int, limit: int, line: int, title: str, lines: list[re.Match[str]]
) -> ThinkEntry:
    end = _end(text, lines[-1].end() if lines else body - 1, limit, not lines)
    clauses = _clauses(text, start, end, title, lines) if lines else _whole(text, start, body, end, title)
    weight = _weight(text[start:end]) if text.find("权重", start, end) >= 0 else None
    return ThinkEntry(start, end, limit, line, title, _time(title), weight, tuple(clauses), not lines)


def _item(text: str, bullet: Bullet, limit: int, line: int, heading: str) -> ThinkEntry:
    """A bullet as an entry. Without a date of its own it has that of the heading above it."""
    first, last = bullet.words
    clause = _clause(text[first:last])._replace(start=first, end=last)
    clauses = (clause,) if clause.digest and SUPERSEDED not in clause.tags else ()
    time = bullet.time if bullet.date else _time(heading)
    return ThinkEntry(
        bullet.start, bullet.end, limit, line, bullet.date or heading, time, None, clauses, False
    )


def _list_level(heading: str, outer: int) -> int:
    """The level of the heading such as `# Lessons` under which this one stands, or 0 for none."""
    level = len(heading.lstrip()) - len(heading.lstrip().lstrip("#"))
    if outer and (not level or level > outer or _GENERATED.search(heading)):
        return outer
    return level if names_lessons(heading.strip().lstrip("# ")) else 0


def _listed_lessons(
    text: str, body: int, limit: int, title: str, lines: list[re.Match[str]], in_list: bool
) -> list[Bullet]:
    """The bullets of a section that are lessons by themselves: all in a list of lessons, else the dated."""
    bullets = find_bullets(text, lines[-1].end() if lines else body, limit)
    bullets = [each for each in bullets if not _BELONGS.match(text, each.start)]
    if lines:
        # A list goes on below an entry that was appended to it.
        end = _end(text, lines[-1].end(), limit, False)
        return [each for each in bullets if each.date or (in_list and each.start >= end)]
    if title and (topic_of(title) if _time(title) else not in_list and not all(b.date for b in bullets)):
        return []
    return [each for each in bullets if each.date or in_list]


def _has_prose(body: str, title: str) -> bool:
    return not names_lessons(title) and not all(map(is_aside, body.split("\n")))


def _sections(text: str) -> Iterator[tuple[int, int, str | None]]:
    """Where each section and its body start, and its title: empty for loose text, None to pass it over."""
    yield 0, 0, ""
    archived, depth, fence = False, 0, ""
    for mark in _LANDMARK.finditer("\n" + text):
        hashes, title, ticks, data_change = mark.groups("")
        level, title, (start, body) = len(hashes), title.strip(), mark.span()
        if ticks:
            fence = "" if fence == ticks else fence or ticks
            continue
        # A fence that is never closed must not swallow all that agents append after it.
        if fence and not (level == 2 and _ZONED_TITLE.match(title)):
            continue
        fence = ""
        if data_change:
            depth = 0
            yield start, body, None
        elif level <= 2 and ((zone := _ZONE.match(title)) or level == 1 and not _ZONED_TITLE.match(title)):
            archived, depth = bool(zone and zone[1] == "归档区"), 0
            yield start, body, None if archived else ""
        elif level <= 2 or not depth or level <= depth or (level == 3 and _ZONED_TITLE.match(title)):
            archived, depth = archived and level > 2, level
            yield start, body, None if archived or "已归档" in title[-6:] else title


def _lesson_lines(text: str, start: int, limit: int) -> list[re.Match[str]]:
    lines = []
    while (word := text.find("教训", start, limit)) >= 0:
        if (line := _LESSON_LINE.match(text, text.rfind("\n", 0, word) + 1, limit)) and line[1].strip():
            lines.append(line)
        start = text.find("\n", word, limit) + 1 or limit
    return lines


def _time(title: str) -> float | None:
    """The time in an entry's heading, if it has one.

    A date in the middle of a heading's words, or in a task's name, is what the entry is about.
    """
    if _GENERATED.match(title):  # Nearly every heading, at a fifth of the cost.
        try:
            return datetime.fromisoformat(title[:16]).timestamp()
        except ValueError:
            return None
    heading = unicodedata.normalize("NFKC", title)
    if not (moment := _MOMENT.search(heading)):
        return None
    before, after = heading[: moment.start()].rstrip(), heading[moment.end() :].strip()
    if "任务:" in before or (before[-1:].isalnum() and after[:1].isalnum()):
        return None
    return parse_time(moment[0])


def _end(text: str, last: int, limit: int, whole: bool) -> int:
    """Where an entry ends. `last` is the end of a line that is surely the entry's."""
    end = position = min(last + 1, limit)
    if not text[position:limit].strip():
        return end
    joined = True
    for line in text[position:limit].split("\n"):
        position += len(line) + 1
        whole = whole or bool(_SUBHEADING.match(line))
        if not line.strip() or re.fullmatch(r"\s*-{3,}\s*", line):
            joined = False
        elif joined or _BELONGS.match(line) or (not _ASIDE.match(line) and (whole or TAG.search(line))):
            end, joined = min(position, limit), True
    return end


def _weight(entry: str) -> float | None:
    found = _WEIGHT.search(unicodedata.normalize("NFKC", entry))
    return float(found[1]) if found and float(found[1]) <= 1 else None


def _clauses(text: str, start: int, end: int, title: str, lines: list[re.Match[str]]) -> Iterator[Clause]:
    tagged = TAG.search(text, start, end)
    shared = _shared_tags(text[start:end], title) if tagged else NO_TAGS
    for line in lines:
        position, parts = line.start(1), line[1].split(SEPARATOR)
        of_line = shared.union(*(tags_in(part) for part in parts if not bare(part))) if tagged else shared
        for part in parts:
            first, last, words, digest, tags = _clause(part)
            if digest and SUPERSEDED not in (tags := tags | of_line if tagged else tags):
                yield Clause(position + first, position + last, words, digest, tags)
            position += len(part) + 1


@lru_cache(maxsize=1 << 15)
def _clause(part: str) -> Clause:
    """Parses one clause. Cached, as lessons repeat, and all do when a file is read after an append."""
    words = bare(part)
    return Clause(len(part) - len(part.lstrip()), len(part.rstrip()), words, digest_of(words), tags_in(part))


def _shared_tags(entry: str, title: str) -> frozenset[str]:
    """The tags that hold for all of an entry's clauses.

    Tags outside the `#教训` lines hold for every clause. `[已失效]` before other words is about those.
    """
    tags = tags_in(title)
    for line in _LESSON_LINE.sub("", entry).split("\n"):
        tags |= tags_in(line) - {SUPERSEDED} if bare(line).strip("-* ") else tags_in(line)
    return tags


def is_aside(line: str) -> bool:
    """Whether a line says nothing of its own: a blank, a template's note, a source, a weight's sum."""
    return bool(_ASIDE.match(line))


def topic_of(title: str) -> str:
    """A heading without its date and weight."""
    title = re.sub(r"[|｜]\s?权重.*", "", _MOMENT.sub("", bare(title), 1))
    return re.sub(r"^[\[【(（]\s*[\]】)）]", "", title).strip(" |｜·")


def _whole(text: str, start: int, body: int, end: int, title: str) -> Iterator[Clause]:
    """The one lesson of an entry that has no lesson line, if it says anything."""
    lines = [line for line in text[body:end].split("\n") if not is_aside(line)]
    said, label = [], ""
    for line in lines:
        if _SUBHEADING.match(line):
            label = line.strip("# ") + ": "
        else:
            said.append(label + line.strip())
            label = ""
    # An empty form, or a bare section heading, teaches nothing.
    if not said and (lines or not text[start:body].lstrip().startswith("###")):
        return
    topic = topic_of(title)
    if plain := _PLAIN_TITLE.match(topic):
        topic = topic[plain.end() :]
    words = bare(" — ".join(filter(None, (topic, " ".join(said)))))
    tags = tags_in("\n".join((title, *lines)))
    if SUPERSEDED not in tags and digest_of(bare(" ".join(said)) or words):
        yield Clause(start, end, words, digest_of(words), tags)
