"""A file's text together with its bytes, so that a change to the one touches no more of the other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.encoding import Encoding, sniff
from sofagent_tui.core.think.splices import Splice, spliced

# sofagent appends UTF-8 to a file of any encoding. These give such an entry away.
_APPENDED = re.compile(rb"\n(?:## |--- )\d{4}-\d\d-\d\d ")
_LESSON_IN_UTF8 = "#教训".encode()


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
        data = self.encoding.bom + text.encode(self.encoding.codec)
        if read_document(self.path, data).text != text:
            message = say("after this change its encoding could not be told; save it as UTF-8 first")
            raise FileError(self.path, message)
        return data


def read_document(path: AnyPath, data: bytes) -> Document:
    encoding = _encoding_of(data)
    body = data[len(encoding.bom) :]
    wide = encoding.codec.startswith("utf-16")
    mixed = _APPENDED.search(body) if wide else encoding.codec != "utf-8" and _LESSON_IN_UTF8 in body
    line = None
    try:
        text = body.decode(encoding.codec)
        # Zeros are what UTF-16 looks like when it was not recognised.
        if not mixed and "\0" not in text and text.encode(encoding.codec) == body:
            return Document(str(path), data, text, encoding)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding.codec, "replace").count("\n") + 1
    if wide:
        cut = mixed.start() if isinstance(mixed, re.Match) else len(body)
        text = body[:cut].decode(encoding.codec, "replace") + body[cut:].decode(errors="replace")
    else:
        text = "".join(map(_best_reading, re.split(rb"(?=\n(?:#|---))", body)))
    message = say("not valid UTF-8: it is shown as well as can be, and not changed until it is repaired")
    return Document(str(path), data, text, encoding, Problem(str(path), message, line, "fail"))


def _encoding_of(data: bytes) -> Encoding:
    """UTF-16 with no BOM that starts with Chinese shows itself only by its line ends."""
    encoding = sniff(data)
    if not encoding.bom and not encoding.codec.startswith("utf-16"):
        for codec in "utf-16-le", "utf-16-be":
            if (at := data.find("\n#".encode(codec))) >= 0 and at % 2 == 0:
                return Encoding(codec)
    return encoding


def _best_reading(section: bytes) -> str:
    return section.decode("gb18030" if sniff(section).codec == "gb18030" else "utf-8", "replace")
