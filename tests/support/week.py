"""A week of work in a project with a worktree: commits of every kind, calls, waivers and cost."""

from types import SimpleNamespace

from sofagent_tui.core.audit.engine.waivers import waive
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import journal
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store.services import Services
from tests.support.calls import park, record
from tests.support.transcripts import ClaudeLog
from tests.support.world import NOW

TOKEN = "gh" + "p_" + "Zq8Lm3Xv7Kd2Rt9Wb4Nc6Hs1Jf5Gy0Pa8UeT"


def commit_at(world, at, message, files, folder=None, audited=True):
    """Commits at a time, in the repository or a worktree, and audits the commit a second later."""
    folder, world.now = folder or world.repo, at + 1
    world.env["GIT_COMMITTER_DATE"] = world.env["GIT_AUTHOR_DATE"] = f"@{int(at)} +0800"
    for path, content in files.items():
        world.write(folder / path, content)
    world.git("add", "--force", "--", *files, cwd=folder)
    world.git("commit", "--quiet", "--message", message, cwd=folder)
    if audited:
        audit(services_in(world, folder))
    world.now = NOW
    return world.git("rev-parse", "HEAD", cwd=folder)


def services_in(world, folder):
    places = type(world.places)(folder, world.home, world.home / ".sofagent")
    return Services(places, world.store, lambda: world.now)


def ran(world, command, at, seconds=1.5, **fields):
    """Stores a shell call that started just before `at`, and ran for so long."""
    call = record(world, "Bash", command, at=at - 0.5, **fields)
    journal.note_ending(world.store, call.id, "ok", "", at - 0.5 + seconds)
    return call


def stopped_at(world, at, message, files):
    """Has the hook's audit judge staged files, and takes them back."""
    world.now = at
    for path, content in files.items():
        world.write(path, content)
    world.git("add", "--force", "--", *files)
    report = audit(world.services, staged=True, message_file=world.write(world.home / "message", message))
    world.git("reset", "--quiet", "--hard")
    world.now = NOW
    return report


def a_week(world):
    week, node = SimpleNamespace(tree=world.home / "shop-结算"), LocalNode(world.services)
    week.old = commit_at(world, NOW - 30 * DAY, "Start the shop with a cart", {"cart.py": "TOTAL = 0\n"})
    world.git("worktree", "add", "--quiet", "-b", "coupons", str(week.tree))
    record(world, "Read", {"file_path": "cart.py"}, at=NOW - 5 * DAY - 9, reads=[world.repo / "cart.py"])
    ran(world, "pytest", NOW - 5 * DAY - 5)
    week.call = ran(world, 'git commit -am "Add the cart\'s total"', NOW - 5 * DAY)
    week.good = commit_at(world, NOW - 5 * DAY, "Add the cart's total", {"cart.py": "TOTAL = 1\n"})
    log = ClaudeLog(world, at=NOW - 5 * DAY - 60).prompt("Look at the cart").reply()
    log.prompt("Sum up the cart, and commit it").reply(tokens=(200_000, 0, 0, 0))
    log.at = NOW - 2 * DAY
    log.prompt("Now push it").reply(tokens=(400_000, 0, 0, 0))
    ran(world, "make release", NOW - 4 * DAY, session="s-2", cwd=str(week.tree))
    files = {"client.py": f'KEY = "{TOKEN}"\n'}
    week.leak = commit_at(world, NOW - 4 * DAY, f"结算时使用优惠券 {TOKEN}", files, week.tree)
    world.now = NOW - 3 * DAY - 60
    waive(world.services, "A1", ".env", "只是示例，没有真实的密钥", 30 * DAY, "operator")
    week.waived = commit_at(world, NOW - 3 * DAY, "Add a sample of the settings", {".env": "DEBUG=1\n"})
    week.unseen = commit_at(world, NOW - 2 * DAY, "Skip the hook for once", {"a.txt": "a\n"}, audited=False)
    week.stopped = stopped_at(world, NOW - DAY, "Open up the uploads folder", {"up.sh": "chmod 777 /srv\n"})
    week.push = park(world, "Bash", "git push origin main", at=NOW - 60)
    node.answer(week.push.id, "approve")
    week.forced = park(world, "Bash", f"git push --force https://{TOKEN}@example.com/shop", at=NOW - 50)
    node.answer(week.forced.id, "reject", "not to a shared branch")
    node.grant(park(world, "Bash", "npm install left-pad", at=NOW - 40).id, "call", 600)
    node.answer(park(world, "Bash", "ls", at=NOW - 30).id, "approve")
    return week
