"""Waivers, with the field reports 4, 11 and 13."""

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records, waivers
from sofagent_tui.core.gate import halt, queue, waivers_always
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.store import Store
from tests.core.policy.lines import REFUSE, furnish
from tests.support.calls import claude_payload, hook_reply, park, record, start_hook, wait_parked


def waive(world, arguments, scope="command", tool="Bash", seconds=900, **fields):
    return grant(world.store, park(world, tool, arguments, **fields).id, scope, seconds, "op", world.now)


@pytest.mark.parametrize("scope", ["call", "command"])
def test_nothing_rides_on_a_waiver_of_git_status(world, verdict, scope):
    world.settings("rules:\n  - {action: park, command: git status}\n")
    waive(world, "git status", scope)
    assert verdict("git status").state == "waived"
    riders = (" && touch M", "; touch M", " $(touch M)", " > M", "\ntouch M")
    assert [verdict("git status" + rider).state for rider in riders] == ["parked"] * 5


def test_waiving_reads_clears_a_flood_and_leaves_the_write(world):
    reads = [park(world, "Read", {"file_path": f"/srv/docs/{n}.md"}) for n in range(30)]
    write = park(world, "Write", {"file_path": "/srv/docs/new.md", "content": ""})
    waiver = grant(world.store, reads[0].id, "tool", 900, "op", world.now)
    assert queue.parked(world.store, world.now) == [write]
    assert {records.get(world.store, each.id).state for each in reads} == {"waived"}
    assert world.store.value("SELECT COUNT(*) FROM ledger WHERE kind = 'call.waived'") == 30
    assert waivers.in_force(world.store, world.now) == [waiver] and waiver.uses == 29


def test_with_bash_waived_an_agent_still_cannot_answer_for_the_operator(world, verdict):
    furnish(world)
    assert "every command" in waive(world, "git push --force", "tool").sentence
    assert {verdict(line).state for line in ("rm -r src", "python -c 'print(1)'", "a > $X")} == {"waived"}
    assert {verdict(line).state for line in REFUSE} == {"refused"}
    unclear = (
        "tmux send-keys -t panel a Enter",
        "python -c 'from sofagent_tui.tui.cli import main; main([\"resume\"])'",
        "node <<'E'\nfs.writeFileSync(home + '/.claude/settings.json', '')\nE",
        "prettier .claude/settings.json",
        "some-runner sofagent-tui approve 1",
        "sofagent-tui $VERB 1",
        "cat $DIR/.ssh/deploy",
    )
    assert {line: verdict(line).state for line in unclear} == dict.fromkeys(unclear, "parked")


def test_a_waiver_on_pytest_covers_pytest_and_nothing_else(world, verdict):
    furnish(world)
    waiver = waive(world, "pytest tests/unit -q")
    assert (waiver.label, waiver.sentence[:34]) == ("pytest …", "Covers `pytest` with any arguments")
    covered = (
        "cd api && pytest -x 2>&1 | tail",
        "pytest src; git status",
        "CI=1 timeout 60 pytest",
        "sh -c pytest",
    )
    assert {verdict(line)[::2][:2] for line in covered} == {("waived", (waiver.id,))}
    others = (
        *(
            "pytest; rm a",
            "pytest | sh",
            "pytest `rm a`",
            "pytest > a",
            "pytest < .env",
            "pytest <(rm a)",
            "pytest $X",
        ),
        *(
            "cd .. && pytest",
            "sudo pytest",
            "./pytest",
            "PATH=. pytest",
            "LD_PRELOAD=a pytest",
            "pytest2",
            "pytest; cat .env",
        ),
    )
    assert {line: verdict(line).state for line in others} == dict.fromkeys(others, "parked")


