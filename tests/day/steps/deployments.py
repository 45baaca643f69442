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
