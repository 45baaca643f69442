"""sofagent's chains: what is untouched is intact, and nothing that an editor tries is."""

import hashlib
import hmac
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.audit.chains.verify import verify, verify_poll
from sofagent_tui.core.audit.chains.walk import Walk
from sofagent_tui.core.sofagent.formulas import local_fingerprints
from tests.support import histories
from tests.support.histories import History, audit, early, encrypted, event, relinked, signed, written
from tests.support.world import NOW

DATA_KEY = bytes(range(32))


def six():
    return signed(audit(f"task {n}", NOW + 300 * n) for n in range(6))


def found(world):
    result = verify(world.services)
    return result.status, [(flaw.at, flaw.kind) for chain in result.chains for flaw in chain.problems]


def changed(chain, at, without=(), **fields):
    record = {name: value for name, value in (chain[at] | fields).items() if name not in without}
    return [*chain[:at], record, *chain[at + 1 :]]


def test_the_real_sample_is_intact_on_another_machine(world):
    world.use_sample_home()
    chains = verify(world.services).chains
    assert [(chain.status, chain.records) for chain in chains] == [
        ("intact", 35),
        ("intact", 2),
        ("empty", 0),
    ]


def test_an_edit_of_any_real_record_is_tampering_and_is_named(world):
    world.use_sample_home()
    file = world.home / ".sofagent/data/audit/history.jsonl"
    lines = file.read_bytes().split(b"\n")
    for at in range(35):
        edited = lines[at].replace(b'"diffFileCount":', b'"diffFileCount":1', 1)
        file.write_bytes(b"\n".join([*lines[:at], edited, *lines[at + 1 :]]))
        assert found(world) == ("tampered", [(at, "edited")])


def test_an_edited_decision_is_tampering(world):
    world.use_sample_home()
    file = world.home / ".sofagent/data/audit/decision-log.jsonl"
    file.write_text(file.read_text().replace("workflow-store/restock", "workflow-store/other"))
    assert found(world) == ("tampered", [(1, "edited")])


def test_nothing_is_empty(world):
    assert found(world) == ("empty", [])


SIGNATURE = ("hmacSig", "hmacAlgo")
CARELESS = {
    "edit": (lambda c: changed(c, 2, exitCode=2), "tampered", (2, "edited")),
    "edit the first": (lambda c: changed(c, 0, exitCode=2), "tampered", (0, "edited")),
    "edit the fingerprint too": (
        lambda c: changed(c, 2, exitCode=2, envFingerprint="1"),
        "tampered",
        (2, "edited"),
    ),
    "edit the link too": (lambda c: changed(c, 2, exitCode=2, prevHash="unknown"), "tampered", (2, "edited")),
    "drop the version": (lambda c: changed(c, 2, ["hashVersion"]), "tampered", (2, "edited")),
    "strip a signature": (lambda c: changed(c, 2, SIGNATURE, exitCode=2), "tampered", (2, "edited")),
    "strip the last": (lambda c: changed(c, 5, SIGNATURE, exitCode=2), "tampered", (5, "edited")),
    "cut the tail": (lambda c: c[:4], "tampered", (4, "cut")),
    "cut everything": (lambda c: [], "tampered", (0, "cut")),
    "remove one": (lambda c: c[:2] + c[3:], "tampered", (5, "cut")),
    "swap two": (lambda c: [c[0], c[2], c[1], *c[3:]], "doubtful", (1, "broken-link")),
    "swap the last two": (lambda c: [*c[:4], c[5], c[4]], "tampered", (5, "anchor")),
    "break a line": (lambda c: [*c[:2], b'{"timestamp":', *c[3:]], "tampered", (2, "unreadable")),
    "add a foreign line": (lambda c: [*c, {"hello": 1}], "doubtful", (6, "unsigned")),
    "add an event": (lambda c: [*c, event("a3", NOW + 1500)], "doubtful", (6, "event")),
}


@pytest.mark.parametrize("case", CARELESS)
def test_a_careless_editor(world, case):
    edit, status, flaw = CARELESS[case]
    history = History(world)
    history.write(edit(history.write(six())), anchor=False)
    assert found(world)[0] == status and flaw in found(world)[1]


