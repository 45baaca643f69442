"""Every vendor keeps the same contract. A new folder is held to it with no edit here."""

import json
import os
from itertools import product
from pathlib import Path

import pytest

from sofagent_tui.core import connect, vendors
from sofagent_tui.core.policy import judge, load_policy
from sofagent_tui.core.policy.shell.runners import is_interpreter
from sofagent_tui.core.vendors.call import Answer
from sofagent_tui.core.vendors.table import VENDORS, adapter, effects_of, sender, vendor_module
from sofagent_tui.core.vendors.vendor import XDG_VARIABLES
from tests.support.calls import hook_reply, make_call, start_hook

every_vendor = pytest.mark.parametrize("vendor", VENDORS.values(), ids=list(VENDORS))


def state_of(world, tool, arguments):
    call = make_call(world, tool, arguments)
    return judge(call, effects_of(call), load_policy(world.store), world.store, world.now).state


def test_every_folder_with_an_adapter_is_in_the_table():
    folders = {file.parent.name for file in Path(vendors.__file__).parent.glob("*/adapter.py")}
    assert folders == set(VENDORS) == {vendor.name for vendor in VENDORS.values()}


@every_vendor
def test_its_shell_call_is_understood(world, vendor):
    payload = adapter(vendor.name).shell_call("make all", str(world.repo))
    assert sender(payload, vendor.name) == vendor.name
    call = adapter(vendor.name).parse(payload).call
    assert (call.vendor, effects_of(call).kind, effects_of(call).command) == (
        vendor.name,
        "shell",
        "make all",
    )


@every_vendor
def test_its_events_cover_a_session_and_the_gate_comes_first(vendor):
    kinds = list(adapter(vendor.name).KINDS.values())
    assert kinds[0] == "call" and {"outcome", "start", "stop"} <= set(kinds)


@every_vendor
def test_a_tool_that_it_does_not_list_is_unknown(vendor):
    assert adapter(vendor.name).effects("launch_rockets", {}).kind == "other"


@every_vendor
def test_a_denial_carries_its_reason_even_for_a_payload_that_was_not_read(vendor):
    denial = adapter(vendor.name).reply(None, Answer("deny", "not today"))
    assert "not today" in denial.stdout
    assert denial != adapter(vendor.name).reply(None, Answer("pass", "not today"))


@every_vendor
def test_the_real_hook_refuses_in_its_form(world, vendor):
    payload = adapter(vendor.name).shell_call("cat ~/.ssh/id_rsa", str(world.repo))
    assert "Refused by sofagent-tui" in json.dumps(hook_reply(start_hook(world, payload, vendor=vendor.name)))


@every_vendor
@pytest.mark.parametrize("moved", [False, True])
def test_no_agent_may_write_a_file_that_connect_writes(world, vendor, moved, monkeypatch):
    own = (vendor.folder_variable, vendor.home_variable, *vendor.file_variables)
    variables = [*filter(None, own), "XDG_CONFIG_HOME"]
    for variable in variables if moved else [None]:
        with monkeypatch.context() as patch:
            if variable:
                patch.setenv(variable, str(world.home / f"elsewhere-{variable}"))
            edits = connect.connect(world.services, vendor.name, dry_run=True).edits
            assert edits
            for edit in edits:
                assert state_of(world, "Write", {"file_path": str(edit.path), "content": ""}) == "refused"


@every_vendor
def test_its_settings_logins_and_instructions_are_guarded(world, vendor):
    in_project = vendor.project_folder or vendor.folder
    for folder in world.home / vendor.folder, world.repo / in_project:
        for name in vendor.hook_files:
            assert state_of(world, "Bash", f"echo > {folder / name}") == "refused"
    for place in vendor.managed:
        assert state_of(world, "Write", {"file_path": place, "content": ""}) == "refused"
    for folder, name in product(vendor.home_folders, vendor.logins):
        assert state_of(world, "Read", {"file_path": str(world.home / folder / name)}) == "refused"
    for name in vendor.hook_files_beside:
        assert state_of(world, "Bash", f"echo > ~/{name}") == "refused"
    for name in vendor.logins_beside:
        assert state_of(world, "Bash", f"cat ~/{name}") == "refused"
    for name in (*vendor.instructions, *vendor.steered_by, f"{in_project}/anything"):
        assert state_of(world, "Write", {"file_path": str(world.repo / name), "content": ""}) == "parked"


@every_vendor
def test_its_logins_are_guarded_where_a_variable_has_moved_them(world, vendor, monkeypatch):
    for variable in filter(None, (vendor.folder_variable, vendor.home_variable, *XDG_VARIABLES.values())):
        with monkeypatch.context() as patch:
            patch.setenv(variable, str(world.home / "elsewhere"))
            for folder, name in product(vendor.home_folders, vendor.logins):
                login = os.path.join(vendor.locate(folder, str(world.home)), name)
                assert state_of(world, "Read", {"file_path": login}) == "refused"


def test_a_folder_is_located_by_its_own_variable_then_by_the_standard_one(monkeypatch):
    vendor = VENDORS["claude"]._replace(folder=".config/x", data_folders=(".local/share/x",))
    assert [vendor.locate(each, "/h") for each in vendor.home_folders] == [
        "/h/.config/x",
        "/h/.local/share/x",
    ]
    monkeypatch.setenv("XDG_CONFIG_HOME", "/c")
    monkeypatch.setenv("XDG_DATA_HOME", "/d")
    assert [vendor.locate(each, "/h") for each in vendor.home_folders] == ["/c/x", "/d/x"]
    monkeypatch.setenv(vendor.folder_variable, "/own")
    assert [vendor.locate(each, "/h") for each in vendor.home_folders] == ["/own", "/d/x"]


@every_vendor
def test_no_waiver_by_command_covers_its_programs(vendor):
    assert vendor.programs and all(map(is_interpreter, vendor.programs))


@every_vendor
def test_connect_and_disconnect_leave_nothing_behind(world, vendor):
    before = sorted(os.listdir(world.home))
    connect.connect(world.services, vendor.name)
    assert connect.connected(world.places) == [vendor.name]
    connect.probe(world.services, connect.inspect(world.services, vendor.name))
    connect.disconnect(world.services, vendor.name)
    assert sorted(set(os.listdir(world.home)) - {".sofagent-tui"}) == before


@every_vendor
def test_it_imports_rules_if_and_only_if_it_says_so(vendor):
    folder = Path(vendor_module(vendor.name).__file__).parent
    assert (folder / "own_rules.py").exists() == vendor.imports_rules
