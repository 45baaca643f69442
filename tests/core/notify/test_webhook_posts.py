"""One courier's work, on a clock that stands still, against a server on loopback."""

import os
import re
import subprocess
from base64 import b64encode
from email.utils import formatdate
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base import i18n
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.gate import queue
from sofagent_tui.core.notify import SECRET_VARIABLE, URL_VARIABLE, announcements, courier, formats, post
from sofagent_tui.core.notify.dispatch import dispatch
from sofagent_tui.core.notify.target import FORMATS, Target, find_target
from sofagent_tui.core.notify.wording import text_of
from tests.support.calls import park
from tests.support.webhook import TOKEN, Receiver
from tests.support.world import NOW

SECRET = "SECs1gn1ngk3y"
TEXT = (
    "sofagent-tui · build-7 · 1 call waits for an answer\n"
    "claude wants Bash in shop (call c0ffee000001, expires in 8 min)"
)
TAKEN = {
    "feishu": {"code": 0, "msg": "success", "data": {}},
    "dingtalk": {"errcode": 0, "errmsg": "ok"},
    "wecom": {"errcode": 0, "errmsg": "ok"},
    "slack": "ok",
    "json": "",
}


@pytest.fixture
def receiver(world, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "build-7")
    return Receiver(world, monkeypatch)


def use(world, receiver, format):
    world.settings(f"webhook:\n  format: {format}\n")
    receiver.usual = 200, TAKEN[format], {}
    return park(world, "Bash", "deploy --to prod-eu", at=world.now - 30, wait=540)


def deliver(world, later=0):
    world.now += later
    return courier.deliver(world.store, find_target(world.own, os.environ), world.services.clock)


def notices(world):
    return [i18n.unpack(row["text"]) for row in world.store.rows("SELECT text FROM notices ORDER BY seq")]


def openssl_hmac(key, text):
    argv = ["openssl", "dgst", "-sha256", "-binary", "-hmac", key]
    return b64encode(
        subprocess.run(argv, input=text.encode(), capture_output=True, check=True).stdout
    ).decode()


@pytest.mark.parametrize(
    ("format", "body"),
    [
        ("feishu", {"msg_type": "text", "content": {"text": TEXT}}),
        ("dingtalk", {"msgtype": "text", "text": {"content": TEXT}}),
        ("wecom", {"msgtype": "text", "text": {"content": TEXT}}),
        ("slack", {"text": TEXT, "mrkdwn": False}),
        (
            "json",
            {
                "version": 1,
                "host": "build-7",
                "text": TEXT,
                "events": [
                    {
                        "kind": "call_parked",
                        "time": "2026-12-25T13:59:30+08:00",
                        "workspace": "shop",
                        "id": "c0ffee000001",
                        "vendor": "claude",
                        "tool": "Bash",
                        "expires_at": "2026-12-25T14:08:30+08:00",
                    }
                ],
            },
        ),
    ],
)
def test_each_service_gets_its_own_form_once(world, receiver, format, body):
    use(world, receiver, format)
    assert deliver(world) and not deliver(world, 60)
    assert receiver.posts == [(f"/send?key={TOKEN}", "application/json; charset=utf-8", body)]
    assert notices(world) == []


def test_feishu_is_signed_in_the_body(world, receiver, monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, SECRET)
    use(world, receiver, "feishu")
    deliver(world)
    body = receiver.posts[0].body
    assert (body["timestamp"], body["sign"]) == (f"{NOW:.0f}", openssl_hmac(f"{NOW:.0f}\n{SECRET}", ""))


def test_dingtalk_is_signed_in_the_query(world, receiver, monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, SECRET)
    use(world, receiver, "dingtalk")
    deliver(world)
    moment = f"{NOW:.0f}000"
    assert parse_qs(urlsplit(receiver.posts[0].path).query) == {
        "key": [TOKEN],
        "timestamp": [moment],
        "sign": [openssl_hmac(SECRET, f"{moment}\n{SECRET}")],
    }


