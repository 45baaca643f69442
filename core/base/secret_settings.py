"""Secrets in settings that are not written as `name = value`: in XML, in a Dockerfile, or over two lines.

Every repeat is bounded, so a search takes linear time. `secrets.py` loads this only for a text that needs it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_SPACE = r"(?:[ \t\r]|\n[+-]?){0,200}+"
"""Between two lines may stand the sign of a diff."""
_LINE = r"(?m)^[+-]?[ \t]{0,40}+"
_VALUE = r"""(?P<value>[^\s"'<>]{4,2000}+)"""
_QUOTED = rf"""["']{_VALUE}["']"""
_SCALAR = r"""["']?(?P<value>(?:[^\s"'<>,}]|\}(?=\w)){4,2000}+)(?=["']|[ \t\r]{0,40}+(?:[,}#\n]|$))"""
_TEXT = rf"{_SPACE}(?:<!\[CDATA\[)?(?P<value>(?:(?!\]\])[^\s<>]){{4,2000}}+)(?:\]\]>)?{_SPACE}</"
_NAME_KEY = r"""\b(?:name|key|ParameterKey|OptionName|option_name)["']?[ \t]{0,24}[:=][ \t]{0,4}["']?"""
_VALUE_KEY = r"""["']?\b(?:value|ParameterValue|default)["']?[ \t]{0,24}[:=][ \t]{0,4}"""
_ITEM = rf"(?:- |\{{{_SPACE})"
_SETS = r"(?:ENV|setenv|setx|set(?: -\w{1,4}){0,2}|#define)"
_SETTER = r"(?:define|env|environ\.\w{3,10}|Property|put|set)\( ?"
_LOGIN = r"(?:machine \S{1,200} login \S{1,200} )?"
_BLOCK = rf"(?:[|>][+-]?{_SPACE})?"
_OTHER_LINE = r"(?:(?:type|description|sensitive|secure)\b[^\n]{0,200}+" + _SPACE + "){0,3}"

_FORMS = (
    # Lower-case texts of which it holds one; its pattern, in which NAME stands for a secret's name.
    # <password>…</password>
    (("</",), rf"<NAME(?: [^<>]{{0,200}})?>{_TEXT}"),
    # <entry key="password">…</entry> and <add key="password" value="…"/>
    (("name=", "key="), rf"""\b(?:name|key)=["']NAME["'][^<>]{{0,200}}>(?:{_SPACE}<value>)?{_TEXT}"""),
    (("value=",), rf"""\b(?:name|key)=["']NAME["'][^<>]{{0,200}}?\bvalue={_QUOTED}"""),
    (("value=",), rf"""\bvalue={_QUOTED}{_SPACE}(?:name|key)=["']NAME["']"""),
    # <key>Password</key><string>…</string>
    (("</name>", "</key>"), rf"<(?:name|key)>NAME</(?:name|key)>{_SPACE}<(?:value|string)>{_TEXT}"),
    # Kubernetes' `name: DB_PASSWORD` and `value: …` in either order, and the like in JSON and HCL.
    (("value", "default"), rf"""{_NAME_KEY}NAME["']?,?{_SPACE}{_OTHER_LINE}{_VALUE_KEY}{_BLOCK}{_SCALAR}"""),
    (("value",), rf"""{_ITEM}{_VALUE_KEY}{_SCALAR}["']?,?{_SPACE}["']?{_NAME_KEY}NAME(?![\w.-])"""),
    # Terraform's `variable "password" { default = "…" }`, and a value on the line below its name.
    (("default",), rf"""\bvariable "NAME" \{{{_SPACE}{_OTHER_LINE}{_VALUE_KEY}{_QUOTED}"""),
    ((": |", ": >"), rf"{_LINE}NAME: [|>][+-]?{_SPACE}{_VALUE}\r?$"),
    # `ENV DB_PASSWORD …`, `#define PASSWORD "…"` and `set -x TOKEN …`
    (("env ", "setx ", "set ", "#define"), rf"{_LINE}{_SETS} {{1,24}}+NAME {{1,24}}+{_SCALAR}"),
    # `requirepass …` in redis.conf, and `password …` in .netrc
    (("requirepass",), rf"{_LINE}(?P<name>requirepass) {{1,24}}+{_SCALAR}"),
    (("pass",), rf"{_LINE}{_LOGIN}NAME[ \t]{{1,24}}+(?![=:]){_SCALAR}"),
    # `define('DB_PASSWORD', '…')`, `getenv("TOKEN", "…")` and `setPassword("…")`
    (("define(", "env", "property(", "put(", "set("), rf"""{_SETTER}["']NAME["'], ?{_QUOTED}"""),
    ((".set",), rf"\.set(?=(?-i:[A-Z]))NAME\({_QUOTED}\)"),
    # Make's `?=`, R's `<-` and Go's typed variables
    (("?=", "<-", "string ="), rf"NAME[ \t]{{0,24}}(?:\?=|<- |string =)[ \t]{{0,24}}{_SCALAR}"),
    # `Pwd=…` in a connection string
    (("pwd=",), r"""; ?(?P<name>pwd)=(?P<value>[^\s"';]{4,2000}+)"""),
)  # fmt: skip


def secret_settings(text: str, lower: str, name: str) -> Iterator[re.Match[str]]:
    """The settings whose name ends in the pattern `name`. Each has the groups `name` and `value`."""
    named = rf"(?<![\w.:/-](?<!\.set)(?<!\n[+-]))(?P<name>[\w.:/-]{{0,80}}?{name})"
    for cues, form in _FORMS:
        if any(cue in lower for cue in cues):
            yield from re.finditer(form.replace("NAME", named), text, re.ASCII | re.IGNORECASE)
