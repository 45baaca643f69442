"""Folders and git sources. Every server here is the test's own, on loopback."""

import contextlib
import http.server
import socket
import threading

import pytest

from sofagent_tui.core.hub import remote, sources
from tests.support.hub import NAME, WORKFLOW, contents
from tests.support.world import PATIENCE


def names(hub):
    return [item["name"] for item in hub.json("list") if item["source"] != "built-in"]


def use(hub, *addresses, more=""):
    hub.world.settings(f"hub:\n  sources: {list(map(str, addresses))}\n{more}")


@pytest.fixture
def origin(hub):
    """A git repository with the template `a/b`."""
    hub.world.commit("Add", {"templates/a/b/workflow.yml": WORKFLOW, "templates/a/b/README.md": "one\n"})
    hub.world.git("clone", "--quiet", "--bare", ".", "../flows.git")
    return hub.world.home / "flows.git"


@contextlib.contextmanager
def serving(folder, status=None):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *values):
            super().__init__(*values, directory=folder)

        def do_GET(self):
            self.send_error(status) if status else super().do_GET()

        def log_message(self, *_values):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_templates_are_found_at_any_depth_in_every_usual_folder(hub):
    for folder in (
        ".sofagent/workflows/hub/templates/a/one",
        "workflow-hub/templates/region/b/two",
        "FLOWHUB/templates/c/three",
        "../.sofagent/workflow-templates/four",
        "../mine/d/five",
        "../mine/.github/workflows",
    ):
        hub.world.write(f"{folder}/workflow.yml", WORKFLOW)
    use(hub, "~/mine", "~/gone")
    assert names(hub) == ["a/one", "b/two", "c/three", "d/five", "retail/four", NAME]
    assert "gone: No such file" in hub.run("list").stderr


def test_of_two_with_one_name_the_deployed_one_is_meant(hub):
    hub.deploy()
    hub.world.write(f"workflow-hub/{NAME}/workflow.yml", WORKFLOW.replace("1.0", "7.0"))
    assert "nothing was changed" in hub.deploy().stdout
    hub.world.write("workflow-hub/other/returns/workflow.yml", WORKFLOW)
    assert "could be any of" in hub.run("check", "returns", code=3).stderr
    assert "there is no template" in hub.run("check", "nothing", code=3).stderr


def test_broken_settings_are_reported_and_the_rest_still_shows(hub):
    use(hub, "relative/folder")
    done = hub.run("list")
    assert "config.yml:2: a source is a git URL" in done.stderr and NAME in done.stdout


def test_a_git_source_gives_its_commit_its_updates_and_its_cached_copy(hub, origin):
    use(hub, f"file://{origin}")
    before = contents(hub.world.home)
    assert "+one" in hub.run("deploy", "a/b", "--dry-run").stdout
    assert "no copy of it here yet" in hub.run("list", "--read-only").stderr
    assert contents(hub.world.home) == before
    hub.run("deploy", "a/b", "--yes")
    assert hub.json("status")[0]["commit"] == hub.world.git("rev-parse", "HEAD")
    commit = hub.world.commit("More", {"templates/a/b/README.md": "two\n"})
    hub.world.git("push", "--quiet", str(origin), "main")
    assert hub.json("status")[0]["out_of_date"] is False
    assert hub.json("list")[0]["out_of_date"] is True
    origin.rename(origin.with_name("away"))
    assert "using the copy of" in hub.run("deploy", "a/b", "--yes").stderr
    assert hub.json("status")[0]["commit"] == commit


def test_a_tag_is_followed_and_progress_is_reported(hub, origin):
    tagged, heard = hub.world.git("rev-parse", "HEAD"), []
    hub.world.git("tag", "v1")
    hub.world.commit("More", {"templates/a/b/README.md": "two\n"})
    hub.world.git("push", "--quiet", "--tags", str(origin), "main")
    use(hub, f"file://{origin}#v1")
    assert sources.fetch_all(hub.world.services, lambda _source, percent: heard.append(percent)) == []
    assert (heard[0], heard[-1], hub.json("list")[0]["commit"]) == (0, 100, tagged)


def test_a_link_in_a_git_source_leads_nowhere(hub, origin):
    hub.world.write("../outside/x/workflow.yml", WORKFLOW)
    (hub.world.repo / "templates/out").symlink_to(hub.world.home / "outside")
    hub.world.git("add", "templates")
    hub.world.git("commit", "--quiet", "--message", "Link")
    hub.world.git("push", "--quiet", str(origin), "main")
    use(hub, origin)
    assert names(hub) == ["a/b", NAME] and "is not followed" in hub.run("list").stderr


def test_a_password_in_a_url_is_neither_shown_nor_stored(hub, origin):
    hub.world.git("update-server-info", cwd=origin)
    with serving(hub.world.home) as address:
        use(hub, f"http://me:hunter2@{address}/flows.git")
        online = hub.run("deploy", "a/b", "--yes")
    offline = hub.run("list")
    assert "using the copy" in offline.stderr and f"http://{address}/flows.git" in online.stdout
    assert "hunter2" not in online.stdout + online.stderr + offline.stdout + offline.stderr
    holding = [path for path, (_, data) in contents(hub.world.home).items() if b"hunter2" in (data or b"")]
    assert holding == [".sofagent-tui/config.yml"]


def test_a_server_that_wants_a_password_gets_no_prompt(hub, monkeypatch):
    ask = hub.world.write("../ask", "#!/bin/sh\ntouch ~/asked\n")
    ask.chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(ask))
    hub.world.git("config", "--global", "core.askPass", str(ask))
    with serving(hub.world.home, 401) as address:
        use(hub, f"http://{address}/flows.git")
        assert "terminal prompts disabled" in hub.run("list").stderr
    assert not (hub.world.home / "asked").exists()


def test_a_silent_server_meets_the_time_limit(hub):
    with socket.create_server(("127.0.0.1", 0)) as server:
        use(hub, f"http://127.0.0.1:{server.getsockname()[1]}/flows.git", more="  timeout: 0.5s\n")
        done = hub.run("list")
    assert "not finished within 0.5 s" in done.stderr and NAME in done.stdout


def test_stopping_a_fetch_ends_gits_helpers_too(hub):
    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        use(hub, f"http://127.0.0.1:{server.getsockname()[1]}/flows.git", more="  timeout: 1h\n")
        thread = threading.Thread(target=sources.fetch_all, args=[hub.world.services, lambda *_: None, stop])
        thread.start()
        with server.accept()[0] as client:
            client.settimeout(PATIENCE)
            assert client.recv(3) == b"GET"
            stop.set()
            thread.join()
            assert b"Host: 127.0.0.1" in client.makefile("rb").read()


@pytest.mark.parametrize(
    ("text", "is_url"),
    [("git@example.com:a/b", True), ("ssh://example.com/a", True), ("~/a.git#v1", True), ("/a/b@c:d", False)],
)
def test_what_counts_as_a_git_url(text, is_url):
    assert remote.is_url(text) is is_url
