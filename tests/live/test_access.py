"""Requests here are handed to the app in memory: no socket is opened, whatever address they claim."""

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from engine.live.access import TOKEN_VARIABLE, load_login, login_path, resolve_access
from engine.live.server import middleware, routes
from store.errors import TracesiftError
from tests.support.oidc_stand_in import login_file

TOKEN = "a-long-enough-token"
PUBLIC = "https://traces.example.org"
ELSEWHERE = "203.0.113.9"
ANALYST = {"is_logged_in": True, "sub": "1", "email": "Analyst@example.org", "email_verified": True}


class Visitor:
    def __init__(self, claims):
        self.claims = lambda request: claims

    def login_url(self):
        return "/auth/login"


def client_of(access, claims=None, *, url="http://127.0.0.1", address="127.0.0.1"):
    async def stream(socket):
        await socket.accept()
        await socket.send_text("secret")

    page = Route("/{path:path}", lambda _: PlainTextResponse("secret"), methods=["GET", "PUT", "POST"])
    app = Starlette(
        routes=[*routes(access), WebSocketRoute("/_stcore/stream", stream), page],
        middleware=middleware(access, Visitor(claims or {})),
    )
    return TestClient(app, url, client=(address, 1), follow_redirects=False)


@pytest.fixture
def set_up_login(home, monkeypatch):
    def set_up(allow=("@example.org",), token=TOKEN):
        home.mkdir(exist_ok=True)
        login_path().write_text(login_file(PUBLIC, "https://id.example.org", list(allow)))
        monkeypatch.setenv(TOKEN_VARIABLE, token)

    return set_up


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", ELSEWHERE, "localhost.example.org"])
def test_beyond_loopback_needs_a_login(host):
    with pytest.raises(TracesiftError, match="needs a login"):
        resolve_access(host)


@pytest.mark.parametrize("token", ["", "short"])
def test_a_login_needs_an_otlp_token_too(set_up_login, token):
    set_up_login(token=token)
    with pytest.raises(TracesiftError, match=TOKEN_VARIABLE):
        resolve_access("0.0.0.0")


@pytest.mark.parametrize("allow", [[], ["example.org"], ["*@example.org"]])
def test_a_login_must_say_who_may_sign_in(set_up_login, allow):
    set_up_login(allow)
    with pytest.raises(TracesiftError, match="allow"):
        resolve_access("0.0.0.0")


@pytest.mark.parametrize(
    ("allow", "changes", "admitted"),
    [
        ("analyst@example.org", {}, True),
        ("@EXAMPLE.org", {}, True),
        ("sub:1", {"email_verified": False}, True),
        ("*", {}, True),
        ("*", {"is_logged_in": False}, False),
        ("@example.org", {"email_verified": False}, False),
        ("@example.org", {"email_verified": None}, False),
        ("@example.org", {"email": "analyst@not-example.org"}, False),
        ("@example.org", {"email": "analyst@example.org@example.net"}, False),
        ("sub:2@example.org", {"email": "sub:2@example.org"}, False),
    ],
)
def test_who_is_admitted(set_up_login, allow, changes, admitted):
    set_up_login([allow])
    assert load_login().admits(ANALYST | changes) is admitted


def test_without_a_login_only_this_machine_is_served_under_its_own_names():
    access = resolve_access()
    reply = client_of(access).get("/")
    assert reply.text == "secret"
    assert "default-src 'self'" in reply.headers["content-security-policy"]
    assert client_of(access).get("/", headers={"host": "[::1]:8501"}).status_code == 200
    assert client_of(access, address=ELSEWHERE).get("/").status_code == 403
    assert client_of(access, url="http://rebound.example.net").get("/").status_code == 400
    assert client_of(access, url="http://rebound.example.net").post("/v1/traces", json={}).status_code == 400


def test_a_page_on_another_local_port_cannot_open_the_apps_socket():
    client, url = client_of(resolve_access()), "ws://127.0.0.1/_stcore/stream"
    with client.websocket_connect(url, headers={"origin": "http://127.0.0.1"}) as socket:
        assert socket.receive_text() == "secret"
    with (
        pytest.raises(WebSocketDisconnect),
        client.websocket_connect(url, headers={"origin": "http://127.0.0.1:9"}),
    ):
        pass


@pytest.mark.parametrize(("claims", "status"), [({}, 401), (ANALYST | {"email": "<b>@example.net"}, 403)])
def test_with_a_login_nothing_is_served_to_others(set_up_login, claims, status):
    set_up_login()
    client = client_of(resolve_access("0.0.0.0"), claims, url=PUBLIC, address=ELSEWHERE)
    paths = ["/", "/issues", "/media/a.zip", "/_stcore/upload_file/a/b", "/auth/login/x", "/v1/traces"]
    for reply in [client.request(method, path) for path in paths for method in ("GET", "PUT")]:
        assert reply.status_code == status
        assert "secret" not in reply.text and "<b>" not in reply.text
    with (
        pytest.raises(WebSocketDisconnect),
        client.websocket_connect("wss://traces.example.org/_stcore/stream"),
    ):
        pass


def test_the_token_opens_otlp_only_and_the_login_pages_only(set_up_login):
    set_up_login()
    access, bearer = resolve_access("0.0.0.0"), {"authorization": f"Bearer {TOKEN}"}
    analyst = client_of(access, ANALYST, url=PUBLIC, address=ELSEWHERE)
    assert analyst.get("/issues").text == "secret"
    assert analyst.post("/v1/traces", json={}).status_code == 401
    exporter = client_of(access, url="http://tracesift.internal", address=ELSEWHERE)
    assert exporter.post("/v1/traces", json={}, headers=bearer).status_code == 200
    assert exporter.post("/v1/logs", json={}, headers={"authorization": "Bearer wrong"}).status_code == 401
    assert client_of(access, url=PUBLIC).get("/", headers=bearer).status_code == 401


def test_signing_in_never_leads_to_another_site(set_up_login):
    set_up_login()
    client = client_of(resolve_access(), ANALYST, url=PUBLIC)
    reply = client.get("/", headers={"cookie": "tracesift_destination=%2F%2Fexample.net%2F"})
    assert reply.headers["location"].startswith(f"{PUBLIC}/")
