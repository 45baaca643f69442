"""The period's report, as a command and from the Audit pane."""

import csv
import io
import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from sofagent_tui.core.audit.period.formats import FORMATS, written
from sofagent_tui.core.audit.period.gathering import bounds, gather
from sofagent_tui.core.audit.reports.catalog import CATALOG
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base import i18n
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import DAY, iso
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.node.local import LocalNode
from tests.support.calls import park
from tests.support.transcripts import ClaudeLog
from tests.support.week import TOKEN, a_week, commit_at, services_in
from tests.support.world import NOW

HOSTILE = [
    "=HYPERLINK(1)",
    "+1",
    "-2+3",
    "@SUM(A1)",
    "＝1＋1",
    "a;=1+1",
    "<script>alert(1)</script><img src=x>",
    "[a](http://example.com) | `b` **c** www.example.com \\",
    "12345678e9",
]


def period_of(world, since="7d", until=None, services=None):
    return gather(services or world.services, *bounds(since, until, world.now))


def sheet_of(world, period):
    data = written(period, "csv", world.places)
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def test_a_week_of_one_project_with_its_worktree(world):
    week, other = a_week(world), world.home / "other"
    other.mkdir()
    world.git("init", "--quiet", cwd=other)
    commit_at(world, NOW - DAY, "Work on something else", {".env": "A=1\n"}, other)
    LocalNode(world.services).answer(park(world, "Bash", "git push", cwd=str(other)).id, "approve")
    ClaudeLog(world, "s-9", folder=other).reply(tokens=(9_000_000, 0, 0, 0))
    ClaudeLog(world, "s-2", folder=week.tree).reply(tokens=(100_000, 0, 0, 0))

    period = period_of(world)
    assert period == period_of(world, services=services_in(world, week.tree))
    rows = sheet_of(world, period)

    def section(name, *columns):
        return [
            tuple(row[column].lstrip("'") for column in columns) for row in rows if row["Section"] == name
        ]

    assert section("Commits and verdicts", "Commit", "State", "Session") == [
        (week.good[:12], "pass", "claude s-1"),
        (week.leak[:12], "fail", "claude s-2 (a guess by time)"),
        (week.waived[:12], "pass", ""),
        (week.unseen[:12], "unaudited", ""),
    ]
    findings = section("Findings and their fixes", "Commit", "Place", "Fix")
    assert (week.leak[:12], "client.py:1", CATALOG["A2"].fix) in findings
    assert ("stopped by the hook: Open up the uploads folder", "up.sh:1") in [row[:2] for row in findings]
    assert ".env" not in [row[1] for row in findings]
    for name in "Waived findings", "Waivers of findings in force in the period":
        assert section(name, "Place", "Who", "Reason") == [(".env", "operator", "只是示例，没有真实的密钥")]
    assert section("Commits that no audit saw", "Title") == [("Skip the hook for once",)]
    calls = section("Grave calls, and who decided them", "State", "Who", "Call", "Reason")
    assert [row[:2] for row in calls] == [(state, operator()) for state in ("approved", "denied", "waived")]
    assert (calls[0][2], calls[1][3]) == ("Bash git push origin main", "not to a shared branch")
    assert section("Waivers of calls", "Call") == [("Bash npm install left-pad",)]
    assert section("Cost by day", "Time", "Cost") == [
        ("2026-12-20", "1.0075"),
        ("2026-12-23", "2.0000"),
        ("2026-12-25", "0.5000"),
    ]
    assert section("Chains of evidence", "State") == [("intact",)]

    earlier = period_of(world, "2026-12-21", "2026-12-22")
    assert [made.judged.commit.sha for made in earlier.commits] == [week.leak, week.waived]
    assert (earlier.calls, earlier.loose, earlier.days.groups) == ([], [], [])

    for language in i18n.LANGUAGES:
        i18n.set_language(language)
        for form in FORMATS:
            text = written(period, form, world.places).decode()
            assert TOKEN[4:] not in text and str(world.home) not in text and "结算时使用优惠券" in text
            assert ("Findings and their fixes" in text, CATALOG["A2"].fix in text) == (language == "en",) * 2

    with world.store.writing() as db:
        db.execute("UPDATE calls SET decided_by = 'another' WHERE id = ?", (week.push.id,))
    assert period_of(world).chains.status == "tampered"
    done = world.run("report", "--since", "2026-12-18", "--until", "2026-12-25", "--json")
    found = json.loads(done.stdout)
    assert TOKEN[4:] not in done.stdout and found["usage"]["tokens"]["input"] == 701_000
    assert [(c["commit"], c["made_by"] and c["made_by"]["guess"]) for c in found["commits"][:3]] == [
        (week.good, False),
        (week.leak, True),
        (week.waived, None),
    ]