CAREFUL = {
    "edit": (lambda c: changed(c, 2, exitCode=2), "tampered", (2, "edited")),
    "edit the first": (lambda c: changed(c, 0, exitCode=2), "doubtful", (0, "other-key")),
    "edit the fingerprint": (lambda c: changed(c, 5, envFingerprint="1"), "tampered", (5, "edited")),
    "strip a signature": (lambda c: changed(c, 2, SIGNATURE, exitCode=2), "doubtful", (2, "unsigned")),
    "sign anew": (lambda c: signed(map(audit, "abc"), key="guess"), "doubtful", (0, "other-key")),
    "make one old": (lambda c: [early("old"), *c[1:]], "doubtful", (0, "unsigned")),
    "make one an event": (lambda c: [*c[:2], event("a3", NOW + 890), *c[3:]], "doubtful", (2, "event")),
    "invent an event": (lambda c: [*c[:2], {"event": "x"}, *c[2:]], "doubtful", (2, "event")),
    "repeat one": (lambda c: [*c, c[5]], "doubtful", (6, "repeated")),
    "swap two": (lambda c: [c[0], c[2], c[1], *c[3:]], "doubtful", (2, "out-of-order")),
}


@pytest.mark.parametrize("case", CAREFUL)
def test_an_editor_who_makes_the_links_and_the_anchor_anew(world, case):
    edit, status, flaw = CAREFUL[case]
    History(world).write(relinked(edit(six())))
    assert found(world)[0] == status and flaw in found(world)[1]


@pytest.mark.parametrize("keep_key", [True, False])
def test_a_whole_history_made_to_look_old_is_doubtful(world, keep_key):
    history = History(world)
    history.write(relinked(map(early, "abc"), local_fingerprints(world.places)[0]), anchor=False)
    if not keep_key:
        history.key.unlink()
    assert found(world) == ("doubtful", [(0, "unsigned")])


def test_a_cut_head_and_a_missing_or_broken_anchor_are_doubts(world):
    history = History(world)
    history.write(six()[2:])
    assert found(world) == ("doubtful", [(0, "broken-link")])
    history.write(six())
    history.anchor.write_text("{")
    assert found(world) == ("doubtful", [(None, "bad-anchor")])
    history.anchor.unlink()
    assert found(world) == ("doubtful", [(None, "no-anchor")])


def test_a_deleted_history_is_shown_by_its_anchor(world):
    history = History(world)
    history.write(six())
    history.file.unlink()
    assert found(world) == ("tampered", [(0, "cut")])


def test_an_anchor_may_lag_far_behind(world):
    history, chain = History(world), signed(histories.many(50))
    history.write(chain[:3])
    history.write(chain, anchor=False)
    assert found(world) == ("intact", [])


def test_a_missing_or_replaced_key_is_a_doubt(world):
    history = History(world)
    chain = history.write(six())
    history.key.unlink()
    assert found(world) == ("doubtful", [(0, "no-key")])
    history.key.write_text("new key")
    history.write(chain + signed([audit("later", NOW + 9000)], "new key", previous=chain[-1]))
    assert found(world) == ("doubtful", [(0, "other-key")])


def test_the_key_is_found_in_each_of_its_places(world, monkeypatch):
    history = History(world)
    history.write(six())
    moved = history.key.rename(world.home / ".sofagent" / ".sofagent-key")
    assert found(world) == ("intact", [])
    monkeypatch.setenv("SOFAGENT_KEY_PATH", str(moved.rename(world.home / "elsewhere")))
    assert found(world) == ("intact", [])


def test_overlapping_audits_are_a_doubt(world):
    chain = six()
    History(world).write(chain + signed([audit("at once", NOW + 1500)], previous=chain[-2]))
    assert found(world) == ("doubtful", [(6, "overlap")])


def test_other_fingerprints_and_a_disabled_rule_are_intact(world):
    chain = six()
    later = [event("a3", NOW + 2000), audit("from a subfolder", NOW + 2000.1, without=[3])]
    History(world).write(chain + signed(later, fingerprint="5ubf01de", previous=chain[-1]), True, "5ubf01de")
    assert found(world) == ("intact", [])


def test_encrypted_lines(world):
    history, old_key = History(world), bytes(32)
    chain = history.write(six())
    lines = [*chain[:2], encrypted(chain[2], old_key), *(encrypted(record, DATA_KEY) for record in chain[3:])]
    history.write(lines, anchor=False)
    assert found(world) == ("doubtful", [(2, "encrypted")])
    history.data_key(DATA_KEY)
    assert found(world) == ("doubtful", [(2, "encrypted")])
    history.data_key(old_key, "data.key.20261201.bak")
    assert found(world) == ("intact", [])
    lines[4] = lines[4][:100] + lines[4][100:200].swapcase() + lines[4][200:]
    history.write(lines, anchor=False)
    assert found(world) == ("tampered", [(4, "edited")])


