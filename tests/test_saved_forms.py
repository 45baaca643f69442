"""Every reader of an outside file, through its command, with the file as people save it or as it breaks."""

import contextlib
import io
import json
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable
from typing import NamedTuple

import pytest

from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.files.jsonfile import MAX_PAYLOAD
from sofagent_tui.core.logs.entries import Query
from sofagent_tui.core.logs.sources import Sources
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.cli import main
from sofagent_tui.tui.commands import doctor
from tests.support import histories, hub, logs
from tests.support.calls import claude_payload
from tests.support.loops import loop_run
from tests.support.world import NOW, PATIENCE

AT = "2026-12-25T05:00:00.000Z"
TEMPLATE = f"~/.sofagent/workflow-templates/{hub.NAME}"
AUDITS = "~/.sofagent/data/audit"
DATA_KEY = b"k" * 32
CHAIN = histories.signed([histories.audit("修复购物车", NOW - 60), histories.audit("second", NOW)])


class Reader(NamedTuple):
    path: str
    """From the project's data folder, or from `~`."""
    text: str | dict | None
    """None for what `beside` writes there."""
    command: str
    shows: str
    """What the command prints only if it has read the file."""
    beside: Callable = lambda world: None
    keeps: str = ""
    """What other files give, and no fault of this one may hide."""
    told: dict[str, str] = {}
    """Forms and faults with a message of their own here."""
    sound: str = ""
    """Faults that are none for this file, such as an empty log."""
    skip: str = ""
    """What does not apply to this file."""


def lines(*records):
    return "".join(histories.written(record).decode() + "\n" for record in records)


def other_log(world):
    world.write(world.data / "task/logs/2026-12-01.md", logs.task("09:00:00", "other task"))
    world.write(world.data / "orchestrator/daemon-notice.md", f"[daemon] {AT} other notice\n")


def queues(world):
    loop_run(world, "loop-0", "other run", at="2026-12-24T05:00:00.000Z")
    loop_run(world, "loop-1", "优惠券过期")


def finished_run(world):
    queues(world)
    loop_run(world, "loop-1", "优惠券过期", "blocked")


def other_agent(world):
    world.write(world.home / ".sofagent/data/subagents/runtime.json", '{"agents": [{"name": "other agent"}]}')


def history(world):
    histories.History(world).write(CHAIN)


def two_histories(world):
    history(world)
    histories.History(world, world.data).write([histories.early("other audit")], anchor=False)


def sealed_history(world):
    file = histories.History(world)
    file.write([histories.encrypted(CHAIN[0], file.data_key(DATA_KEY))], anchor=False)


def other_lessons(world):
    world.write(
        world.home / ".sofagent/data/think.md", "## 2026-12-20 10:00 任务: a\n- #教训: other lesson\n"
    )


def templates(world):
    hub.Hub(world)


def staged(world):
    world.commit("Add the cart to the shop", {"cart.py": "total = 0\n"})
    world.git("add", world.write("cart.py", "total = 1\n"))


def codex(world):
    assert run("connect codex").code == 0


