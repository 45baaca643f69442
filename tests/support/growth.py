"""A store that has grown: varied calls in bulk, with a ledger for the decided ones. And a meter of work."""

import contextlib
import json
import random

from sofagent_tui.core.calls import workspaces
from sofagent_tui.core.store import Store, ledger

_WORDS = """
    cart order invoice user session token cache queue worker client server router handler parser schema
    migration payment coupon search index report export upload billing account profile email webhook retry
    config logger metrics health deploy release feature review button modal layout theme locale shipping
"""
_NAMES = _WORDS.split()
_PURPOSES = (
    "Run the tests", "Check what changed", "Find the callers", "Build the image", "List the files",
    "运行单元测试", "检查部署脚本", "查看订单接口", "Проверить сборку", "Überblick verschaffen",
)  # fmt: skip
_COMMANDS = (
    "pytest tests/test_{a}.py -k {b} -x", "git diff HEAD~{n} -- {path}", "git log --oneline -{n}",
    "ls -la src/{a}", "rg -n '{a}_{b}' src", "npm run test -- {a}", "docker compose logs --tail {n} {a}",
    "cargo check -p {a}", "git show {sha}", "curl -s http://localhost:80{n}/api/{a}/{b}",
    'git commit -m "Fix the {a} of a {b}"',
)  # fmt: skip
_COLUMNS = (
    "id, state, vendor, session, vendor_id, tool, cwd, workspace, project, summary, fingerprint, traits,"
    " reason, reads, writes, asked_at, deadline, decided_at, decided_by, outcome, ended_at, effects, input"
)


def _call(rng, folder):
    """A tool, its arguments, their summary, and the effect."""
    a, b = rng.choices(_NAMES, k=2)
    path = f"src/{a}/{b}_{rng.randrange(40)}.{rng.choice(('py', 'ts', 'go', 'md'))}"
    tool = rng.choices(("Bash", "Read", "Edit", "Grep"), (4, 3, 2, 1))[0]
    if tool == "Bash":
        line = rng.choice(_COMMANDS).format(
            a=a, b=b, path=path, n=rng.randrange(10, 99), sha=rng.randbytes(4).hex()
        )
        return tool, {"command": line, "description": rng.choice(_PURPOSES)}, line, "run"
    if tool == "Grep":
        return tool, {"pattern": f"def {a}_{b}", "path": f"{folder}/src"}, "src", "read"
    return tool, {"file_path": f"{folder}/{path}"}, path, tool.lower()


def fill(world, count, until, *, decided_every=250, per_session=200, days=25, seed=1):
    """Stores `count` calls over the `days` before a time, as another writer would: without the gate."""
    rng, store = random.Random(seed), world.store
    for start in range(0, count, 20_000):
        calls, sessions, decided = [], {}, []
        for number in range(start, min(count, start + 20_000)):
            # Four sessions run side by side.
            of_session = random.Random(f"{seed} {number // (4 * per_session)} {number % 4}")
            session, vendor = of_session.randbytes(16).hex(), of_session.choice(("claude", "codex", "gemini"))
            folder = f"{world.home}/{of_session.choice(_NAMES[:12])}"
            at = until - days * 86400 * (1 - number / count) + rng.random()
            tool, arguments, summary, effect = _call(rng, folder)
            call_id, asked = rng.randbytes(6).hex(), number % decided_every == decided_every - 1
            state = rng.choice(("approved", "approved", "denied")) if asked else "passed"
            outcome = None if state == "denied" else rng.choices(("ok", "failed"), (12, 1))[0]
            text, digest = json.dumps(arguments), rng.randbytes(32).hex() if asked else ""
            calls.append((
                call_id, state, vendor, session, f"toolu_{rng.randbytes(10).hex()}", tool, *[folder] * 3,
                summary, digest, "editable", '"the profile says so"', "[]", "[]", at,
                at + 540 if asked else None, at + 9 * asked, "ada" if asked else None, outcome, at + 10,
                "publish" if asked else effect, text,
            ))  # fmt: skip
            sessions[vendor, session] = vendor, session, folder, folder, "end", at, at
            if asked:
                body = {
                    "vendor": vendor,
                    "tool": tool,
                    "fingerprint": digest,
                    "summary": summary,
                    "note": None,
                }
                body["digest"] = ledger.digest(text, None, folder, session)
                decided.append((at + 9, f"call.{state}", call_id, "ada", body))
        with store.writing(durable=False) as db:
            db.executemany(f"INSERT INTO calls ({_COLUMNS}) VALUES ({', '.join('?' * 23)})", calls)
            db.executemany(
                "INSERT OR REPLACE INTO sessions (vendor, session, workspace, project, event, first_seen,"
                " last_seen) VALUES (?, ?, ?, ?, ?, ?, ?)",
                sessions.values(),
            )
            for entry in decided:
                ledger.append(store, *entry)
    # The gate does this every hour.
    workspaces.remember(store, ())


class Work:
    steps = 0
    """Of SQLite's virtual machine. A row that is read takes several."""


@contextlib.contextmanager
def metered(store: Store):
    """Counts what this thread has SQLite do in the store."""
    work, db = Work(), store._connection()

    def count():
        work.steps += 10

    db.set_progress_handler(count, 10)
    try:
        yield work
    finally:
        db.set_progress_handler(None, 0)
