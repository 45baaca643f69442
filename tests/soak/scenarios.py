"""Each writing command, with a machine on which it has something to change."""

import json
from collections.abc import Callable
from typing import NamedTuple

from tests.support.auditing import configure
from tests.support.fakes import noise
from tests.support.hub import NAME, Hub
from tests.support.loops import loop_run
from tests.support.think import entry, write_think
from tests.support.turns import Session, shell

CALL = "<the parked call>"
COMMAND = "./deploy.sh production"
EDITED = {"command": "./deploy.sh staging"}
CLAUDE = ".claude/settings.json"


class Scenario(NamedTuple):
    prepare: Callable
    """Sets the machine up, and returns the command's words."""
    answer: str | None = None
    """With one, a real hook is parked before the command, and this is what it must be told."""
    settles: tuple = ()
    """A command that only reads, but first finishes or takes back what a fault has left."""
    codes: tuple = (0,)


def _do(world, *words):
    done = world.run(*words, "--json")
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def _plain(*words, first=()):
    def prepare(world):
        if first:
            _do(world, *first)
        return words

    return prepare


def _revoke(world):
    call = _do(world, "ask", "Bash", json.dumps({"command": COMMAND}), "--wait", "0")
    return "revoke", _do(world, "waive", call["id"])["id"]


def _with_claude(*words, first=()):
    def prepare(world):
        settings = {"model": "opus", "permissions": {"allow": ["Bash(make test:*)"]}}
        world.write(world.home / CLAUDE, json.dumps(settings, indent=2))
        world.settings("# Mine.\nunattended: wait\n")
        return _plain(*words, first=first)(world)

    return prepare


def _with_git_hook(*words, first=()):
    def prepare(world):
        world.write(".git/hooks/commit-msg", "#!/bin/sh\nexec ./check-message\n").chmod(0o755)
        return _plain(*words, first=first)(world)

    return prepare


def _committed(*words):
    def prepare(world):
        world.commit("Add the cart's total", {"cart.py": "TOTAL = 0\n"})
        configure(world, "audit:\n  extendedRulesEnabled: true\n")
        _do(world, "audit")
        configure(world, "audit:\n  extendedRulesEnabled: false\n")
        return words

    return prepare


def _think(verb, *more):
    def prepare(world):
        write_think(world, entry("Pin the payment SDK", 400), entry("Run the cart tests", 390))
        lesson = _do(world, "think", "list")[0]["id"]
        if verb == "undo":
            _do(world, "think", "retire", lesson)
        return "think", verb, *[lesson] * (verb not in ("add", "undo")), *more

    return Scenario(prepare, settles=("think", "list"))


def _hub(*words, earlier):
    def prepare(world):
        Hub(world)
        for limit in range(1, earlier + 1):
            _do(world, "hub", "deploy", NAME, "--yes", "--activate", "--set", f"limit={limit}")
        return "hub", *words, NAME, "--yes"

    return Scenario(prepare)


def _doctor(world):
    _with_claude(first=("connect", "claude"))(world)
    settings = json.loads((world.home / CLAUDE).read_text())
    del settings["hooks"]["PostToolUse"]
    world.write(world.home / CLAUDE, json.dumps(settings, indent=2))
    _with_git_hook(first=("connect", "git"))(world)
    (world.repo / ".git/hooks/commit-msg").chmod(0o644)
    return "doctor", "--fix"


def _loop(world):
    loop_run(world, "loop-1", at="2020-01-01T05:00:00.000Z")
    return "approve", "loop-1"


def _undo(world):
    world.commit("Add the cart", {"cart.py": "TOTAL = 0\n", "docs/a.md": "one\n", "logo.bin": noise(40_000)})
    with Session(world).turn() as start:
        shell(world, "rm -r docs logo.bin; echo broken > cart.py; mkdir new; echo draft > new/notes.txt")
    return "undo", start, "--yes"


def _undo_past_a_link(world):
    outside = world.write(world.home / "outside" / "cart.py", "not the workspace's\n").parent
    world.commit("Add the cart", {"src/cart.py": "TOTAL = 0\n", "src/pay.py": "RATE = 5\n"})
    with Session(world).turn() as start:
        shell(world, f"rm -r src; ln -s {outside} src")
    return "undo", start, "--yes"


SCENARIOS = {
    "approve": Scenario(_plain("approve", CALL), "allow"),
    "approve-edited": Scenario(_plain("approve", CALL, "--input", json.dumps(EDITED)), "allow"),
    "deny": Scenario(_plain("deny", CALL, "--reason", "not today"), "deny"),
    "waive": Scenario(_plain("waive", CALL), "allow"),
    "revoke": Scenario(_revoke),
    "halt": Scenario(_plain("halt"), "deny"),
    "halt-first": Scenario(_plain("halt")),
    "resume": Scenario(_plain("resume", first=["halt"])),
    "rules-import": Scenario(_with_claude("rules", "import", "claude", "--yes")),
    "connect": Scenario(_with_claude("connect", "claude")),
    "disconnect": Scenario(_with_claude("disconnect", "claude", first=("connect", "claude"))),
    "connect-git": Scenario(_with_git_hook("connect", "git")),
    "disconnect-git": Scenario(_with_git_hook("disconnect", "git", first=("connect", "git"))),
    "audit": Scenario(_committed("audit"), codes=(0, 1)),
    "findings-waive": Scenario(_committed("findings", "waive", "A2", "cart.py", "--reason", "a test key")),
    "config-accept": Scenario(_committed("config", "accept")),
    "think-add": _think("add", "Migrations need a rollback script"),
    "think-edit": _think("edit", "--text", "Pin every SDK"),
    "think-confirm": _think("confirm"),
    "think-retire": _think("retire"),
    "think-undo": _think("undo"),
    "hub-deploy": _hub("deploy", "--activate", "--set", "limit=9", earlier=1),
    "hub-rollback": _hub("rollback", earlier=2),
    "doctor-fix": Scenario(_doctor, codes=(0, 1)),
    "undo": Scenario(_undo),
    "undo-link": Scenario(_undo_past_a_link),
    "loop-answer": Scenario(_loop),
}
