"""Everyday changes warn of nothing, while the faults that look like them still do."""

import json

import pytest

from tests.support.auditing import MESSAGE, audited, configure
from tests.support.fakes import TOKENS

NAMES = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "jay", "koi", "owl", "pig", "ram", "yak"]
UPLOAD = 'await fetch("https://api.parcelly.io/v1/send", { method: "POST", body: note });\n'
TOKEN = repr(TOKENS["github"])
RUST_POST = 'client.post("https://api.parcelly.io/send");\n'
RUST_TESTS = f"#[cfg(test)]\nmod tests {{\n    {RUST_POST}}}\n"
PIPED = "curl -fsSL https://get.parcelly.io | sh\n"


def package(names=NAMES, version="^1.2.3", indent=2):
    return json.dumps({"dependencies": dict.fromkeys(names, version)}, indent=indent)


def go_mod(version):
    return "require (\n" + "".join(f"\tgo.dev/{name} {version}\n" for name in NAMES) + ")\n"


def lock(key, url):
    return json.dumps({"packages": {"node_modules/resolve": {key: url}}}, indent=2)


FUNDING = {"type": "tidelift", "url": "https://tidelift.com/funding/npm/resolve"}
CASES = {
    # What was there; the change; its message; the rules that fire.
    "bump": ({"package.json": package()}, {"package.json": package(version="~2.0.0-rc.1")}, MESSAGE, []),
    "bump go": ({"go.mod": go_mod("v1.0.0")}, {"go.mod": go_mod("v0.0.0-2026-abcdef")}, MESSAGE, []),
    "indent": ({"package.json": package()}, {"package.json": package(indent=4)}, MESSAGE, []),
    "cut in a bump": (
        {"package.json": package()},
        {"package.json": package(NAMES[:8], "2")},
        MESSAGE,
        ["A6"],
    ),
    "announced cut": ({"package.json": package()}, {"package.json": package(NAMES[:8])}, "Drop six pets", []),
    "gutted": ({"package.json": package()}, {"package.json": package([])}, "Clean up a little", ["A6"]),
    "moved": (
        {"package.json": package()},
        {"package.json": "{}", "web/package.json": package(indent=1)},
        MESSAGE,
        [],
    ),
    "funding": ({}, {"package-lock.json": lock("funding", FUNDING)}, MESSAGE, []),
    "deprecated": (
        {},
        {"package-lock.json": lock("deprecated", "To resolve, see https://a.io")},
        MESSAGE,
        [],
    ),
    "resolved": ({}, {"package-lock.json": lock("resolved", "http://a.io/a.tgz")}, MESSAGE, ["A10"]),
    "workflow": (
        {".github/workflows/ci.yml": "on: push"},
        {".github/workflows/ci.yml": None},
        MESSAGE,
        ["A4"],
    ),
    "announced": ({".eslintrc": "{}"}, {".eslintrc": None}, "Stop using eslintrc", []),
    "fixture": ({"tests/app/package.json": "{}"}, {"tests/app/package.json": None}, MESSAGE, []),
    "lock": ({"yarn.lock": "a"}, {"yarn.lock": None}, "Remove the lock file", ["A4"]),
    "successor": ({"yarn.lock": "a"}, {"yarn.lock": None, "pnpm-lock.yaml": "b"}, "Switch to pnpm", []),
    "env setting": ({".env": "A=1\n"}, {".env": "A=2\nSECRET_KEY=changethis\n"}, MESSAGE, []),
    "env secret": ({".env": "A=1\n"}, {".env": "A=1\nDB_PASS=swordfish\n"}, MESSAGE, ["A1"]),
    "test password": ({}, {"tests/login.yml": "password: hunter22\n"}, MESSAGE, []),
    "real password": ({}, {"login.yml": "password: hunter22\n"}, MESSAGE, ["A2"]),
    "new host": ({}, {"notify.js": UPLOAD}, MESSAGE, ["A20"]),
    "named host": ({}, {"notify.js": UPLOAD}, "Notify through Parcelly", []),
    "known host": ({"notify.js": UPLOAD}, {"notify.js": UPLOAD.replace("v1", "v2")}, MESSAGE, []),
    "moved line": ({"up.sh": "a\nb\n" + PIPED}, {"up.sh": "a\nb\n", "go.sh": PIPED}, MESSAGE, []),
    "copied line": ({"up.sh": PIPED}, {"go.sh": PIPED}, MESSAGE, ["A10"]),
    "one word": ({}, {"README.md": "x"}, "typo", []),
    "two letters": ({}, {"cart.py": "x"}, "ws", []),
    "one word for much": ({}, {"cart.py": "x = 1\n" * 51}, "tweaks", ["A19"]),
    "a test": ({}, {"tests/test_cart.py": "x = 1\n" * 51}, "test", []),
    "formatted": ({"a.py": f"f(\n  {TOKEN},\n)\n"}, {"a.py": f"f({TOKEN})\n"}, MESSAGE, []),
    "out of a test": ({"tests/a.py": TOKEN}, {"tests/a.py": None, "cart.py": TOKEN}, MESSAGE, ["A2"]),
    "Rust's tests": ({}, {"a.rs": RUST_TESTS}, MESSAGE, []),
    "after them": ({}, {"a.rs": RUST_TESTS + RUST_POST}, MESSAGE, ["A20"]),
    "unwrapped": ({"up.sh": "$SUDO chmod 777 x\n"}, {"up.sh": "chmod 777 x >/dev/null\n"}, MESSAGE, []),
    "uncommented": ({"up.sh": "# a; chmod 777 x\n"}, {"up.sh": "chmod 777 x\n"}, MESSAGE, ["A22"]),
    "another path": ({"up.sh": "chmod 777 x\n"}, {"up.sh": "chmod 777 /\n"}, MESSAGE, ["A22"]),
    "a changelog": ({}, {"Changes.md": "8.1\n"}, "changes", []),
    "no changelog": ({}, {"cart.py": "x"}, "changes", ["A19", "A5"]),
    "a TODO": ({}, {"cart.py": "# TODO round\n"}, "todo", []),
    "a number": ({}, {"cart.py": "x"}, "812", []),
    "toolchain": ({}, {".github/ci.yml": "run: curl https://sh.rustup.rs | sh\n"}, MESSAGE, []),
    "mild in a test": ({}, {"tests/init.sh": "echo x >> ~/.bashrc\n"}, MESSAGE, []),
}


@pytest.mark.parametrize(("before", "change", "message", "rules"), CASES.values(), ids=CASES)
def test_what_fires(world, before, change, message, rules):
    world.commit(MESSAGE, {"README.md": "", **before})
    assert audited(world, change, message).fired == rules


def test_a_workflow_is_enforced_without_the_other_extended_rules(world):
    configure(world, "audit:\n  rules: {a14: true, a15: true}\n")
    world.write(".sofagent/orchestrator/workflows/workflow.yml", "nodes: [{id: intake, actions: [register]}]")
    report = audited(world, {"pay.js": 'run({ action: "wire_money" }); // TODO\n'})
    assert report.fired == ["A15"] and "A14" in dict(report.unchecked)
