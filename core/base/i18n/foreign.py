"""The usual complaints of the system and of libraries, as phrases, so that they too can be shown in Chinese.

Each is spelt exactly as its source spells it. One that is not listed stays in English.
"""

from sofagent_tui.core.base.i18n import say

_SYSTEM = (
    say("No such file or directory"),
    say("Permission denied"),
    say("Operation not permitted"),
    say("Is a directory"),
    say("Not a directory"),
    say("File exists"),
    say("File name too long"),
    say("Too many levels of symbolic links"),
    say("Too many open files"),
    say("No space left on device"),
    say("Disk quota exceeded"),
    say("Read-only file system"),
    say("Input/output error"),
)
_SQLITE = (
    say("database is locked"),
    say("database or disk is full"),
    say("database disk image is malformed"),
    say("file is not a database"),
    say("unable to open database file"),
    say("attempt to write a readonly database"),
    say("disk I/O error"),
)
_YAML = (
    say("did not find expected key"),
    say("did not find expected node content"),
    say("did not find expected '-' indicator"),
    say("did not find expected ',' or ']'"),
    say("did not find expected ',' or '}}'"),
    say("did not find expected <document start>"),
    say("did not find expected alphabetic or numeric character"),
    say("did not find expected comment or line break"),
    say("did not find expected hexdecimal number"),
    say("could not find expected ':'"),
    say("mapping values are not allowed in this context"),
    say("mapping keys are not allowed in this context"),
    say("block sequence entries are not allowed in this context"),
    say("found character that cannot start any token"),
    say("found unexpected end of stream"),
    say("found unexpected document indicator"),
    say("found unknown escape character"),
    say("found undefined alias"),
    say("found unhashable key"),
    say("expected a single document in the stream, but found another document"),
)
_JSON = (
    say("Expecting value"),
    say("Expecting ',' delimiter"),
    say("Expecting ':' delimiter"),
    say("Expecting property name enclosed in double quotes"),
    say("Extra data"),
    say("Invalid \\escape"),
    say("Invalid control character at"),
    say("Unterminated string starting at"),
)
_ARGPARSE = (
    say("usage: "),
    say("argument %(argument_name)s: %(message)s"),
    say("unrecognized arguments: %s"),
    say("the following arguments are required: %s"),
    say("one of the arguments %s is required"),
    say("not allowed with argument %s"),
    say("expected one argument"),
    say("expected at least one argument"),
    say("ignored explicit argument %r"),
    say("invalid choice: %(value)r (choose from %(choices)s)"),
    say("invalid %(type)s value: %(value)r"),
)
_KNOWN: dict[str, str] = {phrase: phrase for phrase in (*_SYSTEM, *_SQLITE, *_YAML, *_JSON, *_ARGPARSE)}


def as_phrase(complaint: str) -> str:
    """The same English text, which can now be translated if we know it."""
    return _KNOWN.get(complaint, complaint)