LOG = {"beside": other_log, "sound": "empty wrong-types deep", "skip": "oversize"}
JSON_LOG = {**LOG, "sound": "empty"}
ONLY_UTF8 = dict.fromkeys(("utf-16", "utf-16-be", "gb18030"), "(only|as) UTF-8")
"""Where sofagent or an agent could not read the file, the same result would mislead."""
YET_TO_BE_MADE = "empty, dangling link"
OWN_LINK = {"dangling link": "a link may only lead"}
# fmt: off
READERS = {
    "task log": Reader(
        "task/logs/2026-12/2026-12-25.md", "# 2026-12-25 任务记录\n" + logs.task("13:00:00", "对账"),
        "tasks", "对账", keeps="other task", **LOG),
    "file operations": Reader(
        "task/logs/2026-12-25.jsonl", lines({"ts": AT, "op": "read", "file": "订单.py"}),
        "tasks", "read 订单.py", keeps="other task", **JSON_LOG),
    "progress": Reader(
        "audit/sub-progress-engineer.jsonl", lines({"timestamp": AT, "kind": "node-end", "taskName": "对账"}),
        "timeline", "对账", keeps="other task", **JSON_LOG),
    "notices": Reader(
        "daemon-notice.md", f"[daemon] {AT} 文件已变更\n", "notices", "已变更", keeps="other notice", **LOG),
    "daemon.log": Reader(
        "daemon.log", f"[{AT}] ERROR 巡检失败\n", "notices", '"error"', keeps="other notice", **LOG),
    "node health": Reader(
        "daemon-health.json",
        {"pid": 1, "status": "stopped", "stoppedReason": "收到信号", "startTime": AT},
        "doctor daemon.node", "收到信号"),
    "shell health": Reader(
        "daemon.json", {"pid": "1", "last_check": "2020-12-25T05:00:00.000Z"},
        "doctor daemon.shell", "since 2020-12-25 13:00:00", lambda w: w.write(w.data / "daemon.pid", "1\n")),
    "pid file": Reader("daemon.pid", "4999999\n", "doctor daemon.shell", "4999999 is gone"),
    "runtime.json": Reader(
        "subagents/runtime.json", {"agents": [{"name": "审计员", "status": "stopped", "lastActive": AT}]},
        "agents", "审计员", other_agent, "other agent"),
    "loop question": Reader("hitl/pending/loop-1.json", None, "calls", "优惠券过期", queues, "other run"),
    "loop answer": Reader(
        "hitl/resolved/loop-1.json",
        {"checkpointId": "loop-1", "decision": "reject", "resolvedAt": AT, "comment": "再改一下"},
        "calls --all", "再改一下", queues, "other run"),
    "checkpoint": Reader(
        "checkpoint/checkpoint-2026-12-25T05-00-00-000Z-abc123.json", None,
        "calls --all", "is blocked", finished_run, "other run"),
    "latest": Reader("checkpoint/latest", None, "calls", "优惠券过期", queues, "other run",
        told={"dangling link": "names no checkpoint"}),
    "gateway": Reader(
        "gateway/pending/gw-1.json", {"createdAt": AT, "reason": "需要确认", "request": {"tool": "http"}},
        "calls", "需要确认", queues, "other run"),
    "history": Reader(
        f"{AUDITS}/history.jsonl", None, "audits", "修复购物车", two_histories, "other audit",
        sound="empty", skip="oversize"),
    "chain": Reader(f"{AUDITS}/history.jsonl", None, "verify", '"records": 2', history, skip="oversize"),
    "anchor": Reader(f"{AUDITS}/history-chain-head", None, "verify", '{\n  "status": "intact"', history),
    "decision log": Reader(
        f"{AUDITS}/decision-log.jsonl", lines(*histories.signed([{"ts": AT, "why": {"text": "新建"}}])),
        "verify", '"records": 1', history, '"records": 2', sound="empty", skip="oversize dates"),
    "signing key": Reader("~/.sofagent-key", None, "verify", '{\n  "status": "intact"', history,
        sound="wrong-types deep", skip="extra"),
    "data key": Reader("~/.sofagent/keys/data.key", None, "audits", "修复购物车", sealed_history),
    "config.yml": Reader(
        "config.yml", "# 审计配置\naudit:\n  rules:\n    a19: false\n", "doctor config.rules config.file",
        "A19", sound="empty"),
    "think.md": Reader(
        "think.md", "## 2026-12-20 10:00 任务: 对账\n\n- #教训: 先抽样再全量\n",
        "think list", "先抽样再全量", other_lessons, "other lesson", ONLY_UTF8,
        sound="empty wrong-types deep"),
    "entity": Reader(
        "knowledge/entities/order.md", "---\ntitle: 订单\nrelations:\n  has_many: [order]\n---\n正文\n",
        "doctor knowledge.entities", "all sound",
        told={**ONLY_UTF8, "blank lines": "first line", "CR": "first line"}),
    "workflow": Reader(
        f"{TEMPLATE}/workflow.yml", hub.WORKFLOW.replace("Take goods back", "退货"),
        f"hub deploy {hub.NAME} --dry-run", "退货", templates, told=OWN_LINK),
    "active workflow": Reader(
        "orchestrator/workflows/workflow.yml", hub.WORKFLOW, "doctor hub.workflows", "workflow"),
    "params": Reader(
        f"{TEMPLATE}/params.yml", None, f"hub deploy {hub.NAME} --dry-run", "Main Street", templates,
        told=OWN_LINK, sound="empty"),
    "README": Reader(
        f"{TEMPLATE}/README.md", "# 退货\n", f"hub check {hub.NAME}", "[]", templates, told=OWN_LINK,
        sound="empty wrong-types deep"),
    "our settings": Reader(
        "~/.sofagent-tui/config.yml", "rules:\n  - action: refuse\n    command: rm\n    reason: 不要删除\n",
        "rules", "不要删除", sound="empty"),
    "Claude's rules": Reader(
        "~/.claude/settings.json", {"permissions": {"allow": ["Read(文档/**)"]}},
        "rules import claude --dry-run", "文档", sound="empty"),
    "Claude's settings": Reader(
        "~/.claude/settings.json", {"model": "x"}, "connect claude --dry-run", "PreToolUse",
        told={"utf-16-be": "as UTF-8"}, sound=YET_TO_BE_MADE),
    "Gemini's settings": Reader(
        "~/.gemini/settings.json", {"model": "x"}, "connect gemini --dry-run", "BeforeTool",
        told={**ONLY_UTF8, "BOM": "byte order mark"}, sound=YET_TO_BE_MADE),
    "Cursor's settings": Reader(
        "~/.cursor/hooks.json", {"version": 1}, "connect cursor --dry-run", "hook cursor",
        told={**ONLY_UTF8, "BOM": "byte order mark"}, sound=YET_TO_BE_MADE),
    "OpenClaw's settings": Reader(
        "~/.openclaw/openclaw.json", {"meta": {}}, "connect openclaw --dry-run", "plugins",
        told=ONLY_UTF8, sound=YET_TO_BE_MADE),
    "Codex's settings": Reader(
        "~/.codex/config.toml", "# 配置\n[features]\nhooks = false\n", "doctor gate.codex", "features", codex,
        sound="empty"),
    "commit message": Reader(
        "~/message", "修复: 购物车 cart.py 的合计金额\n", "audit --commit-msg ../message", "合计金额", staged,
        sound="empty wrong-types deep", skip="colon"),
}
# fmt: on

