"""The gate and the audit see through the same wrappers."""

import pytest

from sofagent_tui.core.audit.engine.shell import commands
from sofagent_tui.core.policy.shell.runners import wrapping
from sofagent_tui.core.policy.shell.wrappers import OWN_OPERANDS, WRAPPERS

INNER = ["chmod", "777", "/srv/x"]
PLAIN = [f"{name} operand" if name in OWN_OPERANDS else name for name in WRAPPERS]
WITH_OPTIONS = [
    "ionice -c3",
    "ionice -c 3",
    "sudo -Eu root",
    "sudo --user root",
    "timeout -k 1 2.5s",
    "env -S",
]


@pytest.mark.parametrize("wrapper", PLAIN + WITH_OPTIONS)
def test_both_find_the_wrapped_command(wrapper):
    words = wrapper.split() + INNER
    [command] = commands(" ".join(words))
    assert [command.name, *command.args] == INNER
    assert wrapping(words).inner == INNER


def test_the_audit_reads_the_line_that_flock_runs():
    assert commands("flock /tmp/lock -c 'chmod 777 /srv/x'")[-1].name == "chmod"
