"""Secrets that only their place in a command, a statement or an address gives away.

Such a word may be no secret at all, so it is masked, and the audit does not report it.
"""

import re
from collections.abc import Iterator
from functools import cache

_NAME = r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|credentials?|auth|pat|(?:[_-]|api|access)key)"
_HARMLESS_KEY = (
    r"(?:public|pub|publishable|sort|cache|primary|foreign|partition|idempotency|row|hash|range|object|s3"
    r"|project|routing|meta|hot|gpg)[_-]?key"
)
_WORD = (
    r"""(?:\\?"(?P<double>(?:[^"\\\n]|\\[^"\n])++)|'(?P<single>[^'\n]++)"""
    r"""|(?!-)(?P<bare>(?:[^\s"'`;&|<>()\\]|\\[^nrt"'\s])++))"""
)
"""One word of a shell line, without its quotes."""
_REST = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\\\n|[^\n|;&])*+"""
"""What is left of one command of a line."""
_SKIP = r"""(?: +-[\w-]++)*+ +(?:"[^"\n]*+"|'[^'\n]*+'|\S++)"""
"""Any options, and then one argument."""
_READS_SECRET = (
    r"(?:[^\n|;&<]{0,200}?(?:password-stdin|with-token|passphrase-fd|secrets? (?:set|put|create|versions add)"
    r"|env add|\blogin(?![\w.]))|sudo -S|chpasswd|passwd)"
)
"""A command that takes a secret on its standard input."""


class _Place:
    """A place in which a secret stands, as patterns."""

    def __init__(
        self, cues: str, before: str, command: str = "", value: str = _WORD, random: bool = False
    ) -> None:
        self.cues = cues
        """Lower-case texts, parted by `|`. The patterns are tried only on a text that holds one."""
        self.before = before
        """What stands just before the secret."""
        self.command = command
        """If given, the secret is among the arguments of this command."""
        self.value = value
        self.random = random
        """Ordinary words stand there too, so only one that looks random is a secret."""


_PLACES = (
    # Settings and variables.
    _Place(
        "set |setx |setenv |config |env ",
        rf"""\b(?:set|setx|setenv|config|ENV)(?: +-[\w-]++){{0,3}} +["']?(?!\S{{0,80}}{_HARMLESS_KEY} )"""
        rf"""[\w./:@-]{{1,100}}?{_NAME}(?:\.\w++)?["']? +""",
    ),
    _Place("config set |configure set ", rf"\bconfig(?:ure)? set {_NAME} +"),
    _Place("http-basic.", rf"\bhttp-basic\.[\w.-]{{1,60}}{_SKIP} +"),
    _Place(
        "_key=|_pat=|_pw=|_auth=|_salt=",
        rf"\b(?!\w*?{_HARMLESS_KEY}=)(?-i:[A-Z\d_]+_(?:KEY|PAT|PW|AUTH|SALT))=",
    ),
    _Place(
        '_key|-key|key=|key"',
        rf"""(?<![\w-])(?![\w-]*?{_HARMLESS_KEY})[\w-]+(?:[_-]key|(?-i:Key))\\?["']? ?[=:] ?""",
        random=True,
    ),
    _Place(
        "token_|secret_|password_|key_",
        r"(?:token|secret|password|_key)_(?!\w{0,30}(?:file|path|dir|ur[il]|name|id|arn|at)=)\w{1,30}=",
        random=True,
    ),
    _Place("pwd=", r"; ?pwd="),
    # A quoted value may hold spaces and other quotes, and a bare one escapes.
    _Place(
        "password|passphrase|secret|token",
        r"""(?:(?:password|passphrase|secret|token)=|-(?:password|passphrase) )"""
        r"""(?=["']\S|[^\s\\]{1,80}\\[^\w\s"'])""",
    ),
    # Addresses.
    _Place("://", r"https?://", value=r"(?P<bare>[\w.~%+=-]++)(?::|:x-oauth-basic|:x)?@", random=True),
    _Place("://", r"://[^\s/:]{0,128}+:", value=r"""(?P<bare>[^\s/"']{3,8000})@"""),
    _Place("key=|sig=|signature=", r"(?:[?&](?:key|sig|(?:x-\w+-)?signature)=|--key=)", random=True),
    # SQL, whose quotes may be escaped for a shell.
    _Place(
        "identified |password",
        r"""\b(?:identified(?: with \w++)? (?:by|as)|password(?: for \S{1,99} ?=)?)"""
        r""" ?[ (](?:'\\'|'"'"|\\)?'{1,2}""",
        value=r"""(?P<single>[^\s'"\\][^'\n]*+)'""",
    ),
    _Place("identified by", r"\bidentified by +(?!password\b|random\b)", r"\b(?:create|alter|grant) "),
    # Stores of secrets.
    _Place("secret set", r" (?:--body[ =]|-b ?)", r"\bsecret set "),
    _Place("--from-literal", r"""--from-literal[ =]["']?[\w.-]++=""", r"\bcreate secret "),
    _Place("--secret-string|--secret-value", r"--secret-(?:string|value)[ =]"),
    _Place("--value", r" --value[ =]", r"\b(?:secrets? (?:set|create)|put-parameter) "),
    _Place(
        "secrets set|secret set|vault ",
        r""" ["']?\w[\w.-]*+=""",
        r"\b(?:secrets? set|vault (?:kv put|kv patch|write))(?= )",
    ),
    _Place("user-secrets set", rf"user-secrets set{_SKIP} +"),
    _Place("--secret ", rf"\bconfig set(?= --secret ){_SKIP} +"),
    _Place(" --secret", rf"\bconfig set{_SKIP} +(?=\S++ --secret\b)"),
    _Place("-password ", r" -w ", r"\bsecurity add-\w+-password(?= )"),
    # Standard input.
    _Place(
        "stdin|with-token|passphrase-fd|secret|env add|login|sudo -s|passwd",
        r"""\b(?:echo(?: -[ne]+)?|printf(?: ["']?%s(?:\\n)?["']?)?) +""",
        value=rf"""{_WORD}\\?["']? *\| *{_READS_SECRET}""",
    ),
    _Place("<<<", r"<<< ?", r"password-stdin|with-token|passphrase-fd|secrets? (?:set|put)|sudo -S|chpasswd"),
    # Programs with a flag or a place of their own.
    _Place("pass |password |token ", r" -(?:(?:src|dest)?(?:store|key)pass|password|token) +"),
    _Place(" pass:", r" -pass\w{0,4} pass:"),
    _Place("openssl enc", r" (?-i:-[kK]) ", r"\bopenssl enc(?= )"),
    _Place("zip |sqlcmd |bcp |ipmitool ", r" (?-i:-P) ?", r"\b(?:(?:un)?zip|sqlcmd|bcp|ipmitool)(?= )"),
    _Place("7z|rar |mysql|mariadb", r" (?-i:-p)", r"\b(?:7z[az]?|(?:un)?rar|mysql\w*|mariadb[\w-]*)(?= )"),
    _Place("mongo|twine ", r" (?-i:-p) ", r"(?<![\w-])(?:mongo(?:sh|dump|restore|export|import)|twine)(?= )"),
    _Place("ldap", r" (?-i:-w) ?", r"\bldap[a-z]+(?= )"),
    _Place("ssh-keygen", r" (?-i:-[NP]) ", r"\bssh-keygen(?= )"),
    _Place("smbclient", r""" -U ?["']?[^\s%]{1,64}%""", r"\bsmbclient(?= )"),
    _Place("htpasswd -", rf"\bhtpasswd(?= -\w*b)(?:(?= -\w*n)|{_SKIP}){_SKIP} +"),
    _Place("rabbitmqctl", rf"\b(?:add_user|change_password){_SKIP} +"),
    _Place("mysqladmin|redis-cli", r" (?:password|requirepass|auth) +", r"\b(?:mysqladmin|redis-cli)(?= )"),
    _Place("machine ", r"\bmachine \S++ login \S++ password +"),
    _Place("authtoken |vault login |cargo login ", r"(?:authtoken|(?:vault|cargo) login) +", random=True),
    _Place("--key ", r"--key +", random=True),
    _Place("curl ", r""" (?:-b|--cookie) ["']?[\w.-]++=""", r"\bcurl(?= )"),
)


