"""The project, seen from any of its worktrees."""

from tests.day.day import step


@step
def the_worktrees_are_one_project(day):
    agent = day.agent()
    day.send(agent, "ls")
    [shop] = [each for each in day.do("projects", cwd=agent.folder) if each["path"] == str(day.world.repo)]
    assert str(agent.folder) in (shop["path"], *shop["checkouts"])
    lesson = f"Check the rate of coupon {day.number()}"
    day.do("think", "add", lesson, cwd=agent.folder)
    assert all(lesson in [each["text"] for each in day.do("think", "list", cwd=at)] for at in day.folders)
