"""A shell line as commands, read with tree-sitter-bash.

The grammar is made for editors and is not always right: it hangs a redirect on a whole list, loses some
line breaks, and takes a carriage return for a blank. So its tree is flattened to tokens, which are grouped
again by bash's precedence, and every character between them must be accounted for. What is not becomes a
flaw.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language, Node, Parser

Span = tuple[int, int]

_FLAT = {
    "program", "list", "pipeline", "redirected_statement", "command", "negated_command", "ERROR",
    "file_redirect", "heredoc_redirect", "herestring_redirect", "variable_assignments", "test_command",
    "declaration_command", "unset_command", "unary_expression", "binary_expression",
}  # fmt: skip
_COMPOUND = {
    "subshell", "compound_statement", "if_statement", "for_statement", "while_statement", "case_statement",
    "function_definition", "c_style_for_statement",
}  # fmt: skip
_NO_WORDS = {"variable_assignment", "file_redirect", "herestring_redirect"}
_CLAUSES = {"do_group", "elif_clause", "else_clause", "case_item"}
_JOINS = {";", "&", "&&", "||", "|", "|&", "\n"}
_REDIRECTS = {"<", ">", ">>", ">|", "&>", "&>>", "<&", ">&", "<&-", ">&-", "<<", "<<-", "<<<"}


class Redirect:
    def __init__(self, operator: str) -> None:
        self.operator = operator
        self.target: Span | None = None
        self.body: Span = (0, 0)
        """A here-document's text."""


class Command:
    def __init__(self, joined_by: str) -> None:
        self.joined_by = joined_by
        """The operator before it."""
        self.words: list[Span] = []
        self.redirects: list[Redirect] = []
        self.compound: Node | None = None
        self.background = False

    def __bool__(self) -> bool:
        return bool(self.words or self.redirects or self.compound)


@cache
def _language() -> Language:
    """The grammar, loaded past its package's `__init__`, whose imports would add half to the hook's time."""
    package: Any = PathFinder.find_spec("tree_sitter_bash")
    binding: Any = PathFinder.find_spec("_binding", package.submodule_search_locations)
    return Language(binding.loader.create_module(binding).language())


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        # With one byte for each character, the tree's offsets fit the text.
        plain = text if text.isascii() else re.sub(r"[^\x00-\x7f]", "_", text)
        self._root = Parser(_language()).parse(plain.encode() + b"\n").root_node
        self.flawed = self._root.has_error
        self.outside_variables: list[str] = []
        """The variables that the line has been seen to use without setting them."""

    def commands(self) -> list[Command]:
        return _Reader(self, 0).read([self._root], len(self.text))

    def every_command(self) -> Iterator[tuple[str | None, list[Span]]]:
        """The words of each simple command, and the operator and target of each redirect, however deep."""
        waiting = [self._root]
        while waiting:
            node = waiting.pop()
            waiting += reversed(children := node.children)
            if node.type == "command":
                words = [child for child in children if child.type not in _NO_WORDS]
                yield None, [(word.start_byte, min(word.end_byte, len(self.text))) for word in words]
            elif node.type == "file_redirect" and (target := node.child_by_field_name("destination")):
                operator = next((child.type for child in children if child.type in _REDIRECTS), ">")
                yield operator, [(target.start_byte, min(target.end_byte, len(self.text)))]

    def substitution(self, at: int) -> tuple[list[Command], int] | None:
        """The commands of the `$(`, `<(` or `>(` at an offset, and the offset after its `)`."""
        opening = self._root.descendant_for_byte_range(at, at + 2)
        if not (opening and opening.type in ("$(", "<(", ">(") and (node := opening.parent)):
            return None
        if opening.end_byte != at + 2 or self.text[node.end_byte - 1 : node.end_byte] != ")":
            return None
        return _Reader(self, at + 2).read(node.children[1:-1], node.end_byte - 1), node.end_byte

    def sections(self, compound: Node) -> list[tuple[str, list[Command]]]:
        """Each keyword of a compound command, with the commands that follow it."""
        sections, keyword, start = [], "", compound.start_byte
        nodes: list[Node] = []
        for child in _unclaused(compound):
            if child.is_named or child.type in _JOINS:
                nodes.append(child)
                continue
            reader = _Reader(self, start)
            sections.append((keyword, reader.read(nodes, child.start_byte)))
            # Only at the start of a command is a keyword one.
            self.flawed |= bool(reader.command.words) and child.type not in (")", "in")
            keyword, start, nodes = child.type, child.end_byte, []
        sections.append((keyword, _Reader(self, start).read(nodes, compound.end_byte)))
        return sections


