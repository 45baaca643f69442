"""The demo's project, a small shop: its files, and the work that each of its commits came from."""

from __future__ import annotations

from typing import NamedTuple

from sofagent_tui.core.base.i18n import _

CART = """from src.stock import reserve


def total(items):
    return sum(item.price * item.count for item in items)


def check_out(items):
    reserve(items)
    return total(items)
"""
STOCK = """LEVELS = {}


def reserve(items):
    for item in items:
        LEVELS[item.name] -= item.count
"""
SEARCH = """def search(products, word):
    return [each for each in products if word in each.name]
"""
_CART_TEST = "from src.cart import total\n\n\ndef test_an_empty_cart():\n    assert total([]) == 0\n"
# In two pieces, so that no scanner takes this file for a leak. It opens nothing.
_PAY = 'ACCESS_KEY = "AKIA' + 'Q7DM2XK4TB5WZ3NR"\n'


class Work(NamedTuple):
    """One commit on `main`, and the session that made it."""

    days_ago: float
    vendor: str
    task: str
    files: dict[str, str]
    asked_about: str = ""
    """A command that the gate asked about on the way, and the operator approved."""
    denied: str = ""
    """One that the operator denied."""


def history() -> list[Work]:
    """Oldest first. One commit leaks a key and one leaves a stray file, for the audit to find."""
    start = {".gitignore": ".sofagent/\n", "src/cart.py": CART, "tests/test_cart.py": _CART_TEST}
    readme, running = f"# {_('The shop')}\n", _("Run the tests with `pytest`.")
    push = "git push origin main"
    return [
        Work(6.2, "claude", _("Add the cart and its test"), start, "pip install pytest"),
        Work(5.1, "codex", _("Keep stock levels"), {"src/stock.py": STOCK, "README.md": readme}, push),
        Work(4.2, "gemini", _("Search the products by name"), {"src/search.py": SEARCH, "tmp1.txt": "x\n"}),
        Work(2.1, "claude", _("Charge for delivery"), {"src/delivery.py": "FEE = 490\n"}, push),
        Work(1.1, "codex", _("Send a receipt"), {"src/receipt.py": "COPIES = 1\n"}, denied="cat .env"),
        Work(0.04, "claude", _("Take payments by card"), {"src/pay.py": _PAY}, denied=push),
        Work(0.03, "gemini", _("Describe how to run the tests"), {"README.md": f"{readme}\n{running}\n"}),
    ]
