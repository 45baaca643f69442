"""The real Codex."""

import json
import subprocess

from tests.support.agents.driver import URL, Agent


class Codex(Agent):
    vendor, settings = "codex", ".codex/hooks.json"
    env = {"SCRIPTED_KEY": "test"}
    words = ("exec", "--sandbox", "workspace-write", "go")
    outcomes = "ran", "ran"
    offered = {
        "files": "view_image",
        "inert": "list_agent_models tool_search",
        # The hook sees the first two in another shape, and the others not at all.
        "other": "apply_patch exec_command web_search write_stdin",
    }

    def set_up(self):
        lines = ('model = "gpt-5.5"', 'model_provider = "scripted"', "analytics.enabled = false")
        provider = ('name = "scripted"', f'base_url = "{URL}/v1"', 'env_key = "SCRIPTED_KEY"')
        config = "\n".join((*lines, "[model_providers.scripted]", *provider, 'wire_api = "responses"\n'))
        self.world.write(self.home / ".codex/config.toml", config)
        self.world.write(self.home / self.settings, '{"description": "Mine"}')

    def connect(self, *words, trust=True):
        said = super().connect(*words)
        if trust:
            self.trust()
        return said

    def trust(self):
        """What `/hooks` does: Codex names each hook and its hash, and writes them into its own settings."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        argv = [*self.argv, "app-server"]
        with subprocess.Popen(argv, cwd=self.home, env=self.world.env, text=True, **pipes) as server:

            def ask(method, params):
                print(
                    json.dumps({"id": method, "method": method, "params": params}),
                    file=server.stdin,
                    flush=True,
                )
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)[
                    "result"
                ]

            ask("initialize", {"clientInfo": {"name": "test", "version": "1"}})
            (listing,) = ask("hooks/list", {"cwds": [str(self.world.repo)]})["data"]
            assert (listing["warnings"], listing["errors"]) == ([], [])
            states = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}
            ask("config/value/write", {"keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert"})

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def write(self, path, content):
        return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{content}\n*** End Patch\n"

    def tools(self):
        return {
            each.get("name", each["type"]): each.get("parameters", {}) for each in self.requests[0]["tools"]
        }
