"""The real Qwen Code."""

import json

from tests.support.agents.driver import BOM, URL, Agent
from tests.support.needs import TOOLS


class Qwen(Agent):
    vendor, settings = "qwen", ".qwen/settings.json"
    words = ("--prompt", "go", "--approval-mode", "yolo")
    edits = False
    offered = {
        "shell": "run_shell_command",
        "files": "edit glob grep_search notebook_edit read_file write_file",
        "inert": "agent get_goal list_agents skill tool_call tool_search update_goal",
    }

    def set_up(self, **more):
        self.env = {
            "PATH": f"{TOOLS / 'node24' / 'bin'}:{self.world.env['PATH']}",
            "OPENAI_BASE_URL": f"{URL}/v1",
            "OPENAI_API_KEY": "test",
            "OPENAI_MODEL": "scripted",
            # It would start a second time only to get more memory.
            "QWEN_CODE_NO_RELAUNCH": "true",
            "QWEN_CODE_SYSTEM_SETTINGS_PATH": str(self.home / "system/settings.json"),
        }
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            # These two ask the model on the side, which would use up the script.
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        text = json.dumps({**settings, **more}, indent=2)
        self.world.write(self.home / self.settings, f"{BOM}// Mine.\n{text}")

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def write(self, path, content):
        return "write_file", {"file_path": str(self.world.repo / path), "content": content}

    def tools(self):
        declared = (each["function"] for each in self.requests[0]["tools"])
        return {each["name"]: each.get("parameters", {}) for each in declared}