def test_users_text_stays_text_in_every_format(world):
    for number, title in enumerate(HOSTILE):
        commit_at(world, NOW - 100 + number, title, {"a.txt": f"{number}\n"}, audited=False)
    commit_at(world, NOW - 9, "bell\a and \u202e turned", {"a.txt": "x\n"}, audited=False)
    period = period_of(world)
    titles = [row["Title"] for row in sheet_of(world, period) if row["Section"] == "Commits and verdicts"]
    assert titles == [
        *(f"'{title}" for title in HOSTILE[:5]),
        "a;'=1+1",
        *HOSTILE[6:8],
        "'12345678e9",
        "bell\\x07 and \\u202e turned",
    ]
    page = Parsed(written(period, "html", world.places).decode())
    rendered = Parsed(MarkdownIt("gfm-like").render(written(period, "md", world.places).decode()))
    assert set(HOSTILE) <= set(page.texts) & set(rendered.texts)
    assert not {"script", "img", "link", "code"} & {*page.tags, *rendered.tags} and "a" not in rendered.tags
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert "2026-12-25 · unaudited · 10" in page.texts


def test_which_audit_speaks_for_a_commit(world):
    commit_at(world, NOW - 20 * DAY, "Start the shop with a cart", {"cart.py": "0\n"})
    files = {"notes.md": "a\n"}, {"run.sh": "chmod 777 /srv\n"}
    first, _second = (commit_at(world, NOW - 90, "Add one more file", each, audited=False) for each in files)
    audit(world.services, first)
    audit(world.services, "HEAD~2..HEAD")
    dropped = commit_at(world, NOW - 50, "Add the settings file", {".env": "A=1\n"})
    world.git("reset", "--quiet", "--hard", "HEAD~1")
    world.env["GIT_COMMITTER_DATE"] = f"@{int(NOW)} +0800"
    world.git("commit", "--quiet", "--allow-empty", "--message", "Mark the release")
    rows = sheet_of(world, period_of(world))
    states = [row["State"] for row in rows if row["Section"] == "Commits and verdicts"]
    assert states == ["pass", "fail (of a range)", "no changes"]
    subjects = {row["Commit"] for row in rows if row["Section"] == "Findings and their fixes"}
    assert subjects == {"HEAD~2..HEAD", f"on no branch: {dropped[:12]} Add the settings file"}


def test_the_period_as_typed(world):
    def read(since, until=None):
        return tuple(iso(moment)[:19] for moment in bounds(since, until, NOW))

    assert read("7d") == ("2026-12-18T14:00:01", "2026-12-25T14:00:01") == read("7d", "9999-12-31")
    assert read("7d", "2026年12月20日") == ("2026-12-14T00:00:00", "2026-12-21T00:00:00")
    assert read("2026/12/1", "2026-12-01 09:30") == ("2026-12-01T00:00:00", "2026-12-01T09:30:00")
    for since, until in (
        ("week", None),
        ("7d", "01/02/2026"),
        ("2026-12-20", "2026-12-19"),
        ("2027-01-01", None),
    ):
        with pytest.raises(UserError):
            read(since, until)
    # Neither a repository without commits nor a plain folder is an error.
    for folder in world.repo, world.home:
        done = world.run("report", "--since", "99999d", "--lang", "zh", cwd=folder, env={"LANG": "C"})
        assert (done.returncode, done.stderr) == (0, "") and "本期没有。" in done.stdout


async def test_from_the_pane(world):
    week = a_week(world)
    async with world.panel("audit", size=(80, 24)) as ui:
        await ui.press("R")
        await ui.type("soon")
        await ui.press("enter")
        await ui.see("'soon' is neither a date")
        await ui.burst(["backspace"] * 4 + list("2026-12-20..2026-12-21"))
        await ui.press("enter")
        await ui.see("shop-report-2026-12-21.html")
        await ui.press("backspace", "enter")
        await ui.see("the name must end in")
        await ui.press("l", "enter")
        await ui.see("Saved to")
    page = (world.home / "shop-report-2026-12-21.html").read_text()
    assert week.leak[:12] in page and week.unseen[:12] not in page and page.count("<svg") == 2