@pytest.mark.parametrize(
    ("format", "status", "body", "headers", "cause", "retry_in"),
    [
        ("feishu", 200, {"code": 19021, "msg": "sign match fail"}, {}, "error 19021: sign match fail", None),
        ("feishu", 200, {"code": 11232, "msg": "limited"}, {}, "error 11232: limited", 60),
        ("feishu", 200, "<html>Sign in</html>", {}, "the reply is not one that feishu gives", None),
        ("dingtalk", 200, {"errcode": 310000, "errmsg": "no keyword"}, {}, "error 310000: no keyword", None),
        ("dingtalk", 200, {"errcode": "130101", "errmsg": "too fast"}, {}, "error 130101: too fast", 600),
        ("dingtalk", 200, {"errcode": 410100, "errmsg": "too fast"}, {}, "error 410100: too fast", 600),
        ("wecom", 200, {"errcode": 45009, "errmsg": "api freq"}, {}, "error 45009: api freq", 60),
        (
            "wecom",
            200,
            {"errcode": 93000, "errmsg": f"bad [{TOKEN}] {SECRET}"},
            {},
            "error 93000: bad … …",
            None,
        ),
        ("slack", 429, "rate_limited", {"Retry-After": 45}, "HTTP 429 rate_limited", 45),
        ("slack", 410, "channel_is_archived", {}, "HTTP 410 channel_is_archived", None),
        ("dingtalk", 200, {"errcode": -1, "errmsg": "系统繁忙"}, {}, "error -1: 系统繁忙", 60),
        ("wecom", 200, {"errcode": -1, "errmsg": "busy"}, {}, "error -1: busy", 60),
        ("wecom", 200, {"errcode": 45033, "errmsg": "at once"}, {}, "error 45033: at once", 60),
        ("feishu", 400, {"code": 9499, "msg": "too many request"}, {}, "error 9499: too many request", 60),
        ("feishu", 400, {"code": 9499, "msg": "Bad Request"}, {}, "error 9499: Bad Request", None),
        ("slack", 200, {"ok": False, "error": "invalid_input"}, {}, "HTTP 200 invalid_input", None),
        ("slack", 404, {"ok": False, "error": "trigger_not_found"}, {}, "HTTP 404 trigger_not_found", None),
        ("slack", 200, {"ok": False, "error": "ratelimited"}, {}, "HTTP 200 ratelimited", 60),
        ("slack", 200, {"ok": "no"}, {}, "the reply is not one that slack gives", None),
        ("slack", 200, "<html>", {}, "the reply is not one that slack gives", None),
        ("json", 503, "", {"Retry-After": formatdate(NOW + 120, usegmt=True)}, "HTTP 503", 120),
        ("json", 429, "", {"Retry-After": "soon"}, "HTTP 429", 60),
        ("json", 500, f"cannot serve /send?key={TOKEN}", {}, "HTTP 500", None),
        ("json", 302, "", {"Location": "/elsewhere"}, "HTTP 302", None),
    ],
)
def test_a_failure_is_a_notice_and_only_a_refusal_for_now_is_tried_again(
    world, receiver, monkeypatch, format, status, body, headers, cause, retry_in
):
    monkeypatch.setenv(SECRET_VARIABLE, SECRET)
    world.settings(f"webhook:\n  format: {format}\n")
    park(world, "Bash", "make", at=world.now - 30, wait=3000)
    receiver.replies, receiver.usual = [(status, body, headers)], (200, TAKEN[format], {})
    assert deliver(world)
    assert not deliver(world, (retry_in or 1000) - 1)
    assert deliver(world, 1) == bool(retry_in)
    assert not deliver(world, 700) and len(receiver.posts) == 1 + bool(retry_in)
    (notice,) = notices(world)
    assert notice.partition("; next try in ")[0] == f"The webhook post failed: {cause}"
    stored = b"".join(path.read_bytes() for path in (world.home / ".sofagent-tui").glob("store.db*"))
    assert TOKEN.encode() not in stored and SECRET.encode() not in stored


def test_a_server_that_is_down_is_tried_three_times(world, receiver):
    use(world, receiver, "json")
    receiver.stop()
    assert [deliver(world, 60) for _try in range(4)] == [True, True, True, False]
    cause = "The webhook post failed: it cannot be reached: Connection refused"
    assert notices(world) == [f"{cause}; next try in 1 min"] * 2 + [cause]


def test_a_post_with_no_reply_may_have_arrived_and_is_not_repeated(world, receiver, monkeypatch):
    monkeypatch.setattr(post, "TIME_LIMIT", 0.6)
    use(world, receiver, "json")
    receiver.answering.clear()
    assert deliver(world) and not deliver(world, 120)
    assert re.fullmatch("The webhook post failed: no (usable )?reply.*", *notices(world))


