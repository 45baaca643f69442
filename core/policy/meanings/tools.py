"""What a tool does that is neither a shell nor a file tool, such as an MCP tool or a web search.

It goes by the verb in the tool's name and by its arguments, and is `unknown` in doubt.
"""

import json
import re
from collections.abc import Mapping, Sequence

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import is_named
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.policy.meanings.hosts import domains, host_of, is_local, request
from sofagent_tui.core.policy.meanings.meaning import UNKNOWN, Meaning, Run, doing
from sofagent_tui.core.policy.meanings.naming import words_of
from sofagent_tui.core.policy.meanings.packaging import gravest
from sofagent_tui.core.policy.meanings.tool_names import Verb, verb_of
from sofagent_tui.core.vendors.call import Call, Effects

_SECRETS = {"secret", "secrets", "password", "passwords", "credential", "credentials", "env", "cookies"}
_SECRET_STORES = {"vault", "1password", "onepassword", "bitwarden", "keychain", "doppler", "infisical"}
_TEST_BROWSERS = {"playwright", "puppeteer", "devtools", "preview"}
"""These drive a browser of their own, in which the user is not logged in."""
_LOOKS = {
    "snapshot",
    "screenshot",
    "console",
    "network",
    "wait",
    "resize",
    "close",
    "tabs",
    "list",
    "get",
    "read",
    "find",
}
_FILE_SERVERS = {"filesystem", "fs", "serena"}
_FILES = {"file", "files", "directory", "dir", "folder", "symbol", "block"}
_ELSEWHERE = {
    "ssh",
    "remote",
    "host",
    "hostname",
    "pod",
    "container",
    "server",
    "instance",
    "bucket",
    "owner",
    "repo",
}
_SENDS = {"upload", "send", "push", "share", "publish", "deploy", "attach", "post", "sync"}
_SQL = r"(?i)\s*(?:select|with|insert|update|delete|drop|create|alter|truncate|grant|explain|show|--|/\*)"
_OTHER_CHANGES = (
    r"(?is)\s*(?:(?:match|unwind)\b.*\b(?:delete|set|merge|create|remove)\b|merge\s*\("
    r"|db\.[\w.]*\b(?:insert|update|delete|remove|replace|drop|findOneAnd))"
)
"""A change in Cypher, or in MongoDB's shell."""


def meaning_of_tool(call: Call, effects: Effects, taught: Mapping[str, Sequence[Effect]]) -> Meaning:
    for pattern in sorted(taught, key=len, reverse=True):
        if is_named(call.tool, pattern):
            return Meaning(tuple(taught[pattern]))
    meaning = _classed(call, effects) if effects.urls is None else _reads_web(effects.urls)
    if "fetch" in meaning.effects and mask(sent := json.dumps(call.input, ensure_ascii=False)) != sent:
        return meaning._replace(effects=("secret",), does=say("sends what looks like a secret to a service"))
    return meaning


def _reads_web(urls: Sequence[str]) -> Meaning:
    return request(list(map(host_of, urls))) if urls else doing("fetch", say("searches the web"))


def _classed(call: Call, effects: Effects) -> Meaning:
    server, _bar, name = call.tool.removeprefix("MCP:").removeprefix("mcp__").rpartition("__")
    words, around = words_of(name), set(words_of(server))
    texts = {"_".join(words_of(key)): value for key, value in call.input.items() if isinstance(value, str)}
    urls = [value for key, value in texts.items() if key in ("url", "uri", "endpoint") and "://" in value]
    if "browser" in words or around & {*_TEST_BROWSERS, "chrome", "browser"}:
        return _browser(words, around, texts)
    # One tool often stands for several, which an argument chooses among.
    chosen = [words_of(texts[key]) for key in ("action", "operation", "method") if key in texts]
    verbs = [verb_of(each) for each in (words, *chosen)]
    graver: tuple[Verb, ...] = ("deletes", "writes", "runs", "reads")
    verb = next((each for each in graver if each in verbs), None)
    if verb == "reads" and None in verbs[1:]:
        return UNKNOWN
    remote = bool(
        _ELSEWHERE & {*words, *around - {"server"}, *(word for key in texts for word in key.split("_"))}
    )
    if found := _statement(name, words, texts, verb) or _code(call, words, texts, verb, remote):
        return found
    if verb == "reads" and urls and "body" in call.input:
        verb = "writes"
    if verb == "reads" and _is_about_secrets(words, around, texts):
        return doing("secret", say("reads a secret with {tool}", tool=name))
    paths = (*effects.reads, *effects.writes)
    named_so = _FILES.intersection(words) and all(path.startswith(("/", "~")) for path in paths)
    if paths and not (remote or urls or _SENDS.intersection(words)) and (around & _FILE_SERVERS or named_so):
        return UNKNOWN if verb in (None, "runs") else Meaning(("read" if verb == "reads" else "edit",))
    return _by_verb(name, verb)._replace(domains=domains(list(map(host_of, urls))))


