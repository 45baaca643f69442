"""The backslash escapes of `$'…'`."""

import re

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|.)"


def unescaped(body: str) -> tuple[str, str]:
    """The text to bash, which ends it at a NUL, and to zsh, which drops an unknown escape's backslash."""

    def read(kept: str) -> str:
        return re.sub(_ESCAPE, lambda escape: _character(escape[1], kept), body, flags=re.DOTALL)

    return read("\\").partition("\0")[0], read("")


def _character(code: str, kept: str) -> str:
    if code[0] in "01234567":
        return chr(int(code, 8) % 256)
    if len(code) == 1:
        return _LETTERS.get(code, kept + code)
    number = int(code[1:], 16)
    # Lone surrogates are the gate's own marks.
    return "\ufffd" if 0xD800 <= number < 0xE000 or number > 0x10FFFF else chr(number)
