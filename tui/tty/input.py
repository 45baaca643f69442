"""Turns any bytes from a terminal into events. What is pasted or stray never becomes a key."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.keys import Keys
from textual.message import Message

from sofagent_tui.core.files.encoding import to_text

_ESCAPE, _INTERRUPT = b"\x1b", b"\x03"
_PASTE, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
# A mouse report of the old kind ends in three raw bytes, which are text in no encoding.
_NOT_KEYS = re.compile(rb"\x1b\[200~|\x1b\[M...", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b(\[(M.{0,2}|[0-?]{0,24}\$?))?\Z", re.DOTALL)
_PAUSES_FOR_THE_REST = 10
_LONGEST_CHARACTER = 4
# Any whole control sequence but the reports of mouse and modes, which Textual looks at after keys.
_SEQUENCE = re.compile(r"\x1b\[[0-?]+[ -/]*(?![Mmy])[@-~]")


class _Parser(XTermParser):
    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        """Ignores an unknown sequence, such as a reply to another program. Textual would type it out."""
        keys = list(super()._sequence_to_key_events(sequence, alt))
        return [events.Key(Keys.Ignore, None)] if not keys and _SEQUENCE.fullmatch(sequence) else keys


class Input:
    """Takes a terminal's bytes as they come, however they are cut, and gives keys and pastes."""

    def __init__(self, encoding: str) -> None:
        """`encoding` is that of the locale."""
        self._encoding = encoding
        self._parser = _Parser()
        self._held, self._pauses = b"", 0
        self._paste: bytearray | None = None

    def feed(self, data: bytes) -> Iterator[Message]:
        if self._paste is not None and data == _INTERRUPT:
            # The way out of a paste whose end was lost.
            self._paste = None
            return
        data, self._held, self._pauses = self._held + data, b"", 0
        while data:
            if (paste := self._paste) is not None:
                seen = max(0, len(paste) - len(_PASTE_END))
                paste += data
                if (end := paste.find(_PASTE_END, seen)) < 0:
                    return
                data, self._paste = bytes(paste[end + len(_PASTE_END) :]), None
                yield events.Paste(self._decode(bytes(paste[:end]), whole=True).replace("\0", ""))
            elif found := _NOT_KEYS.search(data):
                yield from self._keys(data[: found.start()], whole=True)
                data, self._paste = data[found.end() :], bytearray() if found[0] == _PASTE else None
            else:
                cut = found.start() if (found := _UNFINISHED.search(data)) else len(data)
                yield from self._keys(data[:cut], whole=cut < len(data))
                self._held += data[cut:]
                return

    def pause(self) -> Iterator[Message]:
        """Gives what a moment of silence settles. A slow link may still bring the rest of what is held."""
        yield from self._parser.tick()
        self._pauses += 1
        if self._held == _ESCAPE:
            yield events.Key("escape", "\x1b")
        if self._held == _ESCAPE or self._pauses >= _PAUSES_FOR_THE_REST:
            self._held = b""

    def _keys(self, data: bytes, whole: bool) -> Iterable[Message]:
        return self._parser.feed(text) if (text := self._decode(data, whole)) else ()

    def _decode(self, data: bytes, whole: bool) -> str:
        """Reads bytes in the locale's encoding, or else as a file would be read.

        Unless `data` is whole, half a character at its end is held for the next bytes.
        """
        decoder = codecs.getincrementaldecoder(self._encoding)()
        try:
            text = decoder.decode(data, whole)
        except UnicodeError:
            text, encoding, damaged_line = to_text(data)
            if encoding.is_utf16:
                # No terminal sends it. These are stray bytes, which must not swallow the keys among them.
                return data.decode(errors="replace")
            if damaged_line and not whole and len(data) < _LONGEST_CHARACTER and min(data) > 0x7F:
                self._held = data
                return ""
            return text
        self._held = decoder.getstate()[0]
        return text
