"""The real agent CLIs, our own pinned installs: in a scratch home, with no network, on a scripted model."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import sys

from sofagent_tui.core.calls import records
from tests.support import agents_model
from tests.support.needs import TOOLS, missing, program, tool
from tests.support.world import COMMAND, PATIENCE, wait_for

URL = f"http://127.0.0.1:{agents_model.PORT}"
BOM = "\ufeff"
START_PATIENCE = 3 * PATIENCE


@functools.cache
def _unshare():
    unshare = program("unshare")
    for argv in [unshare, "--net"], [unshare, "--net", "--map-root-user"]:
        if subprocess.run([*argv, "true"], capture_output=True).returncode == 0:
            return argv
    return None


def offline():
    return _unshare() or missing("a network namespace needs root or user namespaces")


class Agent:
    """One vendor's CLI. It is set up so that it allows the calls itself, and our hook is the only gate.

    Its settings file takes the liberties that `connect` believes the vendor to tolerate.
    """

    env = {}

    def __init__(self, world):
        self.world, self.home = world, world.home
        self.argv = [*offline(), tool(self.vendor, self.vendor)]
        self._log, self._output = self.home / "requests.jsonl", self.home / "agent.log"
        self.program = self.home / "my programs" / "sofagent-tui"
        self.set_up()

    def connect(self, *words):
        """Through a link, so that `uninstall` can take our program away."""
        done = self.world.run("connect", self.vendor, *words)
        assert done.returncode == 0, done.stderr
        link, file = self.program, self.home / self.settings
        link.parent.mkdir()
        link.symlink_to(COMMAND)
        assert COMMAND in file.read_text()
        file.write_text(file.read_text().replace(COMMAND, f"'{link}'"))
        return done.stdout

    def uninstall(self):
        self.program.unlink()

    def launch(self, steps, words):
        """The command line and the environment."""
        script = self.world.write(self.home / "script.json", json.dumps(steps))
        self._log.write_text("")
        # The hook must find our store by its own command line, whatever the agent's environment says.
        env = {**self.world.env, **self.env, "SOFAGENT_TUI_HOME": str(self.home / "decoy")}
        model = [sys.executable, "-I", agents_model.__file__, script, self._log]
        return [*self.argv[:-1], *model, self.argv[-1], *words], env

    def start(self, *steps, words=None):
        argv, env = self.launch(steps, words or self.words)
        with open(self._output, "w") as output:
            self.process = subprocess.Popen(
                argv,
                cwd=self.world.repo,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.world.callback(_end, self.process)

    def rounds(self, steps, count, words=None):
        """Makes the same calls `count` times in one launch. Yields before each round, and after the last."""
        pipes = [self.home / f"round-{number}" for number in range(count)]
        for pipe in pipes:
            os.mkfifo(pipe)
        self.start(*(step for pipe in pipes for step in ((*steps[0], str(pipe)), *steps[1:])), words=words)
        for pipe in pipes:
            with wait_for(functools.partial(self._open_if_read, pipe), self.account, START_PATIENCE):
                yield
            pipe.unlink()
        self.process.wait(START_PATIENCE)
        assert f"scripted{count * len(steps) - 1}x" in self.heard, self.account()
        yield

    def _open_if_read(self, pipe):
        assert self.process.poll() is None, f"the agent ended early:\n{self.account()}"
        with contextlib.suppress(OSError):
            return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb")

    def parked(self):
        """The one call that waits, once there is one."""

        def found():
            assert self.process.poll() is None, f"the agent ended with nothing parked:\n{self.account()}"
            return records.select(self.world.store, "state = 'parked'")

        (record,) = wait_for(found, self.account, START_PATIENCE)
        return record

    def answer(self, verb, *words):
        record = self.parked()
        done = self.world.run(verb, record.id, *words)
        assert done.returncode == 0, done.stderr
        return record

    def finish(self):
        def ended():
            waiting = records.select(self.world.store, "state = 'parked' AND deadline - asked_at > 60")
            assert not waiting, f"the operator is asked once too often:\n{self.account()}"
            return self.process.poll() is not None

        wait_for(ended, self.account, START_PATIENCE)
        assert self.process.returncode == 0, self.account()

    def run(self, *steps, **options):
        self.start(*steps, **options)
        self.finish()

    @property
    def requests(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def heard(self):
        """All that the model was told, as of its last request."""
        return self._log.read_text().splitlines()[-1]

    def calls(self):
        return records.select(self.world.store)

    def account(self):
        rows = [f"{each.state} {each.call.tool} {each.summary}: {each.reason}" for each in self.calls()]
        return "\n".join([*rows, self._output.read_text()[-3000:]])


def _end(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Claude(Agent):
    vendor, settings = "claude", ".claude/settings.json"
    env = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "test"}
    words = ("-p", "go", "--permission-mode", "manual")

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


class Codex(Agent):
    vendor, settings = "codex", ".codex/hooks.json"
    env = {"SCRIPTED_KEY": "test"}
    words = ("exec", "--sandbox", "workspace-write", "go")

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


class Gemini(Agent):
    vendor, settings = "gemini", ".gemini/settings.json"
    env = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "test"}
    words = ("--model", "gemini-2.5-flash", "--prompt", "go", "--skip-trust")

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


class OpenClaw(Agent):
    vendor, settings = "openclaw", ".openclaw/openclaw.json"
    words = ("agent", "--local", "--agent", "main", "--message", "go")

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


AGENTS = Claude, Codex, Gemini, OpenClaw
