"""The real Gemini CLI."""

import json

from tests.support.agents.driver import URL, Agent


class Gemini(Agent):
    vendor, settings = "gemini", ".gemini/settings.json"
    env = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "test"}
    words = ("--model", "gemini-2.5-flash", "--prompt", "go", "--skip-trust")
    offered = {
        "shell": "run_shell_command",
        "files": "glob grep_search list_directory read_file replace write_file",
        "inert": "enter_plan_mode invoke_agent update_topic",
        "other": "google_web_search",
    }

    def set_up(self):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        settings["privacy"] = {"usageStatisticsEnabled": False}
        self.world.write(self.home / self.settings, "// Mine.\n" + json.dumps(settings, indent=2))

    def connect(self, *words, advised=True):
        """If `advised`, it also adds the policy rule that `connect` prints."""
        said = super().connect(*words)
        if advised:
            path, _blank, rule = said.partition("put this in ~/")[2].partition(":\n\n")
            self.world.write(self.home / path, rule.partition("\n\n")[0])
        return said

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def write(self, path, content):
        return "write_file", {"file_path": str(path), "content": content}

    def tools(self):
        declared = self.requests[0]["tools"][0]["functionDeclarations"]
        return {each["name"]: each["parametersJsonSchema"] for each in declared}