@pytest.mark.parametrize(
    ("line", "commands", "not_covered"),
    [
        ("git -C api push origin main", ["git push"], "git -c core.sshCommand=x push"),
        (
            "git add -A && git commit -m \"$(cat <<'E'\nIt's done (at last)\nE\n)\"",
            ["git add", "git commit"],
            "git push",
        ),
        ("npm run lint -- --fix", ["npm run lint"], "npm run deploy"),
        ("make", ["make"], "make deploy"),
        ("gh pr view 12", ["gh pr view"], "gh pr merge 12"),
        ("uv run pytest -q", ["uv run pytest"], "uv run python a.py"),
        ("python -m pytest -q", ["python -m pytest"], "python -m pip install a"),
        ("PYTHONPATH=src pytest", ["PYTHONPATH=src pytest"], "PYTHONPATH=/tmp pytest"),
        ("cd tools && ./ls -l", ["tools/ls"], "cd api && tools/ls"),
        ("deploy staging --now", ["deploy staging"], "deploy production"),
        ("sed -i s/a/b/ README.md", ["sed"], "sed -i '1e rm a' README.md"),
        ("find . -name '*.pyc' -delete", ["find"], "find . -exec rm {} +"),
    ],
)
def test_a_command_is_its_program_and_subcommand(world, verdict, line, commands, not_covered):
    furnish(world)
    assert waive(world, line).commands == commands
    assert (verdict(line).state, verdict(not_covered).state) == ("waived", "parked")


@pytest.mark.parametrize(
    "line",
    [
        *(
            "bash a.sh",
            "python3.12 a.py",
            "node -e 1",
            "uv run python a.py",
            "sudo sh -c a",
            "awk -f a",
            "eval a",
        ),
        *(
            "ssh host ls",
            "docker exec a b",
            "docker --context a rm b",
            "pytest && perl a.pl",
            "ls > a",
            "xargs",
        ),
        "API_TOKEN=0123456789abcdefgh deploy",
    ],
)
def test_the_scope_command_is_not_offered_where_it_would_mean_anything(world, line):
    with pytest.raises(UserError, match="waive this call or the whole tool"):
        waive(world, line)
    assert len(queue.parked(world.store, world.now)) == 1 and waivers.in_force(world.store, world.now) == []


def test_an_exact_call_is_the_same_whatever_its_id_or_description(world, verdict):
    waive(world, {"command": "python a.py", "description": "Run it"}, "call", vendor_id="1")
    assert (
        verdict({"command": "python a.py", "description": "Again"}, vendor_id="2", session="s-2").state
        == "waived"
    )
    assert (
        verdict("python a.py -x").state
        == verdict("python a.py", cwd=str(world.repo / "api")).state
        == "parked"
    )


def test_a_waiver_names_one_tool_one_vendor_and_one_workspace(world, verdict):
    world.git("init", "--quiet", str(other := world.home / "other"))
    waive(world, {"url": "a"}, "tool", "WebFetch")
    assert verdict({}, "WebFetch", cwd=str(world.repo / "api")).state == "waived"
    strangers = (
        verdict({}, "WebFetch2"),
        verdict({}, "WebFetch", vendor="script"),
        verdict({}, "WebFetch", cwd=str(other)),
        verdict({}, "WebFetch", escalation=True),
    )
    assert {found.state for found in strangers} == {"parked"}


def test_two_waivers_cover_a_line_together(world):
    both = park(world, "Bash", "pytest && ruff check .")
    waive(world, "pytest")
    assert queue.parked(world.store, world.now) == [both]
    waive(world, "ruff check src")
    assert [waiver.uses for waiver in waivers.in_force(world.store, world.now)] == [1, 1]
    assert records.get(world.store, both.id).state == "waived"


def test_a_waiver_survives_a_restart_and_ends_on_time_or_when_revoked(world, verdict):
    first, second = waive(world, "pytest", seconds=60), waive(world, "make")
    assert waivers.in_force(Store(world.own), world.now + 59) == [first, second]
    world.now += 60
    waivers.revoke(world.store, second.id, "op", world.now)
    assert verdict("pytest").state == verdict("make").state == "parked"
    with pytest.raises(UserError, match="no waiver"):
        waivers.revoke(world.store, second.id, "op", world.now)
    kinds = [row[0] for row in world.store.rows("SELECT kind FROM ledger ORDER BY seq")]
    assert kinds == ["waiver.granted", "call.waived"] * 2 + ["waiver.revoked"]


