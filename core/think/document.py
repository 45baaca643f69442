"""A file's text together with its bytes, so that a change to the one touches no more of the other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.encoding import Encoding, to_text
from sofagent_tui.core.think.splices import Splice, spliced

# sofagent appends UTF-8 to a file of any encoding. These give such an entry away.
_APPENDED = re.compile(rb"\n(?:## |--- )\d{4}-\d\d-\d\d ")
_LESSON_IN_UTF8 = "#教训".encode()
_SECTION_START = re.compile(rb"(?=\n(?:#|---))")


class Document(NamedTuple):
    path: str
    data: bytes
    text: str
    """With its own line ends, and no BOM."""
    encoding: Encoding
    fault: Problem | None = None
    """Why `text` is only the best that can be made of `data`. Such a file is never changed."""

    @property
    def line_end(self) -> str:
        found = re.search(r"\r\n?|\n", self.text)
        return found[0] if found else "\n"

    def line_at(self, position: int) -> int:
        return self.text.count(self.line_end[-1], 0, position) + 1

    @property
    def problems(self) -> list[Problem]:
        if self.fault or self.encoding.codec == "utf-8":
            return [self.fault] if self.fault else []
        message = say(
            "read as {encoding}, but sofagent reads and appends UTF-8; save it as UTF-8",
            encoding=self.encoding.codec.upper(),
        )
        return [Problem(self.path, message)]

    def require_sound(self) -> None:
        if self.fault:
            raise FileError(self.path, self.fault.message, self.fault.line)

    def changed(self, splices: Sequence[Splice]) -> bytes:
        """The file's bytes after `splices`, in its own encoding."""
        self.require_sound()
        text = spliced(self.text, splices)
        data = self.encoding.encode(text)
        if read_document(self.path, data).text != text:
            message = say("after this change its encoding could not be told; save it as UTF-8 first")
            raise FileError(self.path, message)
        return data


def read_document(path: AnyPath, data: bytes) -> Document:
    """Reads a file's bytes. One that is damaged, or mixes encodings, is read a section at a time."""
    text, encoding, damaged_line = to_text(data)
    # Zeros are damage, or UTF-16 that was not recognised.
    sound = damaged_line is None and "\0" not in text and not _has_appended_utf8(data, encoding)
    if sound and encoding.encode(text) == data:
        return Document(str(path), data, text, encoding)
    text = "".join(to_text(section).text for section in _SECTION_START.split(data))
    message = say("not valid UTF-8: it is shown as well as can be, and not changed until it is repaired")
    return Document(str(path), data, text, encoding, Problem(str(path), message, damaged_line, "fail"))


def _has_appended_utf8(data: bytes, encoding: Encoding) -> bool:
    """Whether sofagent has added an entry in UTF-8 to a file that was saved in another encoding."""
    if encoding.is_utf16:
        return bool(_APPENDED.search(data))
    return encoding.codec != "utf-8" and _LESSON_IN_UTF8 in data
