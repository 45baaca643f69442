"""Shell completion, in the real shells."""

import argparse
import shlex
import subprocess
import sys

import pytest

from sofagent_tui.tui.commands.completion import SHELLS, whole_parser
from sofagent_tui.tui.commands.table import COMMANDS
from tests.support.needs import program

LOAD = {
    "bash": ("--norc", "source <(sofagent-tui completion bash)"),
    "zsh": ("-f", "autoload -U compinit; compinit -uD; source <(sofagent-tui completion zsh)"),
    "fish": ("--no-config", "sofagent-tui completion fish | source"),
}
TYPED = {
    "sofagent-tui chec": "sofagent-tui checkpoints",
    "sofagent-tui --pane se": "sofagent-tui --pane sessions",
    "sofagent-tui --lang zh conn": "sofagent-tui --lang zh connect",
    "sofagent-tui connect gem": "sofagent-tui connect gemini",
    "sofagent-tui connect codex --profile ba": "sofagent-tui connect codex --profile balanced",
    "sofagent-tui rules import cod": "sofagent-tui rules import codex",
    "sofagent-tui hub deploy a/b --dry": "sofagent-tui hub deploy a/b --dry-run",
    "sofagent-tui calls --repo some": "sofagent-tui calls --repo somewhere/",
}


@pytest.fixture
def env(world):
    (world.home / "bin").mkdir()
    (world.home / "bin/sofagent-tui").symlink_to(world.command[0])
    return {**world.env, "PATH": f"{world.home}/bin:{world.env['PATH']}"}


@pytest.mark.parametrize(("shell", "lang"), [("bash", "en"), ("zsh", "en"), ("fish", "zh")])
def test_tab_completes_what_is_typed(world, terminal, env, shell, lang):
    world.settings(f"language: {lang}\n")
    (world.repo / "somewhere").mkdir()
    bare, load = LOAD[shell]
    window = terminal(argv=[program(shell), bare], env=env)
    window.type(f"{load}; echo loa''ded\n")
    window.see("loaded")
    for typed, completed in TYPED.items():
        window.type(f"{typed}\t")
        window.see(completed)
        window.press("C-u")
        window.gone(completed)


def expected_offers(parser, line):
    """For each line that ends where a word starts, the words that must be on offer."""
    yield (
        f"{line} --",
        {flag for action in parser._actions for flag in action.option_strings if flag[1] == "-"},
    )
    for action in parser._actions:
        if action.choices:
            yield f"{' '.join([line, *action.option_strings[-1:]])} ", set(map(str, action.choices))
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from expected_offers(command, f"{line} {name}")


def ask_bash(line):
    words = shlex.join(line.split(" "))
    return f"COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; _shtab_sofagent_tui; echo ${{COMPREPLY[@]}}"


def test_every_command_flag_and_choice_is_offered(world, env):
    wanted = dict(expected_offers(whole_parser(), "sofagent-tui"))
    # Each command has the choices of the shared `--lang`. One is enough to ask about.
    wanted = {line: words for line, words in wanted.items() if "--lang" not in line or "calls" in line}
    script = "\n".join([LOAD["bash"][1], *map(ask_bash, wanted)])
    done = subprocess.run(
        [program("bash"), "-c", script], env=env, cwd=world.repo, capture_output=True, text=True
    )
    offered = dict(zip(wanted, map(str.split, done.stdout.splitlines()), strict=True))
    assert {f"sofagent-tui {name} --" for name in COMMANDS} < set(wanted)
    assert {line: lacks for line in wanted if (lacks := wanted[line] - set(offered[line]))} == {}


def test_no_other_command_loads_the_library(world):
    code = (
        "import sys; from sofagent_tui.tui.cli import main; main(sys.argv[1:]); print('shtab' in sys.modules)"
    )
    for words, loaded in (["profile"], "False"), (["completion", SHELLS[0]], "True"):
        done = subprocess.run(
            [sys.executable, "-c", code, *words], env=world.env, capture_output=True, text=True
        )
        assert done.stdout.split()[-1] == loaded
