"""No false block, and no miss to pay for it."""

import pytest

from tests.support.auditing import audited, numbered
from tests.support.fakes import PASSWORD, TOKENS, WEBHOOKS
from tests.support.look_alikes import ORDINARY, WARNED
from tests.support.violations import BLOCKED


def levels(world, table, rule, line_end="\n"):
    """For each case, the levels that its own rule gave it, and those of all rules."""
    cases = numbered({rule: table[rule]})
    report = audited(world, {path: text.replace("\n", line_end) for path, (_rule, text) in cases.items()})
    for path, (_rule, text) in cases.items():
        here = [finding for finding in report.findings if finding.file == path]
        yield (path, text), {f.level for f in here if f.rule == rule}, {f.level for f in here}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("rule", BLOCKED)
def test_a_plain_violation_fails_in_every_spelling(world, rule, line_end):
    assert [case for case, own, _all in levels(world, BLOCKED, rule, line_end) if "fail" not in own] == []


@pytest.mark.parametrize("rule", WARNED)
def test_what_may_be_meant_warns_and_does_not_block(world, rule):
    assert [case for case, own, every in levels(world, WARNED, rule) if not own or "fail" in every] == []


@pytest.mark.parametrize("rule", ORDINARY)
def test_a_look_alike_raises_nothing(world, rule):
    assert [case for case, _own, every in levels(world, ORDINARY, rule) if every] == []


def test_no_secret_reaches_the_report_or_the_store(world):
    token = TOKENS["github"]
    files = {path: text for path, (_rule, text) in numbered({"A2": BLOCKED["A2"]}).items()}
    report = audited(world, files, f"Use {token} from now on", task=f"Log in with {token}")
    world.store.close()
    kept = repr(report).encode() + b"".join(path.read_bytes() for path in world.home.glob(".sofagent-tui/*"))
    for secret in (*TOKENS.values(), *WEBHOOKS.values(), PASSWORD):
        assert secret[-12:].encode() not in kept
    assert ("A2", "fail", None) in [finding[:3] for finding in report.findings]
