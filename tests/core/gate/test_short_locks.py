"""While the operator's answer is worked out, no agent waits: the write lock is free of walks and programs."""

import os
import subprocess

import pytest

from sofagent_tui.core.calls import queries, waivers
from sofagent_tui.core.gate import waivers_grant
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.values import HERE
from tests.support.calls import park


@pytest.fixture
def locked(world, monkeypatch):
    """For each folder of the repository that is listed, and each program, whether the lock was held."""
    found = []

    def watch(module, name, counts):
        real = getattr(module, name)

        def noting(first, *given, **named):
            if counts(first):
                found.append(world.store._connection().in_transaction)
            return real(first, *given, **named)

        monkeypatch.setattr(module, name, noting)

    watch(os, "scandir", lambda folder: str(folder).startswith(str(world.repo)))
    watch(subprocess, "Popen", lambda _words: True)
    return found


@pytest.fixture
def searches(world):
    world.write("src/deep/cart.py", "total = 0")
    return [park(world, "Bash", f"grep -r word{number} . && make").id for number in range(8)]


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        (lambda node, call: node.grant(call, "command", 900), 0),
        (lambda node, call: node.pass_always(call, node.offers(call)["command", HERE].rule), 0),
        (lambda node, call: node.answer(call, "approve"), 7),
        (lambda node, call: node.answer(call, "approve", edited={"command": "grep -r other ."}), 7),
    ],
)
def test_parked_searches_are_judged_outside_the_lock(world, searches, locked, answer, left):
    answer(LocalNode(world.services), searches[0])
    assert len(queries.parked(world.store)) == left and set(locked) == {False}


def test_a_waiver_that_is_revoked_while_the_other_calls_are_judged_lets_none_go(world, searches, monkeypatch):
    judge = waivers_grant.judge

    def judge_then_revoke(*given):
        verdict = judge(*given)
        for each in verdict.waivers:
            waivers.revoke(world.store, each, "bob", world.now)
        return verdict

    monkeypatch.setattr(waivers_grant, "judge", judge_then_revoke)
    assert LocalNode(world.services).grant(searches[0], "command", 900).uses == 0
    assert len(queries.parked(world.store)) == 7
