"""A real agent in a worktree hears the project's lessons, and its work makes the project known."""

from tests.support.agents import Claude
from tests.support.projects import project, worktree


def test_claude_in_a_worktree(world):
    world.commit("Add the cart", {"cart.py": "total = 0\n"})
    tree, sibling = worktree(world, "coupons"), worktree(world, "checkout")
    sibling.write(".sofagent/think.md", "")
    lessons = {world: "Round the totals last", sibling: "Sample before a full run"}
    for place, lesson in *lessons.items(), (project(world, "api"), "Version every endpoint"):
        assert place.run("think", "add", lesson).returncode == 0
    agent = Claude(tree)
    agent.connect()
    agent.run(agent.shell("ls"))
    told = str(agent.requests[0])
    assert all(lesson in told for lesson in lessons.values()) and "Version every endpoint" not in told
    assert not tree.data.exists()
    assert {each["name"]: each["checkouts"] for each in world.json("projects")}["shop"] == [str(tree.repo)]
