"""The manual as web pages, for someone who has the zip and no repository.

python3 scripts/windows/manual.py FOLDER
"""

import html
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

DOCS = Path(__file__).resolve().parents[2] / "docs"
FIRST_PAGE = "Contents.html"
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{ max-width: 52rem; margin: 2rem auto; padding: 0 1rem; font: 1.05rem/1.5 system-ui, sans-serif }}
img {{ max-width: 100% }}
table {{ border-collapse: collapse }}
th, td {{ padding: .3rem .6rem; border-bottom: 1px solid #ccd; text-align: left; vertical-align: top }}
pre {{ padding: .6rem; background: #f3f5f8; overflow-x: auto }}
</style>
<p><a href="{first}">The calib manual</a></p>
{body}
"""


def name_of(source):
    return FIRST_PAGE if source == "README.md" else source.replace(".md", ".html")


def page(text):
    markdown = MarkdownIt().enable("table")
    tokens = markdown.parse(text)
    for token, words in pairwise(tokens):
        if token.type == "heading_open":  # as GitHub names them, which the links rely on
            token.attrSet("id", re.sub(r"[^\w -]", "", words.content.lower()).replace(" ", "-"))
    body = markdown.renderer.render(tokens, markdown.options, {})
    body = re.sub(r'<a href="\.\./[^"]*">(.*?)</a>', r"\1", body)  # the source is not in the zip
    body = re.sub(r'(?<=href=")[\w-]+\.md', lambda link: name_of(link[0]), body)
    return PAGE.format(title=html.escape(tokens[1].content), first=FIRST_PAGE, body=body)


def write_manual(folder):
    shutil.copytree(DOCS, folder, ignore=shutil.ignore_patterns("*.md"))
    for source in DOCS.glob("*.md"):
        (folder / name_of(source.name)).write_text(page(source.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    write_manual(Path(sys.argv[1]))
