"""Sessions, review and undo over the wire give what the host's own commands give."""

from tests.support.calls import park
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.transcripts import ClaudeLog
from tests.support.turns import Session, run


def test_a_session_on_another_host_is_listed_steered_reviewed_and_undone(world):
    box = machine(world, "box")
    set_hosts(world, box=by_command(box))
    box.commit("Add the cart", {"cart.py": "TOTAL = 0\n", "src/税.py": "RATE = 0\n"})
    with Session(box, "there").turn() as checkpoint:
        box.write("cart.py", "TOTAL = 1\n")
        box.write("src/税.py", "RATE = 1\n")
    Session(world, "here").prompt()

    def remote(*words):
        return run(*words, "--host", "box", "--json").json

    def local(*words):
        return run(*words, *box.own.flags(), "--repo", box.repo, "--json").json

    sessions = run("sessions", "--all-hosts", "--json").json
    assert [(each["host"], each["session"]) for each in sessions] == [("box", "there"), (None, "here")]
    assert sessions[:1] == [{**each, "host": "box"} for each in local("sessions")]
    assert remote("checkpoints") == [{**each, "host": "box"} for each in local("checkpoints")]
    assert [each["host"] for each in run("projects", "--all-hosts", "--json").json] == ["box", None]
    for words in ("changes", checkpoint), ("changes", checkpoint, "--diff", "src/税.py"), ("status",):
        assert remote(*words) == local(*words) != []
    assert (
        remote("changes", checkpoint, "--audit")["verdict"]
        == local("changes", checkpoint, "--audit")["verdict"]
    )
    ClaudeLog(box).reply(tokens=(100_000, 0, 0, 0))
    [spent] = box.json("usage", "--since", "2026-12-01")
    assert run("usage", "--since", "2026-12-01", "--all-hosts", "--json").json == [{**spent, "host": "box"}]
    assert "Add coupons" in run("sessions", "show", "there", "--host", "box").stdout

    assert run("undo", checkpoint, "../x", "--host", "box").stderr.endswith("outside the workspace\n")
    assert remote("undo", checkpoint, "src", "--yes")["restored"] == ["src/税.py"]
    assert [(box.repo / name).read_text() for name in ("cart.py", "src/税.py")] == [
        "TOTAL = 1\n",
        "RATE = 0\n",
    ]

    park(box, "Bash", "git push", session="there")
    assert remote("sessions", "say", "there", "先别推送")["outlook"]
    assert remote("sessions", "stop", "there")["state"] == "stopped" and local("calls") == []
    assert "先别推送" in str(local("sessions"))
    assert remote("sessions", "resume", "there")["state"] != "stopped"
    assert {who.partition(" ")[2][:4] for (who,) in box.store.rows("SELECT who FROM ledger")} == {"for "}
    assert world.store.rows("SELECT who FROM ledger") == []
