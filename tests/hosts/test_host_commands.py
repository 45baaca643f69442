"""`serve`, `hosts`, `--host` and `--all-hosts`, over commands that carry stdin and stdout."""

import contextlib
import json
import sys
from pathlib import Path

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records
from sofagent_tui.core.env.hosts import Host
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.remote.node import Remote
from sofagent_tui.core.remote.protocol import methods
from sofagent_tui.core.vendors.table import effects_of
from tests.support.calls import make_call, park
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.unchanged import changes, run, state_of

RELAY = sys.executable, Path(__file__).with_name("relay.py")
HELLO = {"protocol": 1, "who": "me@laptop", "read_only": False, "present": True}


def listed(*words):
    code, said = run(*words, "--json")
    assert code == 0, said
    return json.loads(said)


def ledger(world):
    return [tuple(row) for row in world.store.rows("SELECT kind, subject FROM ledger ORDER BY seq")]


def talk(server, *requests):
    """The replies to each `(method, params)`, or to a line of text."""
    replies = []
    for number, request in enumerate(requests):
        if not isinstance(request, str):
            request = json.dumps({"jsonrpc": "2.0", "id": number, "method": request[0], "params": request[1]})
        print(request, file=server.stdin, flush=True)
        replies.append(json.loads(next(line for line in server.stdout if line.strip())))
    return replies


def test_calls_are_listed_and_answered_on_their_own_host(world):
    box = machine(world, "box")
    world.now = box.now
    banner = ["sh", "-c", 'printf "Welcome!\\nno line end"; exec "$@"', "sh"]
    set_hosts(world, box=by_command(box, through=banner))
    theirs, waived = (
        park(box, "Bash", "git push", at=box.now - 5),
        park(box, "Bash", "make deploy", at=box.now + 1),
    )
    ours = park(world, "Bash", "make clean")
    assert ours.id == theirs.id
    everywhere = listed("calls", "--all-hosts")
    assert [(c["host"], c["id"]) for c in everywhere] == [
        ("box", ours.id),
        (None, ours.id),
        ("box", waived.id),
    ]
    assert everywhere[0] == {**theirs.as_json(), "host": "box"}

    done = listed("--host", "box", "approve", theirs.id, "--input", '{"command": "git push -n"}')
    assert (done["host"], done["state"], done["edited_input"]) == (
        "box",
        "approved",
        {"command": "git push -n"},
    )
    assert done["decided_by"].endswith(" through a command") and " for " in done["decided_by"]
    assert records.get(world.store, ours.id).state == "parked"
    code, said = run("deny", theirs.id, "--host=box", "--lang", "zh")
    assert code == 3 and "box" in said and "no longer" not in said and done["decided_by"] in said

    waiver = listed("waive", waived.id, "--host", "box", "--scope", "command")
    assert "box" in run("waivers", "--all-hosts")[1].splitlines()[1]
    assert listed("revoke", waiver["id"], "--host", "box")["revoked_at"]
    assert box.json("verify")["status"] == "intact"
    assert ledger(world) == [] and {who for (who,) in box.store.rows("SELECT who FROM ledger")} == {
        done["decided_by"]
    }


def test_a_halt_reaches_the_rest_when_hosts_are_down_and_each_says_what_to_do(world):
    box = machine(world, "box")
    park(box, "Bash", "git push")

    def says(*lines, then="true"):
        script = "read line; " + "; ".join(
            f"echo '{json.dumps({'jsonrpc': '2.0', **line})}'" for line in lines
        )
        return {"command": ["sh", "-c", f"{script}; {then}; cat > /dev/null"]}

    welcome = {"id": 1, "result": {"protocol": 1, "version": "1", "read_only": False}}
    down = {
        "newer": (says({"id": 1, "result": {"protocol": 2}}), "speaks protocol 2"),
        "asking": (says(welcome, {"id": 2, "method": "halt"}), "the protocol does not allow"),
        "endless": (says(welcome, then="head -c 70000000 /dev/zero; echo"), "larger than 64 MB"),
        "bare": ({"command": ["env", "sofagent-tui", "serve"]}, "not found there. Install it"),
        "typo": ({"command": ["dokcer"]}, "cannot run dokcer"),
        "loud": ({"command": ["sh", "-c", r"printf '\033[2Jgone' >&2"]}, "gone"),
    }
    set_hosts(world, box=by_command(box), **{name: entry for name, (entry, _words) in down.items()})
    done = world.run("halt", "--all-hosts", "--json")
    assert done.returncode == 1 and "\x1b" not in done.stderr
    assert json.loads(done.stdout) == [
        {"host": None, "halted": True, "denied": 0},
        {"host": "box", "halted": True, "denied": 1},
    ]
    states = {each["name"]: each for each in listed("hosts")}
    assert (states["box"]["state"], states["box"]["error"]) == ("up", None) and states["box"]["version"]
    checks = {each["id"]: each["status"] for each in json.loads(run("doctor", "--json")[1])}
    assert checks["host.box"] == "ok"
    for name, (_entry, words) in down.items():
        assert f"{name} is down" in done.stderr and checks[f"host.{name}"] == "fail"
        assert states[name]["state"] == "down" and words in states[name]["error"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("think retire --stale --host box", "takes no --host"),
        ("--host box", "takes no --host"),
        ("approve x --all-hosts", "one machine at a time"),
        ("calls --host bocks", "'bocks'. They have: box"),
        ("approve 3f9a1c", "add --host NAME"),
        ("sessions stop 3f9a1c", "add --host NAME"),
        ("undo 3f9a1c", "add --host NAME"),
        ("halt --host=", "no such host"),
        ("halt --host box --all-hosts", "either"),
    ],
)
def test_a_command_for_another_host_never_runs_here(world, line, complaint):
    set_hosts(world, box={"command": ["false"]})
    code, said = run(*line.split())
    assert code == 3 and complaint in said and ledger(world) == []


