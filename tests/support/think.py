"""think.md files for tests, dated from the still clock."""

from datetime import datetime, timedelta, timezone

from sofagent_tui.core.think.memory import load_memory
from tests.support.world import NOW

SECRET = "sk-" + "a1B2c3D4" * 4


def day(idle):
    return (
        f"{datetime.fromtimestamp(NOW, timezone(timedelta(hours=8))) - timedelta(days=idle):%Y-%m-%d %H:%M}"
    )


def entry(lesson, idle=0, task="fix the cart"):
    """As sofagent's `write_think` appends it."""
    return f"\n## {day(idle)} 任务: {task}\n\n- #教训: {lesson}\n\n"


def write_think(world, *parts):
    content = parts[0] if parts and isinstance(parts[0], bytes) else "".join(parts)
    return world.write(world.data / "think.md", content)


def append_to(path, text):
    with open(path, "ab") as file:
        file.write(text.encode())


def lessons(world):
    return {lesson.text: lesson for lesson in load_memory(world.services).lessons}


def lived_in():
    """A memory with every state and format in it."""
    return "".join(
        [
            "# think.md\n\n> Notes for whoever keeps this file.\n\n## 反思区（≤2K token）\n\n",
            f"### {day(41)[:10]} 日摘要 | 权重 0.6\n① 先抽样再全量。② OCR 两次卡住 #超时 [LLM自评:6.0]。\n\n",
            "### 用户偏好：简洁回复，多用表格\n\n## 归档区\n\n### 2025-01-01 日摘要\n早已归档的内容\n",
            entry("Pin the payment SDK; 4.x drops the sandbox", 95, "upgrade payments"),
            entry("Run the cart tests before touching rounding", 80, "rounding fix"),
            entry("Skip the linter on hotfixes [LLM自评:8.0]", 70, "hotfix"),
            entry("Run the cart tests before touching rounding.；不要提交 .env 文件", 52, "coupon expiry"),
            entry("run the cart tests before touching rounding [已验证]", 38, "refund totals"),
            entry("不要提交 .env 文件", 12, "add settings"),
            entry(f"The staging key is {SECRET}", 6, "staging deploy"),
            entry("Migrations need a rollback script [用户确认]", 2, "(手动记录)"),
            entry("本次改动符合规范，无异常", 1, "tidy imports"),
        ]
    )
