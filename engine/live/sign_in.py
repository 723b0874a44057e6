"""What a visitor gets in place of the app, until they have signed in and are on the list."""

from html import escape
from typing import Protocol
from urllib.parse import quote, unquote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response

from engine.live.access import Claims, Login

OPEN_PATHS = {"/auth/login", "/auth/logout", "/oauth2callback", "/_stcore/health"}
START_PATH = "/auth/start"
DESTINATION_COOKIE = "tracesift_destination"
DESTINATION_SECONDS = 600

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Tracesift</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 26rem; margin: 25vh auto; padding: 0 1rem">
<h1 style="font-size: 1.5rem">Tracesift</h1><p>{message}</p>
<a href="{url}" style="display: inline-block; padding: .5rem 1.25rem; border-radius: .5rem;
background: #4f46e5; color: white; text-decoration: none">{action}</a></body></html>"""


class Identity(Protocol):
    """The OIDC client, which is Streamlit's."""

    def claims(self, request: HTTPConnection) -> Claims:
        """What the provider said of this visitor; empty where they have not signed in."""

    def login_url(self) -> str: ...


def sign_in_response(request: HTTPConnection, login: Login, identity: Identity | None) -> Response | None:
    """None where the request may go on to the app."""
    path = request.scope["path"]
    if path in OPEN_PATHS:
        return None
    if path == START_PATH and identity:
        return RedirectResponse(identity.login_url(), 302)  # made on the click, as it soon expires
    claims = identity.claims(request) if identity else {}
    if login.admits(claims):
        return _resume(request, login) if path == "/" else None
    if claims:
        who = claims.get("email") or claims.get("name") or "This account"
        message = f"{who} (sub:{claims.get('sub')}) may not use this Tracesift. Ask whoever runs it."
        return _page(403, message, "Sign out", "/auth/logout")
    # The provider returns to the public address, so the login has to start there too.
    response = _page(401, "Sign in to see this team's traces.", "Sign in", login.origin + START_PATH)
    if "text/html" in request.headers.get("accept", ""):
        destination = quote(f"{request.url.path}?{request.url.query}".rstrip("?"), safe="")
        response.set_cookie(DESTINATION_COOKIE, destination, max_age=DESTINATION_SECONDS, httponly=True)
    return response


def _resume(request: HTTPConnection, login: Login) -> Response | None:
    """Streamlit's login ends at the home page. Go on to the link that was asked for."""
    if DESTINATION_COOKIE not in request.cookies:
        return None
    destination = urlsplit("/" + unquote(request.cookies[DESTINATION_COOKIE]).lstrip("/"))
    response = RedirectResponse(login.origin + destination.geturl(), 302)
    response.delete_cookie(DESTINATION_COOKIE)
    return response


def _page(status: int, message: str, action: str, url: str) -> Response:
    html = _PAGE.format(message=escape(message), action=action, url=escape(url))
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})
