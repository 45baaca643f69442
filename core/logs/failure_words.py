"""Whether a task's status or a log's message says that something failed, in Chinese or in English.

Text is read clause by clause. A word of failure does not count if it is denied ("no errors", "无异常"),
counted as zero, part of a name or a path, said to be mended, or followed by a retry that worked.
"""

from __future__ import annotations

import re

from sofagent_tui.core.base.patterns import lazy_pattern

_CHINESE = (
    *("失败", "出错", "报错", "错误", "异常", "超时", "崩溃", "中断", "中止", "被拒"),
    *(
        "未通过",
        "不通过",
        "没通过",
        "没有通过",
        "没过",
        "未成功",
        "不成功",
        "没成功",
        "没有成功",
        "未能",
        "无法",
    ),
)
SIGNS = (
    *_CHINESE,
    *("fail", "error", "exception", "timeout", "time out", "timed out", "timed-out", "timed_out", "crash"),
    *("abort", "rejected", "refused", "denied", "unsuccessful", "not ", "n't", "unable to", "❌"),
)
"""Every text that tells of a failure holds one of these."""

_WORD = lazy_pattern(
    "|".join(_CHINESE) + r"|❌|(?<![a-z])(?:fail(?:ed|s|ing|ures?)?|error(?:s|ed)?|exceptions?|timed[ _-]out"
    r"|time ?outs?|crash(?:ed)?|abort(?:ed)?|rejected|refused|denied|unsuccessful"
    r"|cannot|could not|unable to|(?:not|(?:did|does)n't) (?:ok|pass(?:ed|ing)?|succe\w+))(?![a-z])"
)
_NAMES = lazy_pattern(
    r"「[^」]{0,200}」|“[^”]{0,200}”|《[^》]{0,200}》|`[^`]{0,200}`|\"[^\"]{0,200}\"|#\w+"
    r"|(?<![a-z0-9_./-])[a-z0-9_-]*(?:[./][a-z][a-z0-9_-]*)+"
)
_CLAUSE_END = lazy_pattern(
    r"[，,；;。！!（()）|｜—→]|\.(?:\s|$)|(?<=[:：])(?!\s*(?:\d|none|null|false|无\b))"
)
_DISOWNED = lazy_pattern(
    r"(?:[无未零]|没有?|不再|(?<![\d.])0\s*[个项条次处]?)(?:任何|发现|出现|发生|检测到|见|测试|任务|用例|[或和与、]|\s"
    rf"|{'|'.join(_CHINESE)})*$|(?:修复|解决|避免|防止|忽略|排查|预期|检查是否)(?!$).*$|(?:修复|解决|避免|防止)了?$"
    r"|(?:\b(?:no|zero|without|never|none|nothing|not)|(?<![\w.])0)\s+(?:\w+\s+){0,2}$"
    r"|\b(?:fix(?:ed|es)?|resolved|expected|ignored?)\b.*$"
)
_COUNTED_NONE = lazy_pattern(r"\s*(?:[数率]量?|次数|count)?\s*[:：=]?\s*(?:0(?![.\dx])|none|null|false|无\b)")
_MENDED = lazy_pattern(r"\s*(?:均|都|全部)?已经?(?:修复|解决|恢复|处理)|\s*(?:fixed|resolved)\b")
_DESCRIBES = lazy_pattern(
    r"的|处理|日志|时间|重试|检测|\s*(?:handl|log|budget|message|report|rate)|\s*=\s*\d+m?s"
)
_RECOVERED = lazy_pattern(
    r"(?:重试|重跑|重连)[^，,；;未不没]{0,8}(?:成功|通过|完成)|已恢复|\brecovered\b"
    r"|retr(?:y|ied) (?:succeeded|ok|passed)|(?:succeeded|passed|ok) (?:on|after) (?:\w+ )?retr"
)
_ENDS_CLAUSE = lazy_pattern(r"[了绝]?\s*(?:[:：=]?\s*\d+\s*[个项条次处]?|退出|终止)?\s*[:：]?\s*$")
_GOES_ON = lazy_pattern(r"\s+(?:to|with|after|because|at|on|for|in|due|while|during|by)\b")
_STATES_ALONE = ("无法", "未能", "cannot", "could not", "unable to")
_MOST_READ = 500


def tells_of_failure(text: str, as_statement: bool = False) -> bool:
    """Whether `text` says that something failed.

    A status is about its task, so any word of failure counts. A log's message may be about anything: with
    `as_statement`, the word must be what its clause states, as in `备份失败` or "backup failed with code 2".
    """
    text = text[:_MOST_READ].lower()
    if not _WORD.search(text):
        return False
    text = _NAMES.sub(" _ ", text)
    for recovery in _RECOVERED.finditer(text):
        text = " " * recovery.end() + text[recovery.end() :]
    return any(
        _counts(clause[: word.start()], word[0], clause[word.end() :], as_statement)
        for clause in _CLAUSE_END.split(text)
        for word in _WORD.finditer(clause)
    )


def _counts(before: str, word: str, after: str, as_statement: bool) -> bool:
    if _DISOWNED.search(before[-40:]) or any(
        form.match(after) for form in (_COUNTED_NONE, _MENDED, _DESCRIBES)
    ):
        # In `修复失败` it is the mending that failed.
        return word == "失败" and before.endswith(("修复", "解决")) and not after.strip(":： ")
    if not as_statement or word in _STATES_ALONE:
        return True
    if word.startswith(("timeout", "time out")) and re.match(r"\s*[:：=]?\s*\d", after):
        return False  # A setting, such as "timeout: 30".
    return bool(_ENDS_CLAUSE.match(after) or _GOES_ON.match(after))
