"""The operator's own changes to think.md are no news to the operator. Anybody else's are."""

from sofagent_tui.core.logs.latest import latest_notices
from sofagent_tui.core.notify.file_changes import notice_changes
from sofagent_tui.core.think import changes
from tests.support.think import append_to, entry, lessons, write_think


def notices(world):
    notice_changes(world.services)
    return [notice.text.partition(" in ")[0] for notice in latest_notices(world.services)[0]]


def test_the_operators_own_changes_raise_no_notice(world):
    notices(world)
    changes.add(world.services, "Ask before pushing")
    assert notices(world) == []
    changes.reword(world.services, lessons(world)["Ask before pushing"].id, "Ask first")
    changes.retire(world.services, lessons(world)["Ask first"].id)
    assert notices(world) == []
    changes.undo(world.services)
    assert notices(world) == []


def test_anothers_change_is_not_hidden_by_the_operators_around_it(world):
    path = write_think(world, entry("old"))
    notices(world)
    changes.add(world.services, "one")
    append_to(path, entry("an agent's"))
    changes.add(world.services, "two")
    assert notices(world) == ["think.md changed"]
