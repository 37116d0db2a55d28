"""Who is qualified today, and the statement for an employer."""

from flask import Blueprint, Response

from calib.api import register
from calib.errors import InputError
from calib.web.forms import Field, given, read, typed
from calib.web.views import download, page, paged
from calib.workspace.downloads import Download, printed

pages = Blueprint("qualified", __name__, url_prefix="/register")
AS_OF = [
    Field("today", "On the day", "date", "Left empty, today.", more=True),
    Field("same_name", "Take equal names for one person", "tick", more=True),
]
FIELDS = [
    Field("index", "Index"),
    Field("group", "Group", hint="As on the roster."),
    Field("expiring", "Must recertify within (days)", "whole"),
    *AS_OF,
]


@pages.get("/qualified")
def people() -> Response:
    problem, found = None, []
    try:
        found = register.find_qualified(**given(read(FIELDS)))
    except InputError as error:
        problem = error
    as_of = {one.name: typed(one.name) for one in AS_OF if typed(one.name)}
    return page("qualified", fields=FIELDS, found=paged(found), problem=problem, as_of=as_of)


@pages.get("/statement.pdf")
def statement() -> Response:
    stem, html = register.statement_page(typed("who"), **given(read(AS_OF)))
    return download(Download(f"{stem}.pdf", printed(f"{stem}.pdf", html)))
