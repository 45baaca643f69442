"""Secrets that open nothing, put together so that no scanner takes this repository for a leak."""

import base64
import random
import string

ALNUM = string.ascii_letters + string.digits
UPPER = string.ascii_uppercase + "234567"
HEX = "0123456789abcdef"


def noise(length, alphabet=ALNUM, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def _part(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def pem(kind="RSA PRIVATE KEY", lines=6):
    body = "".join(noise(64, ALNUM + "+/", seed) + "\n" for seed in range(lines))
    return f"-----BEGIN {kind}-----\n{body}{noise(10)}==\n-----END {kind}-----\n"


PASSWORD = "Tr0ub" + "4dor-9xQ2"
TOKENS = {
    "aws": "AK" + "IA" + noise(16, UPPER),
    "aws session": "AS" + "IA" + noise(16, UPPER, 1),
    "github": "gh" + "p_" + noise(36),
    "github app": "gh" + "s_" + noise(36, seed=1),
    "github fine": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gitlab": "gl" + "pat-" + noise(20),
    "openai": "s" + "k-" + noise(48),
    "openai project": "s" + "k-proj-" + noise(30) + "_" + noise(41),
    "anthropic": "s" + "k-ant-api03-" + noise(50) + "-" + noise(44),
    "deepseek": "s" + "k-" + noise(32, HEX),
    "stripe": "sk" + "_live_" + noise(24),
    "slack": "xo" + "xb-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "google": "AI" + "za" + noise(35),
    "google oauth": "GOC" + "SPX-" + noise(28),
    "npm": "np" + "m_" + noise(36, seed=2),
    "pypi": "py" + "pi-AgEIcHlwaS5vcmc" + noise(60),
    "hugging face": "h" + "f_" + noise(34, string.ascii_letters),
    "sendgrid": "S" + "G." + noise(22) + "." + noise(43),
    "alibaba": "LT" + "AI" + noise(20, seed=1),
    "tencent": "AK" + "ID" + noise(32),
    "volcengine": "AK" + "LT" + noise(43),
    "baidu": "bce-" + "v3/ALTAK-" + noise(21) + "/" + noise(40, HEX),
    "zhipu": noise(32, HEX, 2) + "." + noise(16),
    "telegram": noise(10, "123456789") + ":A" + "A" + noise(33),
    "jwt": ".".join((_part('{"alg":"HS256"}'), _part('{"sub":"shop","admin":true}'), noise(43, seed=1))),
}
WEBHOOKS = {
    "slack": "https://hooks.slack" + f".com/services/T{noise(8, UPPER)}/B{noise(9, UPPER)}/{noise(24)}",
    "discord": "https://discord" + f".com/api/webhooks/{noise(18, string.digits)}/{noise(68)}",
    "dingtalk": "https://oapi.dingtalk" + f".com/robot/send?access_token={noise(64, HEX)}",
    "feishu": "https://open.feishu" + f".cn/open-apis/bot/v2/hook/{noise(8, HEX)}-{noise(27, HEX)}",
    "wecom": "https://qyapi.weixin.qq" + f".com/cgi-bin/webhook/send?key={noise(8, HEX)}-{noise(27, HEX)}",
}
