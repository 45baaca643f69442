"""The report on the day so far."""

from tests.day.day import step


@step
def the_day_is_reported(day):
    folder = day.chance.choice(day.folders)
    found = day.do("report", "--since", "1d", cwd=folder)
    assert {each["commit"] for each in found["commits"]} == set(
        day.world.git("rev-list", "--branches").split()
    )
    assert found["chains"]["status"] == "intact"
    page = day.world.run("report", "--format", day.chance.choice(("md", "html", "csv")), cwd=folder).stdout
    assert "Commits and verdicts" in page and not [each for each in day.secrets if each in page]
