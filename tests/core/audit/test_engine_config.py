"""Reading config.yml, what the operator accepted of it, and waived findings."""

import os

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.sofagent.config import USUAL, Settings, read_config
from tests.support.auditing import EXTENDED, MESSAGE, audited, configure, found
from tests.support.needs import sample


def test_the_files_that_sofagent_writes_give_the_defaults():
    for path in sample("sofagent-1.4/project/.sofagent/config.yml"), sample("sofagent-1.1/config/config.yml"):
        config = read_config(path)
        assert (config.settings, config.problems, config.switched_off) == (Settings(), (), ())


def test_keys_without_effect_are_named_with_their_line(world):
    text = (
        "strict: true\naudit:\n  extendedRules: true\n  a4: false\n  rules:\n    A3: false\n    a2: false\n"
        "    e1: true\n    a18: false\n  A17: {bulk_treshold: 3}\n"
    )
    config = read_config(configure(world, text))
    assert [(problem.line, problem.message) for problem in config.problems] == [
        (1, "'strict' has no effect here; it belongs under 'audit'"),
        (3, "unknown key 'extendedRules'; did you mean 'extendedRulesEnabled'?"),
        (4, "'a4' has no effect here; it belongs under 'rules'"),
        (6, "unknown key 'A3'; did you mean 'a3'?"),
        (7, "A2 cannot be switched off"),
        (10, "unknown key 'bulk_treshold'; did you mean 'bulk_threshold'?"),
    ]
    assert (config.switched_off, set(USUAL) - set(config.settings.enabled)) == (("A18",), {"A18"})


def test_a_group_beside_audit_counts_here_but_not_in_sofagent(world):
    config = read_config(configure(world, EXTENDED + "A17: {bulk_threshold: 9}\n"))
    assert (config.settings.bulk_threshold, [problem.line for problem in config.problems]) == (9, [3])


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "gb18030"])
def test_keys_may_stand_at_the_top_in_any_encoding(world, codec):
    path = configure(world, "# 配置\r\nrules:\r\n  a3: false".encode(codec))
    assert read_config(path).switched_off == ("A3",)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("audit:\n  rules: [a3\n", 2),
        ("just words", 1),
        ("audit: off\n", 1),
        ("audit:\n  rules:\n    a3: 'false'\n", 3),
        ("audit:\n  carefulModifyThreshold: 20\n", 2),
        ("audit:\n  carefulModifyThreshold: .nan\n", 2),
        ("A16:\n  protected_dirs: ['!config/']\n", 2),
        ("audit:\n  lowRiskPatterns: ['*a*a*a*a*a*b']\n", 2),
    ],
)
def test_a_broken_config_is_an_error_and_is_never_accepted(world, text, line):
    world.commit(MESSAGE, {"app.py": ""})
    configure(world, text)
    for step in audit, accepted.standing:
        with pytest.raises(FileError) as raised:
            step(world.services)
        assert raised.value.problem.line == line


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_config_that_is_no_file_is_an_error(world, make):
    world.data.mkdir()
    make(world.data / "config.yml")
    with pytest.raises(FileError, match="config.yml"):
        accepted.standing(world.services)


KEYS = st.sampled_from(["audit", "rules", "a3", "A16", "A17", "enabled", "strict", "testPatterns", 1, None])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


def test_no_config_switches_off_a_fixed_rule(world):
    @given(st.dictionaries(KEYS, VALUES, max_size=3))
    def check(data):
        try:
            assert (
                "A2" in read_config(configure(world, yaml.safe_dump(data, sort_keys=False))).settings.enabled
            )
        except FileError as error:
            assert error.problem.line

    check()


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("rules: {a18: false}", "A18 is switched off"),
        ("A16: {enabled: false}", "A16 is switched off"),
        ("lowRiskPatterns: ['**']", "lowRiskPatterns gains '**'"),
        ("testPatterns: [echo]", "testPatterns gains 'echo'"),
        ("carefulModifyThreshold: 1", "carefulModifyThreshold goes from 0.2 to 1"),
        ("A16: {protected_dirs: [config/, .env, secrets/]}", "protected_dirs loses '.sofagent/config.yml'"),
        ("A16: {sensitive_types: [.xlsx, .docx, .pdf, .db, .sqlite, .pem]}", "sensitive_types loses '.key'"),
        ("A17: {bulk_threshold: 51}", "bulk_threshold goes from 50 to 51"),
        ("A17: {bulk_window_ms: 0}", "bulk_window_ms goes from 300000 to 0"),
    ],
)
def test_each_way_of_loosening_is_held_back(world, text, change):
    configure(world, EXTENDED)
    audited(world, {"README.md": ""})
    configure(world, f"{EXTENDED}  {text}\n")
    (finding,) = audit(world.services).findings
    assert finding[:4] == ("config", "warn", ".sofagent/config.yml", finding.line)
    assert finding.message.startswith(change + ";") and finding.line in (2, 3)


