import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.secrets import find_secrets, mask
from tests.support.fakes import HEX, PASSWORD, TOKENS, WEBHOOKS, noise, pem

SHAPES = {**TOKENS, **{f"{name} webhook": url for name, url in WEBHOOKS.items()}}


@pytest.mark.parametrize("name", SHAPES)
def test_a_token_is_masked_wherever_it_stands(name):
    token = SHAPES[name]
    for frame in ("{}", "+{}", "-{}", 'x = "{}";', "用{}登录", "a\\n{}\\n", "see ({}).", "a\n{}\r\nb"):
        text = frame.format(token)
        assert token[-12:] not in mask(text), frame
        assert any(secret.sure for secret in find_secrets(text)), frame


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://shop:{}@db/orders",
        "redis://:{}@cache",
        "DB_PASSWORD={}",
        "export DB_PASS='{}'",
        'password = "{}"',
        'password: str = "{}"',
        '{{"apiKey": "{}"}}',
        '{{\\"client_secret\\": \\"{}\\"}}',
        "  password: {}",
        "密码：{}",
        "https://shop.example/?access_token={}&page=2",
        "login --password {} --verbose",
        "login --api-key={}",
        "curl -u admin:{} https://shop.example",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh host",
        "docker login -u me -p {}",
        "redis-cli -a {} ping",
        'curl -H "Authorization: Bearer {}"',
        "Authorization: Basic {}",
        "X-Api-Key: {}",
        "Cookie: session={}",
    ],
)
def test_a_password_is_masked_by_its_context_and_the_rest_stays(frame):
    assert mask(frame.format(PASSWORD)) == frame.format("***")


def test_a_plain_word_is_masked_where_it_can_only_be_a_password():
    assert mask("PGPASSWORD=swordfish psql") == "PGPASSWORD=*** psql"
    assert mask("https://me:p@ss@host/x") == "https://me:***@host/x"


@pytest.mark.parametrize(
    "text",
    [
        "git push origin main",
        "token = get_token(user)",
        "password = request.form['password']",
        "connect(password=password, token=self.token)",
        "def login(password: str, token: Optional[str] = None):",
        "if token == expected_token1:",
        "export API_KEY=$API_KEY TOKEN=${TOKEN} SECRET=$(cat file)",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "max_tokens=4096, tokens: 123456, | Token | 12400 |",
        "The password: choose something long",
        "the bearer responsibilities",
        "class='sk-fading-circle-wrapper-big' task-0123456789abcdefghijkl",
        "http://localhost:8080/a@b mysql -P3306 -p shop",
        "docker login --password-stdin",
        "PWD=/srv/shop",
        f"{noise(64, HEX)}\n{noise(32, HEX)}.js",
        'text.startswith("-----BEGIN PRIVATE KEY-----")',
        "密码：至少八位",
    ],
)
def test_ordinary_text_stays_readable(text):
    assert mask(text) == text


@pytest.mark.parametrize("margin", ["", "+", "-", " ", "+    ", "# "])
def test_a_private_key_is_masked_line_by_line(margin):
    lines = [margin + line for line in pem().splitlines()]
    masked = mask("\n".join([*lines, "after"])).split("\n")
    assert masked == [lines[0], *[margin + "***"] * 7, lines[-1], "after"]


def test_a_private_key_is_masked_in_json_and_without_its_head():
    body = pem().splitlines()[1:-1]
    assert not any(line[2:] in mask(json.dumps(pem())) for line in body)
    assert [mask("+" + line) for line in body[:-1]] == ["+***"] * 6


def test_json_values_under_a_secret_name_go_whole():
    given = {
        "password": "two words",
        "pin_secret": 1234,
        "headers": {"Authorization": "x", "X-Api-Key": ["y"]},
        "env": [{"name": "API_TOKEN", "value": "z"}, {"name": "PORT", "value": "80"}],
        "args": ["--password", "z", "--port", "80"],
        "max_tokens": 5,
        "secret": True,
        "note": f"use {TOKENS['aws']}",
    }
    assert mask_json(given) == {
        "password": "***",
        "pin_secret": "***",
        "headers": {"Authorization": "***", "X-Api-Key": ["***"]},
        "env": [{"name": "API_TOKEN", "value": "***"}, {"name": "PORT", "value": "80"}],
        "args": ["--password", "***", "--port", "80"],
        "max_tokens": 5,
        "secret": True,
        "note": "use AKIA***",
    }


PIECES = [*SHAPES.values(), pem(), "password=", "://a:", "@", "\n", " ", '"', "bearer ", "--token ", "\ud83d"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=10).map("".join))
def test_masking_keeps_the_lines_of_any_text(text):
    assert mask(text).count("\n") == text.count("\n")


def test_a_harmless_text_compiles_no_pattern():
    script = (
        "import re\nre.compile = None\nfrom sofagent_tui.core.base.masked_json import mask_json\n"
        "print(mask_json({'command': 'git log --oneline https://shop.example/a.git', 'path': 'src/cart.py'}))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "src/cart.py" in done.stdout, done.stderr
