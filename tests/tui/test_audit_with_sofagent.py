"""The real sofagent audits real commits, and `audits`, `verify` and the pane agree with it."""

import json

from sofagent_tui.core.audit.chains.verify import verify
from sofagent_tui.core.audit.reports.coverage import unaudited
from tests.support.histories import History, audit, signed
from tests.support.sofagent import Sofagent


async def test_each_report_appears_while_the_panel_is_open(world):
    peer = Sofagent(world).init()
    commits = [
        ("feat: add src/cart.js", {"src/cart.js": "export const cart = [];\n"}, "pass"),
        ("chore: keep tmp1.txt 草稿", {"tmp1.txt": "scratch\n"}, "warn"),
        ("chore: add the environment", {".env": "MODE=dev\n"}, "fail"),
    ]
    async with world.panel("audit", (160, 48)) as ui:
        for message, files, verdict in commits:
            sha = peer.commit(message, files)
            theirs = json.loads(peer.history.read_text().split("\n")[-2])["exitCode"]
            assert ("pass", "warn", "fail")[theirs] == verdict and (sha is None) == (verdict == "fail")
            await ui.until(lambda row=f"{verdict} {message}": row in " ".join(ui.screen.split()))
            await ui.press("g")
            await ui.see(sha[:12] if sha else "The commit was blocked")
        await ui.see("chain intact", "2 commits, all audited")
        peer.commit("chore: add the environment", {".env": "MODE=dev\n"}, "--no-verify")
        await ui.see("1 of 3 commits unaudited")
        answer = peer.audit()
        await ui.see("3 commits, all audited")
        assert ui.app.pane.list.items[0].verdict == answer["verdict"].lower() == "fail"
    assert peer.verify_chain() == "ok" and world.run("verify").returncode == 0
    assert [report["verdict"] for report in world.json("audits")] == ["pass", "warn", "fail", "fail"]
    period = world.json("report")
    assert [each["verdict"] for each in period["commits"]] == ["pass", "warn", "fail"]
    assert [each["trigger"] for each in period["reports"]] == ["hook", "hook", "manual", "hook"]


def test_intact_where_sofagent_doubts_its_own_untouched_history(world):
    world.commit("feat: add the cart", {"src/cart.js": "1\n"})
    world.commit("feat: add the tax", {"src/tax.js": "2\n"})
    peer = Sofagent(world).init()

    def both():
        return peer.verify_chain(), verify(world.services).status

    peer.audit()
    peer.audit(cwd=world.repo / "src")
    assert both() == ("unverifiable", "intact")

    peer.history.unlink()
    world.write(".sofagent/config.yml", "audit:\n  rules:\n    a3: false\n")
    peer.run("--sign-config")
    peer.audit()
    peer.audit()
    assert b"rule_disabled" in peer.history.read_bytes()
    assert both() == ("unverifiable", "intact")

    History(world, peer.data).data_key(bytes(range(32)))
    world.write(world.home / ".sofagent/keys/initialized", "")
    peer.audit()
    assert b"SOFAGENT-AGE-V1:" in peer.history.read_bytes()
    assert both() == ("tampered", "intact")
    assert len(world.json("audits")) == 3 and unaudited(world.services).commits == []


def test_verify_names_the_record_and_exits_by_the_status(world):
    history = History(world)
    chain = history.write(
        signed(audit(task, world.now + n) for n, task in enumerate(("one", "two", "three")))
    )
    assert world.json("verify")["status"] == "intact"
    history.write([chain[0], chain[1] | {"exitCode": 1}, chain[2]])
    done = world.run("verify")
    assert done.returncode == 2 and "record 1 (2026-12-25 14:00:01 two): it was edited" in done.stdout
    history.key.unlink()
    done = world.run("verify", "--json", "--lang", "zh")
    first = json.loads(done.stdout)["chains"][0]
    assert (done.returncode, first["file"], first["records"]) == (1, str(history.file), 3)
    assert [(p["index"], p["kind"]) for p in first["problems"]] == [(0, "no-key"), (2, "broken-link")]


def test_audits_lists_the_sample_and_warns_of_a_bad_line(world):
    world.use_sample_home()
    with (world.home / ".sofagent/data/audit/history.jsonl").open("a") as file:
        file.write("{oops\n")
    done = world.run("audits", "--json", "--read-only")
    reports = json.loads(done.stdout)
    assert len(reports) == 35 and "history.jsonl:36: not valid JSON" in done.stderr
    assert reports[3]["findings"][0].items() >= {"rule": "A1", "level": "fail", "file": ".env"}.items()
    assert "no such folder" in world.run("verify", "--data", "mistyped").stderr
    assert world.run("audits", "--limit", "2").stdout.count("\n") == 3
