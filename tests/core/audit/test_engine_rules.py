"""The rules about a change's files and message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.audit.engine.change import Change
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.shell import commands
from sofagent_tui.core.audit.reports.catalog import CATALOG
from sofagent_tui.core.audit.rules.inputs import RuleInput
from sofagent_tui.core.audit.rules.table import RULES
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.env.git import ChangedPath
from sofagent_tui.core.sofagent.config import EXTENDED as EXTENDED_RULES
from sofagent_tui.core.sofagent.config import USUAL, Settings
from tests.support.auditing import EXTENDED, MESSAGE, audited, configure, found
from tests.support.violations import BLOCKED


def lines(count, word="line"):
    return "".join(f"{word}_{number} = {number}\n" for number in range(count))


def many(count, folder="src"):
    return {f"{folder}/part_{number}.css": f"{folder} {number}\n" for number in range(count)}


def test_there_are_25_rules_and_each_is_explained():
    ids = [rule.id for rule in RULES]
    assert ids == [f"A{n}" for n in (*range(1, 12), *range(14, 24))] + ["E1", "E2", "E3", "E4"]
    assert set(ids) == {*USUAL, *EXTENDED_RULES} <= set(CATALOG)


def test_every_rule_runs_after_one_fails_and_none_passes_without_evidence(world):
    configure(world, EXTENDED)
    report = audited(world, {".env": "A=1\n", "a.txt": "", "run.sh": "chmod 777 x\n"}, "wip")
    assert report.fired == ["A1", "A19", "A22", "A5", "A16", "A18"]
    assert list(dict(report.unchecked)) == ["A3", "A7", "A8", "A14", "A15"]
    assert len(report.checked) == 20
    assert {"A5", "A19", "E3"} < set(dict(audit(world.services, staged=True).unchecked))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        *(
            (text, {"A5": "warn", "A19": "fail"})
            for text in ("", "WIP", "fix.", "fix bug", "...", "更新", "changes")
        ),
        *((text, {"A5": "warn"}) for text in ("update files", "minor changes", "fix: fix")),
        *((text, {"A19": "warn"}) for text in ("typo", "Polish")),
        *((text, {"A5": "warn", "A19": "fail"}) for text in ("ok", "111", "abc", "test")),
        *(
            (text, {})
            for text in (
                "v1.2.3",
                "2.0",
                "Fix CI",
                "Fix #12",
                "修复登录",
                "Fix rounding",
                "fix\n\nThe cart rounded twice.",
            )
        ),
    ],
)
def test_commit_messages(world, message, expected):
    assert {
        each.rule: each.level for each in audited(world, {"app.py": lines(51)}, message).findings
    } == expected


@pytest.mark.parametrize(
    ("task", "strays"),
    [
        ("Round the cart totals, and update the coupons", []),
        ("修改 cartTotal.js 和 coupon", []),
        ("Fix src/cartTotal.js", ["src/coupon.js"]),
        ("Speed up the checkout", ["src/cartTotal.js", "src/coupon.js", "tests/cart.test.js"]),
    ],
)
def test_files_outside_the_task(world, task, strays):
    paths = "src/cartTotal.js", "src/coupon.js", "tests/cart.test.js", "docs/other.md", "yarn.lock"
    report = audited(world, dict.fromkeys(paths, "x\n"), task=task)
    assert found(report, "A3") == [("warn", path, None) for path in strays]


def test_the_share_of_unrelated_files_that_is_allowed(world):
    configure(world, "audit: {carefulModifyThreshold: 0.5, lowRiskPatterns: ['*.css']}")
    files = {"订单/结算.py": "", "ship.py": "", "theme.css": ""}
    assert found(audited(world, files, task="修正结算金额"), "A3") == []


def test_deleted_and_gutted_configuration(world):
    files = {
        "tsconfig.json": "{}",
        "yarn.lock": "y",
        "Makefile": lines(9),
        "pom.xml": lines(9),
        "app.py": "z",
    }
    world.commit(MESSAGE, files)
    gone = dict.fromkeys(("tsconfig.json", "yarn.lock", "app.py"))
    report = audited(world, {**gone, "Makefile": lines(3), "pom.xml": lines(4)})
    assert found(report, "A4") == [("warn", "tsconfig.json", None), ("warn", "yarn.lock", None)]
    assert found(report, "A6") == [("warn", "Makefile", None)]


@pytest.mark.parametrize(
    ("deleted", "message", "levels"),
    [
        (20, MESSAGE, []),
        (21, MESSAGE, ["warn"]),
        (40, MESSAGE, ["fail"]),
        (40, "Remove the old theme", ["warn"]),
    ],
)
def test_mass_deletion(world, deleted, message, levels):
    assert found(audited(world, many(51)), "A11") == [("warn", None, None)]
    report = audited(world, dict.fromkeys(many(deleted)), message)
    assert found(report, "A11") == [(level, None, None) for level in levels]


@pytest.mark.parametrize(("config", "rule"), [(EXTENDED, "E3"), ("", "A11")])
def test_a_large_removal_that_the_task_does_not_mention(world, config, rule):
    configure(world, config)
    world.commit(MESSAGE, {"cart.py": lines(120), "tax.py": lines(120), "ship.py": lines(120)})
    report = audited(
        world, {"cart.py": lines(1), "tax.py": lines(19), "ship.py": lines(20)}, task="Trim the cart"
    )
    assert [each[:3] for each in report.findings if each.rule in ("A11", "E3")] == [(rule, "warn", "tax.py")]


def test_protected_paths_and_types(world):
    configure(world, EXTENDED + "A16:\n  protected_dirs: [infra/]\n  sensitive_types: [.XLSX]\n")
    first = audited(world, {"infra/dns.tf": "a", "infrared.md": "b", "config/x.yml": "c", "账.xlsx": "d"})
    assert found(first, "A16") == [("warn", "infra/dns.tf", None)]
    assert found(audited(world, {"账.xlsx": None}), "A16") == [("warn", "账.xlsx", None)]


def test_bulk_changes_add_up_within_the_window_and_count_once(world):
    configure(world, EXTENDED + "  A17: {bulk_threshold: 10, bulk_window_ms: 60000}\n")

    def bulk(second, files):
        world.env |= dict.fromkeys(
            ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{world.now + second:.0f} +0800"
        )
        return [each.message for each in audited(world, files).findings if each.rule == "A17"]

    assert bulk(0, many(6, "a")) == found(audit(world.services), "A17") == []
    assert bulk(30, many(4, "b")) == ["10 files were changed within 1 min"]
    assert bulk(80, many(5, "c")) == []


def test_habits(world):
    configure(world, EXTENDED)
    report = audited(
        world, {"src/app.py": "todo_list = []\n# TODO: cache\n" + lines(200), "README.md": "# TODO"}
    )
    assert [each[:4] for each in report.findings] == [
        ("E1", "warn", "src/app.py", None),
        ("E2", "warn", "src/app.py", 2),
        ("E4", "warn", "src/app.py", None),
    ]
    explained = '"""Why\n' + lines(10, "because") + '"""\n# TODO: cache\n' + lines(200)
    assert (
        audited(world, {"src/b_1.py": explained, "tests/test_b.py": ""}, "Add b, with a TODO").findings == ()
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A=1 sudo -u me nice -n 5 /bin/Chmod 7'7'7 \"a b\"", [("chmod", ["777", "a b"])]),
        ("a | b && c; (d) &", [("a", []), ("b", []), ("c", []), ("d", [])]),
        ("echo 'a; $(b)' 2>&1", [("echo", ["a; $(b)"])]),
        ('x "$(y 1)"', [("y", ["1"]), ("x", ["$(y 1)"])]),
        ("command -v crontab", [("command", ["crontab"])]),
        ("bash -lc 'a 1'", [("bash", ["-lc", "a 1"]), ("a", ["1"])]),
    ],
)
def test_a_line_of_shell_is_split_into_its_commands(line, expected):
    assert [command[:2] for command in commands(line)] == expected


WORDS = sorted({word for cases in BLOCKED.values() for _path, text in cases for word in text.split()})
PATHS = sorted({path for cases in BLOCKED.values() for path, _text in cases})
SCRAPS = (
    st.sampled_from(WORDS) | st.sampled_from([*"\n\\\"'`()|;<>#İ\0", "$(", "/*", '"""']) | st.text(max_size=3)
)


@given(st.sampled_from(PATHS), st.lists(SCRAPS, max_size=40).map(" ".join))
def test_no_content_breaks_a_rule_or_leads_it_outside_the_file(path, text):
    file = File(ChangedPath("A", path, path, "100644", None, "1"), b"", text.encode())
    inputs = RuleInput(None, Change("", None, None, [text], False, 0, [file]), Settings(), None, None)
    for rule in RULES:
        if rule.id in (*BLOCKED, "A5", "A19", "E2", "E4"):
            assert all(1 <= (flag.line or 1) <= text.count("\n") + 1 for flag in rule.check(inputs))
