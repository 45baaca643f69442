"""Turns a file's bytes into text. This is the only place that works out an encoding."""

import codecs
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import AnyPath

Codec = Literal["utf-8", "utf-16-le", "utf-16-be", "gb18030"]
OnDamage = Literal["strict", "replace"]
"""Whether bytes that cannot be read are an error, or are shown as U+FFFD."""


class Encoding(NamedTuple):
    """How a file's text is stored: its byte-order mark (BOM), then the text in `codec`."""

    codec: Codec
    bom: bytes = b""

    @property
    def is_utf16(self) -> bool:
        return self.codec in ("utf-16-le", "utf-16-be")

    def encode(self, text: str) -> bytes:
        """The bytes of a file that holds `text`."""
        return self.bom + text.encode(self.codec)


class Decoded(NamedTuple):
    text: str
    """With its own line ends and no BOM. Bytes that cannot be read stand as U+FFFD."""
    encoding: Encoding
    damaged_line: int | None = None
    """The first line, from 1, that holds such bytes."""


UTF8 = Encoding("utf-8")
_WITH_BOM = (
    Encoding("utf-8", codecs.BOM_UTF8),
    Encoding("utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("utf-16-be", codecs.BOM_UTF16_BE),
    Encoding("gb18030", "\ufeff".encode("gb18030")),
)
_BY_LIBRARY_NAME = {
    "utf_16_le": Encoding("utf-16-le"),
    "utf_16_be": Encoding("utf-16-be"),
    "gb18030": Encoding("gb18030"),
}


def to_text(data: bytes) -> Decoded:
    """Reads UTF-8, UTF-16 or GB18030. Anything else comes back as damaged UTF-8.

    What the first bytes declare is believed, and UTF-8 is UTF-8, so the hook never waits for
    charset-normalizer to load. The library chooses for the rest.
    """
    declared = _declared(data)
    decoded = _read_as(data, declared or UTF8)
    if declared or decoded.damaged_line is None or _is_mostly_sound(decoded.text):
        return decoded

    from charset_normalizer import from_bytes

    # Nearly any bytes are valid UTF-16, so it needs a zero in the first line, and must look like prose.
    # GB18030 need not: the library's usual limit on odd characters would refuse code and tables.
    if b"\0" in data[: data.find(b"\n") + 2]:
        offered, most_odd = ["utf_16_le", "utf_16_be", "gb18030"], 0.2
    else:
        offered, most_odd = ["gb18030"], float("inf")
    best = from_bytes(data, cp_isolation=offered, threshold=most_odd, preemptive_behaviour=False).best()
    return Decoded(str(best), _BY_LIBRARY_NAME[best.encoding]) if best else decoded


def _declared(data: bytes) -> Encoding | None:
    """The encoding that a BOM names, or UTF-16 where the first character is ASCII beside a zero."""
    if len(data) > 1 and data[:2].count(0) == 1:
        return Encoding("utf-16-le" if data[0] else "utf-16-be")
    return next((encoding for encoding in _WITH_BOM if data.startswith(encoding.bom)), None)


def _is_mostly_sound(text: str) -> bool:
    """Whether this is UTF-8 with a little damage. The library would garble all of it as GB18030."""
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return sound >= 2 * damaged


def _read_as(data: bytes, encoding: Encoding) -> Decoded:
    body = data[len(encoding.bom) :]
    try:
        return Decoded(body.decode(encoding.codec), encoding)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding.codec, "replace").count("\n") + 1
        return Decoded(body.decode(encoding.codec, "replace"), encoding, line)


def sound_text(data: bytes, file: AnyPath) -> Decoded:
    """A file's text. Damage is an error that names the file and the line."""
    decoded = to_text(data)
    if decoded.damaged_line:
        message = say("not UTF-8, UTF-16 or GB18030 text; save it as UTF-8")
        raise FileError(file, message, decoded.damaged_line)
    return decoded


def decode(data: bytes, file: AnyPath, errors: OnDamage = "strict") -> str:
    """The text alone, with `\\n` line ends."""
    decoded = sound_text(data, file) if errors == "strict" else to_text(data)
    return decoded.text.replace("\r\n", "\n")
