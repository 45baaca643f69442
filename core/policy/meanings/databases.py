"""Database clients. What counts is where the server is, and whether the statements change its data."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.hosts import domains, host_of, is_local
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Run,
    Subcommands,
    doing,
    listed,
)
from sofagent_tui.core.policy.options import Arguments, each_as

Work = Literal["reads", "changes", "erases"]
_SQL_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*(?!!).*?(?:\*/|\Z)""", re.DOTALL)
_SQL_ERASES = re.compile(r"\b(?:drop|truncate|delete)\b")
_SQL_CHANGES = re.compile(
    r"\b(?:insert|update|merge|alter|create|grant|revoke|into|setval|nextval|set_config|writefile|load_extension"
    r"|pg_terminate_backend|pg_cancel_backend|pg_reload_conf|lo_export|dblink\w*)\b|\\(?:!|i|ir|o|w|copy|gexec)(?!\w)"
)
_SQL_READS = re.compile(
    r"[\s(]*(?:$|(?:select|with|show|explain|describe|desc|values|table|from|summarize|use|begin|commit|rollback"
    r"|set(?! +(?:global|persist|password)))\b|pragma[^=]*$|\\(?:[dlxtazc]|pset|timing|echo|sf|G)"
    r"|\.(?:tables|schema|fullschema|indexes|indices|databases|dbinfo|dump|mode|headers?|width|timeout|timer|print"
    r"|separator|nullvalue|quit|exit|show)\b)"
)
_REDIS_READS = """
    ping echo info dbsize time get mget strlen getrange exists type ttl pttl keys scan randomkey hget hmget
    hgetall hkeys hvals hlen hexists hscan lrange llen lindex smembers scard sismember sscan zrange zrevrange
    zrangebyscore zcard zcount zscore zrank zscan xlen xrange xrevrange xinfo xpending xread object monitor
    subscribe psubscribe pubsub select role lastsave json.get config:get client:list memory:usage memory:stats
    slowlog:get cluster:info cluster:nodes
"""
_MONGO_READS = """
    find findOne count countDocuments estimatedDocumentCount distinct aggregate explain limit skip sort
    project toArray pretty forEach map stats version serverStatus status getCollection getCollectionNames
    getSiblingDB getIndexes getName print printjson log stringify ObjectId ISODate Date keys
"""


def sql_work(text: str) -> Work:
    """What some SQL does. Text that is missing or computed may change anything."""
    bare = _SQL_QUOTED.sub(" ", text).lower()
    if _SQL_ERASES.search(bare):
        return "erases"
    statements = re.split(r";|\n(?=[ \t]*[.\\])", re.sub(r"(?m)^([ \t]*[.\\].*)$", r"\1;", bare))
    reads = text.strip() and is_known(bare) and all(map(_SQL_READS.match, statements))
    return "reads" if reads and not _SQL_CHANGES.search(bare) else "changes"


def _on_server(hosts: Sequence[str], work: Work, password: bool = False) -> Meaning:
    """With no host, a client goes to this machine."""
    remote = domains([host for host in hosts if host and not is_local(host) and not host.startswith("/")])
    host = listed(remote or ["localhost"])
    if work == "reads":
        meaning = doing("fetch" if remote else "run", say("queries the database on {host}", host=host))
    elif work == "changes":
        meaning = doing(
            "publish" if remote else "machine", say("may change the database on {host}", host=host)
        )
    else:
        meaning = doing(
            "destroy" if remote else "discard", say("deletes data from the database on {host}", host=host)
        )
    return (meaning.plus("secret") if remote and password else meaning)._replace(domains=remote)


def _hosts_in(addresses: Sequence[str]) -> list[str]:
    """The hosts of connection strings. One that is computed, or that names a service, may lead anywhere."""
    hosts = [host for each in addresses for host in re.findall(r"\bhost(?:addr)?=([^\s&]+)", each)]
    hosts += [host_of(each) for each in addresses if "://" in each]
    return hosts + [
        "…" for each in addresses if "://" not in each and (not is_known(each) or "service=" in each)
    ]


def _has_password(words: Sequence[str]) -> bool:
    return any(re.search(r"://[^/@:]*:[^/@]+@|password=", word) for word in words)


def _postgres(work: Work | None) -> Callable[[Invocation], Meaning]:
    """The row of one of PostgreSQL's clients. With no `work`, its statements decide."""

    def meaning(invocation: Invocation) -> Meaning:
        own = "" if work else "-cvPRLo= --command= --set="
        arguments = Arguments(
            invocation.words, f"* -hpUdfF= --host= --port= --username= --dbname= --file= {own}"
        )
        hosts = [
            *arguments.values("-h", "--host"),
            invocation.variable("PGHOST") or os.environ.get("PGHOST", ""),
        ]
        hosts += _hosts_in([*arguments.values("-d", "--dbname"), *arguments.operands[:1]])
        text = ";\n".join(arguments.values("-c", "--command")) or invocation.fed
        found = work or ("changes" if arguments.has("-f", "--file") else sql_work(text))
        if not work and arguments.has("-l", "--list"):
            found = "reads"
        outputs = arguments.values("-f", "--file") if work == "reads" else arguments.values("-o", "-L")
        password = bool(invocation.variable("PGPASSWORD")) or _has_password(invocation.words)
        return _on_server(hosts, found, password)._replace(paths=tuple(each_as("write", outputs)))

    return meaning


