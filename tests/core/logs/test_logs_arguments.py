"""The timeline shows the start of a long call without masking the rest, and lets no secret through."""

import pytest

from sofagent_tui.core.base import secrets
from sofagent_tui.core.files import MB
from sofagent_tui.core.logs.arguments import SHOWN, shown_arguments
from tests.support.calls import record

TOKEN = "ghp_" + "Zq8x" * 9


@pytest.fixture
def shown(world):
    """What is shown of arguments that were stored unmasked, as by a release that knew fewer secrets."""
    stored = record(world, "Bash", "ls")

    def show(arguments, state="passed"):
        return shown_arguments(stored._replace(state=state, call=stored.call._replace(input=arguments)))

    return show


def test_a_secret_is_masked_wherever_the_cut_falls(shown):
    # The key shrinks when it is masked, which brings the place of the cut into view.
    key = "ghp_" + "Ab1c" * 1000
    for shift in range(4030, 4100, 3):
        text, cut = shown({"key": key, "text": f"{'x' * (SHOWN - shift)} {TOKEN} {'y' * 50_000}"})
        assert cut and "Zq8x" not in text and "Ab1c" not in text and text.endswith('…"\n}')


@pytest.mark.parametrize(
    "arguments",
    [
        {"content": "a line\n" * (MB // 7)},
        {"rows": ["a line"] * 100_000},
        dict.fromkeys(map(str, range(99_999)), "a line"),
    ],
    ids=["text", "list", "object"],
)
def test_only_the_start_of_a_long_call_is_searched_for_secrets(shown, monkeypatch, arguments):
    searched, find = [], secrets._tokens
    monkeypatch.setattr(secrets, "_tokens", lambda text: searched.append(len(text)) or find(text))
    text, cut = shown(arguments)
    assert cut and "a line" in text and 0 < sum(searched) < 4 * SHOWN


def test_a_name_past_the_cut_still_hides_its_value(shown):
    text, _cut = shown({"value": "hunter2 " * 9000, "name": "DB_PASSWORD"})
    assert "hunter2" not in text and "DB_PASSWORD" in text


def test_a_long_parked_call_shows_nothing_as_only_its_end_may_name_a_secret(shown):
    arguments = {"command": f"echo s3cr3tpw99; {'true; ' * 20_000} mysql -ps3cr3tpw99"}
    assert shown(arguments, "parked") == ("", True)
    assert shown({"command": f"echo {TOKEN}"}, "parked") == ('{\n  "command": "echo ghp_***"\n}', False)
