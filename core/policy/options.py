"""A command's arguments, sorted by a one-line description of its program's options.

In a description `-abc` is three switches and `--all` one. A final `=` means that they take a text, `<` a file
that is read, and `>` a file that is written. `*` accepts any other option as a switch.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.policy.parts import Access, FileFilter


class Use(NamedTuple):
    """What a command does with its arguments."""

    paths: Sequence[tuple[Access, str]] = ()
    """Each is a `Touch.how` and a word."""
    park_reason: str | None = None
    """Why it is not known to be read-only."""
    file_filter: FileFilter = FileFilter()
    runs: Sequence[list[str]] = ()
    """Other commands that it starts."""
    open_ended: bool = False
    """Its arguments are a program, so "with any arguments" would mean anything."""


class Arguments:
    def __init__(self, words: Sequence[str], description: str, until_operand: bool = False) -> None:
        """Sorts the words into options and operands.

        With `until_operand`, the options end at the first word that is none, as they do for `sudo`.
        """
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.files: list[tuple[Access, str]] = []
        self.strange: str | None = None
        """The first option that the description lacks."""
        self.strange_values: list[str] = []
        """What is joined onto such options, which may be the name of a file."""
        self.first_operand = len(words)
        """Its place among the words, unless `--` comes before it."""
        self._kinds = _kinds(description)
        self._rest = list(words)[::-1]
        while self._rest:
            word = self._rest.pop()
            if word == "--":
                break
            if word.startswith("--"):
                name, equals, value = word.partition("=")
                self._option(name, value if equals else None)
            elif word.startswith("-") and word != "-":
                self._cluster(word)
            else:
                self.operands.append(word)
                self.first_operand = min(self.first_operand, len(words) - len(self._rest) - 1)
                if until_operand:
                    break
        self.operands += reversed(self._rest)

    def has(self, *names: str) -> bool:
        return any(name in names for name, _value in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def abbreviates(self, *names: str) -> str | None:
        """The option that is one of `names`, or short for one, as most programs allow."""
        given = (name for name, _value in self.options)
        return next(
            (g for g in given if any(n == g or g[:2] == "--" and n.startswith(g) for n in names)), None
        )

    def _cluster(self, word: str) -> None:
        for at in range(1, len(word)):
            if self._kinds.get(name := "-" + word[at]):
                return self._option(name, word[at + 1 :] or None)
            if name in self._kinds or not word[at].isdigit():
                if name not in self._kinds and not self.strange and word[at + 1 :]:
                    self.strange_values += [] if "*" in self._kinds else [word[at + 1 :]]
                self._option(name, None)

    def _option(self, name: str, value: str | None) -> None:
        kind = self._kinds.get(name)
        if kind is None and "*" not in self._kinds:
            self.strange = self.strange or name
            self.strange_values += [value] if value else []
        if kind and value is None and self._rest:
            value = self._rest.pop()
        self.options.append((name, value or ""))
        if value and (kind in ("<", ">") or kind is None and value.startswith(("/", "../"))):
            self.files.append(("write" if kind == ">" else "read", value))


def _kinds(description: str) -> dict[str, str]:
    kinds = {}
    for item in description.split():
        name = item.rstrip("=<>")
        for each in [name] if name.startswith(("--", "*")) else ["-" + letter for letter in name[1:]]:
            kinds[each] = item[len(name) :]
    return kinds


def each_as(how: Access, words: Sequence[str]) -> list[tuple[Access, str]]:
    return [(how, word) for word in words]
