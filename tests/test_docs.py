"""The manual agrees with the product. `python -m tests.test_docs` writes the page of keys again."""

import re
from itertools import groupby

import pytest

from sofagent_tui.core.env.settings import KEYS
from sofagent_tui.tui.actions.action import key_name
from sofagent_tui.tui.actions.table import ACTIONS, PANES
from sofagent_tui.tui.commands.table import COMMANDS
from tests.support.needs import ROOT

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]
_TITLES = {
    "tab": "Panes",
    "app": "Everywhere",
    "move": "Moving",
    "pane": "In every pane",
    "dialog": "In dialogs",
}
_HEAD = """# Keys

This page is made from the table of actions, as are the footer, `?` and the palette. To remap a key, give
its id in the [settings](settings.md): a character, or a name such as `enter`, `space`, `f2` or `ctrl+r`.
Where two actions share a key, the one that makes sense at that moment has it.
"""


def page_of_keys():
    order = [*_TITLES, *dict.fromkeys(action.scope for action in ACTIONS)]
    lines = [_HEAD]
    for scope, actions in groupby(sorted(ACTIONS, key=lambda a: order.index(a.scope)), lambda a: a.scope):
        title = _TITLES.get(scope) or PANES.get(scope) or f"In the {scope.replace('_', ' ')} dialog"
        lines += [f"## {title}\n", "| Key | Does | Id |", "|---|---|---|"]
        for action in actions:
            keys = " ".join(f"`{key_name(key)}`" for key in action.keys) or "The palette"
            lines.append(f"| {keys} | {action.help} | `{action.id}` |")
        lines.append("")
    return "\n".join(lines)


def test_the_page_of_keys_is_current():
    assert (ROOT / "docs/keys.md").read_text() == page_of_keys()


@pytest.mark.parametrize(("page", "names"), [("commands.md", COMMANDS), ("settings.md", KEYS)])
def test_every_command_and_setting_is_listed(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"`{name}[`.]", text)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        name, _hash, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_that_a_page_names_exists(page):
    named = re.findall(r"`((?:core|tui|widgets)/[\w./]*|tests/[\w/]+\.py)`", page.read_text())
    assert [path for path in named if not (ROOT / path.removesuffix("N/")).exists()] == []


def test_the_readme_leads_to_every_page():
    for readme in ROOT.glob("README*.md"):
        assert [
            p.name for p in PAGES if p.parent != ROOT and f"docs/{p.name}" not in readme.read_text()
        ] == []


if __name__ == "__main__":
    (ROOT / "docs/keys.md").write_text(page_of_keys())
