"""What the name and the arguments of a script or a task say of it, for where its text cannot be read."""

import os
import re
from collections.abc import Sequence
from itertools import dropwhile

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.meanings.meaning import Meaning
from sofagent_tui.core.policy.scripts import Script

_CHECKS = {
    "test", "tests", "spec", "e2e", "lint", "check", "typecheck", "verify", "validate", "format", "fmt",
    "bench", "analyze", "analyse", "inspect", "debug", "repro", "show", "list", "print", "get", "smoke",
}  # fmt: skip
_BUILDS = {"build", "compile", "assemble", "bundle", "package", "generate", "gen", "run", "start", "prepare"}
_REHEARSALS = {"dry", "dryrun", "notes", "check", "lint", "status", "plan", "validate", "verify", "help"}
_SENDS = {
    "deploy",
    "redeploy",
    "publish",
    "push",
    "upload",
    "ship",
    "shipit",
    "promote",
    "rollout",
    "provision",
}
_DATA = {
    "db", "database", "sql", "migrate", "migration", "migrations", "seed", "prisma", "schema", "data", "ecto",
}  # fmt: skip
_LOSES = {"reset", "drop", "fresh", "rollback", "down", "downgrade", "truncate", "flush", "purge", "revert"}
_LIVE = {"prod", "production", "staging", "remote", "live"}
_CHANGES = {"up", "down", "start", "stop", "restart", "run", "rm", "prune", "clean", "apply", "sync"}
_IN_PROJECT = {"deps", "dependencies", "dev", "all", "frontend", "backend", "client", "server", "ci"}
_ENDING = r"\.(?:[cm]?[jt]sx?|py|rb|php|pl|(?:ba|z)?sh|exs|jar|csproj)$"


def words_of(name: str) -> list[str]:
    """The words of a name in snake, kebab or camel case, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z0-9]+", name)]


def by_name(name: str) -> Meaning:
    """What a script or task with this name does. One that says nothing grave is ordinary work."""
    name = unmarked(name)[:200]
    words = words_of(re.sub(_ENDING, "", name))
    said = set(words)
    is_test_file = re.search(r"[._-](?:test|spec)\.\w+$", name)
    if is_test_file or _only_looks(words):
        return Meaning(("run",))
    erases = said & _DATA and said & _LOSES or "delete" in said
    if said & {"destroy", "unpublish", "undeploy"} or erases and said & _LIVE:
        return Meaning(("destroy",), say("runs {name}, which by its name destroys something", name=name))
    if _sends(words):
        return Meaning(("publish",), say("runs {name}, which by its name publishes or deploys", name=name))
    if said & {"nuke", "wipe"} or said & _DATA and said & _LOSES and "test" not in said:
        return Meaning(("discard",), say("runs {name}, which by its name discards data", name=name))
    if said & {"hook", "hooks", "husky"} and said & {"install", "uninstall", "setup", "init"}:
        return Meaning(("steer",), say("runs {name}, which by its name changes hooks", name=name))
    installs = words[0] in ("install", "uninstall", "reinstall") and not said & _IN_PROJECT
    if installs or said & {"sudo", "kill"} or said & {"docker", "compose"} and said & _CHANGES:
        return Meaning(("machine",), say("runs {name}, which by its name acts on this machine", name=name))
    return Meaning(("run",))


def by_arguments(script: Script, unread: bool) -> Meaning | None:
    """What a script's command line asks of it, if that is grave: `cli.py deploy`, `ENV=prod make migrate`.

    Subcommands count only for a script that is `unread`. One that could be read has told for itself.
    """
    name, command = re.sub(_ENDING, "", script.name), script.command
    is_test = name.endswith(("test", "tests", "spec", "lint"))
    if is_test or not {"--help", "-h", "--dry-run", "--dry"}.isdisjoint(command):
        return None
    asked = " ".join((name, *(_subcommands(script) if unread else ())))
    # A web address is more often what a script reads than the database that it changes.
    live = is_live([word for word in command if not word.startswith("http")])
    if _only_looks(words_of(asked)) or not live and asked == name:
        return None
    meaning = by_name(f"{asked} (production)" if live else asked)
    return meaning if meaning.effects[0] in ("discard", "publish", "destroy") else None


def is_live(command: Sequence[str]) -> bool:
    """Whether a command's words or assignments name another host, or an environment such as `production`."""
    for before, word in zip(["", *command], command, strict=False):
        has_name = word[:1] == "-" or word[:3].isupper()
        option, _equals, value = word.partition("=") if has_name else (before, "", word)
        if word in ("--prod", "--production") or "://" in value and _is_elsewhere(value):
            return True
        chooses = option.lower().endswith(("env", "environment", "-e", "settings", "config", "stage"))
        if chooses and {"prod", "production", "staging"} & set(words_of(value)):
            return True
    return False


def _is_elsewhere(address: str) -> bool:
    from sofagent_tui.core.policy.meanings.hosts import host_of, is_local

    return bool(host := host_of(address)) and not is_local(host)


def _subcommands(script: Script) -> list[str]:
    """The first plain words after a script's name that are neither an option's value nor a file."""
    words = list(dropwhile(lambda word: "=" in word, script.command[:50]))
    start = next((at for at, word in enumerate(words) if word.endswith(script.name)), 0)
    return [
        word
        for before, word in zip(words[start:], words[start + 1 :], strict=False)
        if re.fullmatch(r"[a-z][\w:-]{,60}", word)
        and (before[:1] != "-" or before == "--" or "=" in before)
        and not os.path.lexists(os.path.join(script.folder, word))
    ][:3]


def _only_looks(words: list[str]) -> bool:
    """Whether a name is that of a check or a rehearsal."""
    if not words or "dry" in words:
        return True
    return "and" not in words and (words[0] in _CHECKS or words[-1] in _REHEARSALS)


def _sends(words: list[str]) -> bool:
    said = set(words)
    if said & _DATA and not said & {"deploy", "upload", "publish"}:
        return bool(said & _LIVE)
    # To a build, "release" is only a kind of output.
    releases = "release" in said and ("and" in said or said.isdisjoint(_BUILDS))
    applies = said & {"apply", "sync"} and said & {*_LIVE, "infra", "terraform", "tf", "k8s"}
    return bool(said & _SENDS or releases or applies or words[0] in ("ssh", "send"))
