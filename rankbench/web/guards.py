"""Who may use the pages, and what a browser may do with them."""

import hmac
import ipaddress
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

MOST_BODY_BYTES = 32_768
MOST_QUERY_CHARACTERS = 10_000
_COOKIE = "rankbench_token"
_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'self'"
)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guard(app: Flask, token: str | None) -> None:
    """Without a token, only a loopback name will do: another site could point its own name here."""
    app.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES

    @app.before_request
    def admit() -> AnyResponse | None:
        if token is None and not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            abort(403, "This server answers only to localhost.")
        if token is not None and _is_token(request.args.get("token"), token):
            # The token moves to a cookie, out of the address bar and the history.
            rest = urlencode(
                [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
            )
            response = redirect(f"/{request.path.lstrip('/')}?{rest}".rstrip("?"))
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
            return response
        if token is not None and not _is_token(request.cookies.get(_COOKIE), token):
            abort(
                403,
                "Open the link that the server printed when it started. It holds the access token.",
            )
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            abort(403, "Another site may not write here.")
        if any(len(value) > MOST_QUERY_CHARACTERS for value in request.values.values()):
            abort(413, f"The limit is {MOST_QUERY_CHARACTERS:,} characters.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response


def _is_token(given: str | None, token: str) -> bool:
    return hmac.compare_digest((given or "").encode(), token.encode())


def _is_cross_site() -> bool:
    """Browsers send at least one of these with a write. A script on this machine may send none."""
    source = request.headers.get("Origin") or request.headers.get("Referer")
    is_foreign = source is not None and urlsplit(source).netloc != request.host
    return is_foreign or request.headers.get("Sec-Fetch-Site", "none") not in (
        "same-origin",
        "none",
    )
