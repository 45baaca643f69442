"""HTTP clients: where a request goes, with which method, and whether it carries credentials."""

import os
import re

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings.hosts import host_of, request
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    doing,
)
from sofagent_tui.core.policy.options import Arguments, each_as

CURL_OPTIONS = (
    "* -AbcCdDeEFHKmoPQrtTuUwxXyYz= --url= --request= --header= --data= --data-raw= --data-binary="
    " --data-ascii= --data-urlencode= --json= --form= --form-string= --upload-file= --output= --output-dir="
    " --dump-header= --user= --user-agent= --referer= --cookie= --cookie-jar= --config= --max-time="
    " --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize= --write-out="
    " --range= --proxy= --preproxy= --proxy-user= --noproxy= --socks4= --socks5= --socks5-hostname="
    " --resolve= --connect-to= --unix-socket= --abstract-unix-socket= --cacert= --capath= --cert= --key="
    " --pass= --netrc-file= --oauth2-bearer= --aws-sigv4= --limit-rate= --proto= --proto-redir= --interface="
    " --continue-at= --time-cond= --url-query= --trace= --trace-ascii= --stderr= --quote= --mail-rcpt="
    " --mail-from= --speed-limit= --speed-time= --variable="
)
_CURL_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json")
_CURL_UPLOADS = (
    "-F",
    "--form",
    "--form-string",
    "-T",
    "--upload-file",
    "-Q",
    "--quote",
    "--mail-rcpt",
    "--variable",
)
_CURL_LOGINS = (
    "-u", "--user", "-n", "--netrc", "--netrc-file", "--netrc-optional", "--oauth2-bearer", "--aws-sigv4",
    "-E", "--cert", "--key", "-b", "--cookie", "--negotiate",
)  # fmt: skip
_CURL_OUTPUTS = (
    "-o",
    "--output",
    "--output-dir",
    "-D",
    "--dump-header",
    "-c",
    "--cookie-jar",
    "--trace",
    "--trace-ascii",
    "--stderr",
)
_CURL_PROXIES = ("-x", "--proxy", "--preproxy", "--socks4", "--socks5", "--socks5-hostname")
_WGET_OPTIONS = (
    "* -OoaPiTtUwlARDeQ= --output-document= --output-file= --directory-prefix= --input-file= --timeout="
    " --tries= --user-agent= --header= --method= --post-data= --post-file= --body-data= --body-file= --user="
    " --password= --http-user= --http-password= --load-cookies= --execute= --config= --wait= --level="
    " --referer="
)
_HTTPIE_OPTIONS = (
    "* -aAops= --auth= --auth-type= --bearer= --output= --print= --style= --pretty= --timeout= --verify="
    " --cert= --cert-key= --session= --proxy= --raw= --max-redirects="
)
_CREDENTIAL = re.compile(r"authorization|cookie|token|api[-_]?key|secret|passw", re.IGNORECASE)
_CONFIGURED = doing("unknown", say("takes its request from a file"))


def curl(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, CURL_OPTIONS)
    if arguments.has("-K", "--config"):
        return _CONFIGURED
    if arguments.has("--unix-socket", "--abstract-unix-socket"):
        return doing("machine", say("talks to a service on this machine through its socket"))
    urls = [url for url in (*arguments.operands, *arguments.values("--url")) if not url.startswith("file:")]
    headers, data = arguments.values("-H", "--header"), arguments.values(*_CURL_DATA)
    sends_file = any(re.match(r"[^=]*@", each) for each in (*data, *arguments.values("--url-query")))
    sends_file = sends_file or any(header.startswith("@") for header in headers)
    sends = sends_file or arguments.has(*_CURL_UPLOADS) or data and not arguments.has("-G", "--get")
    hosts = [*map(host_of, (*urls, *arguments.values(*_CURL_PROXIES))), *_proxies(invocation)]
    hosts += [
        each.split(":")[2].lower()
        for each in arguments.values("--resolve", "--connect-to")
        if each.count(":") > 1
    ]
    meaning = request(
        hosts if urls else [],
        _method(arguments.values("-X", "--request"), bool(sends)),
        arguments.has(*_CURL_LOGINS) or _has_credentials(urls, headers),
    )
    kept_here = (*_CURL_OUTPUTS, "-w", "--write-out", "-m", "--max-time")
    meaning = _saving(meaning, arguments.values(*_CURL_OUTPUTS), arguments.has("-O", "--remote-name"), urls)
    return meaning._replace(contained=_sends_only_known(arguments, kept_here))


