"""What crosses the wire arrives as it was sent, and what a host makes up is refused or stays text."""

import json
from typing import Any, Literal, Union

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.base.i18n import local, say, set_language
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.hosts import read_hosts
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.values import Inbox, Offers, Record, Waiver
from sofagent_tui.core.remote import wire
from sofagent_tui.core.remote.differences import difference, patched
from sofagent_tui.core.remote.protocol import methods
from sofagent_tui.core.remote.wire import Malformed, pack, unpack
from tests.support.calls import park


def carried(kind, value, host=None):
    return unpack(kind, json.loads(json.dumps(pack(kind, value))), host)


def require_carriable(kind, seen):
    base, parts = wire._shape(kind)
    if kind in seen or base in (Any, object, Literal, type(None), bool, int, float, str):
        return
    seen.add(kind)
    inner = [part for part in (*wire.fields_of(base).values(), *parts) if part is not ...]
    assert inner, f"{kind} is no plain value"
    if base is Union:
        assert len(wire._choices(parts)) == len(set(parts) - {type(None)}), f"{kind} is ambiguous"
    for part in inner:
        require_carriable(part, seen)


@pytest.mark.parametrize("name", methods())
def test_every_method_of_the_node_can_be_carried(name):
    method = methods()[name]
    assert {*method.signature.parameters, "return"} - {"self"} == set(method.types)
    assert not name.endswith("revision"), "a revision holds for one thread: mark it @here_only"
    for kind in method.types.values():
        require_carriable(kind, set())


def test_values_arrive_equal_and_phrases_stay_translatable(world):
    record = park(world, "Bash", {"command": "git push origin main", "odd": ["\ud800", {"say": "{x}"}]})
    node = LocalNode(world.services)
    assert carried(Inbox, node.inbox()) == node.inbox()
    assert carried(Offers, offers := node.offers(record.id)) == offers
    phrase = say("{place}: {message}", place="{a}", message=say("{n} s", n=3))
    set_language("zh")
    assert local(carried(str, phrase)) == local(phrase) != phrase


def test_a_row_gets_the_host_that_it_came_from_whatever_it_says(world):
    data = pack(Record, park(world, "Bash", "git push"))
    for claim in {}, {"host": None}, {"host": "other"}, {"added_later": 1}:
        assert unpack(Record, data | claim, "box").host == "box"


@pytest.mark.parametrize("template", ["{n.__class__}", "{n:>999999999}", "a sentence of a later release"])
def test_a_template_that_is_not_ours_is_never_filled_in(template):
    text = unpack(str, {"text": "its words", "say": template, "with": {"n": 1}})
    assert (type(text), text) == (str, "its words")


@pytest.mark.parametrize(
    "wrong",
    [{"asked_at": 1e300}, {"deadline": "soon"}, {"state": "fine"}, {"seq": True}, {"id": 5}, {"call": []}]
    + [{"reads": "abc"}, {"effects": ["magic"]}, {"summary": None}],
    ids=str,
)
def test_a_call_with_a_wrong_field_is_refused(world, wrong):
    with pytest.raises(Malformed):
        unpack(Record, pack(Record, park(world, "Bash", "git push")) | wrong)


def test_a_waiver_that_could_not_be_shown_is_refused(world):
    waiver = LocalNode(world.services).grant(park(world, "Bash", "make deploy").id, "command", 60)
    assert carried(Waiver, waiver) == waiver
    with pytest.raises(Malformed):
        carried(Waiver, waiver._replace(covers=[[1]]))


JSON = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from("ab"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["keys", "items"]), inner),
    max_leaves=8,
)


@settings(max_examples=100)
@given(JSON, JSON)
def test_a_difference_gives_the_new_value(old, new):
    assert patched(old, difference(old, new)) == new


def test_a_large_row_is_sent_once_and_cannot_be_multiplied():
    old = {"parked": ["x" * 100_000]}
    assert len(json.dumps(difference(old, {"parked": ["new", *old["parked"]]}))) < 100
    with pytest.raises(Malformed):
        patched(old["parked"], {"items": [0, 0]})


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("a: me@a", "group of 'key: value'"),
        ("a:", "either 'ssh' or 'command'"),
        ("a: {ssh: a, command: [x]}", "either 'ssh' or 'command'"),
        ("a: {shh: a}", "unknown key 'shh'"),
        ("a: {ssh: ssh me@a}", "ssh's options and then the host"),
        ("a: {ssh: -oProxyCommand=x}", "ssh's options and then the host"),
        ("a: {command: [x, [y]]}", "a list of texts"),
        ("a: {command: x, program: y}", "'program' goes with 'ssh'"),
        ("a b: {ssh: a}", "one word"),
        ("1: {ssh: a}", "one word"),
    ],
)
def test_a_wrong_host_names_its_line(world, entry, complaint):
    world.settings(f"hosts:\n  fine: {{ssh: fine}}\n  {entry}\n")
    with pytest.raises(FileError, match=f"config.yml:3: .*{complaint}"):
        read_hosts(world.services.settings())


def test_a_list_and_a_text_name_the_same_command(world):
    world.settings("hosts:\n  a: {ssh: -p 2222 me@a}\n  构建机: {ssh: [-p, 2222, me@a]}\n")
    first, second = read_hosts(world.services.settings()).values()
    assert first.command == second.command
    assert first.command[-5:] == ("-p", "2222", "me@a", "sofagent-tui", "serve")