def _mysql(invocation: Invocation) -> Meaning:
    # The password is joined to its `-p`, and its letters are no options.
    words = [word for word in invocation.words if not word.startswith("-p")]
    arguments = Arguments(words, "* -hPuDeSq= --host= --port= --user= --database= --execute= --query=")
    hosts = [*arguments.values("-h", "--host"), invocation.variable("MYSQL_HOST")]
    hosts += ["…"] if arguments.has("--login-path", "--defaults-file", "--defaults-extra-file") else []
    if invocation.program.endswith(("dump", "show")):
        work: Work = "reads"
    elif invocation.program.endswith("admin"):
        reads = set(arguments.operands) <= {"ping", "status", "version", "processlist", "variables"}
        work = "reads" if reads else "erases" if "drop" in arguments.operands else "changes"
    else:
        work = sql_work(";".join(arguments.values("-e", "--execute", "-q", "--query")) or invocation.fed)
    password = (
        words != invocation.words or arguments.has("--password") or bool(invocation.variable("MYSQL_PWD"))
    )
    return _on_server(hosts, work, password)


def _redis(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -hpanusri= --user= --pass= --pattern=", until_operand=True)
    commands = (
        [arguments.operands]
        if arguments.operands
        else list(map(str.split, invocation.fed.strip().splitlines()))
    )
    names = [{"".join(words[:1]).lower(), ":".join(words[:2]).lower()} for words in commands]
    looks = commands or arguments.has("--scan", "--stat", "--bigkeys", "--latency")
    if any(each & {"flushall", "flushdb", "del", "unlink"} for each in names):
        work: Work = "erases"
    else:
        work = (
            "reads" if looks and all(each.intersection(_REDIS_READS.split()) for each in names) else "changes"
        )
    hosts = [*arguments.values("-h"), *_hosts_in(arguments.values("-u"))]
    return _on_server(hosts, work, arguments.has("-a", "--pass") or _has_password(invocation.words))


def _mongo(invocation: Invocation) -> Meaning:
    arguments = Arguments(
        invocation.words, "* -upfhd= --host= --port= --eval= --username= --password= --uri= --file="
    )
    code = "\n".join(arguments.values("--eval")) or invocation.fed
    called = set(re.findall(r"\b(\w+)\s*\(", code))
    scripted = arguments.has("-f", "--file") or any(word.endswith(".js") for word in arguments.operands)
    if arguments.has("--drop") or any(name.startswith(("drop", "delete", "remove")) for name in called):
        work: Work = "erases"
    elif invocation.program in ("mongodump", "mongoexport"):
        work = "reads"
    else:
        plain = code and is_known(code) and not scripted and not re.search(r"\$out|\$merge|\]\s*\(", code)
        work = "reads" if plain and called <= set(_MONGO_READS.split()) else "changes"
    addresses = [*arguments.operands[:1], *arguments.values("--uri")]
    hosts = [*map(host_of, arguments.values("-h", "--host")), *_hosts_in(addresses)]
    hosts += [host_of(each) for each in addresses if re.match(r"[\w.-]+(?::\d+|/\w+$)", each)]
    return _on_server(hosts, work, arguments.has("-p", "--password") or _has_password(invocation.words))


def _sqlite(invocation: Invocation) -> Meaning:
    """The database is a file, so where that lies decides what a change means."""
    operands: list[str] = []
    lines: list[str] = []
    words = iter(invocation.words)
    for word in words:
        if (
            word.lstrip("-") in ("cmd", "c", "s", "init", "separator", "nullvalue", "newline")
            and word[0] == "-"
        ):
            value = next(words, "")
            lines += {"cmd": [value], "c": [value], "s": [value], "init": [".read"]}.get(word.lstrip("-"), [])
        elif word[:1] != "-" or " " in word:
            operands.append(word)
    text = ";\n".join([*lines, *operands[1:]]) or invocation.fed
    commands = re.findall(r"(?m)^[ \t]*\.(?:shell|system) +(.+)", text)
    runs = tuple(Run(unmarked(line), invocation.folder) for line in commands)
    file = "".join(operands[:1]).removeprefix("file:")
    only_reads = (
        sql_work(text) == "reads" or "mode=ro" in file or {"-readonly", "--readonly"} & set(invocation.words)
    )
    if only_reads or file in ("", ":memory:"):
        return Meaning(("run",), runs=runs)
    return Meaning(("edit",), paths=(("write", file.partition("?")[0]),), runs=runs)


PROGRAMS: Programs = {
    "psql pgcli": _postgres(None),
    "pg_dump pg_dumpall pg_isready": _postgres("reads"),
    "createdb createuser pg_restore vacuumdb reindexdb pgbench": _postgres("changes"),
    "dropdb dropuser": _postgres("erases"),
    "mysql mariadb mycli mysqldump mariadb-dump mysqlshow mysqladmin mariadb-admin clickhouse-client": _mysql,
    "redis-cli valkey-cli": _redis,
    "mongosh mongo mongodump mongoexport mongorestore mongoimport": _mongo,
    "sqlite3 duckdb": _sqlite,
    "pg_config pg_lsclusters": "read",
    "pg_ctl pg_ctlcluster initdb postgres mysqld mongod redis-server valkey-server": Subcommands(
        {"status": "read", "": doing("machine", say("starts, stops or changes services"))}, "-Dlo="
    ),
}
