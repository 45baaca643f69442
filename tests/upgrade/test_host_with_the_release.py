"""A host that still has the first release."""

from tests.support.hosts import set_hosts
from tests.support.world import COMMAND


def test_it_is_told_to_upgrade_in_either_language(world, upgrade):
    [release], world.command = world.command, [COMMAND]
    set_hosts(world, **{lang: {"command": [release, "--lang", lang, "serve"]} for lang in ("en", "zh")})
    found = [(host["state"], host["error"]) for host in world.json("hosts")]
    assert found == [("down", "its sofagent-tui is too old to be served: upgrade it there")] * 2
