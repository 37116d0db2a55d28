"""Rewrite the generated parts of docs/commands.md and docs/python.md from the real commands and functions."""

import inspect
import re
from pathlib import Path

import typer

import calib
from calib.cli import app
from calib.wording import listing

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- scripts/write_reference.py writes the rest of this page. -->\n"
SHARED = ("--json", "--no-pdf", "--pdf-engine")  # explained once, at the top of the page


def every_command(command, parent=None, name="calib"):
    context = typer.Context(command, parent, name)
    if not hasattr(command, "commands"):
        yield context
    for word in getattr(command, "commands", ()):
        yield from every_command(command.resolve_command(context, [word])[1], context, word)


def section(context):
    command, rows, shared = context.command, [], []
    for parameter in command.params:
        if parameter.opts[0] in SHARED:
            shared.append(f"`{parameter.opts[0]}`")
        elif record := parameter.get_help_record(context):
            name, meaning = (" ".join(part.split()).replace("|", r"\|") for part in record)
            if parameter.param_type_name == "argument":
                name = name.partition(" <")[0] if "|" not in name else name
            rows.append(f"| `{name}` | {meaning} |\n")
    usage = re.sub("[{}]", "", " ".join([context.command_path, *command.collect_usage_pieces(context)]))
    return (
        f"\n## {context.command_path}\n\n{inspect.cleandoc(command.help)}\n\n`{usage}`\n\n"
        f"| Argument or option | Meaning |\n|---|---|\n{''.join(rows)}"
        + (f"\nIt also takes {listing(shared)}.\n" if shared else "")
    )


def commands():
    contexts = list(every_command(typer.main.get_command(app)))
    paths = [one.command_path for one in contexts]
    links = " · ".join(f"[{path.removeprefix('calib ')}](#{path.replace(' ', '-')})" for path in paths)
    return f"\n{links}\n" + "".join(map(section, contexts))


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
