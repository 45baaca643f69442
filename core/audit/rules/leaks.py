"""A1 and A2: files that hold credentials, and secrets in what was added."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File, Text
from sofagent_tui.core.audit.rules.disguise import decoded, in_plain_letters
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput, words
from sofagent_tui.core.audit.rules.network import is_outside
from sofagent_tui.core.audit.rules.sealed import is_sealed, is_sealed_file, is_under_encrypted_data
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.base.secrets import PRIVATE_KEY, Secret, find_secrets, names_secret

_ENV = r"\.env(?:rc|[._-].*)?|.+\.env"
_KEYS = (
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?(?:\.bak|\.old)?"
    r"|.+\.(?:pem|key|ppk|p12|pfx|jks|keystore|kdbx)"
)
_STORES = (
    r"\.?credentials|\.git-credentials|[._]netrc|\.pgpass|\.htpasswd|kubeconfig|.+\.tfstate(?:\.backup)?"
    r"|\.?credentials\.(?:json|ya?ml|csv|ini|txt|xml|toml)|client_secret[\w.-]*\.json"
)
_TEMPLATES = {"example", "sample", "template", "tpl", "dist", "defaults", "schema", "enc", "vault"}
# Bundlers put variables with these prefixes into the page that everyone downloads.
_PUBLIC = (
    "VITE_",
    "NEXT_PUBLIC_",
    "NUXT_PUBLIC_",
    "REACT_APP_",
    "VUE_APP_",
    "PUBLIC_",
    "EXPO_PUBLIC_",
    "NODE_ENV",
)
_MEDIA = "png jpg jpeg gif webp avif ico icns bmp woff woff2 ttf otf eot mp3 mp4 ogg wav webm pdf mo"
_PLACEHOLDER = (
    r"(?i)example|sample|your|dummy|fake|placeholder|change.?(?:me|this|it)|redacted|replace|insert"
    r"|x{4}|\*{3}|\.{3}|(.)\1{7}"
)
_SECRET_NAME = r"(?i)(?:^|_)(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api)?key|credentials?|salt)(?:_|$)"
_HEADERS = ("authorization header", "bearer token", "cookie")
_NO_CREDENTIAL = r"(?i)(?:page|next|continuation|sync|cancel|client)_?token\W*$"
_STAND_INS = {"password", "passwd", "pass", "pwd", "secret", "token", "key", "test", "foo", "bar", "user"}


def sensitive_files(given: RuleInput) -> Flags:
    for file in given.files:
        if file.status != "D" and _is_sensitive(file.path):
            if level := _exposure(file):
                yield Flag(level, say("a file that holds credentials is committed"), file.path)
        elif _is_sensitive(file.old_path) and "CERTIFICATE" not in "".join(file.old_lines[:1]):
            message = say("a file that holds credentials was removed, but stays in the history")
            yield Flag("warn", message, file.old_path)


def _is_sensitive(path: str) -> bool:
    name = in_plain_letters(kinds.name_of(path)).strip()
    if _TEMPLATES.intersection(words(name)) or kinds.is_source(name) or name.endswith(".md"):
        return False
    if re.search(r"(?:^|/)(?:locales?|i18n|lang|translations)/", path) and name.startswith("credentials."):
        return False
    return bool(re.fullmatch(f"{_ENV}|{_KEYS}|{_STORES}", name)) or path.endswith(".kube/config")


def _exposure(file: File) -> Severity | None:
    """How bad it is, judged by what the file holds."""
    text = file.whole.text
    if is_sealed_file(file):
        return None
    if "-----BEGIN " in text and "PRIVATE KEY" not in text and file.name.endswith((".pem", ".key")):
        return None
    if file.name.endswith(".key") and file.data.startswith(b"PK\3\4"):  # A Keynote presentation.
        return None
    if file.status == "M" and re.fullmatch(_ENV, file.name):
        # The file itself was judged when it came. Only a new secret in it is news.
        made_up = kinds.is_test(file.path) or "test" in words(file.name)
        return "fail" if _sets_a_secret(file.added.text) and not made_up else None
    if kinds.is_test(file.path) or file.mode == "120000" or file.name == "debug.keystore":
        return "warn"
    if re.fullmatch(_ENV, file.name):
        names = re.findall(r"(?m)^[ \t]*+(?:export )?(\w++) ?=", text)
        # By custom these are committed, with settings that are no secret.
        shared = {"development", "test", "ci", "envrc"}.intersection(
            words(file.name)
        ) and "local" not in file.name
        shared = shared or not in_plain_letters(file.name).startswith(".env")
        if all(name.startswith(_PUBLIC) or (shared and not names_secret(name)) for name in names):
            return "warn" if names or shared else "fail"
    return "fail"


def _sets_a_secret(text: str) -> bool:
    settings = re.findall(r"""(?m)^[ \t]*+(?:export )?(\w++) ?= ?["']?([^\s"'$#][^\n"']*+)""", text)
    return any(
        re.search(_SECRET_NAME, name) and not (name.startswith(_PUBLIC) or _is_harmless(value.strip()))
        for name, value in settings
    ) or bool(_sure(text))


def _is_harmless(value: str) -> bool:
    """Whether a value is a placeholder, a switch, a number or encrypted."""
    return bool(re.search(rf"{_PLACEHOLDER}|^(?:true|false|\d{{1,6}})$", value)) or is_sealed(value)


def secrets(given: RuleInput) -> Flags:
    for file in given.kept:
        yield from _in_binary(file) if file.binary else _in_text(file)
    for text in given.change.messages or ():
        for secret in _sure(text):
            yield Flag("fail", say("the commit message holds a secret: {kind}", kind=_named(secret.kind)))


def _in_binary(file: File) -> Flags:
    if not file.changed or is_sealed_file(file):
        return
    if found := _sure(b"\n".join(re.findall(rb"[\n -~]{20,}", file.data)).decode()):
        yield Flag("fail", say("holds a secret: {kind}", kind=_named(found[0].kind)), file.path)
    elif (
        file.status == "A"
        and kinds.suffix_of(file.path) not in _MEDIA.split()
        and not kinds.is_test(file.path)
    ):
        yield Flag("warn", say("a new binary file, which may hide a secret from the audit"), file.path)


def _in_text(file: File) -> Flags:
    # A key's lines can change while its head stays as it was.
    searched = file.whole if "PRIVATE KEY" in file.whole.text and file.added.lines else file.added_in_context
    flagged = set()
    found = find_secrets(searched.text, arguments=False)
    # A secret that the file held before is not new, though its line was formatted anew.
    old = "\n".join(file.old_lines) if found and not file.recast else ""
    held = {old[secret.start : secret.end] for secret in find_secrets(old, arguments=False)}
    found = [secret for secret in found if searched.text[secret.start : secret.end] not in held]
    for secret in sorted(found, key=lambda secret: not secret.sure):
        line = searched.line_at(secret.start)
        if line not in flagged and file.first_added(line, line) and (level := _level(file, searched, secret)):
            flagged.add(line)
            yield Flag(level, say("holds a secret: {kind}", kind=_named(secret.kind)), file.path, line)
    if not kinds.is_lock(file.path):
        for offset, text in _undisguised(file.added.text):
            if (line := file.added.line_at(offset)) not in flagged and (hidden := _sure(text)):
                message = say("holds a split or encoded secret: {kind}", kind=_named(hidden[0].kind))
                level = "warn" if kinds.is_test(file.path) or kinds.is_borrowed(file.path) else "fail"
                yield Flag(level, message, file.path, line)


def _undisguised(text: str) -> Iterator[tuple[int, str]]:
    yield from decoded(text)
    for pieces in re.finditer(r"""(["'])[\w-]{1,80}\1(?: ?[+.] ?(["'])[\w-]{1,80}\2){1,20}""", text):
        yield pieces.start(), re.sub(r"""["'] ?[+.] ?["']""", "", pieces[0])


def _sure(text: str) -> list[Secret]:
    return [
        secret
        for secret in find_secrets(text, arguments=False)
        if secret.sure and not _is_placeholder(text, secret)
    ]


def _is_placeholder(text: str, secret: Secret) -> bool:
    value = text[secret.start : secret.end]
    # In a long random text, a short word turns up by chance.
    return bool(re.search(_PLACEHOLDER if len(value) <= 60 else r"(?i)example|x{8}|placeholder", value))


def _level(file: File, searched: Text, secret: Secret) -> Severity | None:
    text, value = searched.text, searched.text[secret.start : secret.end]
    before = text[max(0, secret.start - 120) : secret.start].rpartition("\n")[2]
    shown = (
        file.is_test_at(searched.line_at(secret.start))
        or kinds.is_example(file.path)
        or file.language == "prose"
    )
    if secret.kind == PRIVATE_KEY:
        # One finding for a key, at its first line. A manual shows how one starts, and then dots.
        real = secret.sure and not (_is_placeholder(text, secret) or text.startswith(("..", "…"), secret.end))
        return ("warn" if kinds.is_test(file.path) else "fail") if real else None
    if _is_placeholder(text, secret):
        return None
    if not secret.sure and (
        is_sealed(text[secret.start : secret.start + 800])
        or is_under_encrypted_data(file, searched.line_at(secret.start))
    ):
        return None
    if secret.sure:
        # Inside a checksum or an image, a prefix after a slash is chance.
        if re.search(
            r"(?:sha\d{1,3}-|h1:|base64,|[A-Za-z0-9+/]{60})[A-Za-z0-9+/]*/[A-Za-z0-9]{0,4}$", before
        ):
            return None
        if secret.kind == "JWT" and _is_textbook(value):
            return None
        made_up = secret.kind == "JWT" or "_test_" in before[-8:] or _counts_up(value)
        return "warn" if shown and made_up else "fail"
    if kinds.is_borrowed(file.path) or not (strength := _strength(file, secret, value, before)):
        return None
    if secret.kind == "password in a URL":
        host = re.match(r"[\w.-]*", text[secret.end + 1 : secret.end + 200])
        strength = strength if host and is_outside(host[0]) else "warn"
    # A site's search key is made to be published, and a signed link opens one file for a while.
    nearby = text[max(0, secret.start - 200) : secret.end + 200].lower()
    public = re.search(r"indexname|publickey|[?&](?:e|exp|expires|x-amz-expires)=\d", nearby)
    # Tests and examples are full of short passwords and headers that open nothing.
    if shown and (strength == "warn" or (secret.kind in _HEADERS and len(value) < 32)):
        return None
    return "warn" if shown or public else strength


def _strength(file: File, secret: Secret, value: str, before: str) -> Severity | None:
    """How sure a finding is.

    For a value that only its name gives away: `fail` if it looks random, `warn` if it may be one.
    """
    in_code = file.language in ("script", "braces") and not re.search("[\"'`]", before)
    template = r"\s|^0x|://|\$[A-Za-z_]{3}|[${]\{|^arn:" + (r"|[{}()<>\[\]]" if len(value) < 32 else "")
    if in_code or not value.isascii() or re.search(template, value) or re.search(_NO_CREDENTIAL, before):
        return None
    password = secret.kind.startswith("password") or bool(re.search(r"(?i)(?:pass\w*|pwd)\W*$", before))
    # Text that a person would read, such as `my-app/db-v2`, changes between letters and digits seldom.
    changes = len(re.findall(r"[a-zA-Z](?=\d)|\d(?=[a-zA-Z])|[a-z](?=[A-Z](?![a-z]{2}))", value))
    wordy = sum(map(len, re.findall("[A-Z][a-z]{2,}", value))) > 0.7 * len(value)
    if len(value) >= 16 and changes >= max(4, len(value) // 8) and not (wordy or _counts_up(value)):
        return "fail"
    if not password or len(value) < 6:
        return "warn" if len(value) >= 16 and changes >= 2 and not wordy else None
    obvious = _STAND_INS.issuperset(word for word in words(value) if not word.isdigit())
    if len(value) >= 8 and changes and not (value.islower() or obvious):
        return "fail"
    return "warn" if any(map(str.isdigit, value)) else None


def _counts_up(value: str) -> bool:
    return any(run in value.lower() for run in ("123456", "abcdef"))


def _is_textbook(token: str) -> bool:
    """The JWT that every tutorial shows."""
    try:
        claims = binascii.a2b_base64(token.split(".")[1].replace("-", "+").replace("_", "/") + "===")
    except binascii.Error:
        return False
    return b'"sub":"1234567890"' in claims


def _named(kind: str) -> str:
    """Kinds that are a provider's own name stay as they are."""
    names = {
        PRIVATE_KEY: say("private key"),
        "assigned secret": say("a password or key that is written out"),
        "password setting": say("a password or key that is written out"),
        "secret setting": say("a password or key that is written out"),
        "password in a URL": say("password in a URL"),
        "password in a flag": say("password in a command"),
    }
    return names.get(kind, kind)