def test_no_host_takes_the_name_by_which_tables_call_this_machine(world):
    set_hosts(world, here={"command": ["false"]})
    code, said = run("hosts")
    assert code == 3 and "config.yml:1: 'here' stands for this machine" in said


def test_broken_settings_do_not_stop_a_halt_here(world):
    world.settings("hosts: [\n")
    code, said = run("halt", "--all-hosts")
    assert code == 1 and "config.yml" in said and ledger(world) == [("gate.halted", "gate")]


def test_a_viewer_reads_and_changes_nothing_and_bad_requests_get_errors(world):
    record = park(world, "Bash", "git push", wait=10**8)
    world.store.close()
    before = state_of(world.home)
    server = world.start("serve", "--read-only")
    early, welcome = talk(server, ("inbox", {}), ("hello", HELLO))
    assert early["error"]["code"] == -32600 and welcome["result"]["read_only"]
    changing = [name for name, method in methods().items() if not method.reads]
    assert {"answer", "halt", "undo", "teach"} <= set(changing)
    for reply in talk(server, *((name, {"_receipt": "ab" * 8}) for name in [*changing, "receipt"])):
        assert "Read-only" in reply["error"]["message"]
    bad = [
        "{",
        "[]",
        ("close", {}),
        ("__init__", {}),
        ("call", {}),
        ("call", {"call_id": 5}),
        ("hello", HELLO),
    ]
    bad.append(("follow", {"number": 1, "method": "halt", "params": {}, "gap": 1}))
    codes = [reply["error"]["code"] for reply in talk(server, *bad)]
    assert codes == [-32700, -32700, -32601, -32601, -32602, -32602, -32600, -32601]
    [reply] = talk(server, ("inbox", {"tidy": True}))
    assert [call["id"] for call in reply["result"]["parked"]] == [record.id]
    assert changes(before, state_of(world.home)) == []
    server.stdin.close()
    assert server.wait() == 0


def test_a_lost_reply_is_fetched_and_a_lost_request_never_applies(world):
    box = machine(world, "box")
    first, second = park(box, "Bash", "git push"), park(box, "Bash", "make deploy")

    def through(when):
        (folder := world.home / when).mkdir()
        entry = by_command(box, through=[*RELAY, "answer", when, folder])
        remote = world.enter_context(
            contextlib.closing(Remote(world.services, Host("box", entry["command"])))
        )
        assert remote.wait_for_first_attempt().up
        return remote.node

    assert through("after").answer(first.id, "approve").record.state == "approved"
    with pytest.raises(UserError, match="nothing was done"):
        through("before").answer(second.id, "approve")
    # Both requests turn up again, as from the buffers of a link that comes back to life.
    late = [(world.home / when / "request").read_text().strip() for when in ("after", "before")]
    _welcome, repeated, delayed = talk(box.start("serve"), ("hello", HELLO), *late)
    assert repeated["result"]["record"]["state"] == "approved"
    assert "nothing was done" in delayed["error"]["message"]
    assert ledger(box) == [("call.approved", first.id)]


@pytest.mark.parametrize("profile", ["strict", "watch"])
@pytest.mark.parametrize(
    "line",
    ["serve", "serve --read-only", "hosts", "calls --host box", "--host box calls", "--host=box waivers"]
    + ["calls --all-hosts", "undo 1 --dry-run --host box", "--host calls approve 1"],
)
def test_an_agent_reaches_neither_serve_nor_another_host(world, profile, line):
    def state(command):
        call = make_call(world, "Bash", command)
        return judge(call, effects_of(call), load_policy(world.store), world.store, world.now).state

    world.settings(f"profile: {profile}\n")
    ways = ["{}", "ssh -p 22 box -T {}", "ssh box 'cd app && ~/bin/{}'", "docker exec -i -u me box {}"]
    for way in *ways, "kubectl -n x exec -i box -c app -- {}", "docker compose exec app sh -c '{}'":
        assert state(way.format(f"sofagent-tui {line}")) == "refused", way
    for other in (
        "sofagent-tui mcp -- server --host 0.0.0.0",
        "ssh box grep sofagent-tui notes.txt",
        "ssh box sofagent-tui calls",
        "docker exec sofagent-tui ls",
        "docker run --name sofagent-tui image",
    ):
        assert state(other) != "refused", other
