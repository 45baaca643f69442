"""The records of Qwen Code's transcripts that a scripted run does not make."""

import pytest

from sofagent_tui.core.vendors.qwen import transcript
from sofagent_tui.core.vendors.transcript import Said, Tokens


def usages(path="/chats/s-1.jsonl", **counts):
    event = {"event.name": "qwen-code.api_response", "response_id": "r1", "model": "qwen3-coder-plus"}
    event |= {f"{name}_token_count": number for name, number in counts.items()}
    return list(transcript.usages({"systemPayload": {"uiEvent": event}}, transcript.begin(path)))


@pytest.mark.parametrize("output", [50, 43], ids=["reasoning inside the output", "beside it"])
def test_reasoning_is_counted_once(output):
    (used,) = usages(input=1000, cached_content=300, output=output, thoughts=7, total=1050)
    assert (used.tokens, used.model) == (Tokens(700, 50, 300), "qwen3-coder-plus")


def test_a_forks_copy_has_the_same_id_and_a_reply_without_counts_is_not_free():
    assert usages(input=5)[0].id == usages("/chats/fork.jsonl", input=5)[0].id
    assert usages(input=0, output="many") == []


@pytest.mark.parametrize(
    ("record", "parts", "expected"),
    [
        ({"type": "assistant"}, [{"text": "Hm.", "thought": True}, {"text": "Done"}], ("reply", "Done")),
        ({"type": "user"}, [{"text": "<system-reminder>Plan"}, {"text": "Fix it"}, 7], ("prompt", "Fix it")),
        (
            {"type": "user", "systemPayload": {"displayText": "/init"}},
            [{"text": "Long"}],
            ("prompt", "/init"),
        ),
        ({"type": "user", "subtype": "notification"}, [{"text": "A task ended"}], ("note", "A task ended")),
    ],
)
def test_the_story_has_only_what_was_said(record, parts, expected):
    assert list(transcript.happenings({**record, "message": {"parts": parts}})) == [Said("", None, *expected)]
