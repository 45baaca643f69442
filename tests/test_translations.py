"""All of the product's own text exists in both languages."""

import ast
import json
import re
from collections import defaultdict
from string import Formatter

from tests.support.needs import ROOT

SOURCES = [path for folder in ("core", "tui", "widgets", "themes") for path in (ROOT / folder).rglob("*.py")]
CATALOGS = {
    path.name: json.loads(path.read_text()) for path in sorted((ROOT / "core/base/i18n/zh").glob("*.json"))
}


def phrases():
    """Each call of `say` or `_` in the source, with its place."""
    for path in SOURCES:
        if path == ROOT / "core/base/i18n/__init__.py":
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in ("say", "_"):
                yield f"{path.relative_to(ROOT)}:{node.lineno}", node


def templates():
    return {node.args[0].value: place for place, node in phrases() if isinstance(node.args[0], ast.Constant)}


def names(template):
    return {name for _text, name, _spec, _conversion in Formatter().parse(template) if name is not None}


def test_every_phrase_is_a_literal_that_gets_its_values():
    for place, node in phrases():
        assert isinstance(node.args[0], ast.Constant), f"{place}: the text cannot be found for translation"
        given = {keyword.arg for keyword in node.keywords}
        assert None in given or names(node.args[0].value) == given, place


def test_every_phrase_is_translated():
    translated = {english for catalog in CATALOGS.values() for english in catalog}
    assert {text: place for text, place in templates().items() if text not in translated} == {}


def test_no_translation_is_left_over():
    used = templates()
    assert [(name, text) for name, catalog in CATALOGS.items() for text in catalog if text not in used] == []


def test_a_translation_is_chinese_and_keeps_its_values():
    for name, catalog in CATALOGS.items():
        for english, chinese in catalog.items():
            assert names(chinese) == names(english), (name, english)
            if len(re.findall(r"[a-z]{3,}", re.sub(r"\{.*?\}", "", english))) > 2:
                assert re.search("[\u4e00-\u9fff]", chinese), (name, english)


def test_a_phrase_has_one_translation():
    seen = defaultdict(dict)
    for name, catalog in CATALOGS.items():
        for english, chinese in catalog.items():
            seen[english][chinese] = name
    assert {english: found for english, found in seen.items() if len(found) > 1} == {}


GLOSSARY = {
    "智能体": "Agent ",
    "目录": "文件夹",
    "密钥": "(?<!主)机密",
    "脱敏": "遮盖|遮蔽",
    "本程序": "我们|本工具",
    "ID": "编号",
    "消息": "留言",
    "待审批": "待批|等审批",
    "拦截": "拦下|阻止",
    "接入": "连接智能体",
    "闭环任务": "循环任务",
    "工作区": "检出",
    "账号": "账户",
    "有效": "新鲜",
    "已过期": "陈旧",
}
"""The one Chinese term for each thing, and the words that must not stand in for it."""


def test_each_thing_has_one_chinese_term():
    texts = [chinese for catalog in CATALOGS.values() for chinese in catalog.values()]
    assert [
        (term, text) for term, others in GLOSSARY.items() for text in texts if re.search(others, text)
    ] == []
