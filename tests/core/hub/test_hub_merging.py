"""An upgrade merges by line, and a changed value is shown where else it stands."""

import shutil

import pytest

from sofagent_tui.core.doctor.workflows import check_workflows
from sofagent_tui.core.hub.repeats import find_repeats
from sofagent_tui.core.hub.tree import FILE, TreeItem
from tests.support.hub import NAME, WORKFLOW, contents
from tests.support.needs import sample

RULES = "skills/a.md"


def rules(**changed):
    return "".join(changed.get(f"n{n}", f"第 {n} 条规则：逐项核对发票") + "\n" for n in range(50))


def change_both(hub, mine, theirs, base=None, path=RULES):
    hub.publish({path: base or rules()})
    hub.deploy()
    hub.world.write(hub.target / path, mine)
    hub.publish({path: theirs})
    return hub.target / path


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("gb18030"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_edits_apart_are_merged_as_the_operator_saved_them(hub, saved):
    file = change_both(hub, saved(rules(n2="我的")), rules(n42="模板的"))
    before = contents(hub.world.repo)
    done = hub.json("deploy", NAME, "--yes")
    assert (done["merged"], done["conflicts"]) == ([RULES], [])
    assert file.read_bytes() == saved(rules(n2="我的", n42="模板的"))
    assert "nothing was changed" in hub.deploy().stdout
    hub.publish({RULES: rules(n42="又改了", n20="再改")})
    hub.deploy()
    assert file.read_bytes() == saved(rules(n2="我的", n20="再改", n42="又改了"))
    hub.rollback(), hub.rollback()
    assert contents(hub.world.repo) == before


def test_a_new_value_is_merged_with_an_edit_and_the_doctor_finds_no_fault(hub):
    hub.deploy()
    file = hub.target / "workflow.yml"
    file.write_text(file.read_text().replace("the return", "it").rstrip())
    hub.deploy("--set", "limit=7", "--activate")
    assert "Register it" in file.read_text() and "up to 7 " in file.read_text()
    found = check_workflows(hub.world.services)
    assert [fault.message for fault in found.faults if "not enforced" not in fault.message] == []
    assert "your edits in workflow.yml" in found.notes[0]


@pytest.mark.parametrize(("side", "line"), [("mine", "a"), ("template", "b")])
def test_only_the_lines_that_clash_ask(hub, side, line):
    file = change_both(hub, rules(n2="mine", n20="a"), rules(n20="b", n42="theirs"))
    done = hub.deploy(code=3)
    assert "\n-a\n+b\n" in done.stdout and "--prefer" in done.stderr
    assert file.read_text() == rules(n2="mine", n20="a")
    hub.deploy("--prefer", side)
    assert file.read_text() == rules(n2="mine", n20=line, n42="theirs")


@pytest.mark.parametrize(
    ("path", "base", "mine", "theirs", "why"),
    [
        ("a.bin", b"\0a\n\n\n\nb\n", b"\0\xff\n\n\n\nb", b"\0a\n\n\n\nc", "it is not text"),
        ("a.yml", "a: 1\nb: 2\n", "x: 1\na: 1\nb: 2\n", "a: 1\nb: 2\nx: 2\n", "'x' stands twice"),
    ],
)
def test_what_cannot_be_merged_says_why(hub, path, base, mine, theirs, why):
    change_both(hub, mine, theirs, base, path)
    before = contents(hub.world.repo)
    assert why in hub.deploy("--prefer", "mine", code=3).stdout and contents(hub.world.repo) == before


def test_without_a_record_or_without_git_it_says_why(hub, monkeypatch):
    hub.world.write(hub.target / "workflow.yml", WORKFLOW + "# mine\n")
    assert "no record of an earlier version" in hub.deploy(code=3).stdout
    shutil.rmtree(hub.target)
    change_both(hub, rules(n2="mine"), rules(n42="theirs"))
    monkeypatch.setenv("PATH", str(hub.world.home))
    assert "git could not merge it" in hub.deploy(code=3).stdout


def test_a_threshold_of_the_published_template_is_found_in_its_second_file(hub):
    shutil.copytree(sample("sofagent-1.1", "hub"), hub.world.data / "workflows/hub")
    name = "制造业/应付账款审批"
    hub.run("deploy", name, "--yes")
    file = hub.world.data / "workflows" / name / "workflow.yml"
    file.write_text(file.read_text().replace(" 10,000", " 20,000"))
    (repeat,) = hub.json("deploy", name, "--dry-run")["repeats"]
    assert (repeat["old"], repeat["new"], repeat["file"]) == ("10,000", "20,000", "workflow.yml")
    assert [(place["file"], place["line"]) for place in repeat["places"]] == [
        ("skills/approval-route.md", 11),
        ("skills/approval-route.md", 12),
    ]


@pytest.mark.parametrize(
    ("was", "now", "others", "lines"),
    [
        ("金额<10,000元", "金额<2万元", "10000\n1万以下\n110,000\n10,000.5\nv10000\n10k", [1, 2, 6]),
        ("差异 > 5%", "差异 > 8%", "threshold: 0.05\n5 days\n15%\n5 %", [1, 4]),
        ("wait 3 days", "wait 5 days", "3. Then\nafter 3 days\n3 tries", [2]),
        ("maxRetries: 1", "maxRetries: 2", "1. First\nmaxRetries: 1", []),
        ('name: "张三"', 'name: "张伟"', "抄送张三\n张三丰的", [1, 2]),
        ("交部门经理审批", "交财务主管审批", "| 部门经理 |\n审批", [1]),
        ("to: ap@a.example", "to: pay@a.example", "Mail ap@a.example.\nmap@a.example", [1]),
        ("Read the order first", "Read this order first", "the end", []),
        ("- 100\n- 200\n- 300", "- 200\n- 300", "100 200", []),
        ("up to 10000", "up to 10,000", "10000", []),
        ("a 500\nb 900", "new\na 900\nb 1200", "900", [1]),
    ],
)
def test_which_lines_repeat_a_changed_value(was, now, others, lines):
    def tree(text):
        return {"a.md": TreeItem(FILE, text.encode()), "b.md": TreeItem(FILE, others.encode())}

    found = [(place.file, place.line) for each in find_repeats(tree(was), tree(now)) for place in each.places]
    assert found == [("b.md", line) for line in lines]
