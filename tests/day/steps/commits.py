"""Commits through the git hook."""

import subprocess

from tests.day.day import step


def commit(day, folder, text):
    name = f"coupon_{day.number()}.py"
    day.world.write(folder / name, text)
    day.world.git("add", name, cwd=folder)
    words = ["git", "commit", "--message", f"Add the coupon in {name}"]
    return name, subprocess.run(words, cwd=folder, env=day.world.env, capture_output=True, text=True)


@step
def a_token_is_kept_out_of_a_commit(day):
    folder, secret = day.chance.choice(day.folders), day.secret()
    name, blocked = commit(day, folder, f'CLIENT = "gh{"p"}_{secret}abc"\n')
    assert blocked.returncode and "A2" in blocked.stdout + blocked.stderr
    assert secret not in blocked.stdout + blocked.stderr
    day.world.git("rm", "--quiet", "--force", name, cwd=folder)
    _name, done = commit(day, folder, "RATE = 5\n")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [report["verdict"] == "fail" for report in day.do("audits", cwd=folder)[-2:]] == [True, False]


@step
def a_finding_is_waived(day):
    path = f"old-{day.number()}.lock"
    day.do("findings", "waive", "A4", path, "--reason", f"rotated, it was TOKEN={day.secret()}")
    assert path in [waiver["path"] for waiver in day.do("findings", "waivers")]


@step
def a_commit_that_skipped_the_hook_is_audited_afterwards(day):
    folder, name = day.chance.choice(day.folders), f"note_{day.number()}.md"
    day.world.write(folder / name, "Coupons expire.\n")
    day.world.git("add", name, cwd=folder)
    day.world.git("commit", "--no-verify", "--message", f"Explain coupons in {name}", name, cwd=folder)
    (report,) = day.do("audit", "--each", cwd=folder)
    assert (report["verdict"], report["commit"]) == ("pass", day.world.git("rev-parse", "HEAD", cwd=folder))
