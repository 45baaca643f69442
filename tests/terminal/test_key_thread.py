"""The key thread never uses a file, the store or a program, so no disk can hold up a key."""

import time

from tests.support.calls import park, record
from tests.support.disk import on_watched_disk
from tests.support.world import wait_for

STEPS = [
    "1jjk",
    *("?", ":den", "P", "@", "/x"),
    *("2jk J", "a", "d", "e", "D", "y", "vjL", "v"),
    *("3jkG\r", "/push"),
    *("4jk\r", "A"),
    "5jjk\r",
    "6jk\r",
    "7jkv",
    "8jk\r",
]


def test_the_main_keys_of_every_pane_touch_no_disk(world, terminal):
    world.commit("Add the cart", {"cart.py": "total = 0\n"})
    world.write(".sofagent/think.md", "\n## 2026-01-05 10:00 任务: x\n\n- #教训: 先抽样再全量\n")
    record(world, "Bash", "cat ~/.ssh/id_rsa", state="refused", at=time.time() - 5)
    for command in "git push", "make deploy":
        park(world, "Bash", command, at=time.time())
    # Esc itself could be taken for the start of the next key.
    world.settings("keys: {dialog.cancel: f12, pane.back: f12, approvals.disarm: f12}\n")
    disk = world.home / "disk"
    panel = terminal(argv=on_watched_disk(disk))
    wait_for((disk / "ready").exists, lambda: f"the start:\n{panel.screen}")
    for keys in STEPS:
        for part in keys[0], keys[1:]:
            panel.type(part)
            time.sleep(0.08)
        panel.press("F12")
    panel.type("2?")
    panel.see("Approve the call, then confirm")
    assert (disk / "touched").read_text() == ""
