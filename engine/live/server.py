"""What the app's web server adds to Streamlit: the OTLP routes, and the checks before every request.

    st.App(main, routes=routes(access, project), middleware=middleware(access, SignIn()), secrets=access.secrets)

`SignIn` is in pages/frame/login.py, because only pages may use Streamlit.
"""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from engine.live.access import Access, is_loopback
from engine.live.receiver import SIGNALS, Receiver
from engine.live.sign_in import Identity, sign_in_response

SECURITY_HEADERS = {
    # Nothing is fetched from another site, so a URL in trace text cannot report that it was shown.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def routes(access: Access, project: str | None = None) -> list[Route]:
    """`project` takes the traces whose request names none."""
    receiver = Receiver(access.otlp_token, project)
    return [Route(path, receiver.export, methods=["POST"]) for path in SIGNALS]


def middleware(access: Access, identity: Identity | None = None) -> list[Middleware]:
    """With a login and no `identity`, nobody gets in."""
    return [Middleware(Guard, access, identity)]


class Guard:
    def __init__(self, app: ASGIApp, access: Access, identity: Identity | None) -> None:
        self._app = app
        self._access = access
        self._identity = identity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        handler = self._app
        if scope["type"] != "lifespan" and (response := self._intercept(HTTPConnection(scope))):
            handler = response if scope["type"] == "http" else WebSocketClose(code=1008)
        await handler(scope, receive, send_secured)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        login = self._access.login
        host = request.headers.get("host", "")
        if not login and not (request.client and is_loopback(request.client.host)):
            return PlainTextResponse("Without a login, Tracesift serves its own machine only.", 403)
        if request.scope["path"] in SIGNALS and request.scope.get("method") == "POST":
            if self._access.otlp_token:  # the receiver checks it, and agents use any name for this machine
                return None
        elif (origin := request.headers.get("origin")) and not self._is_own(origin, host):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if _hostname(host) not in self._access.hostnames:
            return PlainTextResponse("Tracesift is not served under this host name.", 400)
        return sign_in_response(request, login, self._identity) if login else None

    def _is_own(self, origin: str, host: str) -> bool:
        login = self._access.login
        return origin.partition("://")[2] == host or (login is not None and origin == login.origin)


def _hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
