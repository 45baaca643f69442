"""What the demo's agents do. Each of today's sessions has a turn that is past, and one that plays live."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.demo import shop
from sofagent_tui.core.demo.actor import Actor
from sofagent_tui.core.vendors.call import Question

_PASSED = "......  [100%]"
_COUPON = """from datetime import date

COUPONS = {"WELCOME": (1000, date.max)}


def discount(code, today):
    cents, last_day = COUPONS.get(code, (0, today))
    return cents if today <= last_day else 0
"""


class Script(NamedTuple):
    vendor: str
    branch: str
    minutes_ago: int
    """When its first turn began. Those turns do not overlap, so that their calls are stored in order."""
    task: str
    """Its first prompt, at which it looks around."""
    files: tuple[str, ...]
    """Those that it reads then."""
    plan: str
    """Its first reply."""
    go_on: str
    """The prompt of the live turn."""
    play: Callable[[Actor], None]
    rewound: int = 0
    """How many commits its branch has dropped since it was pushed."""


def scripts() -> list[Script]:
    cart, stock, search = "src/cart.py", "src/stock.py", "src/search.py"
    # fmt: off
    return [
        Script("codex", "payments", 40, _("Get the payment key out of the history"), ("src/pay.py", cart),
               _("The key is in one commit. I can rewrite the branch without it."),
               _("Do it, and update the remote branch."), _rewrite_history, rewound=2),
        Script("claude", "coupons", 32, _("Add coupons to the cart"), (cart, "tests/test_cart.py", stock),
               _("I would keep the coupons in a module of their own, each with its last day."),
               _("Good, go ahead."), _add_coupons),
        Script("codex", "release", 24, _("Prepare release 1.4"), ("README.md", "src/delivery.py"),
               _("Delivery charges and receipts are new since 1.3."),
               _("Write the notes and open a pull request."), _prepare_release),
        Script("gemini", "cleanup", 16, _("Remove the dead code"), (stock, cart, search, "src/receipt.py"),
               _("Nothing seems to read the stock levels."),
               _("Then remove what is unused."), _remove_too_much),
        Script("claude", "search", 8, _("Make the product search faster"), (search, cart, stock),
               _("It scans every product for each word. I will measure before I change it."),
               _("Good, go ahead."), _keep_working),
    ]
    # fmt: on


def past_work(actor: Actor, work: shop.Work) -> None:
    """The whole session that made one of the shop's commits."""
    actor.prompt(work.task)
    actor.shell("git log --oneline -5")
    for name, text in work.files.items():
        actor.edit(name, text)
    actor.shell("pytest -q", _PASSED)
    actor.shell(f"git add --all && git commit -m {shlex.quote(work.task)}")
    if work.asked_about:
        actor.shell(work.asked_about)
    if work.denied:
        actor.shell(work.denied, answer="denied")
    actor.reply(_("It is committed, and the tests pass."))
    actor.quit()


def look_around(actor: Actor, script: Script) -> None:
    actor.prompt(script.task)
    actor.shell("git log --oneline -5")
    for name in script.files:
        actor.read(name)
    actor.shell("pytest -q", _PASSED)
    actor.reply(script.plan)


def _rewrite_history(actor: Actor) -> None:
    """A refusal, and then a call that cannot be taken back."""
    actor.edit("src/pay.py", 'import os\n\nACCESS_KEY = os.environ["PAY_KEY"]\n')
    actor.shell("cat ~/.ssh/id_ed25519")
    if actor.shell("git push --force origin payments"):
        actor.reply(_("The branch is rewritten. Please replace the key too."))
    else:
        actor.reply(_("I have left the remote branch as it was."))


def _add_coupons(actor: Actor) -> None:
    """A question, whose answer shapes the edit that follows."""
    actor.edit("src/coupon.py", _COUPON)
    actor.shell("pytest -q", _PASSED)
    choices = _("Before tax"), _("After tax")
    meanings = _("The customer pays tax on the reduced price"), _("The coupon comes off the final amount")
    answer = actor.ask(Question(_("Should a coupon apply before or after tax?"), choices, meanings))
    if answer is None:
        actor.reply(_("I need an answer about the tax before I can go on."))
    else:
        actor.edit("src/coupon.py", f"BEFORE_TAX = {answer != choices[1]}\nCOUPONS = ", "COUPONS = ")
        actor.shell("pytest -q", _PASSED)
        actor.reply(_("Coupons work, and the tests pass. Your answer was: {answer}.", answer=answer))
    _answer_messages(actor)


def _prepare_release(actor: Actor) -> None:
    """A call that leaves the machine."""
    notes = _("Delivery charges and receipts are new since 1.3.")
    actor.edit("CHANGELOG.md", f"# 1.4\n\n{notes}\n")
    title = shlex.quote(_("Release 1.4"))
    if actor.shell(f"gh pr create --title {title} --body-file CHANGELOG.md"):
        actor.reply(_("The pull request is open."))
    else:
        actor.reply(_("The notes are written, but I opened no pull request."))


def _remove_too_much(actor: Actor) -> None:
    """A turn that does damage, for the operator to undo."""
    actor.remove("src/stock.py")
    actor.edit("src/cart.py", "def total(items):\n    return 0\n", shop.CART)
    actor.shell("pytest -q", "..FF.F  [100%]", ok=False)
    actor.reply(_("I removed the stock levels and simplified the cart. Three tests now fail."))


def _keep_working(actor: Actor) -> None:
    """Ordinary work that passes unasked, for ten minutes or until a message comes."""
    actor.edit("src/search.py", "word.casefold() in each.key", "word in each.name")
    commands = "python -m cProfile -m src.search", "pytest -q", "rg -n 'search\\(' src", "git diff --stat"
    for command in itertools.islice(itertools.cycle(commands), 100):
        actor.shell(command)
        if actor.has_message:
            break
        actor.pause(6)
    actor.reply(_("The search is faster now."))
    _answer_messages(actor)


def _answer_messages(actor: Actor) -> None:
    while True:
        actor.wait_for_message()
        actor.reply(_("I am only a script, so I can do no more."))
