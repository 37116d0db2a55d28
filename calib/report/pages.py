"""Templates to pages, and an analysis's report to disk."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from calib import wording
from calib.files import bundled, remove, write_whole
from calib.report.pdf import print_pdf

FILTERS = {
    "number": wording.number,
    "signed": wording.signed,
    "exact": wording.exact,
    "percent": wording.percent,
    "p_value": wording.p_value,
    "interval": wording.interval,
    "count_of": wording.count,
    "listing": wording.listing,
    "long_date": wording.long_date,
}


@dataclass(frozen=True)
class Written:
    files: list[Path]
    notes: list[str]  # what went wrong with the PDF, for the user


def environment(overrides: Mapping[str, bytes] | None = None) -> jinja2.Environment:
    """`overrides` replace templates by name. They run in a sandbox, since sessions get passed around."""
    if not overrides:
        return _built_in()
    own = jinja2.FunctionLoader(
        lambda name: overrides[name].decode("utf-8-sig") if name in overrides else None
    )
    return _configured(SandboxedEnvironment, own)


@functools.cache
def _built_in() -> jinja2.Environment:
    return _configured(jinja2.Environment)


def _configured(kind: type[jinja2.Environment], *loaders: jinja2.BaseLoader) -> jinja2.Environment:
    templates = kind(
        loader=jinja2.ChoiceLoader([*loaders, jinja2.FileSystemLoader(bundled("templates"))]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(FILTERS)
    return templates


def render(template: str, /, **context: Any) -> Markup:
    return Markup(_built_in().get_template(template).render(context))


def report_page(title: str, body: Markup, subtitle: str = "") -> Markup:
    """A self-contained page around an analysis's section."""
    return render("analysis.html", title=title, subtitle=subtitle, body=body)


def write_report(folder: Path, stem: str, html: str, *, pdf: bool = True) -> Written:
    """Write `stem.html` and `stem.pdf`. A PDF of an earlier page never stays beside the new one."""
    html_path, pdf_path = folder / f"{stem}.html", folder / f"{stem}.pdf"
    write_whole(html_path, html)
    printed = print_pdf(html) if pdf else None
    problem = printed and printed.problem(pdf_path.name)
    notes = [problem] if problem else []
    if printed is None or printed.content is None:
        remove(pdf_path)
        return Written([html_path], notes)
    write_whole(pdf_path, printed.content)
    return Written([html_path, pdf_path], notes)