def test_an_expired_call_is_waived_for_its_retry(world, verdict):
    line = "deploy --token=0123456789abcdefgh"
    late = park(world, "Bash", line, wait=5)
    world.now += 6
    assert queue.parked(world.store, world.now) == []
    grant(world.store, late.id, "call", 900, "op", world.now)
    assert (records.get(world.store, late.id).state, verdict(line).state) == ("expired", "waived")


def test_what_cannot_be_waived(world):
    def why(call, seconds=900, scope="tool"):
        with pytest.raises(UserError) as caught:
            grant(world.store, call.id, scope, seconds, "op", world.now)
        return caught.value.message

    waiting, late = park(world, "Bash", "make"), record(world, "Bash", "make", state="expired")
    assert "Refused" in why(record(world, "Bash", "cat ~/.ssh/deploy", state="refused"))
    assert "no longer parked" in why(record(world, "Bash", "make", state="denied"))
    assert "sandbox" in why(park(world, "Bash", "make", escalation=True))
    assert "runs no command" in why(park(world, "WebFetch", {}), scope="command")
    assert "24 hours" in why(waiting, 86401)
    world.settings("rules:\n  - {action: refuse, command: make}\n")
    assert "line 2 refuses" in why(waiting)
    world.settings("rules: 1")
    assert "config.yml:1" in why(waiting)
    halt.halt(world.store, "op", world.now)
    assert "halted" in why(late)
    assert waivers.in_force(world.store, world.now) == []


def test_broken_settings_suspend_a_waiver(world, verdict):
    waive(world, "pytest")
    world.settings("rules: 1")
    assert verdict("pytest").state == "parked"
    world.settings("")
    assert verdict("pytest").state == "waived"


@pytest.mark.parametrize(
    ("tool", "arguments", "scope", "other"),
    [
        ("Bash", "cd api && npm test -- -u | tail", "command", "npm publish"),
        ("Bash", "python 'my script.py'", "call", "python 'my script.py' -x"),
        ("Read", {"file_path": "~/notes/[a]*.txt"}, "call", {"file_path": "~/notes/a.txt"}),
        ("Read", {"file_path": ".env"}, "call", {"file_path": "api/.env"}),
    ],
)
def test_always_saves_a_rule_for_this_workspace(world, verdict, tool, arguments, scope, other):
    world.git("init", "--quiet", str(elsewhere := world.home / "other"))
    call, twin, stranger = (park(world, tool, each) for each in (arguments, arguments, other))
    rule = waivers_always.rule_for(world.store, call, scope, world.now)
    waivers_always.pass_always(world.store, call, rule, "op", world.now)
    assert [records.get(world.store, each.id).state for each in (call, twin, stranger)] == [
        "approved",
        "approved",
        "parked",
    ]
    world.now += 10**7
    assert [verdict(arguments, tool, cwd=str(cwd)).state for cwd in (world.repo, elsewhere)] == [
        "passed",
        "parked",
    ]


def test_always_is_not_offered_where_the_rule_would_not_help(world):
    with pytest.raises(UserError, match="would still park: it writes to a"):
        waivers_always.rule_for(world.store, park(world, "Bash", "make > a"), "call", world.now)
    assert load_policy(world.store).rules == ()


def test_the_commands_waive_list_and_revoke_through_the_real_hook(world):
    hook = start_hook(world, claude_payload(world, "Bash", "pytest -x"))
    (call,) = wait_parked(world)
    assert world.run("waive", call.id, "--for", "2d").returncode == 3
    waiver = world.json("waive", call.id, "--for", "1h", "--scope", "command")
    again = start_hook(world, claude_payload(world, "Bash", "pytest -q", tool_use_id="toolu_2"))
    assert [hook_reply(each)["hookSpecificOutput"]["permissionDecision"] for each in (hook, again)] == [
        "allow"
    ] * 2
    assert world.json("waivers") == [{**waiver, "uses": 1}]
    assert [waiver[key] for key in ("tool", "scope", "vendor", "workspace")] == [
        "Bash",
        "command",
        "claude",
        str(world.repo),
    ]
    assert "pytest …" in world.run("waivers").stdout
    assert world.run("--read-only", "revoke", waiver["id"]).returncode == 3
    assert world.json("revoke", waiver["id"])["revoked_at"]
    assert world.json("waivers") == []