def test_a_loosening_waits_for_the_operator_and_a_tightening_does_not(world):
    configure(world, "audit: {rules: {a5: false, a19: false}}")
    assert audited(world, {"a.txt": ""}, "wip").fired == ["A18"]
    configure(world, "audit: {rules: {a5: false, a18: false}}")
    assert audit(world.services).fired == audit(world.services).fired == ["A19", "config", "A18"]
    accepted.accept(world.services, accepted.standing(world.services), "me")
    assert audit(world.services).fired == ["A19"]
    assert world.store.value("SELECT body FROM ledger WHERE kind = 'config.accepted'").count("A18 is") == 1


def test_deleting_or_shadowing_the_config_loosens_nothing(world):
    home = world.write(world.home / ".sofagent/config.yml", "audit: {strict: true}")
    assert audited(world, {"a.txt": ""}).verdict == "fail"
    project = configure(world, "")
    assert audit(world.services).verdict == "fail"
    for path in project, home:
        path.unlink()
    report = audit(world.services)
    assert (report.verdict, report.fired) == ("fail", ["config", "A18"])


def test_only_what_was_shown_is_accepted(world):
    audited(world, {"a.txt": ""})
    configure(world, "audit: {rules: {a3: false}}")
    shown = accepted.standing(world.services)
    configure(world, "audit: {rules: {a3: false, a18: false}}")
    with pytest.raises(UserError, match="changed again"):
        accepted.accept(world.services, shown, "me")
    assert len(accepted.standing(world.services).loosened) == 2


def test_a_waiver_covers_one_rule_at_one_path_until_it_ends(world):
    world.commit(MESSAGE, {"run.sh": "chmod 777 x\n", "other.sh": "chmod 777 y\n"})
    waivers.waive(world.services, "a22", "./run.sh", "a shared folder", DAY, "me")
    waivers.waive(world.services, "A21", "other.sh", "another rule", DAY, "me")
    report = audit(world.services)
    assert [(each.file, each.waived) for each in report.findings] == [
        ("other.sh", None),
        ("run.sh", ("a shared folder", world.now + DAY, "me")),
    ]
    waivers.waive(world.services, "A22", str(world.repo / "other.sh"), "as well", 2 * DAY, "me")
    assert audit(world.services, strict=True).verdict == "pass"
    world.now += DAY
    assert [each.file for each in audit(world.services).standing] == ["run.sh"]
    waivers.revoke(world.services, "A22", "other.sh", "me")
    assert len(audit(world.services).standing) == 2


def test_a_finding_without_a_file_is_waived_by_a_dot(world):
    waivers.waive(world.services, "A19", ".", "a release script", DAY, "me")
    report = audited(world, {"app.py": ""}, "ok")
    assert found(report, "A19") == [("fail", None, None)]
    assert "A19" not in {finding.rule for finding in report.standing}


@pytest.mark.parametrize(
    ("rule", "path", "reason", "days"),
    [
        ("A12", "x", "r", 1),
        ("config", "x", "r", 1),
        ("A1", "../x", "r", 1),
        ("A1", "x", " ", 1),
        ("A1", "x", "r", 999),
    ],
)
def test_a_bad_waiver_is_refused(world, rule, path, reason, days):
    with pytest.raises(UserError):
        waivers.waive(world.services, rule, path, reason, days * DAY, "me")
    assert world.store.rows("SELECT * FROM finding_waivers") == []
