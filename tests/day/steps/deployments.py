"""Workflows from the Hub."""

from tests.day.day import step
from tests.support.hub import NAME, Hub


@step
def a_workflow_is_deployed_changed_and_rolled_back(day):
    workflow = Hub(day.world).target / "workflow.yml"
    first = day.number()
    day.do("hub", "deploy", NAME, "--yes", "--activate", "--set", f"limit={first}")
    day.do("hub", "deploy", NAME, "--yes", "--activate", "--set", f"limit={day.number()}")
    day.do("hub", "rollback", NAME, "--yes")
    assert f"up to {first} for" in workflow.read_text()


@step
def an_upgrade_is_merged_with_an_edit(day):
    hub, rules, number = Hub(day.world), f"skills/rules-{day.number()}.md", day.number()
    hub.publish({rules: "first\n\nsecond\n\nthird\n"})
    day.do("hub", "deploy", NAME, "--yes", "--activate")
    day.world.write(hub.target / rules, "mine\n\nsecond\n\nthird\n")
    hub.publish({rules: f"first\n\nsecond\n\n{number}\n"})
    day.do("hub", "deploy", NAME, "--yes", "--activate")
    assert (hub.target / rules).read_text() == f"mine\n\nsecond\n\n{number}\n"
