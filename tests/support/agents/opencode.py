"""The real OpenCode."""

import json

from tests.support.agents.driver import URL, Agent


class OpenCode(Agent):
    vendor, settings = "opencode", ".config/opencode/plugins/sofagent-tui.json"
    # With a title, it does not ask the model for one.
    words = ("run", "--title", "test", "go")
    offered = {
        "shell": "bash",
        "files": "edit glob grep read write",
        "inert": "skill task todowrite",
        "other": "webfetch",
    }

    def set_up(self):
        temporary = self.home / "tmp"
        temporary.mkdir(exist_ok=True)
        self.env = {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "npm_config_offline": "true",
            "TMPDIR": str(temporary),
        }
        self.configure()

    def configure(self, model="m", **more):
        """Writes its own settings, which `connect` never touches."""
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}}
        settings = {
            "model": f"scripted/{model}",
            "provider": {"scripted": {**provider, "models": {model: {}}}},
            "snapshot": False,
            "agent": {"title": {"disable": True}},
            "permission": {"external_directory": "allow"},
        }
        self.world.write(self.home / ".config/opencode/opencode.json", json.dumps(settings | more))

    def shell(self, command):
        return "bash", {"command": command}

    def write(self, path, content):
        return "write", {"filePath": str(path), "content": content}

    def tools(self):
        return {
            each["function"]["name"]: each["function"]["parameters"] for each in self.requests[0]["tools"]
        }
