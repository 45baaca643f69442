"""`hub check`: each problem with its file and line, and what is refused outright."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.hub.check import check_files
from sofagent_tui.core.hub.tree import FILE, TreeItem
from tests.support.hub import BOMB, NAME, PARAMS, WORKFLOW
from tests.support.needs import sample

META = 'meta: {name: n, industry: i, version: "1", description: d}\nnodes:\n'


def node(name, more=""):
    return f"  - {{id: {name}, name: n, prompt: p, actions: [go], {more}}}\n"


def problems(text):
    files = {"workflow.yml": TreeItem(FILE, text.encode()), "README.md": TreeItem(FILE)}
    return [(p.level, p.line, p.message) for p in check_files(files).problems]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (META + node("a", "nextNodes: [b]") + node("b"), []),
        (META + node("b") + node("a", "nextNodes: b"), []),
        (META + node(1, "nextNodes: [2]") + node(2), []),
        (META + node("a") + node("b") + node("c", "depends_on: [a, b]"), []),
        ("name: flat\nnodes:\n  - {id: a, actions: [read]}\n  - {id: b, actions: [read]}\n", []),
        ("workflow:\n  nodes:\n    - {id: a, agent: x, task: t, actions: [read]}\n", []),
        (META.replace(" industry: i,", "") + node("a"), [("fail", 1, "'meta' needs 'industry'")]),
        (META + "  - {id: a, name: n, actions: [go]}\n", [("fail", 3, "the node 'a' needs 'prompt'")]),
        (META + node("a") + "  - name: x\n", [("fail", 4, "a node needs an 'id'")]),
        (META + node("a") + node("a"), [("fail", 4, "the id 'a' is already used on line 3")]),
        (META + node("a", "\n     nextNodes: [x]"), [("fail", 4, "there is no node 'x'")]),
        (META + node("a", "depends_on: [x]"), [("fail", 3, "there is no node 'x'")]),
        (META + node("a", "nextNodes: [a]"), [("fail", 3, "a cycle: a → a")]),
        (
            META + node("a", "nextNodes: [b]") + node("b", "nextNodes: [c]") + node("c", "nextNodes: [b]"),
            [("fail", 5, "a cycle: b → c → b")],
        ),
        (
            META + node("a", "depends_on: [b]") + node("b", "depends_on: [a]"),
            [("fail", 3, "a cycle: a → b → a")],
        ),
        (
            META + node("a", "nextNodes: [c]") + node("b", "nextNodes: [c]") + node("c"),
            [("warn", 4, "the node 'b' cannot be reached")],
        ),
        (META + "  - {id: a, name: n, prompt: p}\n", [("warn", 3, "the node 'a' has no actions")]),
        (META + node("a", "nextNodes: {x: 1}"), [("fail", 3, "'nextNodes' must be a list of names")]),
        (META, [("fail", 2, "'nodes' must be a list of at least one node")]),
        (META + "".join(map(node, range(501))), [("fail", 2, "more than the limit of 500 nodes")]),
        (META + "".join(node(n, f"nextNodes: [{n + 1}]") for n in range(499)) + node(499), []),
    ],
    ids=range(21),
)
def test_a_workflow_has_exactly_these_problems(text, expected):
    assert problems(text) == expected


_KEYS = ["meta", "nodes", "workflow", "id", "name", "actions", "nextNodes", "depends_on", "knowledgeDomain"]
_VALUES = st.recursive(
    st.sampled_from(["a", "b", "1", "null", "true", '""']),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from([*_KEYS, "include"]), inner, max_size=4).map(
            lambda pairs: "{" + ", ".join(f"{key}: {value}" for key, value in pairs.items()) + "}"
        )
    ),
)


@given(_VALUES | _VALUES.map(lambda value: f"nodes: [{value}, {{id: a, nextNodes: {value}}}]"))
def test_any_shape_gives_problems_with_a_line(text):
    found = problems(text)
    assert found and all(line == 1 for _level, line, _message in found)


def test_our_own_templates_have_no_problem(hub):
    ours = [item for item in hub.json("list") if item["source"] == "built-in"]
    assert len(ours) == 6
    for item in ours:
        assert item["params"] and hub.json("check", item["name"]) == []


def test_the_published_template_has_four_warnings(hub):
    found = hub.json("check", sample("sofagent-1.1", "hub", "templates", "制造业", "应付账款审批"), code=1)
    assert [(p["level"], p["file"][:10], p["line"]) for p in found] == [("warn", "knowledge/", 3)] * 4


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_template_saved_on_windows_reads_the_same(hub, codec):
    files = {"workflow.yml": WORKFLOW.replace("Returns", "退货审核"), "params.yml": PARAMS}
    hub.publish({path: text.replace("\n", "\r\n").encode(codec) for path, text in files.items()})
    hub.deploy("--activate")
    assert (
        "退货审核" in hub.active.read_text() and "Refund up to 100 for Main Street." in hub.active.read_text()
    )


@pytest.mark.parametrize(
    ("files", "file", "line", "words"),
    [
        ({"workflow.yml": WORKFLOW + "  - [\n"}, "workflow.yml", 15, "not valid YAML"),
        ({"workflow.yml": WORKFLOW + "x: !!python/name:os.getcwd\n"}, "workflow.yml", 15, "not valid YAML"),
        ({"workflow.yml": WORKFLOW.replace("shop", "shpo")}, "workflow.yml", 12, "'shpo' is not declared"),
        ({"workflow.yml": BOMB}, "workflow.yml", 16, "expands to more"),
        ({"knowledge/k.yml": BOMB}, "knowledge/k.yml", 16, "expands to more"),
        ({"params.yml": PARAMS.replace("100", "0")}, "params.yml", 4, "'limit' must be a number (1 to 5000)"),
        ({"params.yml": PARAMS.replace("max", "maxx")}, "params.yml", 4, "did you mean 'max'"),
        ({"params.yml": "version: 2\nnew: 1\n"}, "params.yml", 1, "needs a newer"),
        ({"big.bin": bytes(5 << 20)}, ".", None, "larger than the limit of 5 MB"),
        (dict.fromkeys(map(str, range(501)), ""), ".", None, "500 files"),
        (
            {"params.yml": PARAMS.replace("Main Street", "x" * 9000), "a.md": "{{shop}}" * 1000},
            "a.md",
            None,
            "passes the limit",
        ),
    ],
    ids=range(11),
)
def test_a_failure_stops_the_deployment(hub, files, file, line, words):
    hub.publish(files)
    [problem] = hub.json("check", NAME, code=2)
    assert (problem["level"], problem["file"], problem["line"]) == ("fail", file, line)
    assert words in problem["message"] and words in hub.deploy(code=3).stderr
    assert not hub.world.data.exists()


@pytest.mark.parametrize(
    "leads_to", ["../../../../private.txt", "{home}/private.txt", "{home}", "..", "gone"]
)
@pytest.mark.parametrize("name", ["skills/link.md", "workflow.yml"])
def test_a_link_out_of_the_template_is_refused_unread(hub, name, leads_to):
    hub.world.write(hub.world.home / "private.txt", "canary: [")
    (hub.source / name).unlink(missing_ok=True)
    (hub.source / name).symlink_to(leads_to.format(home=hub.world.home))
    done = hub.run("deploy", hub.source, "--yes", code=3)
    assert "a link may only lead" in done.stderr and "canary" not in done.stdout + done.stderr
    assert not hub.world.data.exists()


def test_a_link_inside_becomes_a_copy_and_a_pipe_is_refused(hub):
    (hub.source / "copy.md").symlink_to("skills/a.md")
    hub.deploy()
    assert not (hub.target / "copy.md").is_symlink() and (hub.target / "copy.md").read_text() == "one\n"
    os.mkfifo(hub.source / "pipe")
    assert hub.json("check", NAME, code=2)[0]["message"] == "not a regular file"


@pytest.mark.parametrize("industry", ["..", "../..", "/etc", ".git", "a\\\\b"])
def test_a_template_cannot_name_its_way_out(hub, industry):
    folder = hub.world.home / "loose"
    hub.world.write(folder / "workflow.yml", WORKFLOW.replace("retail", f'"{industry}"'))
    assert hub.json("deploy", folder, "--yes")["folder"] == str(hub.world.data / "workflows/general/loose")


def test_sofagents_own_hub_folder_is_never_a_target(hub):
    hub.world.write(hub.world.home / "templates/hub/templates/workflow.yml", WORKFLOW)
    assert "own hub folder" in hub.run("deploy", hub.world.home / "templates/hub/templates", code=3).stderr
