"""Turns a file's bytes into text."""

import codecs
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import AnyPath


class Encoding(NamedTuple):
    """How a file's text is stored: `bom + text.encode(codec)`."""

    codec: str
    bom: bytes = b""


_MARKED = (
    Encoding("utf-8", codecs.BOM_UTF8),
    Encoding("utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("utf-16-be", codecs.BOM_UTF16_BE),
    Encoding("gb18030", b"\x84\x31\x95\x33"),
)


def sniff(data: bytes) -> Encoding:
    """The encoding of a file that starts with `data`. A last character may be cut short."""
    for encoding in _MARKED:
        if data.startswith(encoding.bom):
            return encoding
    if data[:1] != b"\0" and data[1:2] == b"\0":
        return Encoding("utf-16-le")
    if data[:1] == b"\0" and data[1:2] not in (b"", b"\0"):
        return Encoding("utf-16-be")
    if data.isascii() or _decodes(data, "utf-8"):
        return Encoding("utf-8")
    # Almost any bytes are valid GB18030, so UTF-8 with a few damaged bytes must be told apart first.
    loose = data.decode("utf-8", "replace")
    damaged = loose.count("\ufffd")
    sound = len(loose) - len(loose.encode("ascii", "ignore")) - damaged
    return Encoding("gb18030" if damaged > sound and _decodes(data, "gb18030") else "utf-8")


def _decodes(data: bytes, codec: str) -> bool:
    try:
        codecs.getincrementaldecoder(codec)().decode(data, final=False)
    except UnicodeDecodeError:
        return False
    return True


def decode(data: bytes, file: AnyPath, errors: str = "strict") -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16 or GB18030, with or without a BOM."""
    encoding = sniff(data)
    body = data[len(encoding.bom) :]
    try:
        return body.decode(encoding.codec, errors).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding.codec, "replace").count("\n") + 1
        raise FileError(file, say("not UTF-8, UTF-16 or GB18030 text; save it as UTF-8"), line) from None