@cache
def _cues() -> list[tuple[str, _Place]]:
    return [(cue, place) for place in _PLACES for cue in place.cues.split("|")]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.IGNORECASE)


def secret_arguments(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """Where each such secret starts and ends. `lower` is the text in lower case."""
    for place in {place for cue, place in _cues() if cue in lower}:
        if "@" in place.value and "@" not in text or r"\|" in place.value and "|" not in text:
            continue
        spans = [(0, len(text))]
        if place.command:
            spans = [match.span() for match in _compiled(f"(?:{place.command}){_REST}").finditer(text)]
        for start, end in spans:
            for match in _compiled(place.before + place.value).finditer(text, start, end):
                group = match.lastgroup or 0
                if _is_literal(match[group]) and (not place.random or looks_random(match[group])):
                    yield match.span(group)


def _is_literal(word: str) -> bool:
    """Whether a word is a value itself: not a variable, a template, a path, a switch or a mask."""
    stands_in = (
        r"[$%{<@]\W?[a-z_ ]|\$\d$|[~.]{0,2}/[a-z.]|[\w.]+[(\[]|\*+\W*$|(?:true|false|none|null)\W*$|\d{1,5}$"
    )
    return len(word) > 3 and not _compiled(stands_in).match(word)


def looks_random(word: str) -> bool:
    """Whether a word is like a key that a machine made, and unlike a name or a file."""
    if len(word) < 12 or not _compiled(r"[\w+/=~%.:-]+").fullmatch(word):
        return False
    pieces = _compiled(r"[^a-z\d]+").split(word)
    if _compiled(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}").fullmatch(word):
        return True
    return any(len(piece) >= 8 and _is_mixed(piece) for piece in pieces)


def _is_mixed(piece: str) -> bool:
    """Whether it has digits among its letters, or about as many capitals as small letters."""
    if piece.isdigit():
        return False
    return not piece.rstrip("0123456789").isalpha() or 0.3 < sum(map(str.isupper, piece)) / len(piece) < 0.8
