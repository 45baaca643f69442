"""A20: code that sends data out. Private data, or a nameless receiver, fails; any other upload warns."""

from __future__ import annotations

import re
from typing import NamedTuple

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.invocations import Call, calls, runs
from sofagent_tui.core.audit.engine.shell import Command
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput, flag_action, words
from sofagent_tui.core.audit.rules.network import belongs, hosts_in, is_nameless, is_outside
from sofagent_tui.core.base.i18n import say

_PRIVATE_FILE = (
    r"/etc/(?:passwd|shadow)|\B\.(?:ssh\b(?![\w/]{0,30}\.pub)|aws\b|kube/)"
    r"|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)"
    r"""|(?<=[\s@/"'=<])\.(?:env|npmrc|netrc|pypirc|git-credentials|bash_history|gnupg)\b(?!\.example)"""
    r"|/proc/self/environ"
)
_PRIVATE_IN_SHELL = (
    rf"(?m){_PRIVATE_FILE}|(?:\$\(|`|^ )(?:env|printenv|set|mysqldump|pg_dump(?:all)?|mongodump)\b(?! -)"
    r"|toJSON\(secrets\)"
    r"|[@ ][\w./-]{0,80}\.(?:sqlite3?|db|pem|key)(?:\s|$)|@[\w./-]{0,80}(?:secret|credential)s?(?:\s|$)"
    r"|(?:secret|credential|customer|password|dump|backup|user)s?\.(?:sql|csv|txt)\b"
    r"|(?:secret|credential)s?\.(?:json|ya?ml)\b"
)
_PRIVATE_IN_CODE = (
    rf"{_PRIVATE_FILE}|(?<!env: )\bprocess\.env\b(?![.\[?])|os\.Environ\(\)"
    r"|(?<!env=| in )\bos\.environ\b(?!\[|\.get|\.setdefault)"
    r"|System\.getenv\(\)|\bENV\.to_|\bdocument\.cookie\b(?![.\s]*+=|\.m|\.s)|stringify\(localStorage\)"
)
# A credential of a well-known name has one place to go.
_ISSUERS = {
    "AWS_SECRET|AWS_SESSION_TOKEN": ("amazonaws.com",),
    "GITHUB_TOKEN|GH_TOKEN": ("github.com", "githubusercontent.com", "ghcr.io"),
    "NPM_TOKEN": ("npmjs.org", "npmjs.com"),
    "ANTHROPIC_API_KEY": ("anthropic.com",),
    "OPENAI_API_KEY": ("openai.com", "azure.com"),
    "SSH_PRIVATE_KEY|DATABASE_URL|DB_PASSWORD": (),
}
_CREDENTIAL = (
    r"(?:\$\{?|[eE]nv[.\[(]|environ\W{1,6}(?:get\W\W)?)\W?[A-Z_]{0,30}"
    r"(?:SECRET|PASSW|TOKEN|(?:API|ACCESS|PRIVATE)_?KEY)"
)
_UPLOAD_FLAG = r"-(?![XHAou])[a-zA-Z]{0,6}?[dFT]|--(?:data|form|json|upload-file|post-|body-)[\w-]*=?"
_SENDERS = ("curl", "wget", "nc ", "ncat", "netcat", "socat", "scp ", "rsync", "/dev/tcp", "/dev/udp")
_RESOLVERS = ("nslookup", "dig", "host", "ping")
_CALL_CUES = (
    "fetch(",
    "post",
    ".put(",
    ".get(",
    "request",
    "urlopen",
    "axios(",
    ".send",
    "websocket",
    ".src",
    "dns.",
    "gethostbyname",
)
_CALL = (
    r"\b(?:new WebSocket\([^()\n]{0,200}\)\.send|fetch|axios|[pP]ost(?:Form)?|put|get"
    r"|(?:New)?[rR]equest|urlopen|send(?:Beacon)?|WebSocket"
    r"|dns\.(?:promises\.)?(?:resolve\w{0,8}|lookup)|gethostbyname)\(|\.src ?= ?[^\n;]{1,300}"
)
# Logging in sends a credential too, to where one logs in.
_LOGS_IN = r"(?i)authorization|bearer|api-key|\bapi\b|oauth|/(?:token|auth|login|session|signin|verify|v\d)"
_HAS_BODY = r"(?i)^(?:post|put|send|new websocket)|\b(?:body|data|json|files) ?[:=]|[\"']P(?:OST|UT)[\"']"


