"""The real Claude Code."""

import json

from tests.support.agents.driver import BOM, URL, Agent


class Claude(Agent):
    vendor, settings = "claude", ".claude/settings.json"
    env = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "test"}
    words = ("-p", "go", "--permission-mode", "manual")
    offered = {
        "shell": "Bash",
        "files": "Edit Read Write",
        "inert": "Agent CronList EnterWorktree ListAgents ReportFindings ScheduleWakeup SendMessage Skill"
        " TaskStop ToolSearch",
        # The arguments of deferred tools, such as Monitor and NotebookEdit, are not in the list.
        "other": "CronCreate CronDelete DeferredToolPlaceholder ExitWorktree Monitor"
        " NotebookEdit WebFetch WebSearch Workflow",
    }

    def set_up(self, allow=("Bash", "Write", "Edit")):
        self.world.write(self.home / self.settings, BOM + json.dumps({"permissions": {"allow": allow}}))

    def shell(self, command):
        return "Bash", {"command": command}

    def write(self, path, content):
        return "Write", {"file_path": str(self.world.repo / path), "content": content}

    def tools(self):
        listed = {each["name"]: each["input_schema"] for each in self.requests[0]["tools"]}
        deferred = self._log.read_text().partition("before calling them:\\n")[2].partition("\\n\\n")[0]
        return {**dict.fromkeys(deferred.split("\\n"), {}), **listed}
