"""Loads Textual without two parts that the panel never uses, and that take a sixth of its loading."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_PALETTE_NAMES = "CommandListItem CommandPalette DiscoveryHit Hit Hits Provider SimpleProvider"
"""What Textual's app and themes import for the command palette, which the panel has switched off."""


def load_textual() -> None:
    """Imports `textual.app` with no command palette, and asyncio with no TLS.

    Both modules are hidden for this import alone, so whoever asks for one later gets the real thing.
    """
    no_palette = ModuleType("textual.command")
    vars(no_palette).update(dict.fromkeys(_PALETTE_NAMES.split(), object))
    # None makes an import fail, which asyncio allows for.
    stand_ins: dict[str, Any] = {"textual.command": no_palette, "ssl": None}
    hidden = {name: each for name, each in stand_ins.items() if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        import_module("textual.app")
    finally:
        for name in hidden:
            del sys.modules[name]