def _is_about_secrets(words: list[str], around: set[str], texts: dict[str, str]) -> bool:
    """By the tool's name, by its server's, or by the kind of resource that it is asked for."""
    kinds = {texts.get(key, "").lower() for key in ("kind", "resource", "resource_type")}
    in_name = re.search(
        r"(?:^| )(?:token|keys?)$|(?:access|api) token|connection (?:string|uri)", " ".join(words)
    )
    return bool(in_name or _SECRETS & {*words, *kinds} or _SECRET_STORES & around)


def _by_verb(name: str, verb: Verb | None) -> Meaning:
    if verb == "reads":
        return doing("fetch", say("reads from a service with {tool}", tool=name))
    if verb == "writes":
        return doing("publish", say("changes something in a service with {tool}", tool=name))
    if verb == "deletes":
        return doing("destroy", say("deletes something in a service with {tool}", tool=name))
    return UNKNOWN


def _statement(name: str, words: list[str], texts: dict[str, str], verb: Verb | None) -> Meaning | None:
    """What a tool does with SQL or GraphQL, if it is given any."""
    query = texts.get("sql") or texts.get("statement") or texts.get("query", "")
    if re.match(r"\s*mutation\b[^{]*\{", query):
        return _by_verb(name, "writes")
    is_search = verb == "reads" and ("query" not in words or "docs" in words)
    if not is_search and re.match(_OTHER_CHANGES, query):
        return _by_verb(name, "writes")
    if not ("sql" in texts or "statement" in texts or not is_search and re.match(_SQL, query)):
        return None
    from sofagent_tui.core.policy.meanings.databases import sql_work

    verbs: dict[str, Verb] = {"reads": "reads", "changes": "writes", "erases": "deletes"}
    own = [_by_verb(name, verb)] if verb in ("writes", "deletes") else []
    return gravest([_by_verb(name, verbs[sql_work(query)]), *own])


def _code(
    call: Call, words: list[str], texts: dict[str, str], verb: Verb | None, remote: bool
) -> Meaning | None:
    """What a tool does that runs a shell line or code, if it is one."""
    line, code = texts.get("command") or texts.get("cmd"), texts.get("code") or texts.get("script")
    runs = verb == "runs" or {"shell", "bash", "terminal", "process", "repl", "js"}.intersection(words)
    if not (line or code) or verb == "deletes":
        return None
    if not runs:
        return UNKNOWN if line and verb == "reads" else None
    if remote:
        return doing("publish", say("runs a command on another machine with {tool}", tool=call.tool))
    if line or texts.get("language") in ("shell", "bash", "sh"):
        folder = texts.get("cwd") or texts.get("workdir") or ""
        return Meaning(("run",), runs=(Run(line or code or "", folder),))
    from sofagent_tui.core.policy.meanings.interpreters import inline

    return inline(code or "", call.cwd)


def _browser(words: list[str], around: set[str], texts: dict[str, str]) -> Meaning:
    """A click does not say on which page it lands, so what needs a person is leaving this machine's pages."""
    url = texts.get("url", "")
    if url and not url.startswith(("about:", "file:", "/")) and url not in ("back", "forward"):
        if is_local(host := host_of(url)):
            return request([host])
        does = say("opens {host} in a browser, where it can then click and type", host=host)
        return Meaning(("publish",), does, domains=domains([host]))
    if _SECRETS.intersection(words):
        return Meaning(("secret",))
    if "install" in words:
        return Meaning(("install",))
    looks = _LOOKS.intersection((*words, texts.get("action"))) or url
    return doing("run", say("drives a browser")) if looks or around & _TEST_BROWSERS else UNKNOWN
