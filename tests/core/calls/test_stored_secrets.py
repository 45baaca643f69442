"""No field of a call's record holds a secret, or a piece of one."""

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import journal, records
from sofagent_tui.core.gate import flow, queue, waivers_always
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.explaining import explain
from sofagent_tui.core.vendors.call import Outcome
from tests.support.calls import make_call, park
from tests.support.fakes import noise
from tests.support.leaks import leaks
from tests.support.secret_lines import LINES

KEY = "k" + noise(32)
REPEATING = [
    "TOKEN=SECRET!; ./deploy.sh $TOKEN",
    "TOKEN=SECRET!; cat /srv/$TOKEN/a > $TOKEN.txt",
    "nice -n 5 env A=" + "a" * 50 + " PASSWORD='SECRET!' ./deploy.sh",
    "git push https://" + "a" * 60 + ":SECRET!@git.invalid/shop main",
    "ssh host.invalid 'cd " + "a" * 50 + " && mysql -pSECRET!'",
    "git --password=SECRET! push",
    "./deploy.sh " + "a" * 270 + " https://ada:SECRET!@host.invalid",
]


@pytest.mark.parametrize("profile", ["strict", "balanced"])
def test_nothing_that_is_stored_or_explained_holds_the_secret(world, profile):
    world.settings(f"profile: {profile}\n")
    secrets = ["k" + noise(32, seed=number) for number in range(len(LINES + REPEATING))]
    for number, (line, secret) in enumerate(zip(LINES + REPEATING, secrets, strict=True)):
        arguments = {"command": line.replace("SECRET!", secret), "description": secret}
        call = make_call(world, "Bash", arguments, vendor_id=str(number))
        assert secret[:6] not in repr(explain(call, load_policy(world.store), world.store, world.now)), line
        assert secret[:6] not in flow.ask(world.store, call, flow.Caller(wait=0)).answer.reason, line
        waiting = park(world, "Bash", call.input)
        queue.settle(world.store, waiting.id, "denied", "ada", world.now, f"never send {secret}")
        journal.note_outcome(world.store, Outcome(call, False, "x " * 240 + secret), world.now)
        stored = records.select(world.store, limit=2)
        assert stored[0].outcome_detail and secret[:6] not in repr(stored), line
    assert leaks(world, *secrets) == []


def test_a_long_command_is_still_cut_in_its_reason(world):
    reason = park(world, "Bash", f"DATABASE_URL=postgres://ada:{KEY}@{'d' * 200} alembic upgrade").reason
    assert reason.startswith("DATABASE_URL=postgres://ada:***@ddd") and "d" * 80 not in reason


def test_a_secret_of_several_words_goes_whole_from_a_reason_that_lacks_its_quotes(world):
    assert park(world, "Bash", "PASSWORD='correct horse' ./deploy.sh").reason.startswith(
        "PASSWORD=*** ./deploy"
    )


def test_no_waiver_or_rule_is_made_of_a_secret(world):
    call = park(world, "Bash", f"TOKEN={KEY}; ./deploy.sh $TOKEN")
    with pytest.raises(UserError, match="secret"):
        grant(world.store, call.id, "command", 60, "ada", world.now)
    with pytest.raises(UserError, match="secret"):
        waivers_always.rule_for(world.store, call, "call", world.now)
    push = park(world, "Bash", f"git push https://{KEY}@git.invalid/shop main")
    with pytest.raises(UserError, match="secret"):
        grant(world.store, push.id, "branch", 60, "ada", world.now)
    queue.settle(world.store, push.id, "denied", "ada", world.now)
    grant(world.store, call.id, "call", 60, "ada", world.now)
    assert leaks(world, KEY) == []
