"""Brace expansion and file-name patterns, within limits. Quoted characters arrive disarmed."""

from __future__ import annotations

import os
import re

from sofagent_tui.core.policy.shell.limits import MAX_WORDS, Budget, TooComplex
from sofagent_tui.core.policy.shell.tree import QUOTE, disarmed, restored


def braces(word: str, budget: Budget) -> list[str]:
    if "," not in word and ".." not in word:
        return [word]
    starts = [at for at, char in enumerate(word) if char == "{"]
    if len(starts) > 50:
        raise TooComplex
    for start in starts:
        if found := _choices(word, start):
            choices, end = found
            heads = [each for choice in choices for each in braces(choice, budget)]
            tails = braces(word[end + 1 :], budget)
            if (count := len(heads) * len(tails)) > MAX_WORDS:
                raise TooComplex
            budget.spend(count * (1 + len(word) // 100))
            return [word[:start] + head + tail for head in heads for tail in tails]
    return [word]


def _choices(word: str, start: int) -> tuple[list[str], int] | None:
    """The choices of the brace that opens at `start`, and where it closes."""
    depth, cuts = 0, [start]
    for at in range(start, len(word)):
        depth += (word[at] == "{") - (word[at] == "}")
        if word[at] == "," and depth == 1:
            cuts.append(at)
        elif depth == 0:
            choices = [word[a + 1 : b] for a, b in zip(cuts, [*cuts[1:], at], strict=True)]
            if len(choices) > 1:
                return choices, at
            if sequence := _sequence(restored(choices[0])):
                return sequence, at
            # In `{a},b}` bash looks further for a brace that closes a list.
            if "," in word[at:] and word[at:].count("}") > word[at:].count("{") + 1:
                raise TooComplex
            break
    return None


def _sequence(text: str) -> list[str]:
    """The items of `1..9`, `01..10..2` or `a..z`. Empty for any other text."""
    ends = re.fullmatch(
        r"(?:([-+]?[0-9]+)\.\.([-+]?[0-9]+)|(.)\.\.(.))(?:\.\.[-+]?([0-9]+))?", text, re.DOTALL
    )
    if not ends:
        return []
    first, last = (int(ends[1]), int(ends[2])) if ends[1] else (ord(ends[3]), ord(ends[4]))
    step = (int(ends[5] or 1) or 1) * (1 if first <= last else -1)
    if (last - first) // step >= MAX_WORDS:
        raise TooComplex
    items = range(first, last + (1 if step > 0 else -1), step)
    if not ends[1]:
        # Bash reads on after it has made a backquote or a backslash.
        if ord("`") in items or max(first, last) >= 0xD800:
            raise TooComplex
        return [disarmed(chr(item)) for item in items]
    padded = any(re.match(r"-?0[0-9]", end) for end in (ends[1], ends[2]))
    return [str(item).zfill(max(len(ends[1]), len(ends[2])) if padded else 0) for item in items]


def matches(pattern: str, folder: str, budget: Budget, hidden: bool) -> list[str]:
    """The paths that a pattern stands for, in bash or in zsh. With `hidden`, `*` matches a leading dot."""
    paths = [""]
    for position, name in enumerate(names := pattern.replace(QUOTE, "").split("/")):
        slash = "/" if position < len(names) - 1 else ""
        if not _is_pattern(name):
            paths = [path + restored(name) + slash for path in paths]
            continue
        wanted, dotted, waiting = regex(name), restored(name).startswith("."), paths
        # To zsh `**/` is any depth, and `***/` follows links too. To bash both are one level, which that
        # takes in.
        deep = name in ("**", "***") and bool(slash)
        paths = list(waiting) if deep else []
        while waiting:
            path = waiting.pop()
            try:
                entries = os.listdir(os.path.join(folder, path))
            except OSError:
                continue
            budget.spend(len(entries))
            # Before version 5.2, bash lets `.*` match `..`.
            for entry in [*entries, ".."]:
                if (dotted or entry[0] != "." or hidden and entry != "..") and wanted.fullmatch(entry):
                    whole = os.path.join(folder, path, entry)
                    if not slash or os.path.isdir(whole):
                        paths.append(path + entry + slash)
                        if deep and (name == "***" or not os.path.islink(whole)):
                            waiting.append(paths[-1])
    if len(paths := [path for path in paths if os.path.lexists(os.path.join(folder, path))]) > MAX_WORDS:
        raise TooComplex
    budget.spend(3 * len(paths))
    return sorted(paths)


def _is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]


def regex(pattern: str) -> re.Pattern[str]:
    """A pattern as a regular expression that never backtracks past a `*`."""
    if len(pattern) > 1000:
        raise TooComplex
    runs = [""]
    for piece in re.findall(r"\[[!^]?+\]?+(?:\[[:=.][^]]*[:=.]\]|[^]])*+\]|\*+|.", pattern, re.DOTALL):
        if piece[0] == "*":
            runs.append("")
        elif len(piece) > 1:
            runs[-1] += _bracket(piece[1:-1])
        else:
            runs[-1] += "." if piece == "?" else re.escape(restored(piece))
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(runs[0] + middle + (".*" + runs[-1] if runs[1:] else ""), re.DOTALL)


def _bracket(members: str) -> str:
    """A bracket as a class. Where the locale decides, as in `[[:alpha:]]`, it is any character."""
    negated = members[0] in "!^"
    members = members[negated:]
    backwards = any(restored(low) > restored(high) for low, high in re.findall(r"(?=(.)-(.))", members))
    if "[" in members or "--" in members or backwards:
        return "."
    return "[" + "^" * negated + "".join(c if c == "-" else re.escape(restored(c)) for c in members) + "]"
