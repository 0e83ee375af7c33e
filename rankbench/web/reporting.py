"""The report on the judgments so far, and what the server is busy with.

The page is the report itself with the site's bar put in, so it prints as report.html does.
"""

import re
import threading
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from flask import Blueprint, Response, render_template, request

from evaluation.judging.assessment import Assessment
from evaluation.judging.standing import results_so_far
lazy from evaluation.results.report_files import report_page

# The report is one file with its style and script inside.
_REPORT_POLICY = (
    "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


class _Report(NamedTuple):
    version: int
    """Of the topics and grades that it was made from."""
    html: str


def report_pages(assessment: Assessment) -> Blueprint:
    pages = Blueprint("report", __name__)
    lock = threading.Lock()
    latest: _Report | None = None

    def made() -> _Report:
        version, config = assessment.version, assessment.config
        if latest and latest.version == version:
            return latest
        # A copy of the collection opens an index of its own, so that judging goes on meanwhile.
        # A user's code is shared, and may not bear two threads.
        collection = replace(config.collection)
        has_users_code = any(each.kind in ("code", "object") for each in config.references)
        with (
            assessment.activity.doing("Making the report") as say,
            assessment.lock if has_users_code else nullcontext(),
        ):
            results = results_so_far(
                replace(config, collection=collection),
                lambda step, done, total: say(f"Making the report, {done + 1} of {total}: {step}"),
            )
            say("Making the report: drawing the plots")
            return _Report(version, report_page(results))

    def with_bar(report: _Report) -> Response:
        bar = render_template("report_bar.html", version=report.version)
        html = re.sub(r"<body\b[^>]*>", lambda tag: tag[0] + bar, report.html, count=1)
        return Response(html, headers={"Content-Security-Policy": _REPORT_POLICY})

    @pages.get("/report")
    def report() -> Response | str:
        """A page that waits, unless the report is ready.

        That page then asks for the version that it saw made, since grades may never stop coming.
        """
        now = assessment.version
        if latest and request.args.get("version", now, type=int) <= latest.version <= now:
            return with_bar(latest)
        return render_template("report_waiting.html")

    def brought_up_to_date() -> _Report:
        nonlocal latest
        with lock:
            latest = made()
            return latest

    @pages.get("/report/current")
    def current() -> Response:
        return with_bar(brought_up_to_date())

    @pages.get("/report/version")
    def version() -> str:
        """Answers once the report is ready."""
        return str(brought_up_to_date().version)

    @pages.get("/status")
    def status() -> dict[str, Any]:
        return {"version": assessment.version, "busy": assessment.activity.tasks()}

    return pages