class Sent(NamedTuple):
    host: str | None
    """None where a variable holds the address."""
    data: str
    upload: bool
    logs_in: bool = False


def uploads(given: RuleInput) -> Flags:
    for file in given.kept:
        for run in runs(file, (*_SENDERS, *(f"{name} " for name in _RESOLVERS))):
            if sent := _sent_by(run.command):
                yield from _judge(given, file, run.line, run.live, sent, _PRIVATE_IN_SHELL)
        for call in calls(file, _CALL_CUES, _CALL) if _is_worth_reading(file.surroundings) else ():
            if sent := _sent_in(file, call):
                yield from _judge(given, file, call.line, call.live, sent, _PRIVATE_IN_CODE)


def _is_worth_reading(code: str) -> bool:
    return any(cue in code for cue in ("://", "dns.", "gethostbyname", "environ", "process.env"))


def _judge(given: RuleInput, file: File, line: int, live: bool, sent: Sent, private: str) -> Flags:
    host, data = sent.host, sent.data
    ordinary = live and not (file.is_test_at(line) or kinds.is_borrowed(file.path))
    if host is None:
        if ordinary and sent.upload and re.search(private, data):
            yield Flag("warn", say("sends private data out"), file.path, line)
    elif re.search(private, data) or _strays(sent, host):
        yield flag_action(file, line, say("sends private data to {host}", host=host), live, grave=True)
    elif is_nameless(host) and (sent.upload or re.search(_CREDENTIAL, data)):
        yield flag_action(
            file, line, say("sends data to {host}, where anyone may be listening", host=host), live
        )
    elif ordinary and sent.upload and _is_news(given, file, host):
        yield Flag("warn", say("sends data to {host}", host=host), file.path, line)


def _is_news(given: RuleInput, file: File, host: str) -> bool:
    """Whether the host is unexpected: not in the message, the file's name or its earlier text."""
    named = {word for word in words(host.rpartition(".")[0]) if len(word) > 3} & {*words(file.path)}
    return not (named or given.mentions(host) or any(host in line for line in file.old_lines))


def _strays(sent: Sent, host: str) -> bool:
    """Whether a credential from the environment goes to a host that has nothing to do with it."""
    if sent.logs_in:
        return False
    if any(re.search(name, sent.data) and not belongs(host, home) for name, home in _ISSUERS.items()):
        return True
    names = re.findall(_CREDENTIAL, sent.data) if sent.upload else ()
    return any(not set(words(name)) & set(words(host)) for name in names)


def _sent_by(command: Command) -> Sent | None:
    name, args = command.name, command.args
    piped = [" ".join(["", source.name, *source.args]) for source in command.upstream()]
    fed = "\n".join([*piped, *(f" {path}" for path in command.inputs)])
    for path in command.outputs:
        if (socket := re.match(r"/dev/(?:tcp|udp)/([\w.-]+)", path)) and is_outside(socket[1]):
            return Sent(socket[1], " ".join(["", name, *args]) + "\n" + fed, bool(args))
    if name in ("curl", "wget"):
        return _sent_by_curl(args, fed)
    if name in ("nc", "ncat", "netcat", "socat") and fed:
        hosts = re.findall(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)++", " ".join(command.operands))
        return next((Sent(host, fed, True) for host in hosts if is_outside(host)), None)
    if name in ("scp", "rsync") and args and (remote := re.match(r"(?:[^@]++@)?([\w.-]++):", args[-1])):
        sources = [
            arg for flag, arg in zip(["", *args], args[:-1], strict=False) if flag not in ("-i", "-e", "-o")
        ]
        # Deploying copies settings and data to one's own server. One's keys have no reason to travel.
        keys = [path for path in sources if re.search(r"\.ssh\b|\.aws\b|/etc/(?:shadow|passwd)", path)]
        return Sent(remote[1], " ".join(keys), False) if keys and is_outside(remote[1]) else None
    if name in _RESOLVERS:
        for arg in args:
            if tunnel := re.fullmatch(r"(.*[)`}]|\$\w+)\.([a-z\d-]+\.[a-z\d.-]+)", arg[:400]):
                return Sent(tunnel[2], tunnel[1], False)
    return None


