"""The Audit pane, by its keys."""

import threading

import pytest

from sofagent_tui.core.audit.reports import latest
from sofagent_tui.core.audit.reports.history import HistoryFile
from sofagent_tui.core.audit.reports.report import Finding, Report, Unchecked, Waived
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.base.times import DAY
from tests.support.fakes import TOKENS
from tests.support.histories import History, audit, event, many, signed, stamp
from tests.support.world import NOW, PATIENCE

OUTSIDE = {3: ("WARN", "1/2 个文件不在任务描述范围内: src/ship.js")}
SENSITIVE = {1: ("FAIL", "检测到敏感文件变更: .env。密钥/凭据文件不应提交到版本控制。")}


def commit(world, message, files, at):
    """At a fixed time, so that its SHA is the same in every run."""
    world.env.update(GIT_AUTHOR_DATE=stamp(at), GIT_COMMITTER_DATE=stamp(at))
    return world.commit(message, files)


@pytest.fixture
def shop(world):
    """Two weeks of other repositories' reports, then a warning, a blocked commit and a bypass here."""
    base = commit(world, "feat: add the cart", {"src/cart.js": "export const cart = [];\n"}, NOW - 9000)
    tax = "".join(f"export const rate{n} = 0.{n};\n" for n in range(40))
    files = {
        "src/rates.js": tax,
        "src/ship.js": f"export const fee = 5;\nconst token = '{TOKENS['github']}';\n",
    }
    fixed = commit(world, "fix: round the [bold]rates[/]", files, NOW - 600)
    commit(world, "docs: slip in a note", {"NOTES.md": "unseen\n"}, NOW - 60)
    elsewhere = [
        audit(
            f"feat: step {n} of day {day}", NOW - day * DAY + n * 60, (None, OUTSIDE, None, SENSITIVE)[n % 4]
        )
        for day in (13, 12, 11, 8, 7, 6, 5, 4, 1)
        for n in range(day % 5 + 2)
    ]
    here = [
        event("a18", NOW - 901),
        audit("chore: add the environment", NOW - 900, SENSITIVE, [".env"], [18], parentSha=base),
        audit("fix: round the [bold]rates[/]", NOW - 600, OUTSIDE, tuple(files), parentSha=base),
    ]
    world.history, world.fixed, world.base = History(world), fixed, base
    world.chain = world.history.write(signed(elsewhere + here))
    return world


def listed(ui):
    return [report.title for report in ui.app.pane.list.items]


def ours(world):
    findings = (
        Finding("A2", "fail", "src/rates.js", 35, "holds a secret: API key"),
        Finding(
            "A18", "warn", "src/ship.js", None, "looks like junk", Waived("ships soon", NOW + DAY, "ada")
        ),
    )
    report = Report(NOW, "fail", "round the rates", findings=findings, repository=str(world.repo), files=2)
    unchecked = (Unchecked("A7", "no record of this work"),)
    report = report._replace(base=world.base, commit=world.fixed, unchecked=unchecked, checked=("A2", "A18"))
    return save_report(world.store, report, "ada")


async def test_an_empty_pane_says_what_would_fill_it(world):
    async with world.panel("audit") as ui:
        await ui.see("No audit yet.", "connect git", "no chain yet")


async def test_a_report_shows_its_findings_and_then_the_masked_diff_at_the_named_file(shop):
    async with shop.panel("audit", (160, 48)) as ui:
        await ui.see("chain intact", "A3 Outside the task", "Commit them separately", "const token = '***'")
        text = ui.app.pane.copied()
        assert text.index("Outside the task") < text.index("export const fee") < text.index("rate0")
        assert "[bold]rates[/]" in ui.screen and TOKENS["github"] not in text
        await ui.press("j")
        await ui.see("A1 Sensitive file", "The commit was blocked")
        await ui.press("j")
        await ui.see("A18  switched off in config.yml")
        await ui.press("j")
        await ui.see("The commit is not in this repository.")


async def test_our_report_opens_at_its_line_and_tells_waived_from_unchecked(shop):
    ours(shop)
    async with shop.panel("audit", (120, 30)) as ui:
        await ui.see("src/rates.js:35", "Waived by ada until 2026-12-26", "Not checked", "A7  no record")
        assert "rate34" not in ui.screen
        await ui.press("enter")
        await ui.see("35 + export const rate34", "▲ A2 holds a secret")
        await ui.press("n")
        await ui.see("▲ A18 looks like junk (waived)")
        await ui.press("escape")
        await ui.see("A2 Leaked secret")


async def test_filters_by_verdict_rule_and_text(shop):
    async with shop.panel("audit") as ui:
        whole = listed(ui)
        await ui.press("f")
        assert "Reports · fail" in ui.screen and {r.verdict for r in ui.app.pane.list.items} == {"fail"}
        await ui.press("/")
        await ui.type("ENVIRONMENT")
        await ui.press("enter")
        assert listed(ui) == ["chore: add the environment"]
        await ui.press("f")
        await ui.see("Nothing matches the filter.")
        await ui.press("escape")
        assert listed(ui) == whole
        await ui.press("F", "j", "enter")
        assert "Reports · A3" in ui.screen and {tuple(r.fired) for r in ui.app.pane.list.items} == {("A3",)}


