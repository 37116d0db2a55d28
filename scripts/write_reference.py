"""Rewrite the generated parts of docs/commands.md and docs/python.md from the real commands and functions."""

import inspect
import re
from pathlib import Path

import typer

import calib
from calib.cli import app

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- scripts/write_reference.py writes the rest of this page. -->\n"


def commands(command=None, parent=None, name="calib"):
    command = command or typer.main.get_command(app)
    context = typer.Context(command, parent, name, terminal_width=110, max_content_width=110)
    if not hasattr(command, "commands"):
        return f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    return "".join(
        commands(command.resolve_command(context, [word])[1], context, word) for word in command.commands
    )


def functions():
    entries = []
    for name in calib.__all__:
        if inspect.isfunction(function := getattr(calib, name)):
            signature = inspect.signature(function)
            bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
            shown = str(signature.replace(parameters=bare))
            shown = re.sub(r"<function (\w+) at \w+>", r"\1", re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])", "", shown))
            summary = inspect.getdoc(function).partition("\n>>>")[0].strip()
            entries.append(f"\n### {name}\n\n`{name}{shown}`\n\n{summary}\n")
    return "".join(entries)


def pages():
    for name, generated in (("commands.md", commands()), ("python.md", functions())):
        written = (DOCS / name).read_text(encoding="utf-8").partition(MARKER)[0]
        yield DOCS / name, written + MARKER + generated


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
