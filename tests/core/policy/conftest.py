import pytest

from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.vendors.table import effects_of
from tests.support.calls import make_call


@pytest.fixture
def verdict(world):
    """`verdict("ls")` for a shell line, `verdict({"file_path": …}, "Read")` for any tool."""

    def judged(arguments, tool="Bash", **fields):
        call = make_call(world, tool, arguments, **fields)
        return judge(call, effects_of(call), load_policy(world.store), world.store, world.now)

    return judged
