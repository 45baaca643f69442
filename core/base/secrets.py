"""Finding and masking text that looks like a secret.

The hook masks every call and the log view every line, so a pattern is compiled and tried only once a plain
substring of it has been seen. Each takes linear time: its repeats are bounded, or it starts only at the
beginning of a word and never steps back.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from sofagent_tui.core.base.secret_arguments import secret_arguments

MASK = "***"
PRIVATE_KEY = "private key"
LOOK_AHEAD = 16_000
"""How far past a cut a text is searched, for the end of a secret that starts before the cut."""

# A token starts a word, or follows an escape such as `\n` or `%20`. Inside base64 its prefix is chance.
_START = r"(?:(?<![A-Za-z0-9_+-])|(?<=^[+-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_END = r"(?![A-Za-z0-9+])"
_WORD = r"[A-Za-z0-9_-]"

_TOKENS = (
    # What it is; texts of which it holds one; its prefix; its secret part.
    ("AWS access key", "AKIA ASIA", "A[KS]IA", "[A-Z0-9]{16}"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", "gh[pousr]_|github_pat_", r"\w{20,}+"),
    ("GitLab token", "glpat- glrt- gldt-", "gl(?:pat|rt|dt)-", _WORD + "{20,}+"),
    ("API key", "sk-", "sk-", _WORD + "{20,}+"),
    ("API key", "gsk_ xai- pplx- nvapi- r8_", "gsk_|xai-|pplx-|nvapi-|r8_", _WORD + "{32,}+"),
    ("Stripe key", "k_live_ k_test_ whsec_", "[sr]k_(?:live|test)_|whsec_", "[A-Za-z0-9]{16,}+"),
    ("Slack token", "xox xapp-", "xox[abeprs]-|xapp-", r"\d[A-Za-z0-9-]{16,}+"),
    ("Google key", "AIza", "AIza", _WORD + "{35,}+"),
    ("Google key", "GOCSPX- ya29.", r"GOCSPX-|ya29\.", _WORD + "{24,}+"),
    ("npm token", "npm_", "npm_", "[A-Za-z0-9]{36,}+"),
    ("PyPI token", "pypi-Ag", "pypi-", _WORD + "{50,}+"),
    ("Hugging Face token", "hf_", "hf_", "[A-Za-z0-9]{30,}+"),
    ("Docker token", "dckr_pat_", "dckr_pat_", _WORD + "{20,}+"),
    ("DigitalOcean token", "_v1_", "do[opr]_v1_", "[a-f0-9]{64}"),
    ("Shopify token", "shpat_ shpss_", "shp(?:at|ss)_", "[a-fA-F0-9]{32}"),
    ("Vault token", "hvs.", r"hvs\.", _WORD + "{24,}+"),
    ("SendGrid key", "SG.", r"SG\.", rf"{_WORD}{{22}}\.{_WORD}{{43}}"),
    ("age key", "AGE-SECRET-KEY-", "AGE-SECRET-KEY-", "[A-Z0-9]{50,}+"),
    ("Telegram bot token", ":AA", r"(?:bot)?\d{8,10}:", f"AA{_WORD}{{33}}"),
    ("Alibaba Cloud key", "LTAI", "LTAI", "[A-Za-z0-9]{12,22}"),
    ("Tencent Cloud key", "AKID", "AKID", "[A-Za-z0-9]{32}"),
    ("Volcengine key", "AKLT", "AKLT", _WORD + "{32,60}"),
    ("JD Cloud key", "JDC_", "JDC_", "[A-Z0-9]{28,32}"),
    ("Baidu Cloud key", "bce-v3/", "bce-v3/", r"[\w-]{16,40}/[a-f0-9]{32,64}"),
    ("JWT", "eyJ", "eyJ", rf"{_WORD}{{8,}}+\.{_WORD}{{8,}}+\.{_WORD}{{8,}}+"),
    ("webhook", "hooks.slack.com", r"hooks\.slack\.com/\w{1,12}/", r"[\w/]{24,}+"),
    ("webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{1,24}/", _WORD + "{30,}+"),
    ("webhook", "/robot/send", r"dingtalk\.com/robot/send\?access_token=", r"\w{32,}+"),
    ("webhook", "/bot/v2/hook/", "open-apis/bot/v2/hook/", _WORD + "{24,}+"),
    ("webhook", "/webhook/send", r"cgi-bin/webhook/send\?key=", _WORD + "{24,}+"),
    ("Azure key", "AccountKey= AccessKey=", "(?:Account|SharedAccess)Key=", "[A-Za-z0-9+/]{40,}+={0,2}"),
)
# Zhipu's keys have no prefix: 32 hex digits, a dot and 16 more characters.
_UNPREFIXED = rf"\.(?<=(?<![a-f0-9/])[a-f0-9]{{32}}\.)[A-Za-z0-9]{{16}}{_END}"

_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=[a-z][_-])(?:pass|pwd)|secret|token|credentials?|密码|口令|密钥|令牌"
    r"|(?:api|app|access|secret|private|signing|encryption|master|license|auth)[_-]?key(?:_base)?)"
)
NAME_CUES = ("pass", "pwd", "secret", "token", "credential", "key", "密码", "口令", "密钥", "令牌")
_SETTING_NAME = (
    rf"""{_NAME}(?:[<>]|["'](?:>|, ?["']| [{{v])|\(["']|: [|>]"""
    r"""|[ \t]{1,24}+(?:\?=|<- |string =|[^\s=:-]{0,16}\d|[^\s=:-]{16}))|requirepass|; ?pwd="""
    rf"""|(?:name|key)["']?[ \t]{{0,24}}[:=][ \t]{{0,4}}["']?[\w.:/-]{{0,80}}?{_NAME}\b"""
)
"""How a secret's name stands in one of the forms of `secret_settings.py`."""
_BEFORE_NAME, _AFTER_NAME = 400, 3000
_VALUE = r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n"'`\\]{4,}+)|(?P<bare>[^\s"'`,;&<>\\，。；]{4,}+))"""
_IN_CONTEXT = (
    # What it is; lower-case texts of which it holds one; what stands before the value; the value.
    ("password in a URL", ("://",), r"://[^\s/:@]{0,64}:", r"(?P<quoted>[^\s/]{3,128})@"),
    ("bearer token", ("bearer",), r"\bbearer[ \t]{1,4}", r"(?P<bare>[\w.~+/=-]{12,}+)"),
    (
        "authorization header",
        ("authorization",),
        r"""authorization\\?["']?\]?\s?[:=,]\s?\\?["']?(?:(?:basic|token|apikey) )?""",
        r"(?P<bare>[\w.~+/=-]{12,}+)",
    ),
    ("cookie", ("cookie:",), r"\bcookie: ?[\w.-]{1,40}=", r"""(?P<quoted>[^\n"']{8,}+)"""),
    ("password in a flag", ("--",), rf"--[a-z-]{{0,24}}{_NAME} (?!-)", _VALUE),
    ("password in a flag", ("curl",), r"""\s(?:-u ?|--user[ =])["']?[\w.@-]{1,64}:""", _VALUE),
    ("password in a flag", ("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;&]{0,200}? (?-i:-p)", _VALUE),
    ("password in a flag", ("sshpass", " login "), r"\b(?:sshpass|login)[^\n|;&]{0,80}? -p ?", _VALUE),
    ("password in a flag", ("redis-cli",), r"\bredis-cli[^\n|;&]{0,200}? -a ", _VALUE),
    (
        "assigned secret",
        NAME_CUES,
        rf"""{_NAME}\\?["']?\]?(?:: ?(?:str|string|&str))?"""
        rf"""[ \t]{{0,24}}(?::=|=>|[:=：])(?![=:])[ \t]{{0,24}}""",
        _VALUE,
    ),
)
# Not a secret but the place of one: a variable, a template, a call, a path, a type or a plain number.
_REFERENCE = (
    r"[$%<{*(\[@~#]\W{0,2}[A-Za-z_ ]|\$\d|[.]{0,2}/[a-z.]|\*+$|[\w.:?!-]*[(\[{]"
    r"|\w+(?:(?:\??\.|->|::)[A-Za-z_]+)+\W*$"
    r"|(?i:true|false|null|none|nil|undefined|string|required|optional)\W*$|\d{1,5}\W*$"
)

_KEY_HEAD = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# Between the lines of a key may stand a diff's signs, a comment's, quotes, escapes and PEM's own headers.
_KEY_GAP = r"""(?:\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}|[\s"'`,+#*>\\-]){0,200}+"""
_KEY_BODY = rf"{_KEY_GAP}(?P<line>[A-Za-z0-9+/]{{16,}}+={{0,2}}|[A-Za-z0-9+/=]{{1,15}}(?={_KEY_GAP}END ))"
_KEY_LINE = r"\n[ \t+-]{0,40}+(?P<line>[A-Za-z0-9+/]{63,70}+)(?=\r?\n)"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    sure: bool = True
    """Whether its own shape marks it as a secret. If not, only the words around it suggest one."""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def _token_cues() -> list[tuple[str, str, str]]:
    return [
        (cue, kind, f"(?m)(?={prefix}){_START}(?:{prefix})(?P<secret>{secret}){_END}")
        for kind, cues, prefix, secret in _TOKENS
        for cue in cues.split()
    ]


def find_secrets(text: str, arguments: bool = True) -> list[Secret]:
    """The secrets in a text, in order. They may overlap. `arguments` adds those of `secret_arguments`."""
    # "İ" is the one letter that grows in lower case.
    lower = text.replace("İ", "I").lower()
    found = {*_tokens(text), *_private_keys(text), *_in_context(text, lower), *_in_settings(text, lower)}
    if arguments:
        # A token keeps its prefix, which tells what it was.
        ends = {secret.end for secret in found if secret.sure}
        known = {(secret.start, secret.end) for secret in found}
        spans = set(secret_arguments(text, lower)) - known
        found.update(Secret("secret argument", start, end, False) for start, end in spans if end not in ends)
    return sorted(found, key=lambda secret: (secret.start, secret))


def _search(pattern: str, text: str, cued: str, cues: Iterable[str]) -> Iterator[re.Match[str]]:
    """The matches on those lines of `text` that hold one of `cues` in `cued`, which has the same length."""
    lines = set()
    for cue in cues:
        at = cued.find(cue)
        while at >= 0:
            end = cued.find("\n", at) % (len(cued) + 1)
            lines.add((cued.rfind("\n", 0, at) + 1, end))
            at = cued.find(cue, end)
    for start, end in lines:
        yield from _compiled(pattern).finditer(text, start, end)


def _tokens(text: str) -> Iterator[Secret]:
    for cue, kind, pattern in [row for row in _token_cues() if row[0] in text]:
        for match in _search(pattern, text, text, (cue,)):
            if not _made_of_words(match["secret"]):
                yield Secret(kind, *match.span("secret"))
    if _has_long_word(text):
        for match in _compiled(_UNPREFIXED).finditer(text):
            if not match[0].islower():
                yield Secret("API key", match.start() - 32, match.end())


def _has_long_word(text: str) -> bool:
    """Whether a text may hold a long word. A long text is assumed to, as searching it costs less."""
    return len(text) > 20_000 or max(map(len, text.split()), default=0) >= 49


def _made_of_words(text: str) -> bool:
    """Whether a value reads as the name of something, like `fading-circle-wrapper-2`."""
    words = text.replace("_", "-").split("-")
    return len(words) > 2 and all(len(word) < 4 or (word.isalpha() and len(word) < 16) for word in words)


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        for head in _compiled(_KEY_HEAD).finditer(text):
            end = head.end()
            while line := _compiled(_KEY_BODY).match(text, end):
                yield Secret(PRIVATE_KEY, *line.span("line"), sure=end == head.end())
                end = line.end()
    # A hunk or a log line may show the middle of a key, without its head.
    if _has_long_word(text):
        for line in _compiled(_KEY_LINE).finditer(f"\n{text}\n"):
            if not (line["line"].islower() or line["line"].isupper() or line["line"].isalpha()):
                yield Secret(PRIVATE_KEY, line.start("line") - 1, line.end("line") - 1, sure=False)


def _in_context(text: str, lower: str) -> Iterator[Secret]:
    for kind, cues, before, value in _IN_CONTEXT:
        if not any(cue in lower for cue in cues) or not _may_hold(kind, lower):
            continue
        for match in _search(f"(?i){before}{value}", text, lower, cues):
            group = "quoted" if match.groupdict().get("quoted") else "bare"
            # `password = new_password` is code. `PASSWORD=swordfish` and `--password swordfish` are not.
            tight = kind == "password in a flag" or text[match.start(group) - 1] in "=："
            if _is_value(match[group], group == "quoted", tight and not _echoes(match[group])):
                yield Secret(kind, *match.span(group), sure=False)


def _in_settings(text: str, lower: str) -> Iterator[Secret]:
    if not any(cue in lower for cue in NAME_CUES):
        return
    # Only the lines around a secret's name are searched.
    spans: list[list[int]] = []
    for name in _compiled(_SETTING_NAME).finditer(lower):
        start, end = max(0, name.start() - _BEFORE_NAME), name.end() + _AFTER_NAME
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    if spans:
        from sofagent_tui.core.base.secret_settings import secret_settings

    for start, end in spans:
        for match in secret_settings(text[start:end], lower[start:end], _NAME):
            value, first = match["value"], start + match.start("value")
            if _is_value(value, text[first - 1] in "\"'>", False):
                kind = (
                    "password setting"
                    if _compiled("(?i)pass|pwd").search(match["name"])
                    else "secret setting"
                )
                yield Secret(kind, first, first + len(value), sure=False)


def _may_hold(kind: str, lower: str) -> bool:
    """Whether a text could hold this kind of secret: a quick test that spares most texts the pattern."""
    if kind == "password in a URL":
        return "@" in lower
    if kind == "assigned secret":
        return "=" in lower or ":" in lower or "：" in lower
    return kind != "password in a flag" or (" -" in lower or lower.startswith("--")) and _names_login(lower)


def _names_login(lower: str) -> bool:
    return any(cue in lower for cue in (*NAME_CUES, " -u", " -p", " -a ", "--user"))


def _echoes(value: str) -> bool:
    """Whether a value only repeats a name, as in `token=token` or `api_key=key`."""
    name = value.rstrip(")]}")
    return name.isidentifier() and (name != value or name.lower().endswith(NAME_CUES + ("password",)))


def _is_value(value: str, quoted: bool, tight: bool) -> bool:
    if _compiled(_REFERENCE).match(value) and not (quoted and value[0].isalnum() and _has_digit(value)):
        return False
    if quoted:
        return _has_digit(value) or (value.isascii() and " " not in value)
    return (value.isascii() and tight) or (len(value) >= 6 and _has_digit(value)) or _mixed(value)


def _has_digit(value: str) -> bool:
    return value.isascii() and any(char.isdigit() for char in value)


def _mixed(value: str) -> bool:
    return len(value) >= 20 and 0.3 < sum(map(str.isupper, value)) / len(value) < 0.7


def mask(text: str) -> str:
    """`text` without its secrets. Line breaks stay, so that line numbers hold."""
    return blank_out(text, find_secrets(text))


def mask_start(text: str, length: int) -> str:
    """The first `length` characters of a text, masked. A secret that the cut runs through is masked too."""
    found = find_secrets(text[: length + LOOK_AHEAD])
    return blank_out(text[:length], [secret for secret in found if secret.start < length])


def blank_out(text: str, secrets: list[Secret]) -> str:
    """`text` with a mask in the place of each of these secrets, which are in order."""
    pieces, done = [], 0
    for secret in secrets:
        if secret.start >= done:
            pieces += [text[done : secret.start], MASK]
        done = max(done, secret.end)
    return "".join(pieces) + text[done:] if pieces else text


def names_secret(key: str) -> bool:
    """Whether a value under this name, such as `dbPassword` or `X-Api-Key`, is a secret."""
    lower = key.lower()
    if lower in ("pass", "pwd", "auth", "authorization", "cookie", "set-cookie"):
        return key != "PWD"
    return any(cue in lower for cue in NAME_CUES) and bool(_compiled(_NAME + "$").search(lower[-40:]))
