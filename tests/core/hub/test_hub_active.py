"""Which pages the active workflow keeps from agents."""

import pytest

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.sofagent.active_workflow import ACTIVE, active_workflows, why_unreadable

WORKFLOW = """\
nodes:
  - id: intake
    actions: [scan]
    knowledgeDomain: {include: [suppliers, finance/*], exclude: [salar]}
  - id: pay
    knowledgeDomain: {include: [accounts]}
"""


def reason(world, path):
    return why_unreadable(str(world.repo / path), str(world.repo))


@pytest.mark.parametrize("folder", ["shop/.sofagent", ".sofagent/data"])
@pytest.mark.parametrize(
    ("page", "allowed"),
    [
        ("entities/Suppliers.md", True),
        ("entities/accounts.md", True),
        ("finance/terms.md", True),
        ("index.md", True),
        ("finance/salaries.md", False),
        ("entities/人事.md", False),
        ("entities/index.md", False),
    ],
)
def test_a_page_is_kept_back_unless_some_node_may_read_it(world, folder, page, allowed):
    assert reason(world, f".sofagent/knowledge/{page}") is None
    world.write(world.home / folder / ACTIVE, WORKFLOW)
    expected = None if allowed else f"no node of the active workflow may read the knowledge page {page}"
    assert reason(world, f".sofagent/knowledge/{page}") == expected
    assert reason(world, world.home / ".sofagent/data/knowledge" / page) == expected


def test_a_search_counts_as_reading_every_page_below_it(world):
    world.write(world.data / ACTIVE, WORKFLOW)
    world.write(".sofagent/knowledge/finance/terms.md", "")
    assert reason(world, "") is None
    world.write(".sofagent/knowledge/entities/hr.md", "")
    for folder in "/", "", ".sofagent", ".sofagent/knowledge", ".sofagent/knowledge/entities":
        assert "entities/hr.md" in reason(world, folder)
    for path in "src", ".sofagent/knowledge/finance", ".sofagent/know", ".sofagent/knowledge2/hr.md":
        assert reason(world, path) is None


def test_a_node_with_no_domain_may_read_everything(world):
    world.write(world.data / ACTIVE, WORKFLOW + "  - id: free\n")
    assert reason(world, ".sofagent/knowledge/entities/hr.md") is None


@pytest.mark.parametrize(
    "text", ["nodes: [", "", "nodes: 3", "nodes: [{name: x}]", "nodes: [{id: a, knowledgeDomain: [hr]}]"]
)
def test_a_broken_workflow_is_an_error_and_keeps_back_only_knowledge(world, text):
    world.write(world.data / ACTIVE, text)
    with pytest.raises(FileError, match=r"workflow\.yml:1: "):
        active_workflows(world.places)
    assert "cannot be read" in reason(world, ".sofagent/knowledge/entities/suppliers.md")
    assert reason(world, "src/cart.py") is None


def test_nodes_come_with_actions_domains_and_lines(world):
    world.write(world.data / ACTIVE, WORKFLOW)
    [workflow] = active_workflows(world.places)
    assert [(n.id, n.actions, n.include, n.exclude, n.line) for n in workflow.nodes] == [
        ("intake", ("scan",), ("suppliers", "finance/*"), ("salar",), 2),
        ("pay", (), ("accounts",), (), 5),
    ]
