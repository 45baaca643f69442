"""Made-up histories in sofagent's format, for sizes and ages that the real program cannot give a test."""

import base64
import hashlib
import hmac
import json
import os
from datetime import UTC, datetime

from tests.support.world import NOW

KEY = "5f" * 32
FINGERPRINT = "0badcafe"
RULES = (1, 2, 9, 10, 20, 21, 22, 23, 3, 4, 5, 11, 19, 6, 7, 8, 18)


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def audit(task, at=NOW, fired=None, paths=("src/cart.js",), without=(), **fields):
    """A record of the commit hook. `fired` is `{rule number: (status, detail)}`."""
    fired = fired or {}
    results = [
        {
            "id": f"A{n}",
            "name": f"A{n} 规则名称",
            "number": n,
            "status": fired[n][0] if n in fired else "PASS",
            "details": [fired[n][1]] if n in fired else [],
            "evidenceMode": "git-diff",
            "ruleClass": "业务底线",
        }
        for n in RULES
        if n not in without
    ]
    code = max((("PASS", "WARN", "FAIL").index(status) for status, _detail in fired.values()), default=0)
    governance = {
        "actor": "Operator",
        "timestamp": stamp(at),
        "targetEntity": "; ".join(paths),
        "beforeAfter": {"after": "const total = items.reduce((sum, item) => sum + item.price, 0);\n" * 2},
        "context": task,
        "decisionProvenance": {"who": "Operator", "when": stamp(at), "whichApp": "sofagent-audit v1.4.8"},
    }
    return {
        "timestamp": stamp(at),
        "diffRange": "--cached",
        "task": task,
        "exitCode": code,
        "ruleResults": results,
        "diffFileCount": len(paths),
        "commitMsg": task,
        "parentSha": hashlib.sha1(task.encode(errors="replace")).hexdigest(),
        "commitPhase": "pre-commit",
        "engine": "sofagent-audit v1.4.8",
        "actionGovernance": governance,
        **fields,
    }


def early(task, at=NOW, **fields):
    """A record of sofagent 1.1."""
    results = [{"name": "A18 垃圾文件", "number": 18, "status": "WARN", "details": ["tmp1.txt"]}]
    record = {
        "timestamp": stamp(at),
        "diffRange": "HEAD",
        "task": task,
        "exitCode": 1,
        "ruleResults": results,
    }
    return {**record, "diffFileCount": 1, "engine": "sofagent-audit v1.1.5", **fields}


def event(rules, at=NOW):
    return {"timestamp": stamp(at), "event": "rule_disabled", "disabledRules": rules, "count": 1}


def many(count):
    for n in range(count):
        fired = {3: ("WARN", f"1/1 个文件不在任务描述范围内: src/part{n}.js")} if n % 3 == 0 else None
        yield audit(f"feat: add part {n}.", NOW - 60 * (count - n), fired, (f"src/part{n}.js",))


def written(record, without=(), sort=False):
    kept = {name: value for name, value in record.items() if name not in without}
    text = json.dumps(kept, ensure_ascii=False, separators=(",", ":"), sort_keys=sort)
    return text.encode(errors="backslashreplace")


def link(record, fingerprint):
    return hashlib.sha256(
        written(record, ("prevHash", "hashVersion")) + f"|{fingerprint}".encode()
    ).hexdigest()[:16]


def signed(records, key=KEY, fingerprint=FINGERPRINT, previous=None):
    chain = []
    for record in records:
        if "event" not in record:
            body = {**record, "envFingerprint": fingerprint}
            text = written(body, sort=True) + f"|{fingerprint}".encode()
            record = {
                **record,
                "prevHash": link(previous, fingerprint) if previous else "genesis",
                "hashVersion": 2,
                "envFingerprint": fingerprint,
                "hmacAlgo": "stable",
                "hmacSig": hmac.new(key.encode(), text, "sha256").hexdigest()[:32],
            }
        chain.append(previous := record)
    return chain


def relinked(records, fingerprint=FINGERPRINT):
    """With every link made anew, which needs no key."""
    chain = []
    for record in records:
        fresh = {"prevHash": link(chain[-1], fingerprint) if chain else "genesis", "hashVersion": 2}
        chain.append(record if "event" in record else {**record, **fresh})
    return chain


def encrypted(record, key):
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    nonce = os.urandom(12)
    sealed = AESGCM(key).encrypt(nonce, written(record), None)
    return b":".join([b"SOFAGENT-AGE-V1", *map(base64.b64encode, (nonce, sealed[-16:], sealed[:-16]))])


class History:
    """sofagent's history in a world: in the home folder with a key, unless `folder` names another place."""

    def __init__(self, world, folder=None):
        self.world, self.folder = world, (folder or world.home / ".sofagent" / "data") / "audit"
        self.file, self.anchor = self.folder / "history.jsonl", self.folder / "history-chain-head"
        self.key = world.home / ".sofagent-key"
        if folder is None:
            world.write(self.key, KEY + "\n").chmod(0o600)

    def write(self, lines, anchor=True, fingerprint=FINGERPRINT):
        """Replaces the file as sofagent does. A line is a record, or bytes."""
        data = b"".join((line if isinstance(line, bytes) else written(line)) + b"\n" for line in lines)
        self.world.write(self.file.with_suffix(".tmp"), data).replace(self.file)
        if anchor:
            head = {"entryCount": len(lines), "headHash": link(lines[-1], fingerprint)}
            text = json.dumps({"version": 1, **head, "envFingerprint": fingerprint})
            self.world.write(self.anchor.with_suffix(".tmp"), text).replace(self.anchor)
        return lines

    def data_key(self, key, name="data.key"):
        self.world.write(self.world.home / ".sofagent" / "keys" / name, base64.b64encode(key))
        return key