class _Reader:
    """Groups one run of tokens into commands."""

    def __init__(self, source: Source, start: int) -> None:
        self.source, self.text, self.at = source, source.text, start
        self.done: list[Command] = []
        self.command = Command(";")
        self.heredocs: list[Redirect] = []
        self.in_word = False

    def read(self, nodes: Iterable[Node], end: int) -> list[Command]:
        # The tree also spans the line break that was added for it.
        end = min(end, len(self.text))
        for node in _tokens(nodes):
            start, stop = node.start_byte, min(node.end_byte, end)
            # A word may come with the blanks before it.
            while start < stop and self.text[start] in " \t\n":
                start += 1
            self._gap(start, end)
            if start < self.at:
                self.source.flawed |= start < stop
            elif start < stop:
                self._token(node, start, stop)
                self.at = stop
        self._gap(end, end)
        unfinished = not self.command and self.command.joined_by != ";"
        self.source.flawed |= unfinished or bool(self.heredocs)
        return [*self.done, self.command] if self.command else self.done

    def _gap(self, until: int, end: int) -> None:
        while self.at < min(until, end):
            char, self.at = self.text[self.at], self.at + 1
            if char == "\\" and self.text[self.at : self.at + 1] == "\n":
                self.at += 1
                continue
            self.in_word = False
            if char == "\n":
                self._join("\n")
                while self.heredocs:
                    self._body(self.heredocs.pop(0), end)
            elif char not in " \t":
                self.source.flawed = True

    def _token(self, node: Node, start: int, stop: int) -> None:
        kind, command, glued = node.type, self.command, self.in_word
        self.in_word = False
        if kind == "comment":
            self.source.flawed |= glued or self.text[stop : stop + 1] not in ("", "\n")
        elif kind in _JOINS:
            self._join(kind)
        elif kind in _REDIRECTS:
            # `{name}>file` sets a variable, and in `2\<newline>>file` the number is no argument.
            self.source.flawed |= glued and (self.text[start - 1] in "}\n")
            command.redirects.append(redirect := Redirect(kind))
            if kind in ("<<", "<<-"):
                self.heredocs.append(redirect)
            elif kind.endswith("&-"):
                redirect.operator, redirect.target = kind[:-1], (stop - 1, stop)
        elif kind in _COMPOUND:
            self.source.flawed |= bool(command.compound) or any(
                self.text[a:b] != "!" for a, b in command.words
            )
            if command.compound:
                self._join(";")
            self.command.compound = node
        elif kind == "file_descriptor":
            self.source.flawed |= (
                glued or not self.text[start:stop].isdecimal() or self.text[stop:][:2] == "<<"
            )
        else:
            self._word(start, stop, glued)

    def _word(self, start: int, stop: int, glued: bool) -> None:
        command, self.in_word = self.command, True
        last = command.redirects[-1] if command.redirects else None
        if last and last.target is None:
            last.target = (start, stop)
        elif glued and last and last.target and last.target[1] == self._end_before(start):
            last.target = (last.target[0], stop)
        elif glued:
            command.words[-1] = (command.words[-1][0], stop)
        else:
            # To dash, `a &>f b` is two commands.
            self.source.flawed |= bool(command.compound or last and last.operator.startswith("&"))
            command.words.append((start, stop))

    def _end_before(self, at: int) -> int:
        while self.text.endswith("\\\n", 0, at):
            at -= 2
        return at

    def _join(self, operator: str) -> None:
        if self.command:
            self.source.flawed |= any(redirect.target is None for redirect in self.command.redirects)
            self.command.background = operator == "&"
            self.done.append(self.command)
            self.command = Command({"\n": ";", "&": ";", "|&": "|"}.get(operator, operator))
        elif operator != "\n":
            self.source.flawed = True

    def _body(self, heredoc: Redirect, end: int) -> None:
        spelt = self.text[slice(*heredoc.target or (0, 0))]
        quoted = spelt[:1] in ("'", '"') and spelt[-1] == spelt[0]
        delimiter, start = spelt[1:-1] if quoted else spelt.removeprefix("\\"), self.at
        self.source.flawed |= not delimiter.replace("-", "_").isidentifier()
        while self.at < end:
            stop = self.text.find("\n", self.at, end)
            line = self.text[self.at : end if stop < 0 else stop]
            heredoc.body, self.at = (start, self.at), end if stop < 0 else stop + 1
            if (line.lstrip("\t") if heredoc.operator == "<<-" else line) == delimiter:
                return
            # Bash joins such lines before it looks for the end, and inside `$(` it also ends at `EOF)`.
            self.source.flawed |= delimiter == spelt and line.endswith("\\")
            self.source.flawed |= line.lstrip("\t").startswith(delimiter) and ")" in line
        heredoc.body, self.source.flawed = (start, end), True


def _tokens(nodes: Iterable[Node]) -> Iterator[Node]:
    # A list of a thousand commands is a tree as deep, so this does not recurse.
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        if node.type in _FLAT and node.is_named and node.children:
            waiting += reversed(node.children)
        elif node.type not in ("heredoc_body", "heredoc_end", "program"):
            yield node


def _unclaused(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield from _unclaused(child) if child.type in _CLAUSES else [child]
