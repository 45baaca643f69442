"""Rules, profiles and `explain`."""

from tests.day.day import step


@step
def rules_pass_and_refuse(day):
    day.settings("rules:\n  - {action: pass, command: make lint}\n  - {action: refuse, command: git push}\n")
    assert len(day.do("rules")) == 2
    assert day.send(day.agent(), "make lint")["state"] == "passed"
    assert day.send(day.agent(), f"git push https://{day.secret()}@git.invalid/shop")["state"] == "refused"
    day.settings()


@step
def the_profile_is_changed(day):
    day.do("profile", "balanced")
    assert day.send(day.agent(), "mkdir -p build")["state"] == "passed"
    assert day.send(day.agent(), "git push --force")["state"] == "expired"
    day.do("profile", "watch")
    assert day.send(day.agent(), f"./check.sh; {day.secret_line()}")["state"] == "passed"
    day.do("profile", "strict")


@step
def a_line_is_explained(day):
    assert day.do("explain", f"ls && ./check.sh; {day.secret_line()}")[0]["state"] == "parked"
