"""Writing a template: starting one, its parameters as they are typed, and its keys."""

import re

import pytest

from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.hub.params import choose_values, read_params
from tests.support.hub import NAME, WORKFLOW, contents


def param(spec):
    return read_params(f"params:\n  p: {{{spec}}}".encode())[0]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(
            (text, 50000)
            for text in ("5万", "¥50000", "￥50,000.00", "５万元", "五万", "50k", "5w", "50 000", "RMB 50000")
        ),
        *(("伍万元整", 50000), ("人民币壹拾贰万叁仟圆整", 123000)),
        *(("1.5万", 15000), ("1万5千", 15000), ("十二万零五百", 120500), ("-$3", -3), ("1.2亿", 120000000)),
        *(
            (text, None)
            for text in ("1万5", "两千五", "万", "5m", "5万万", "1千2万3", "¥", "2%", "5-6万", "1 5")
        ),
    ],
)
def test_an_amount_as_typed(typed, value):
    if value is None:
        with pytest.raises(UserError, match="'p' must be a number"):
            param("type: number").accept(typed)
    else:
        assert repr(param("type: number").accept(typed)) == repr(value)


def test_an_amount_with_two_meanings_names_both():
    for text, both in ("1万5", "15000 or 10005"), ("两千五", "2500 or 2005"), ("3k2", "3200 or 3002"):
        with pytest.raises(UserError, match=f"could be {both}$"):
            param("type: number").accept(text)


def test_a_choice_in_another_case_or_width_is_taken_if_only_one_fits():
    choice = param("type: choice, choices: [CNY, mb, Mb]")
    assert [choice.accept(text) for text in ("cny", " ＣＮＹ", "mb", "Mb")] == ["CNY", "CNY", "mb", "Mb"]
    with pytest.raises(UserError, match="one of"):
        choice.accept("MB")


def test_a_parameter_is_set_by_its_label_unless_two_share_it():
    params = read_params("params: {a: {label: {zh: 上限}}, b: {label: Team}, c: {label: Team}}".encode())
    assert choose_values(params, {"上限": "1", "B ": "2", "c": "3"}, {}) == {"a": "1", "b": "2", "c": "3"}
    for key in "Team", "", "下限":
        with pytest.raises(UserError, match="the parameters are a, b, c"):
            choose_values(params, {key: "1"}, {})


def test_set_takes_the_equals_sign_of_a_chinese_keyboard(world):
    done = world.run("hub", "deploy", "应付账款", "--dry-run", "--set", "company＝甲=乙＝丙")
    assert "company = 甲=乙＝丙;" in done.stdout


def test_lists_and_percentages_as_typed():
    for text in "宝钢股份、鞍钢股份", "宝钢股份；鞍钢股份；", "宝钢股份; 鞍钢股份", "宝钢股份\t鞍钢股份\r\n":
        assert param("type: list").accept(text) == ["宝钢股份", "鞍钢股份"]
    assert param("type: number, label: 容差（%）").accept("2.5％") == 2.5


@pytest.mark.parametrize(
    ("spec", "default"),
    [
        *(
            (f"default: {text}", text)
            for text in ("0012345670", "1.10", "no", "12:30", "0x1F", "+8613800000000")
        ),
        ("type: list, default: [007, 1.10, on]", ["007", "1.10", "on"]),
        ("type: choice, choices: [1.1, 1.10], default: 1.10", "1.10"),
        ("type: choice, choices: [yes, no], default: no", "no"),
        ("type: choice, choices: [30, 60], default: 30", 30),
        ("type: number, default: 010, min: 09, max: 1万", 10),
        ("type: number, default: 1_000", 1000),
    ],
)
def test_a_default_stays_as_typed(spec, default):
    assert repr(param(spec).default) == repr(default)


def test_a_version_and_an_account_are_deployed_as_typed(hub):
    params = "params:\n  shop: {default: 0012345670}\n  limit:\n"
    hub.publish({"workflow.yml": WORKFLOW.replace('"1.0"', "1.10"), "params.yml": params})
    hub.deploy("--set", "limit=1")
    assert (
        hub.status()["version"] == "1.10" and "for 0012345670." in (hub.target / "workflow.yml").read_text()
    )