FORMS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "gb18030": lambda text: text.encode("gb18030"),
    "blank lines": lambda text: ("\n" + text + "\n \n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "slashed dates": lambda text: text.replace(AT, "2026/12/25 13:00:00").encode(),
    "Chinese dates": lambda text: text.replace(AT, "2026年12月25日 下午1:00").encode(),
    "zoned dates": lambda text: text.replace(AT, "2026-12-25 14:00 UTC+9").encode(),
    "full-width colons": lambda text: re.sub(r'(?<=[\w"]):( |$)|(?<="):', "：", text, flags=re.M).encode(),
    "one full-width colon": lambda text: "：".join(text.rsplit(": ", 1)).encode(),
}
FAULTS = {
    "pipe": (os.mkfifo, "not a regular file"),
    "folder": (os.mkdir, "not a regular file"),
    "dangling link": (lambda path: path.symlink_to("nowhere"), "link to nothing"),
    "empty": (lambda path: path.touch(), ""),
    "wrong-types": (lambda path: path.write_text("[1, 2]\n"), ""),
    "deep": (lambda path: path.write_text('{"a":' * 5000 + "1" + "}" * 5000 + "\n"), ""),
    "oversize": (lambda path: (path.touch(), os.truncate(path, 600 << 20)), "limit"),
}


VARYING = r'"(line|id|diff|createdAt)": .*|(?<=\.yml:)\d+|"time": .*:\d\d\.\d+\+.*'


class Said(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def result(self):
        """Without what rightly follows the bytes: line numbers, digests, and what is quoted."""
        return re.sub(VARYING, "", "\n".join(map(str, self)))


def timeline():
    """What the Logs pane lists. No command prints the steps of sub-agents."""
    with contextlib.closing(Store(find_home(None, None))) as store:
        sources = Sources(Services(find_places(), store))
        sources.look()
        gists = [entry.gist for source in sources.current for entry in source.before(source.end, Query())]
        listed = "\n".join(f"{gist.time} {gist.title}" for gist in gists if gist)
        return Said(0, listed, "\n".join(problem.text for problem in sources.problems()))


def run(command, stdin=b""):
    """`doctor ID…` stands for the command with those checks alone."""
    words = command.split()
    if words == ["timeline"]:
        return timeline()
    with pytest.MonkeyPatch.context() as patch:
        if words[0] == "doctor":
            words, wanted = words[:1], [check for check in doctor.checks() if check.id in words]
            patch.setattr(doctor, "checks", lambda: wanted)
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        patch.setattr(signal, "signal", lambda *_arguments: None)
        patch.setattr("time.sleep", lambda _seconds: None)
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _stream in range(2))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main([*words, "--json"])
    return Said(code, *(stream.detach().getvalue().decode() for stream in (out, err)))


def prepared(world, reader):
    reader.beside(world)
    path = world.home / reader.path[2:] if reader.path[0] == "~" else world.data / reader.path
    text = path.read_text() if reader.text is None else reader.text
    text = text if isinstance(text, str) else json.dumps(text, indent=2, ensure_ascii=False) + "\n"
    world.write(path, text)
    usual = run(reader.command)
    assert reader.shows in usual.out and reader.keeps in usual.out, usual
    return path, text, usual


def tells(said, usual, path, cause):
    """Whether it names the file and the cause, in words that the sound file does not bring."""
    new = "\n".join(set((said.out + said.err).split("\n")) - set((usual.out + usual.err).split("\n")))
    complaint = said.err != usual.err or re.search('"(message|problems)"', new)
    named = path.name in (said.err or said.out)
    return bool(complaint and named and re.search(cause, new) and "internal error" not in new)


