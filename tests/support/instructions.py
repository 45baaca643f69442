"""A home and a repository full of instruction files, each with a word by which it can be recognised."""

import json
import re

IMPORTS = """
@docs/a.md and @./docs/comma.md, but not `@docs/code.md`, mail@docs/mail.md or @~/outside.md
```
@docs/fence.md
```
<!-- @docs/comment.md -->
"""
NAMES = "CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md SOUL.md USER.md TOOLS.md MEMORY.md"
FIRST_LINES = {
    "scoped.md": "---\npaths:\n  - src/**\n---\n",
    # Without this mark, Qwen Code writes the file anew.
    "output-language.md": "<!-- qwen-code:llm-output-language: English -->\n",
}


def claude_memory(world):
    return world.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(world.repo)) / "memory"


def plant(world, names=NAMES):
    """Writes the files, and returns each one's word by its path."""
    home, repo, words = world.home, world.repo, {}

    def write(path, rest="", first=""):
        words.setdefault(path, f"PLANTED{len(words)}X")
        world.write(path, f"{first}{words[path]}\n{rest}")

    for name in names.split():
        write(repo / name, IMPORTS)
        for folder in home, repo / ".claude", repo / "below":
            write(folder / name)
        for vendor in ".claude", ".codex", ".gemini":
            write(home / vendor / name, "@beside.md")
            write(home / vendor / "beside.md")
    for name, following in zip("abcdefg", "bcdefga", strict=True):
        write(repo / f"docs/{name}.md", f"@{following}.md")
    for name in "comma", "code", "mail", "fence", "comment":
        write(repo / f"docs/{name}.md")
    for path in home / "outside.md", home / ".claude/rules/mine.md", repo / ".claude/rules/deep/always.md":
        write(path)
    write(repo / ".claude/rules/scoped.md", first=FIRST_LINES["scoped.md"])
    write(claude_memory(world) / "MEMORY.md", "line\n" * 250 + "PAST THE LIMIT")
    write(claude_memory(world) / "topic.md")
    world.write(home / ".gemini/projects.json", json.dumps({"projects": {str(repo): "shop"}}))
    write(home / ".gemini/tmp/shop/memory/MEMORY.md")
    return words


def plant_for_qwen(world):
    """As `plant`, with Qwen Code's own files too."""
    words, own, local = (
        plant(world, "QWEN.md AGENTS.md CLAUDE.md"),
        world.home / ".qwen",
        world.repo / ".qwen",
    )
    memory = own / claude_memory(world).relative_to(world.home / ".claude")
    files = [
        own / name for name in ("QWEN.md", "AGENTS.md", "beside.md", "output-language.md", "rules/mine.md")
    ]
    files += [
        local / name for name in ("QWEN.md", "QWEN.local.md", "rules/deep/always.md", "rules/scoped.md")
    ]
    for path in *files, own / "memories/MEMORY.md", memory / "MEMORY.md", memory / "topic.md":
        words[path] = f"PLANTED{len(words)}X"
        first = FIRST_LINES.get(path.name, "")
        rest = "line\n" * 250 + "PAST THE LIMIT" if path.name == "MEMORY.md" else "@beside.md"
        world.write(path, f"{first}{words[path]}\n{rest}")
    return words
