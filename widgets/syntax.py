"""Syntax colours for commands and diffs, in the theme's own tones."""

import os
from functools import lru_cache
from typing import TYPE_CHECKING

from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MOST_CHARACTERS = 50_000
_LONGEST_LINE = 2000
"""More is left plain, as some of Pygments' patterns slow down on long text."""
_TONES = {
    "Token.Comment": "dim",
    "Token.Keyword": "accent",
    "Token.Name.Builtin": "accent",
    "Token.Name.Tag": "accent",
    "Token.Operator.Word": "accent",
    "Token.Name.Variable": "warn",
    "Token.Literal.Number": "warn",
    "Token.Literal.String": "ok",
}
_SHELL_JOINS = ("&&", "||", "|", ";", "&", ">", ">>", "<")


def coloured(lines: list[str], file_name: str, plain: str = "") -> list[list[Span]]:
    """Lines of code as spans, by the language that a file of this name is in. No character changes.

    `plain` is the tone of whatever has no colour of its own.
    """
    text = "\n".join(lines)
    uncoloured = [[Span(line, plain)] for line in lines]
    if not file_name or not text or len(text) > _MOST_CHARACTERS or max(map(len, lines)) > _LONGEST_LINE:
        return uncoloured
    if (lexer := _lexer_for(os.path.basename(file_name))) is None:
        return uncoloured
    rows: list[list[Span]] = [[]]
    for _at, token, piece in lexer.get_tokens_unprocessed(text + "\n"):
        tone = next((tone for kind, tone in _TONES.items() if str(token).startswith(kind)), plain)
        if file_name.endswith(".sh"):
            # What a lexer takes for a comment may well run, so nothing in a command is dimmed.
            tone = "accent bold" if piece in _SHELL_JOINS else plain if tone == "dim" else tone
        first, *more = piece.split("\n")
        rows[-1].append(Span(first, tone))
        rows += ([Span(each, tone)] for each in more)
    # What you see is what you approve, so a lexer that loses a character is not used.
    rows = [[span for span in row if span.text] for row in rows[:-1]]
    return rows if ["".join(span.text for span in row) for row in rows] == lines else uncoloured


@lru_cache(64)
def _lexer_for(file_name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename

    # A search by file name goes through every installed package, and nearly every call is a command.
    found = (
        find_lexer_class_by_name("bash")
        if file_name.endswith(".sh")
        else find_lexer_class_for_filename(file_name)
    )
    return found() if found else None
