"""A small shop's repository with a fortnight of history, its audits, lessons and logs."""

from __future__ import annotations

import dataclasses
import os
from datetime import UTC, datetime
from pathlib import Path

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import DAY, HOUR
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services

CART = '''"""The shopping cart."""

DISCOUNT = 0


def total(items):
    return sum(item.price * item.count for item in items) - DISCOUNT
'''
_TEST = "from src.cart import total\n\n\ndef test_an_empty_cart():\n    assert total([]) <= 0\n"
# In two pieces, so that no scanner takes this file for a leak. It opens nothing.
_KEY = "AKIA" + "Q7DM2XK4TB5WZ3NR"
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
    (folder / "shop").mkdir()
    os.chdir(folder / "shop")
    return Services(find_places(str(folder / "shop")), Store(find_home()))


def furnish(services: Services) -> None:
    now, repo = services.clock(), services.places.repo
    git(services, "init", "--quiet", "--template=")
    git(services, "symbolic-ref", "HEAD", "refs/heads/main")
    for days, message, files in _history():
        for name, text in files.items():
            write(repo / name, text)
        _commit_and_audit(services, now - days * DAY, message)
    git_hook.connect(services)
    write(repo.parent / "infra/dns.tf", 'name = "shop"\nttl  = 300\n')
    _lessons(repo / ".sofagent/think.md", now)
    for hours, title, status, tokens, cost in [
        (26, _("Add coupons to the cart"), "成功", 18400, "0.21"),
        (0.5, _("Take payments by card"), "失败", 31200, "0.38"),
        (0.2, _("Describe how to run the tests"), "成功", 2100, "-"),
    ]:
        log_task(services, now - hours * HOUR, title, status, tokens, cost)
    notice = f"[daemon] {datetime.fromtimestamp(now - 600, UTC):%Y-%m-%dT%H:%M:%SZ} Ingest 触发\n"
    write(repo / ".sofagent/daemon-notice.md", notice)


def _history() -> list[tuple[float, str, dict[str, str]]]:
    start = {".gitignore": ".sofagent/\n", "src/cart.py": CART, "tests/test_cart.py": _TEST}
    return [
        (13, "Add the cart and its test", start),
        (11, "Describe the shop", {"README.md": "# Shop\n"}),
        (6, "Add coupons to the cart", {"src/coupon.py": "COUPONS = {'WELCOME': 10}\n", "tmp1.txt": "x\n"}),
        (5.9, "Add a coupon for the spring", {"src/coupon.py": "COUPONS = {'WELCOME': 10, 'SPRING': 5}\n"}),
        (2, "Keep stock levels", {"src/stock.py": "LEVELS = {}\n"}),
        (0.02, "Take payments by card", {"src/pay.py": f'"""Payments."""\n\nACCESS_KEY = "{_KEY}"\n'}),
        (0.01, "Describe how to run the tests", {"README.md": "# Shop\n\nRun the tests with `pytest`.\n"}),
    ]


def _commit_and_audit(services: Services, at: float, message: str) -> None:
    git(services, "add", "--all")
    git(services, "commit", "--quiet", "--message", message, at=at)
    audit(dataclasses.replace(services, clock=lambda: at))


def _lessons(file: Path, now: float) -> None:
    sample = _("Run the tests before each commit")
    entries = [
        (75, _("Retry a failed deployment at once")),
        (48, _("Coupon codes are case-sensitive") + " [已验证]"),
        (38, _("The staging database is safe to reset") + " [LLM自评]"),
        *((days, sample) for days in (20, 9, 2)),
        *((days, _("Keep prices in cents, never in floats")) for days in (12, 4)),
    ]
    for days, lesson in sorted(entries, reverse=True):
        moment = datetime.fromtimestamp(now - days * DAY)
        append(file, f"\n## {moment:%Y-%m-%d %H:%M} 任务: shop\n\n- #教训: {lesson}\n\n")


def log_task(services: Services, at: float, title: str, status: str, tokens: int, cost: str) -> None:
    moment = datetime.fromtimestamp(at)
    rows = f"| 字段 | 值 |\n|------|------|\n| 状态 | {status} |\n| Token | {tokens} |\n| 费用 | {cost} |\n"
    file = services.places.repo / f".sofagent/task/logs/{moment:%Y-%m}/{moment:%Y-%m-%d}.md"
    append(file, f"\n## {moment:%H:%M:%S} — {title}\n\n{rows}")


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
