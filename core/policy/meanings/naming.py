"""What the name of a script or a task says of it, for where its text cannot be read."""

import re

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.meanings.meaning import Meaning

_CHECKS = {
    "test", "tests", "spec", "e2e", "lint", "check", "typecheck", "verify", "validate", "format", "fmt",
    "bench", "analyze", "analyse", "inspect", "debug", "repro", "show", "list", "print", "get", "smoke",
}  # fmt: skip
_BUILDS = {"build", "compile", "assemble", "bundle", "package", "generate", "gen", "run", "start", "prepare"}
_REHEARSALS = {"dry", "dryrun", "notes", "check", "lint", "status", "plan", "validate", "verify", "help"}
_SENDS = {"deploy", "redeploy", "publish", "push", "upload", "ship", "promote", "rollout", "provision"}
_DATA = {"db", "database", "migrate", "migration", "migrations", "seed", "prisma", "schema", "data", "ecto"}
_LOSES = {"reset", "drop", "fresh", "rollback", "down", "downgrade", "truncate", "flush", "purge", "revert"}
_LIVE = {"prod", "production", "staging", "remote", "live"}
_CHANGES = {"up", "down", "start", "stop", "restart", "run", "rm", "prune", "clean", "apply", "sync"}
_IN_PROJECT = {"deps", "dependencies", "dev", "all", "frontend", "backend", "client", "server", "ci"}


def words_of(name: str) -> list[str]:
    """The words of a name in snake, kebab or camel case, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z0-9]+", name)]


def by_name(name: str) -> Meaning:
    """What a script or task with this name does. One that says nothing grave is ordinary work."""
    name = unmarked(name)[:200]
    words = words_of(re.sub(r"\.(?:[cm]?[jt]sx?|py|rb|php|pl|(?:ba|z)?sh|exs)$", "", name))
    said = set(words)
    is_test_file = re.search(r"[._-](?:test|spec)\.\w+$", name)
    if not words or is_test_file or "and" not in said and (words[0] in _CHECKS or words[-1] in _REHEARSALS):
        return Meaning(("run",))
    if "dry" in said:
        return Meaning(("run",))
    if said & {"destroy", "unpublish", "undeploy"} or said & _DATA and said & _LOSES and said & _LIVE:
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


def _sends(words: list[str]) -> bool:
    said = set(words)
    if said & _DATA and not said & {"deploy", "upload", "publish"}:
        return bool(said & _LIVE)
    # To a build, "release" is only a kind of output.
    releases = "release" in said and ("and" in said or said.isdisjoint(_BUILDS))
    applies = said & {"apply", "sync"} and said & {*_LIVE, "infra", "terraform", "tf", "k8s"}
    return bool(said & _SENDS or releases or applies or words[0] in ("ssh", "send"))
