"""What each of the operator's changes does to a file's text. Nothing here touches the disk."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from difflib import SequenceMatcher

from sofagent_tui.core.base.personal import mask_private
from sofagent_tui.core.think.document import Document
from sofagent_tui.core.think.entries import Clause, ThinkEntry, is_aside, plain_lines, topic_of
from sofagent_tui.core.think.splices import Splice, spliced
from sofagent_tui.core.think.wording import CONFIRMED, SEPARATOR, TAG, tags_in

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")
_TAGS_AROUND = re.compile(rf"(?P<lead>(?:{TAG.pattern}\s*)*).*?(?P<trail>(?:\s?{TAG.pattern})*)", re.S)


def manual_entry(document: Document, clauses: Sequence[str], now: float) -> Splice:
    """An entry at the end of the file, in the form that sofagent's own `write_think` gives it."""
    tagged = "\n- #教训: ".join(c if CONFIRMED in tags_in(c) else f"{c} [{CONFIRMED}]" for c in clauses)
    entry = f"\n## {datetime.fromtimestamp(now):%Y-%m-%d %H:%M} 任务: (手动记录)\n\n- #教训: {tagged}\n\n"
    return Splice(len(document.text), "", entry.replace("\n", document.line_end))


def reworded(
    document: Document, entries: Iterable[ThinkEntry], digests: Container[str], clause: str
) -> list[Splice]:
    """The splices that give those lessons new words. They keep their tags."""
    text, splices = document.text, []
    for entry in entries:
        if chosen := [found for found in entry.clauses if found.digest in digests]:
            old = text[entry.start : entry.end]
            if entry.whole:
                new = _whole_reworded(old, entry, clause)
            else:
                parts = [(found.start - entry.start, text[found.start : found.end]) for found in chosen]
                new = spliced(old, [Splice(at, part, _retagged(part, clause)) for at, part in parts])
            splices.append(Splice(entry.start, old, new))
    return splices


def _retagged(old: str, clause: str) -> str:
    around = _TAGS_AROUND.fullmatch(old)
    assert around
    inner = _tags_missing(old[around.end("lead") : around.start("trail")], clause)
    repeated = tags_in(around["lead"] + around["trail"]) & tags_in(clause)
    if repeated:
        return clause + _tags_missing(old, clause)
    return around["lead"] + clause + inner + around["trail"]


def _tags_missing(old: str, clause: str) -> str:
    had = tags_in(clause)
    return "".join(dict.fromkeys(f" {tag[0]}" for tag in TAG.finditer(old) if not tags_in(tag[0]) & had))


def _whole_reworded(old: str, entry: ThinkEntry, clause: str) -> str:
    """Rewords an entry that has no lesson line.

    What the entry says becomes one `#教训` line. Its heading, notes and sources stay.
    """
    heading, *lines = _LINE.findall(old)
    said = [index for index, line in enumerate(lines) if not is_aside(line)]
    if not said:
        topic, line = topic_of(entry.title), plain_lines(heading)
        words = topic if topic in line else entry.title
        return spliced(old, [Splice(line.index(words), words, clause)])
    tags = _tags_missing("".join(lines[index] for index in said), clause)
    last = lines[said[-1]]
    lesson = f"- #教训: {clause}{tags}" + last[len(last.rstrip("\r\n")) :]
    kept = [line for line in lines[said[0] : said[-1]] if is_aside(line) and line.strip()]
    return "".join((heading, *lines[: said[0]], *kept, lesson, *lines[said[-1] + 1 :]))


def retired(
    document: Document, entries: Sequence[ThinkEntry], digests: Container[str], empty_too: bool = False
) -> tuple[list[Splice], str]:
    """How the file loses those lessons, and what the archive gains.

    With `empty_too`, the entries that teach nothing go as well.
    """
    text, splices, archived = document.text, [], []
    absorbing = -1
    for entry in entries:
        going = [clause for clause in entry.clauses if clause.digest in digests]
        if (going and len(going) == len(entry.clauses)) or (empty_too and entry.teaches_nothing):
            # Loose text below it stays, unless it would then become part of the lesson above.
            blanks = _BLANK_LINES.match(text, entry.end, entry.limit)
            assert blanks
            loose = not all(map(is_aside, text[entry.end : entry.limit].splitlines()))
            end = entry.limit if loose and absorbing == entry.start else blanks.end()
            splices.append(Splice(entry.start, text[entry.start : end], ""))
            archived.append(text[entry.start : end])
            absorbing = entry.limit if absorbing == entry.start else -1
            continue
        absorbing = entry.limit if entry.whole else -1
        if going:
            staying = [clause for clause in entry.clauses if clause.digest not in digests]
            splices.append(Splice(entry.start, text[entry.start : entry.end], _without(text, entry, going)))
            archived.append(_without(text, entry, staying))
    line_end = document.line_end
    return splices, "".join(line_end + part.rstrip("\r\n") + 2 * line_end for part in archived)


def _without(text: str, entry: ThinkEntry, clauses: Sequence[Clause]) -> str:
    """The entry less some clauses, each with one separator, or with its line if it was alone there."""
    rest = text[entry.start : entry.end]
    for clause in reversed(clauses):
        before, after = rest[: clause.start - entry.start], rest[clause.end - entry.start :]
        if following := re.match(rf"[^\S\r\n]*{SEPARATOR}[^\S\r\n]*(?=\S)", after):
            rest = before + after[following.end() :]
        elif before.rstrip().endswith(SEPARATOR):
            rest = before.rstrip()[:-1] + after
        else:
            line_start = max(before.rfind("\n"), before.rfind("\r")) + 1
            rest = before[:line_start] + _LINE.sub("", after, 1)
    return rest


def for_editing(entry: str) -> str:
    """An entry as the editor shows it: masked, with plain line ends."""
    return "".join(line + "\n" for line in _masked_lines(entry))


def _masked_lines(entry: str) -> list[str]:
    lines = entry.splitlines()
    return mask_private("\n".join(lines)).split("\n")


def edited(entry: str, typed: str, line_end: str) -> str:
    """The entry after editing. A line that was left alone keeps its bytes, and so its masked secret."""
    old, shown, lines = entry.splitlines(keepends=True), _masked_lines(entry), typed.splitlines()
    result: list[str] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, shown, lines, False).get_opcodes():
        if kind == "equal":
            result += old[start:end]
            continue
        for index, line in enumerate(lines[new_start:new_end], start):
            result.append(line + (_ending(old[index]) if index < end else ""))
    result = [line if _ending(line) else line + line_end for line in result]
    text = "".join(result)
    return text if _ending(entry) or not result else text.removesuffix(_ending(text))


def _ending(text: str) -> str:
    last = text[-2:].splitlines(keepends=True)[-1] if text else ""
    return last[len(last.splitlines()[0]) :] if last else ""
