"""Where word goes. The URL and the secret are credentials: they stay in the environment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sofagent_tui.core.base.i18n import language_of, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.settings import load_settings
from sofagent_tui.core.notify import SECRET_VARIABLE, URL_VARIABLE

FORMATS = ("feishu", "dingtalk", "wecom", "slack", "json")
DEFAULT_AFTER = 30.0
_HOSTS = {
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "open.larkoffice.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
    "hooks.slack.com": "slack",
}


@dataclass(frozen=True)
class Target:
    url: str = field(repr=False)
    secret: str = field(repr=False)
    format: str
    after: float
    """How long a call waits before it is announced."""
    language: str


def find_target(home: Home, environ: Mapping[str, str]) -> Target | None:
    """None if no webhook is set. An error names what is wrong, and never the URL."""
    if not (url := environ.get(URL_VARIABLE, "").strip()):
        return None
    settings = load_settings(home)
    section = settings.section("webhook")
    if "url" in section.data or "secret" in section.data:
        names = {"url": URL_VARIABLE, "secret": SECRET_VARIABLE}
        key = next(key for key in names if key in section.data)
        section.fail(
            key, say("'{key}' is a credential: set {variable} instead", key=key, variable=names[key])
        )
    section.only(("format", "after"))
    return Target(
        url,
        environ.get(SECRET_VARIABLE, "").strip(),
        section.choice("format", FORMATS, _HOSTS.get(_host(url), "json")),
        section.duration("after", DEFAULT_AFTER),
        settings.language(language_of(environ)),
    )


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url and "@" not in parts.netloc
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    message = say(
        "{variable} must be an http or https URL, in ASCII and with no user name", variable=URL_VARIABLE
    )
    raise UserError(message)