def test_a_courier_that_died_while_posting_causes_a_notice_and_no_repeat(world, receiver):
    use(world, receiver, "json")
    assert announcements.take(world.store, 30, world.now)
    assert not deliver(world)
    assert notices(world) == ["A webhook post was cut short, and may not have arrived."]


def test_a_call_that_was_answered_meanwhile_is_not_tried_again(world, receiver):
    record = use(world, receiver, "json")
    receiver.replies = [(429, "", {})]
    assert deliver(world)
    queue.settle(world.store, record.id, "denied", "operator", world.now)
    assert not deliver(world, 60)


def test_a_burst_is_one_message_and_messages_are_spaced(world, receiver):
    for n in range(200):
        park(world, "工具" * 40, {}, at=world.now + n / 10)
    assert not deliver(world, 29.9) and deliver(world, 0.2)
    (body,) = [post.body for post in receiver.posts]
    first, *lines, last = body["text"].split("\n")
    assert first.endswith("200 calls wait for an answer") and last == f"… and {200 - len(lines)} more"
    assert len(body["events"]) == 200 and len(body["text"].encode()) <= 2048
    park(world, "Bash", "make", at=world.now - 30)
    assert not deliver(world, 9.9) and deliver(world, 0.2)
    assert len(receiver.posts[1].body["events"]) == 1


MARKUP = [
    '<at user_id="all">',
    "<!channel>",
    "@all",
    "<@U1>",
    "[a](http://a.example)",
    "a.example",
    "a\nb\u3164",
]


@given(st.sampled_from(MARKUP) | st.text())
def test_outside_names_are_never_mentions_links_or_lines(name):
    call = {
        "kind": "call_parked",
        "id": "c",
        "expires_at": 0,
        **dict.fromkeys(("vendor", "tool", "workspace"), name),
    }
    text = text_of([call, {"kind": "audit_failed", "workspace": name, "rules": [name]}], name, 0)
    assert len(text.splitlines()) == 3 and not set(text) & set("<>@&[]*`~./\u3164")


@given(st.sampled_from(FORMATS), st.integers(100, 599), st.text())
def test_no_reply_of_a_chat_service_passes_for_success_by_chance(format, status, body):
    failure = formats.failure_in(Target("http://127.0.0.1/", "", format, 30, "en"), status, None, body)
    accepted = format == "json" or (format == "slack" and body.strip() == "ok")
    assert (failure is None) == (accepted and 200 <= status < 300)


def test_a_slack_workflow_answers_with_json(world, receiver):
    use(world, receiver, "slack")
    receiver.usual = 200, {"ok": True}, {}
    park(world, "Bash", "make", at=world.now - 30, wait=3000)
    assert deliver(world) and len(receiver.posts) == 1 and not notices(world)


def test_in_chinese(world, receiver):
    use(world, receiver, "slack")
    i18n.set_language("zh")
    deliver(world)
    assert receiver.posts[0].body["text"].startswith("sofagent-tui · build-7 · 1 个调用等待审批\n")


@pytest.mark.parametrize(
    ("host", "format"),
    [
        ("open.feishu.cn", "feishu"),
        ("oapi.dingtalk.com", "dingtalk"),
        ("qyapi.weixin.qq.com", "wecom"),
        ("HOOKS.slack.com:443", "slack"),
        ("hooks.slack.com.example", "json"),
    ],
)
def test_the_format_is_told_from_the_host(world, host, format):
    target = find_target(world.own, {URL_VARIABLE: f"https://{host}/{TOKEN}\n"})
    assert target.format == format and TOKEN not in repr(target)


@pytest.mark.parametrize(
    "url", ["{}", "file:///{}", "http://[{}", "http://u:{}@h/", "http://h:{}/", "http://h/ {}"]
)
def test_a_wrong_url_is_not_quoted(world, url):
    with pytest.raises(UserError, match=URL_VARIABLE) as error:
        find_target(world.own, {URL_VARIABLE: url.format(TOKEN)})
    assert TOKEN not in error.value.message


@pytest.mark.parametrize(
    ("line", "cause"),
    [("format: teams", "must be one of"), (f"url: {TOKEN}", URL_VARIABLE), ("after: soon", "not a duration")],
)
def test_wrong_settings_are_one_notice(world, receiver, line, cause):
    park(world, "Bash", "make")
    world.settings(f"webhook:\n  {line}\n")
    dispatch(world.store, world.now)
    dispatch(world.store, world.now + 1)
    (notice,) = notices(world)
    assert "config.yml:2" in notice and cause in notice and TOKEN not in notice
