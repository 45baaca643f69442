"""Secrets that only their place gives away, and the texts that repeat them."""

import json

import pytest

from sofagent_tui.core.base.masked_json import mask_json, masked_json
from sofagent_tui.core.base.secrets import mask, mask_start
from tests.support.fakes import PASSWORD, TOKENS, noise
from tests.support.secret_lines import LINES

KEY = noise(33)


@pytest.mark.parametrize("line", LINES)
def test_the_secret_goes_and_the_rest_stays(line):
    assert mask(line.replace("SECRET!", KEY)) == line.replace("SECRET!", "***")


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("STRIPE_KEY=swordfish make", "STRIPE_KEY=*** make"),
        ("gh secret set K --body 'two words; and more' -R a/b", "gh secret set K --body '***' -R a/b"),
        ("gh secret set K \\\n  --body swordfish", "gh secret set K \\\n  --body ***"),
        ("fly secrets set A=swordfish B=marlins && ls a=bcde", "fly secrets set A=*** B=*** && ls a=bcde"),
        ("PGPASSWORD=sword\\$fish psql", "PGPASSWORD=*** psql"),
        ('login --password "it\'s a secret" now', 'login --password "***" now'),
        ("CREATE USER a IDENTIFIED BY 'open sesame';", "CREATE USER a IDENTIFIED BY '***';"),
        (f"pip install -i https://aws:{noise(900)}@host/x", "pip install -i https://aws:***@host/x"),
        (f"git clone https://{TOKENS['github']}@host/x", "git clone https://ghp_***@host/x"),
    ],
)
def test_a_secret_goes_whole_however_it_is_spelt(line, masked):
    assert mask(line) == masked


@pytest.mark.parametrize(
    "text",
    [
        "aws configure set region eu-west-1",
        "git config user.signingkey ~/.ssh/id_ed25519.pub",
        "git config credential.helper store",
        "git clone https://shop-deploy-account@host/x ssh://git@host:22/a",
        "gh pr create --body 'Fix the secret set up'",
        'gh secret set K --body "$VALUE"',
        "SORT_KEY=created_at CACHE_KEY=v1-linux SSH_KEY=~/.ssh/id AWS_KEY=$KEY",
        "TOKEN_FILE=secrets2024/a1b2c3d4e5f6.txt",
        "sorted(rows, key=lambda row: row.key), sort_key=by_created_at",
        "the user is identified by name",
        "echo done | tee login.txt",
        "mongo --port 27017; docker run -p 27017:27017 mongo",
        "zip -r shop.zip src",
        "kubectl create configmap a --from-literal=mode=fast",
        "Set the password policy first",
    ],
)
def test_ordinary_text_stays_readable(text):
    assert mask(text) == text


def test_json_shows_a_secret_by_its_name_its_neighbours_or_another_text():
    given = {
        "env": {"STRIPE_KEY": KEY, "SORT_KEY": "name"},
        "argv": ["aws", "configure", "set", "aws_secret_access_key", "two words"],
        "command": f"mysql -p{PASSWORD} shop",
        "description": f"Log in with {PASSWORD}",
    }
    assert mask_json(given) == {
        "env": {"STRIPE_KEY": "***", "SORT_KEY": "name"},
        "argv": ["aws", "configure", "set", "aws_secret_access_key", "***"],
        "command": "mysql -p*** shop",
        "description": "Log in with ***",
    }


def test_a_password_that_is_a_plain_word_spares_the_same_word_in_the_record():
    masked = masked_json({"command": "PGPASSWORD=postgres psql -U postgres"})
    assert masked.value == {"command": "PGPASSWORD=*** psql -U postgres"}
    assert masked.mask("postgres is wrong for postgresql") == "*** is wrong for postgresql"


@pytest.mark.parametrize("length", range(14, 60, 5))
def test_no_cut_shows_the_start_of_a_secret(length):
    assert mask_start(f"postgres://a:{KEY}@db/shop", length).startswith("postgres://a:***")


def test_masking_twice_changes_nothing():
    once = mask_json([line.replace("SECRET!", KEY) for line in LINES])
    assert mask_json(once) == once and KEY not in json.dumps(once)
