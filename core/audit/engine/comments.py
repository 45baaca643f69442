"""Taking out of a file what is never run: comments, docstrings, and a script's help texts.

This is no parser. Where it cannot tell, the text stays, so that a mistake shows more and never hides code.
"""

from __future__ import annotations

import re

# A string ends with its line at the latest, so one stray quote cannot swallow the rest of a file.
_STRING = r"""\\.|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_HASH = r"(?<![^\s])#[^\n]*"
_TRIPLE = r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)'''
_HELP = (
    r"""^[ \t]*+(?:command )?cat(?: ?1?>&2)? ?<<-? ?["'\\]?(?P<end>\w{1,40})["']?(?: ?1?>&2)?\n"""
    r"(?:(?![ \t]*+(?P=end)$)[^\n]*+\n)*+"
    r"""|^[ \t]*+(?:echo|printf)(?: -e)? "[^"\n`$]*+\n(?:[^"`$]|\$(?!\())*+"$"""
)
_SYNTAX = {
    "shell": rf"(?P<gone>{_HELP}|{_HASH}|^[ \t]*+(?:(?i:rem) |::)[^\n]*)|{_STRING}",
    "settings": rf"(?P<gone>{_HASH}|^;[^\n]*)|{_STRING}",
    # A docstring starts a line, and the line before it does not lead into it.
    "script": rf"(?P<gone>{_HASH}|(?<![(\[,=\\+]\n)^[ \t]*+[ru]?(?:{_TRIPLE}))|{_TRIPLE}|{_STRING}",
    "braces": rf"(?P<gone>(?<![^\s;,{{])//[^\n]*|^[ \t]*+/\*.*?(?:\*/|\Z)|/\*[^*\n]{{0,200}}\*/)|{_STRING}",
}


def without_comments(text: str, language: str) -> str:
    """Line breaks stay, so that line numbers hold."""
    if language not in _SYNTAX:
        return text
    return re.sub(_SYNTAX[language], _blank, text, flags=re.MULTILINE | re.DOTALL)


def _blank(match: re.Match[str]) -> str:
    gone = match["gone"]
    # The shell runs a substitution even inside a help text.
    return match[0] if not gone or ("$(" in gone and "<<" in gone[:40]) else "\n" * gone.count("\n")