@pytest.mark.parametrize("name", READERS)
def test_a_file_reads_the_same_however_it_was_saved(world, name):
    reader, wrong = READERS[name], {}
    path, text, usual = prepared(world, reader)
    for form, save in FORMS.items():
        if (data := save(text)) == text.encode() or any(word in form for word in reader.skip.split()):
            continue
        path.write_bytes(data)
        said = run(reader.command)
        if cause := reader.told.get(form):
            right = tells(said, usual, path, cause)
        else:
            right = said.result == usual.result or (
                "colon" in form and tells(said, usual, path, "full-width")
            )
        if not right or reader.keeps not in said.out:
            wrong[form] = said
    path.write_text(text + "\n# saved by hand\n")
    said = run(reader.command)
    if not (reader.shows in said.out or tells(said, usual, path, "") or "extra" in reader.skip):
        wrong["extra line"] = said
    assert not wrong, show(wrong, usual)


@pytest.mark.parametrize("name", READERS)
def test_what_is_no_such_file_is_named_and_hides_nothing_else(world, name):
    reader, wrong = READERS[name], {}
    path, _text, usual = prepared(world, reader)
    for fault, (make, cause) in FAULTS.items():
        if fault in reader.skip:
            continue
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        make(path)
        said = run(reader.command)
        right = (
            "internal error" not in said.result
            if fault in reader.sound
            else tells(said, usual, path, reader.told.get(fault, cause))
        )
        if not right or reader.keeps not in said.out:
            wrong[fault] = said
    assert not wrong, show(wrong, usual)


@pytest.mark.parametrize(
    "name", ["task log", "progress", "runtime.json", "loop question", "loop answer", "history", "chain"]
)
def test_a_folder_that_cannot_be_reached_is_not_an_empty_one(world, name):
    path, _text, usual = prepared(world, READERS[name])
    shutil.rmtree(path.parent)
    path.parent.symlink_to("unmounted")
    assert tells(run(READERS[name].command), usual, path.parent, "a link to nothing")


@pytest.mark.parametrize(
    ("form", "ignored"), [("CRLF", True), ("utf-16", False), ("gb18030", False), ("CR", False)]
)
def test_a_search_passes_only_if_its_tool_can_read_the_ignore_file(world, form, ignored):
    world.write(".env", "TOKEN=1\n")
    world.write(".gitignore", FORMS[form]("# 本地配置\n.env\n"))
    assert (run("ask Bash - --wait 0", b'{"command": "rg --hidden TOKEN"}').code == 0) == ignored


def ask(_world, data):
    said = run("ask Read - --wait 0", data)
    return said.err or json.loads(said.out)["input"]["file_path"]


def hook(world, data):
    """In a process of its own, as it takes over the standard streams and the signals."""
    reply = world.start("hook", "claude", text=False).communicate(data, PATIENCE)[0].decode()
    return reply or json.loads(world.store.value("SELECT input FROM calls ORDER BY seq DESC"))["file_path"]


@pytest.mark.parametrize("send", [ask, hook])
def test_standard_input_is_read_like_a_file(world, send):
    arguments = {"file_path": str(world.write("订单.py", ""))}
    value = arguments if send is ask else claude_payload(world, "Read", arguments)
    text = json.dumps(value, indent=2, ensure_ascii=False)
    for form in "BOM", "utf-16", "gb18030", "blank lines":
        heard = send(world, FORMS[form](text))
        if form == "gb18030" and "hook" in send.__name__:
            # A hook's payload is JSON, which knows only Unicode's encodings.
            assert '"deny"' in heard and "stdin:1: not UTF-8" in heard
        else:
            assert heard == arguments["file_path"], form
    for data, cause in (
        (FORMS["full-width colons"](text), "stdin:2: not valid JSON: a full-width"),
        (b"", "stdin:1: not valid JSON: it is empty"),
        (b'{"a": 1e999}', "stdin:1: not valid JSON: 1e999 is out of range"),
        (b"[1]", "stdin:1: not a JSON object"),
        (b'{"a":' * 5000, "stdin:1: nested deeper"),
        (b'{"a": "\xff"}', "stdin:1: not UTF-8"),
        (b" " * (MAX_PAYLOAD + 1), "limit of 64 MB"),
    ):
        assert cause in send(world, data)


def show(wrong, usual):
    known = set(usual.out.split("\n"))
    new = {
        form: [line.strip() for line in said.out.split("\n") if line not in known]
        for form, said in wrong.items()
    }
    return "\n".join(
        f"{form}: exit {said.code} {said.err[:300]!r} {' '.join(new[form])[:330]}"
        for form, said in wrong.items()
    )