@pytest.mark.parametrize("name", ["finance/accounts-payable", "财务/应付账款"])
def test_the_automatic_limit_cannot_exceed_the_managers(hub, name):
    refused = hub.run("deploy", name, "--yes", "--set", "auto_limit=6万", code=3).stderr
    assert "'auto_limit' must be at most 50000, the value of 'manager_limit'" in refused
    hub.run("deploy", name, "--yes", "--set", "auto_limit=6万", "--set", "manager_limit=60000")
    assert "at most 59999" in hub.run("deploy", name, "--yes", "--set", "manager_limit=59999", code=3).stderr


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("max: managr", "did you mean 'manager'"),
        ("max: auto", "another number"),
        ("min: note", "another number"),
        ("min: '{{ manager }}', default: 4", "at least 5, the value of 'manager'"),
    ],
)
def test_a_wrong_link_between_parameters_names_its_line(spec, words):
    text = f"params:\n  auto: {{type: number, {spec}}}\n  manager: {{type: number, default: 5}}\n  note: {{}}"
    with pytest.raises(FileError, match=words) as raised:
        read_params(text.encode())
    assert raised.value.problem.line == 2


def test_the_chinese_templates_differ_from_the_english_only_in_their_words(hub):
    def shape(name):
        hub.run("deploy", name, "--yes")
        text = (hub.world.data / "workflows" / name / "workflow.yml").read_text()
        return text, re.findall(r"(?m)^ *(?:- id|actions|include|exclude|nextNodes|maxRetries):.*", text)

    pairs = {"finance/accounts-payable": "财务/应付账款", "operations/incident-triage": "运维/故障分诊"}
    for english, chinese in {**pairs, "software/review-and-release": "研发/评审与发布"}.items():
        text, structure = shape(chinese)
        assert structure == shape(english)[1] and not re.search(r"\b(the|and)\b", text)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("knowledgeDomain", "knowlegeDomain", 7, "did you mean 'knowledgeDomain'"),
        ("knowledgeDomain", "knowledge_domain", 7, "did you mean 'knowledgeDomain'"),
        ("exclude", "excludes", 7, "did you mean 'exclude'"),
        ("exclude", "deny", 7, "only 'include' and 'exclude'"),
        ("nextNodes", "next", 8, "did you mean 'nextNodes'"),
        ("actions:", "Action:", 6, "did you mean 'actions'"),
        ("    nextNodes", "    exclude: [hr]\n    nextNodes", 8, "belongs under 'knowledgeDomain'"),
        ("    nextNodes", "    constraints: {maxRetry: 1}\n    nextNodes", 8, "did you mean 'maxRetries'"),
    ],
)
def test_a_misspelt_key_is_a_warning_with_the_likely_one(hub, old, new, line, words):
    hub.publish({"workflow.yml": WORKFLOW.replace(old, new, 1)})
    assert [(p["level"], p["line"]) for p in hub.json("check", NAME, code=1) if words in p["message"]] == [
        ("warn", line)
    ]


def test_keys_of_ones_own_are_no_problem(hub):
    own = "    owner: ops\n    note: x\n    on: push\n    tools: [a]\n    model: m\n    nextNodes"
    hub.publish({"workflow.yml": WORKFLOW.replace("    nextNodes", own) + "license: MIT\nnotes: x\n"})
    assert hub.json("check", NAME) == []


@pytest.mark.parametrize(("name", "language"), [("零售/退货: '审核' #1", "zh"), ("007", "en")])
def test_an_empty_template_is_sound_and_deploys(hub, name, language):
    started = hub.json("new", name, "--lang", language)
    assert hub.json("check", started["name"]) == []
    hub.run("deploy", started["name"], "--yes")
    assert [item["title"] for item in hub.json("list") if item["deployed"]] == [name.split("/")[-1]]


@pytest.mark.parametrize("words", [[NAME], ["../x"], ["a/b/c"], ["hub/x"], ["a/b", "--from", "none"]])
def test_a_refused_template_writes_nothing(hub, words):
    before = contents(hub.world.repo)
    assert hub.run("new", *words, code=3).stderr and contents(hub.world.repo) == before


def test_a_copy_of_a_deployment_has_its_edits_its_values_and_its_parameters(hub):
    hub.deploy("--set", "limit=250", "--set", "shop=007")
    file = hub.target / "workflow.yml"
    file.write_text(file.read_text().replace("the return", "it"))
    hub.world.write(hub.target / "notes.md", "mine\n")
    assert hub.json("new", "retail/ours", "--from", "returns")["notes"] == []
    hub.run("deploy", "retail/ours", "--yes")
    copy = hub.target.with_name("ours")
    assert (copy / "workflow.yml").read_text() == file.read_text() and (copy / "notes.md").exists()
    hub.run("deploy", "retail/ours", "--yes", "--set", "limit=9")
    assert "up to 9 for 007." in (copy / "workflow.yml").read_text()

    hub.publish({"skills/a.md": "newer\n"})
    plain = hub.json("new", "retail/plain", "--from", NAME)
    assert "no parameters" in plain["notes"][0] and "params.yml" not in plain["files"]
    assert (
        hub.world.repo / "workflow-hub/templates/retail/plain/workflow.yml"
    ).read_text() == file.read_text()
