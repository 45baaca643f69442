"""The real Copilot CLI."""

import json

from tests.support.agents.driver import URL, Agent
from tests.support.needs import TOOLS


class Copilot(Agent):
    vendor, settings = "copilot", ".copilot/hooks/sofagent-tui.json"
    words = ("--prompt", "go", "--allow-all-tools")
    offered = {
        "shell": "bash",
        "files": "create edit glob grep view",
        "inert": "fetch_copilot_cli_documentation list_agents list_bash read_agent read_bash"
        " session_store_sql skill sql stop_bash task write_agent",
    }

    def set_up(self):
        self.env = {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            # It unpacks 235 MB of itself at its first start, so the tests share one copy.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / "copilot" / "unpacked"),
        }

    def configure(self, file, **settings):
        self.world.write(self.home / ".copilot" / file, json.dumps(settings))

    def shell(self, command):
        return "bash", {"command": command, "description": "A step"}

    def write(self, path, content):
        return "create", {"path": str(self.world.repo / path), "file_text": content}

    def tools(self):
        declared = (each["function"] for each in self.requests[0]["tools"])
        return {each["name"]: each["parameters"] for each in declared}
