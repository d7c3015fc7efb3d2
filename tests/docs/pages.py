"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHELLS = ("sh", "")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def examples_of(page):
    """The language and text of each fenced block, and of each command in a shell's block."""
    for language, code in FENCED.findall(text_of(page)):
        if language in SHELLS:
            parts = re.split(r"\n|&&", code.replace("\\\n", " "))
            yield from (("sh", part.strip()) for part in parts if words_of(part))
        elif language != "text":
            yield language, code


def words_of(command):
    """As a shell splits it. A redirection or a pipe is a word of its own, which no option takes."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)
