"""Programs that reach other machines: HTTP clients, ssh and its family, probes, tunnels and mail."""

from collections.abc import Callable

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings import http_clients
from sofagent_tui.core.policy.meanings.hosts import domains, host_of, is_local, is_remote_path, request
from sofagent_tui.core.policy.meanings.meaning import (
    UNKNOWN,
    Invocation,
    Meaning,
    Programs,
    Subcommands,
    doing,
    listed,
)
from sofagent_tui.core.policy.options import Arguments, each_as

SSH_OPTIONS = "* -BbcDEeFIiJLlmOoPpQRSWw="
_COPY_OPTIONS = {
    "scp": "* -cDFiJloPSX=",
    "rsync": "* -efBMT= --rsh= --exclude= --include= --filter= --exclude-from= --include-from= --files-from="
    " --chmod= --chown= --rsync-path= --port= --timeout= --bwlimit= --password-file=",
}
_LISTENS = doing("machine", say("listens on the network"))
_EXPOSES = doing("publish", say("opens this machine to others through a tunnel"))
_USES_KEYS = doing("secret", say("makes, loads or uses a key"))


def _ssh(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, SSH_OPTIONS, until_operand=True)
    if not arguments.operands or arguments.has("-G", "-V", "-Q"):
        return Meaning(("read",))
    host = domains([host_of(arguments.operands[0])])
    command = " ".join(Arguments(arguments.operands[1:], SSH_OPTIONS, until_operand=True).operands)
    if command:
        does = say(
            "runs `{command}` on {host}", command=listed([" ".join(command.split())]), host=listed(host)
        )
    else:
        does = say("logs in to {host}", host=listed(host))
    return Meaning(("publish",), does, domains=host)


def _copy(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, _COPY_OPTIONS[invocation.program])
    operands = arguments.operands
    # A computed word may be `host:path` too.
    remote = [word for word in operands if is_remote_path(word) or not is_known(word.partition("/")[0])]
    if not remote:
        return Meaning(("edit",))
    hosts = domains([host_of(word) for word in remote])
    deletes = any(name.startswith("--del") for name, _value in arguments.options) and not arguments.has(
        "-n", "--dry-run"
    )
    if operands[-1] not in remote:
        effect: Effect = "destroy" if arguments.has("--remove-source-files") else "publish"
        meaning = doing(effect, say("logs in to {host} and copies files from it", host=listed(hosts)))
    elif deletes:
        meaning = doing("destroy", say("copies files to {host} and deletes others there", host=listed(hosts)))
    else:
        meaning = doing("publish", say("copies files to {host}", host=listed(hosts)))
    return meaning._replace(domains=hosts)


def _login(invocation: Invocation) -> Meaning:
    hosts = domains([host_of(word) for word in Arguments(invocation.words, SSH_OPTIONS).operands[:1]])
    return Meaning(("publish",), say("logs in to {host}", host=listed(hosts)), domains=hosts)


def _probe(options: str) -> Callable[[Invocation], Meaning]:
    """The row of a program that only asks about the hosts in its operands."""

    def meaning(invocation: Invocation) -> Meaning:
        operands = Arguments(invocation.words, f"* {options}").operands
        names = [word for word in operands if word[:1] != "+" and not word.isdecimal() and not word.isupper()]
        return request([host_of(name) for name in names])

    return meaning


def _sender(options: str) -> Callable[[Invocation], Meaning]:
    """The row of a program that sends whatever it is given to its first operand."""

    def meaning(invocation: Invocation) -> Meaning:
        operands = Arguments(invocation.words, f"* {options}").operands
        urls = [word for word in invocation.words if "://" in word] or operands[:1]
        return request(list(map(host_of, urls)), "POST") if urls else UNKNOWN

    return meaning


def _netcat(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -wipsqxXGec= --exec= --sh-exec=")
    if arguments.has("-l", "--listen"):
        return _LISTENS
    if arguments.has("-e", "-c", "--exec", "--sh-exec", "-U", "-x"):
        return UNKNOWN
    return request(
        [host_of(word) for word in arguments.operands[:1]], "GET" if arguments.has("-z") else "POST"
    )


def _grpcurl(invocation: Invocation) -> Meaning:
    """Its last words are the address, and then `list`, `describe` or a method."""
    words = invocation.words
    at = next((n for n, word in enumerate(words) if word in ("list", "describe")), len(words) - 1)
    if at < 1:
        return UNKNOWN
    reads = words[at] in ("list", "describe")
    return request(
        [host_of(words[at - 1])], "GET" if reads else "POST", "authorization" in " ".join(words).lower()
    )


def _nmap(invocation: Invocation) -> Meaning:
    hosts = [host_of(word) for word in Arguments(invocation.words, "* -psTo=").operands]
    if hosts and all(map(is_local, hosts)):
        return request(hosts)
    return Meaning(("publish",), say("scans {host}", host=listed(hosts)), domains=domains(hosts))


def _openssl(invocation: Invocation) -> Meaning:
    verb, words = "".join(invocation.words[:1]), invocation.words
    after = dict(zip(words, words[1:], strict=False))
    if verb == "s_client":
        sends = invocation.fed.strip() and "-showcerts" not in words and "-servername" not in words
        return request([host_of(after.get("-connect", words[-1]))], "POST" if sends else "GET")
    if verb == "s_server":
        return _LISTENS
    return Meaning(
        ("run",), paths=tuple(each_as("write", [after[key] for key in ("-out", "-keyout") if key in after]))
    )


PROGRAMS: Programs = {
    "curl": http_clients.curl,
    "wget wget2": http_clients.wget,
    "http https xh xhs": http_clients.httpie,
    "grpcurl": _grpcurl,
    "ssh autossh": _ssh,
    "scp rsync": _copy,
    "sftp mosh ftp lftp ssh-copy-id": _login,
    "sshpass sshfs": doing("publish", say("logs in to another machine")),
    "ssh-add": Subcommands({"-l|-L": "read", "": _USES_KEYS}),
    "ssh-keygen": Subcommands({"-l|-F": "read", "": _USES_KEYS}, "-fCNPtbFR="),
    "ssh-agent": _USES_KEYS,
    "ssh-keyscan": _probe("-tpTf="),
    "ping ping6": _probe("-ciIsStwW="),
    "dig drill delv": _probe("-tpcb="),
    "nslookup host whois": _probe("-tW="),
    "traceroute traceroute6 tracepath mtr": _probe("-mpqwc="),
    "aria2c lynx w3m": _probe("-doxs="),
    "nc ncat netcat": _netcat,
    "telnet websocat wscat": _sender("-H="),
    "ab wrk hey oha siege": _sender("-ncdtzHm="),
    "nmap masscan": _nmap,
    "socat": doing("unknown", say("joins two sockets, files or programs")),
    "openssl": _openssl,
    "ngrok localtunnel bore": _EXPOSES,
    "cloudflared": Subcommands(
        {"version": "read", "tunnel list|info": "fetch", "tunnel delete": "destroy", "": _EXPOSES}
    ),
    "tailscale": Subcommands(
        {
            "status|ip|version|netcheck|whois|ping": "read",
            "serve|funnel status": "read",
            "serve|funnel": _EXPOSES,
            "ssh|file": "publish",
            "": doing("machine", say("changes the network settings")),
        }
    ),
    "mail mailx sendmail mutt msmtp swaks": doing("publish", say("sends mail")),
}
