"""The real OpenClaw."""

import json
import os

from tests.support.agents.driver import BOM, URL, Agent
from tests.support.needs import TOOLS


class OpenClaw(Agent):
    vendor, settings = "openclaw", ".openclaw/openclaw.json"
    words = ("agent", "--local", "--agent", "main", "--message", "go")
    offered = {
        "shell": "exec",
        "files": "apply_patch edit ls read write",
        "inert": "sessions_yield tool_call tool_describe tool_search",
        "other": "openclaw process",
    }

    def set_up(self):
        node = TOOLS / "node24" / "bin"
        self.env = {"PATH": f"{node}:{self.world.env['PATH']}"}
        provider = {"baseUrl": f"{URL}/v1", "apiKey": "test", "api": "openai-completions"}
        agents = {
            "model": {"primary": "scripted/m"},
            "workspace": str(self.world.repo),
            "skipBootstrap": True,
        }
        settings = {
            "models": {"providers": {"scripted": {**provider, "models": [{"id": "m", "name": "m"}]}}},
            "agents": {"defaults": agents},
            "plugins": {"allow": ["device-pair"], "slots": {"memory": "none"}},
        }
        text = json.dumps(settings, indent=2).replace('"plugins"', "// JSON5\n  plugins")
        self.world.write(self.home / self.settings, BOM + text)

    def launch(self, steps, words):
        """In a new session. By itself it would go on with the last one, and the script would start midway."""
        return super().launch(steps, (*words, "--session-id", os.urandom(4).hex()))

    def shell(self, command):
        return "exec", {"command": command}

    def write(self, path, content):
        return "write", {"path": str(path), "content": content}

    def tools(self):
        return {
            each["function"]["name"]: each["function"]["parameters"] for each in self.requests[0]["tools"]
        }
