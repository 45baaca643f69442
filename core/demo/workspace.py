"""The demo's throw-away home: the shop's repository, its audits, lessons and logs, and connected agents."""

from __future__ import annotations

import dataclasses
import json
import os
from datetime import UTC, datetime
from pathlib import Path

from sofagent_tui.core import connect
from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.demo import shop
from sofagent_tui.core.demo.dialects import DIALECTS
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.codex.installer import Codex

_KEPT = ("PATH", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_", "TZ", "TMUX", "EDITOR", "VISUAL", "TEXTUAL")


def enter(folder: Path) -> Services:
    """Moves this process into `folder`, as its home. Nothing that it starts can find the real one."""
    for name in [name for name in os.environ if not name.startswith((*_KEPT, "PYTHON", "LD_", "DYLD_"))]:
        del os.environ[name]
    people = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", "demo"), ("EMAIL", "demo@example.com"))
    }
    own = {"HOME": str(folder), "TMPDIR": str(folder), "SOFAGENT_TUI_HOME": str(folder / ".sofagent-tui")}
    os.environ.update(own | people, GIT_CONFIG_NOSYSTEM="1")
    # As in a Claude Code that a person has open, whose hooks may wait for an answer or a message.
    os.environ["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    (folder / "shop").mkdir()
    os.chdir(folder / "shop")
    return Services(find_places(str(folder / "shop")), Store(find_home()))


def furnish(services: Services) -> None:
    """Makes the repository, with each commit audited, and sofagent's files in it."""
    now, repo = services.clock(), services.places.repo
    git(services, "init", "--quiet", "--template=")
    git(services, "symbolic-ref", "HEAD", "refs/heads/main")
    for work in shop.history():
        for name, text in work.files.items():
            write(repo / name, text)
        _commit_and_audit(services, now - work.days_ago * DAY, work.task)
    git_hook.connect(services)
    _write_lessons(repo / ".sofagent/think.md", now)
    _log_tasks(repo / ".sofagent/task/logs", now)
    moment = datetime.fromtimestamp(now - 600, UTC)
    notice = _("The knowledge base was brought up to date")
    write(repo / ".sofagent/daemon-notice.md", f"[daemon] {moment:%Y-%m-%dT%H:%M:%SZ} {notice}\n")


def connect_agents(services: Services) -> None:
    """Connects, in the demo's home, the story's agents and any other whose program is on the PATH."""
    for vendor in {*DIALECTS, *connect.installed(services.places)}:
        connect.connect(services, vendor)
    codex = Codex(services.places)
    for key, digest in codex.trusted_hashes().items():
        table = f"hooks.state.{json.dumps(key, ensure_ascii=False)}"
        append(codex.folder / "config.toml", f'[{table}]\ntrusted_hash = "{digest}"\n')


def add_worktree(services: Services, branch: str, rewound: int) -> Path:
    """A checkout of a branch that was pushed as `main` is now, and has since lost `rewound` commits."""
    folder = services.places.user_home / f"shop-{branch}"
    git(services, "update-ref", f"refs/remotes/origin/{branch}", "main")
    git(services, "worktree", "add", "--quiet", "-b", branch, str(folder), f"main~{rewound}")
    return folder


def _commit_and_audit(services: Services, at: float, message: str) -> None:
    git(services, "add", "--all")
    git(services, "commit", "--quiet", "--message", message, at=at)
    audit(dataclasses.replace(services, clock=lambda: at))


def _write_lessons(file: Path, now: float) -> None:
    """As a dated list, the one form of think.md that has no Chinese in it. A repeat raises confidence."""
    lessons = [
        (52, _("Retry a failed deployment at once")),
        (38, _("Coupon codes are case-sensitive")),
        *((days, _("Run the tests before each commit")) for days in (20, 9, 2)),
        *((days, _("Keep prices in cents, never in floats")) for days in (12, 4)),
    ]
    append(file, f"# {_('Lessons learned')}\n\n")
    for days, lesson in sorted(lessons, reverse=True):
        append(file, f"- {datetime.fromtimestamp(now - days * DAY):%Y-%m-%d}: {lesson}\n")


def _log_tasks(folder: Path, now: float) -> None:
    succeeded = _("- Status: succeeded\n- Tokens: {tokens}\n- Cost: {cost}", tokens=18400, cost="$0.21")
    failed = _("- Status: failed\n- Tokens: {tokens}\n- Cost: {cost}", tokens=31200, cost="$0.38")
    for hours, title, fields in [
        (26, _("Check the supplier's price list"), failed),
        (0.4, _("Check the supplier's price list"), succeeded),
    ]:
        moment = datetime.fromtimestamp(now - hours * HOUR)
        append(folder / f"{moment:%Y-%m/%Y-%m-%d}.md", f"\n## {moment:%H:%M:%S} — {title}\n\n{fields}\n")


def git(services: Services, *words: str, at: float | None = None) -> None:
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{int(at)} +0000") if at else {}
    # Left to itself, git may start its upkeep as a process that outlives the demo.
    no_upkeep = "-c", "gc.auto=0", "-c", "maintenance.auto=false"
    if (done := run_git(services.places.repo, *no_upkeep, *words, env=dates, timeout=60)).code:
        raise UserError(say("{place}: {message}", place="git", message=done.complaint))


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def append(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as opened:
        opened.write(text)
