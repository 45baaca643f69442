"""The real agent CLIs. A file here that is named after a vendor puts it into the tests of every agent."""

import importlib.util

from sofagent_tui.core.vendors.table import VENDORS
from tests.support.agents.claude import Claude
from tests.support.agents.codex import Codex
from tests.support.agents.driver import START_PATIENCE, URL, Agent
from tests.support.agents.gemini import Gemini
from tests.support.agents.openclaw import OpenClaw

__all__ = ["AGENTS", "START_PATIENCE", "URL", "Claude", "Codex", "Gemini", "OpenClaw"]

for _name in VENDORS:
    if importlib.util.find_spec(f"{__name__}.{_name}"):
        importlib.import_module(f"{__name__}.{_name}")

AGENTS = tuple(Agent.__subclasses__())