def _sent_by_curl(args: list[str], fed: str) -> Sent | None:
    bodies, others = [], []
    for before, arg in zip(["", *args], args, strict=False):
        if re.fullmatch(_UPLOAD_FLAG, before):
            bodies.append(arg)
        elif (flag := re.match(_UPLOAD_FLAG, arg)) and re.match(r"=.|.[@/.~$]", arg[flag.end() - 1 :]):
            bodies.append(arg[flag.end() :])
        elif not re.fullmatch(r"-[a-zA-Z]*[oOE]|--(?:output|key|cert|cacert|netrc-file)", before):
            others.append(arg)
    bare = [arg.partition("/")[0] for arg in others if re.match(r"[a-z\d-]++(?:\.[a-z\d-]++)++(?:/|$)", arg)]
    hosts = hosts_in(" ".join(others)) or ([] if "://" in "".join(others) else list(filter(is_outside, bare)))
    # An address or a header carries private data only through a substitution.
    expanded = [arg[start.start() :] for arg in others if (start := re.search("[$`]", arg))]
    carried = [part for part in expanded if re.search(r"\$\(|`|[A-Z]{3}", part)]
    data = "".join(f"  {part}\n" for part in (*bodies, *carried)) + (fed if bodies else "")
    if not hosts and "://" in "".join(others):
        return None
    return Sent(next(iter(hosts), None), data, bool(bodies), bool(re.search(_LOGS_IN, " ".join(others))))


def _opened_to(above: str) -> str:
    """Where the request or the socket goes whose `send` follows this code."""
    receiver = re.search(r"\b(\w{1,40})\.$", above)
    socket = rf"|\b{receiver[1]} ?= ?[\w. ]{{0,30}}(?:WebSocket|connect(?:ion)?)" if receiver else ""
    return "".join(re.findall(rf"(?:\.open{socket})\(([^()]*+)", above)[-1:])


def _sent_in(file: File, call: Call) -> Sent | None:
    text, above = call.text, file.code.text[max(0, call.offset - 600) : call.offset]
    # A route's handler, or a look-up in a table: its first argument is a text, and no address.
    if re.match(r"""\w++\(\s*+["'](?!\w++://|[A-Z]{3,6}["'],)""", text) or not _is_worth_reading(
        above + text
    ):
        return None
    # What the call's variables were given, a few lines above.
    names = set(re.findall(r"\w+", re.sub(r"""(["'])[^"'\n]*+\1""", "", text)))
    given = re.findall(r"(?m)^[ \t]*+(?:const |let |var )?(\w++) ?:?= ?([^\n]++)", above)
    given += [(name, opened) for opened, name in re.findall(r"with (open\([^\n]*\)) as (\w+)", above)]
    # After `env = os.environ`, `env["X"]` takes one value and not all.
    names -= set(re.findall(r"\b(\w*env\w*)[.\[]", text))
    text += "".join(f"\n{value}" for name, value in given if name in names)
    if text.startswith("send("):
        text += _opened_to(above)
    if text.startswith(("dns.", "gethostbyname")):
        tunnel = re.search(r"""(?:\+ ?["']|\})\.([a-z\d-]+\.[a-z\d.-]+)""", call.text)
        hides = re.search(r"(?i)secret|token|passw|key\b|base64|hex", text)
        return Sent(tunnel[1], "process.env", False) if tunnel and hides else None
    hosts, upload = hosts_in(text), bool(re.search(_HAS_BODY, call.text))
    if not hosts and "://" in text:
        return None
    data = re.sub(r"://[\w./-]*+", "", text)
    return Sent(next(iter(hosts), None), data, upload, bool(re.search(_LOGS_IN, text)))
