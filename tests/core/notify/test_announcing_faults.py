"""A fault while a hook announces something reaches the operator, and never the agent."""

from sofagent_tui.core.notify import URL_VARIABLE, announcements, parked


def test_an_unexpected_error_becomes_a_notice(world, monkeypatch, capfd):
    def fail(store, now):
        raise KeyError("no such field")

    monkeypatch.setenv(URL_VARIABLE, "http://127.0.0.1/never-called")
    monkeypatch.setattr(announcements, "unannounced", fail)
    parked.announce_session(world.store)
    [(text,)] = world.store.rows("SELECT text FROM notices")
    assert "Nothing can be posted to the webhook" in text and "no such field" in text
    assert capfd.readouterr() == ("", "")
