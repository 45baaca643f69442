"""A password is found however a setting is written, and an encrypted value is left alone."""

import base64
import random

import pytest

from sofagent_tui.core.base.secrets import mask
from tests.support.auditing import MESSAGE, audited, found

PASSWORD = "q7Xv2Lm9" + "Tz4Rb8Kc5Wd"
SETTINGS = {
    "settings.xml": "<server>\n  <password>@</password>\n</server>",
    "pom.xml": "<db.password><![CDATA[@]]></db.password>",
    "wrapped.xml": '<ApiKey type="plain">\n    @\n</ApiKey>',
    "web.config": '<add key="Smtp:Password" value="@" />',
    "turned.xml": '<property value="@" name="password"/>',
    "beans.xml": '<property name="password">\n  <value>@</value>\n</property>',
    "strings.xml": '<string name="maps_api_key" translatable="false">@</string>',
    "hive-site.xml": "<name>javax.jdo.option.ConnectionPassword</name>\n<value>@</value>",
    "Info.plist": "<key>ClientSecret</key>\n\t<string>@</string>",
    "pod.yaml": "env:\n  - name: DB_PASSWORD\n    value: @",
    "windows.yaml": 'env:\r\n  - name: "API_TOKEN"\r\n    value: "@"\r',
    "sorted.yaml": "env:\n  - value: @\n    name: DB_PASSWORD",
    "flow.yaml": "env: [{name: DB_PASSWORD, value: @}]",
    "folded.yaml": "db:\n  password: >-\n    @",
    "task.json": '[{\n  "name": "DB_PASSWORD",\n  "value": "@"\n}]',
    "stack.json": '[{"ParameterKey": "DBPassword", "ParameterValue": "@"}]',
    "main.tf": 'variable "db_password" {\n  type    = string\n  default = "@"\n}',
    "Dockerfile": "FROM scratch\nENV DB_PASSWORD @",
    "config.fish": "set -gx API_TOKEN @",
    "redis.conf": "requirepass @",
    "msmtprc": "password\t@",
    "config.h": '#define WIFI_PASSWORD "@"',
    "wp-config.php": "<?php define( 'DB_PASSWORD', '@' );",
    "settings.py": 'DB = os.environ.get("DB_PASSWORD", "@")',
    "Pool.java": 'source.setPassword("@");',
    "main.go": 'const dbPassword string = "@"',
    "Makefile": "DB_PASSWORD ?= @",
    "appsettings.json": '{"Db": "Server=db;Uid=sa;Pwd=@;"}',
}


def scrambled(size):
    return base64.b64encode(random.Random(size).randbytes(size)).decode()


SOPS = f"ENC[AES256_GCM,data:{scrambled(20)},iv:{scrambled(32)},tag:{scrambled(16)},type:str]"
SEALED_SECRET = (
    f"kind: SealedSecret\nspec:\n  encryptedData:\n    user: x\n    password: AgB{scrambled(90)}\n"
)
SEALED = {
    "sealed.yaml": SEALED_SECRET,
    "sealed.json": f'{{"spec": {{\n  "encryptedData": {{\n    "token": "AgB{scrambled(90)}"\n  }}\n}}}}\n',
    "values.yaml": f"password: AgB{scrambled(540)}\n",
    "secrets.yaml": f"password: {SOPS}\nenv:\n  - name: API_TOKEN\n    value: {SOPS}\n",
    "credentials.json": f'{{\n\t"token": "{SOPS}",\n\t"sops": {{\n\t\t"version": "3.9.0"\n\t}}\n}}\n',
    ".env": f"DB_PASSWORD={SOPS}\nsops_version=3.9.0\n",
    ".env.production": f'DOTENV_PUBLIC_KEY="03ab"\nAPI_KEY="encrypted:{scrambled(90)}"\n',
    ".env.staging": "API_KEY=op://shop/stripe/key\n",
    "application.properties": f"db.password=ENC({scrambled(32)})\nmq.password={{cipher}}{scrambled(48)}\n",
    "hiera.yaml": f"db_password: ENC[PKCS7,{scrambled(90)}]\n",
    "deploy/id_rsa": "$ANSIBLE_VAULT;1.1;AES256\n" + "6231336539666234" * 5 + "\n",
    "server.key": b"\0GITCRYPT\0" + random.Random(1).randbytes(200),
    "users.yml": f"password: '$2b$12${scrambled(39)}'\n",
}


def filled(value):
    return {path: text.replace("@", value) + "\n" for path, text in SETTINGS.items()}


def test_a_password_is_found_and_masked_in_each_usual_form(world):
    report = audited(world, filled(PASSWORD))
    lines = {path: text[: text.index("@")].count("\n") + 1 for path, text in SETTINGS.items()}
    assert found(report, "A2") == [("fail", path, lines[path]) for path in sorted(SETTINGS)]
    for text in filled(PASSWORD).values():
        for shown in text, "".join(f"+{line}\n" for line in text.split("\n")):
            assert mask(shown) == shown.replace(PASSWORD, "***")


def test_it_is_found_when_only_its_value_is_new(world):
    world.commit(MESSAGE, filled("changeme"))
    assert len(found(audited(world, filled(PASSWORD)), "A2")) == len(SETTINGS)
    assert found(audited(world, {path: text + "\n" for path, text in filled(PASSWORD).items()}), "A2") == []


@pytest.mark.parametrize(
    "value", ["${DB_PASSWORD}", "$(DB_PASSWORD)", "changeme", "true", "/run/secrets/db1"]
)
def test_the_same_forms_without_a_secret_pass(world, value):
    others = {
        "ref.yaml": f"- name: DB_PASSWORD\n  valueFrom: {{}}\n- name: BUILD\n  value: {PASSWORD}\n",
        "next.yaml": f"- name: BUILD\n  value: {PASSWORD}\n- name: DB_PASSWORD\n  valueFrom: {{}}\n",
        "labels.xml": '<string name="password">Password</string>\n<tokenLifetime>86400s000</tokenLifetime>\n',
        "user.go": "type User struct {\n\tPassword Sha256Digest\n\tToken    *oauth2.Token\n}\n",
    }
    assert found(audited(world, filled(value) | others), "A2") == []


def test_what_is_made_to_be_committed_passes(world):
    assert audited(world, SEALED).findings == ()


def test_a_plain_secret_beside_a_sealed_one_still_fails(world):
    files = {
        "two.yaml": f"{SEALED_SECRET}---\nkind: Secret\nstringData:\n  password: {PASSWORD}\n",
        "tl.yaml": f"{SEALED_SECRET}  template:\n    data:\n      password: {PASSWORD}\n",
        ".env": f"A={SOPS}\nDB_PASSWORD={PASSWORD}\n",
    }
    report = audited(world, files)
    assert found(report, "A2") == [("fail", ".env", 2), ("fail", "tl.yaml", 8), ("fail", "two.yaml", 9)]
    assert found(report, "A1") == [("fail", ".env", None)]