def test_archives_continue_into_the_history(world):
    history, chain = History(world), six()
    archive = history.folder / "archive" / "history-2026-12-01T000000.000Z.jsonl"
    world.write(archive, b"".join(written(record) + b"\n" for record in chain[:3]))
    history.write(chain[3:])
    assert [(c.status, c.records) for c in verify(world.services).chains][:2] == [("intact", 3)] * 2
    world.write(archive, b"".join(written(record) + b"\n" for record in changed(chain, 1, task="x")[:3]))
    assert found(world) == ("tampered", [(1, "edited")])


def test_a_chain_of_sofagent_1_1(world, monkeypatch):
    history = History(world, world.data)
    # The example of the format, which Node gave for this host and user.
    first = json.loads(
        '{"timestamp":"2026-07-15T02:10:03.120Z","diffRange":"HEAD","task":"fix: 修正发票金额校验",'
        '"exitCode":1,'
        '"ruleResults":[{"name":"A18 垃圾文件","number":18,"status":"WARN","details":["tmp1.txt"],'
        '"evidenceMode":"git-diff","ruleClass":"能力拐杖"}],"diffFileCount":2,'
        '"commitMsg":"fix: 修正发票金额校验",'
        '"engine":"sofagent-audit v1.1.5","prevHash":"genesis","hashVersion":2}'
    )
    history.write([first, early("next", prevHash="9e3ad2d6d29a2524", hashVersion=2)], anchor=False)
    assert found(world) == ("doubtful", [(1, "foreign")])
    monkeypatch.setattr("socket.gethostname", lambda: "demo-host")
    monkeypatch.setattr("sofagent_tui.core.sofagent.formulas.operator", lambda: "dev")
    assert found(world) == ("intact", [])
    assert "signs nothing" in verify(world.services).chains[0].note


def test_the_first_kind_of_chain_needs_no_fingerprint(world):
    history, first = History(world, world.data), early("one", prevHash="genesis")
    second = early("two", prevHash=hashlib.sha256(written(first, ["prevHash"])).hexdigest()[:16])
    history.write([first, second], anchor=False)
    assert found(world) == ("intact", [])
    history.write([first | {"exitCode": 0}, second], anchor=False)
    assert found(world) == ("tampered", [(0, "edited")])
    history.write([early("before chains"), early("began")], anchor=False)
    assert found(world) == ("doubtful", [(0, "unlinked")])


def test_numbers_and_keys_are_hashed_as_javascript_writes_them(world):
    inner = '{"2":1e-7,"10":1.5,"😀":0,"\uff5e":0}'
    signed_text = f'{{"envFingerprint":"f","x":{inner}}}|f'
    signature = hmac.new(histories.KEY.encode(), signed_text.encode(), "sha256").hexdigest()[:32]
    line = (
        f'{{"x":{inner},"prevHash":"genesis","hashVersion":2,"envFingerprint":"f","hmacSig":"{signature}"}}\n'
    )
    world.write(History(world).folder / "decision-log.jsonl", line)
    assert found(world) == ("intact", [])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("gb18030"),
        lambda text: text.rstrip().encode(),
        lambda text: "".join(json.dumps(json.loads(line)) + "\n" for line in text.split("\n")[:-1]).encode(),
    ],
)
def test_saving_the_file_differently_changes_no_record(world, save):
    history = History(world)
    history.write(signed([audit("一\u2028二\x85三"), audit("四", NOW + 1)]))
    history.file.write_bytes(save(history.file.read_text()))
    assert found(world) == ("intact", [])


def test_a_file_that_cannot_be_read_is_a_doubt(world):
    history = History(world)
    history.folder.mkdir(parents=True)
    os.mkfifo(history.file)
    assert found(world) == ("doubtful", [(None, "unreadable")])


def test_the_poll_reads_only_new_lines_and_still_sees_an_old_one_edited(world, monkeypatch):
    history, chain, read = History(world), signed(histories.many(300)), []
    original = Walk.read
    monkeypatch.setattr(Walk, "read", lambda *given: read.append(original(*given)))
    poll = verify_poll(world.services)
    history.write(chain[:298])
    assert poll().status == "intact" and poll() is None
    history.write(chain[:299])
    assert poll().chains[0].records == 299 and len(read) == 299
    history.write(changed(chain, 111, exitCode=2))
    assert [(flaw.at, flaw.kind) for flaw in poll().chains[0].problems] == [(111, "edited")]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=120)
@given(at=st.integers(0, 5), name=st.sampled_from([*six()[0], "event", "ts"]), value=JSON)
def test_no_change_of_any_field_is_intact(world, at, name, value):
    history = History(world)
    chain = history.write(six())
    history.write(changed(chain, at, **{name: value}), anchor=False)
    assert (found(world)[0] == "intact") == (name in chain[at] and chain[at][name] == value)