def wget(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, _WGET_OPTIONS)
    if arguments.has("-i", "--input-file", "--config"):
        return _CONFIGURED
    urls = arguments.operands
    sends = bool(arguments.abbreviates("--post-data", "--post-file", "--body-data", "--body-file"))
    logins = arguments.has("--user", "--password", "--http-user", "--http-password", "--load-cookies")
    meaning = request(
        [*map(host_of, urls), *_proxies(invocation)],
        _method(arguments.values("--method"), sends),
        logins or _has_credentials(urls, arguments.values("--header")),
    )
    outputs = ("-O", "--output-document", "-P", "--directory-prefix")
    by_name = not arguments.has(*outputs, "--spider")
    meaning = _saving(meaning, arguments.values(*outputs, "-o", "-a", "--output-file"), by_name, urls)
    if any(not each.startswith("robots") for each in arguments.values("-e", "--execute")):
        meaning = meaning.plus("unknown")
    return meaning._replace(contained=_sends_only_known(arguments, outputs))


def httpie(invocation: Invocation) -> Meaning:
    """HTTPie and xh: `http [METHOD] URL [ITEM…]`, where `:3000` is short for localhost."""
    arguments = Arguments(invocation.words, _HTTPIE_OPTIONS)
    operands = list(arguments.operands)
    methods = (
        [operands.pop(0)] if operands[1:] and operands[0].isalpha() and operands[0] != "localhost" else []
    )
    if not operands or arguments.has("--offline"):
        return Meaning(("read",))
    url, *items = operands
    # The first separator says what an item is: `==` a query and `:` a header, unless a file gives the value.
    separators = ["".join(re.findall(r"==@?|:=|:@?|=|@", item)[:1]) for item in items]
    sends = bool(invocation.fed) or arguments.has("--raw") or not set(separators) <= {"==", ":"}
    proxies = [host_of(each.partition(":")[2]) for each in arguments.values("--proxy")]
    meaning = request(
        [host_of(url) or "localhost", *proxies, *_proxies(invocation)],
        _method(methods, sends),
        arguments.has("-a", "--auth", "--bearer", "--cert", "--session") or _has_credentials([url], items),
    )
    return _saving(meaning, arguments.values("-o", "--output"), arguments.has("-d", "--download"), [url])


def _method(named: list[str], sends: bool) -> str:
    """The gravest of the named methods. A request with a body publishes, whatever its method is."""
    methods = [method.upper() for method in named]
    if "DELETE" in methods:
        return "DELETE"
    return "POST" if sends or not set(methods) <= {"GET", "HEAD", "OPTIONS"} else "GET"


def _has_credentials(urls: list[str], headers: list[str]) -> bool:
    names = [header.partition(":")[0] for header in headers]
    names += [
        name for url in urls for name in re.findall(r"[?&]([\w-]+)=", url) if "page" not in name.lower()
    ]
    return any(map(_CREDENTIAL.search, names)) or any(re.match(r"\w+://[^/@]+@", url) for url in urls)


def _proxies(invocation: Invocation) -> list[str]:
    named = (each.partition("=") for each in invocation.assigned)
    return [
        host_of(value)
        for name, _equals, value in named
        if value and name.lower() in ("http_proxy", "https_proxy", "all_proxy")
    ]


def _saving(meaning: Meaning, outputs: list[str], by_name: bool, urls: list[str]) -> Meaning:
    """Adds the files that a download writes. With `by_name`, it names them after their URLs."""
    if by_name:
        outputs = [*outputs, *(os.path.basename(url.partition("?")[0]) or "index.html" for url in urls)]
    return meaning._replace(paths=tuple(each_as("write", [each for each in outputs if each != "-"])))


def _sends_only_known(arguments: Arguments, kept_here: tuple[str, ...]) -> bool:
    sent = [
        *arguments.operands,
        *(name + value for name, value in arguments.options if name not in kept_here),
    ]
    return all(map(is_known, sent))
