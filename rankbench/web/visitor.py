"""Who is at a page, where they came from, and what they are told of their last action."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from flask import g, redirect, request
from werkzeug.wrappers import Response

from evaluation.judging.assessment import Assessment, may_undo

NAME_COOKIE = "rankbench_assessor"
_FOR_ONE_VISIT = ("done", "as")
_ROWS = 50


def name(assessment: Assessment) -> str:
    """A form brings the name that its page showed, whatever another tab has called itself since."""
    given = request.form.get("assessor", request.args.get("as"))
    if given is None:
        given = unquote(request.cookies.get(NAME_COOKIE, ""))
    return assessment.assessor(given)


def here(**changes: Any) -> str:
    """This page's address, with other values for some arguments. None leaves one out."""
    dropped = {*_FOR_ONE_VISIT, *changes}
    arguments = [pair for pair in request.args.items(multi=True) if pair[0] not in dropped]
    arguments += [(key, value) for key, value in changes.items() if value is not None]
    return f"{request.path}?{urlencode(arguments)}" if arguments else request.path


def way_back() -> str | None:
    """The page that the visitor wants to return to. It is always one of this site's."""
    address = request.values.get("back", "")
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else None


def acknowledged(action: int | None, otherwise: str) -> Response:
    """Returns to the page that asked for an action, which then says what was done."""
    address, _, anchor = (way_back() or otherwise).partition("#")
    arguments: dict[str, Any] = {"done": action or 0}
    if assessor := request.form.get("assessor"):
        arguments["as"] = assessor
    address += ("&" if "?" in address else "?") + urlencode(arguments)
    return redirect(f"{address}#{anchor}" if anchor else address, 303)


def for_templates(assessment: Assessment) -> dict[str, Any]:
    if g.get("has_failed"):
        return {}  # the failure may be that of the judgments file
    collection = assessment.collection
    return {
        "assessor": name(assessment),
        "grade_names": assessment.grade_names,
        # A judgments file may have a scale of its own, for which the names do not hold.
        "scale": [] if collection.file_rows else assessment.grade_names,
        "history": collection.history,
        "topics": collection.topics,
        "caption": collection.index.caption,
        "may_undo": may_undo,
        "done": request.args.get("done", type=int),
    }


class Rows[Item](NamedTuple):
    """One page of a long list."""

    items: Sequence[Item]
    number: int
    last: int


def paged[Item](items: Sequence[Item]) -> Rows[Item]:
    last = max(1, math.ceil(len(items) / _ROWS))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    return Rows(items[(number - 1) * _ROWS : number * _ROWS], number, last)