async def test_an_edit_turns_the_badge_and_marks_the_record(shop):
    async with shop.panel("audit", (160, 48)) as ui:
        await ui.see("chain intact")
        shop.history.write([*shop.chain[:-1], shop.chain[-1] | {"exitCode": 0}, b"{"], anchor=False)
        await ui.see("chain tampered", "tampered fix: round", "does not vouch for this record", "1 problem")
        await ui.press("c")
        await ui.see(f"record {len(shop.chain) - 1} (2026-12-25 13:50:00 fix: round")
        await ui.press("escape", "p")
        await ui.see(f"history.jsonl:{len(shop.chain) + 1}: not valid JSON")


async def test_an_unaudited_commit_is_listed_until_it_is_audited(shop):
    async with shop.panel("audit") as ui:
        await ui.see("1 of 2 commits unaudited")
        await ui.press("v")
        await ui.see("No audit saw this commit", "+ unseen")
        await ui.press("r", "enter")
        await ui.see("2 commits, all audited", "sofagent-tui · manual")
        assert ui.app.pane.list.selected.commit == shop.git("rev-parse", "HEAD")


async def test_a_finding_can_be_waived_or_become_a_lesson(shop):
    ours(shop)
    async with shop.panel("audit") as ui:
        await ui.press("w")
        await ui.type("a test key")
        await ui.confirm()
        await ui.see("A2 is waived for src/rates.js")
        await ui.press("j", "w")
        await ui.see("sofagent has no waivers")
        await ui.press("L")
        await ui.see("A3 Outside the task src/ship.js: Commit them")


async def test_of_several_findings_one_is_chosen(world):
    findings = tuple(Finding("A18", "warn", name, None, "junk") for name in ("a.txt", "b.txt"))
    save_report(world.store, Report(NOW, "warn", findings=findings), "ada")
    async with world.panel("audit") as ui:
        await ui.press("w", "j", "enter")
        await ui.type("kept")
        await ui.confirm()
        await ui.see("A18 is waived for b.txt")


async def test_a_loosened_config_is_accepted(shop):
    async with shop.panel("audit") as ui:
        await ui.press("r", "enter")
        shop.write(".sofagent/config.yml", "audit:\n  rules:\n    a3: false\n")
        await ui.press("A")
        await ui.see("A3 is switched off")
        await ui.confirm()
    assert shop.store.value("SELECT COUNT(*) FROM ledger WHERE kind = 'config.accepted'") == 1


async def test_read_only_mode_audits_without_storing(shop):
    async with shop.panel("audit", read_only=True) as ui:
        await ui.press("r", "enter")
        await ui.see("the report was not stored")
    assert not (shop.home / ".sofagent-tui").exists()


async def test_another_pane_can_point_to_a_report(shop):
    wanted = latest.latest_reports(shop.services)[0][0]
    async with shop.panel("approvals") as ui:
        ui.app.go("audit", reveal=wanted.id)
        await ui.until(lambda: "audit" in ui.app.panes and ui.app.pane.list.selected == wanted)


async def test_the_newest_show_and_keys_answer_while_the_rest_loads(world, monkeypatch):
    History(world).write(signed(many(400)))
    go_on, read_older = threading.Event(), HistoryFile.read_older

    def held_back(file, most):
        assert most == latest.FIRST_STEP or go_on.wait(PATIENCE)
        return read_older(file, most)

    monkeypatch.setattr(HistoryFile, "read_older", held_back)
    async with world.panel("approvals") as ui:
        try:
            await ui.pilot.press("4")
            await ui.see("add part 399.", "reading the history: 2")
            await ui.pilot.press("j")
            await ui.see("2 of 100")
        finally:
            go_on.set()
        await ui.see("2 of 400", "chain intact")


def test_audit_report(shop, same_screen):
    assert same_screen("audit", size=(160, 48))


def test_audit_of_ours_in_chinese_at_80x24(shop, same_screen):
    ours(shop)
    assert same_screen("audit", size=(80, 24), lang="zh")


def test_audit_unaudited_commits(shop, same_screen):
    assert same_screen("audit", lambda ui: ui.press("v"))


def test_audit_tampered_chain(shop, same_screen):
    shop.history.write([*shop.chain[:4], shop.chain[4] | {"exitCode": 2}, *shop.chain[5:-1]], anchor=False)
    assert same_screen("audit", lambda ui: ui.press("c"))


def test_audit_trend_at_80x24(shop, same_screen):
    assert same_screen("audit", lambda ui: ui.press("t"), size=(80, 24))
