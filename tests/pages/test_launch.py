import http.client
import json
import socket

from engine.live.access import Access
from pages.frame.launch import server_options
from tests.support.server import Server


def status(server, host):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/traces", headers={"Host": host})
    return connection.getresponse().status


def test_the_app_announces_its_address_and_checks_the_host(tmp_path):
    with Server(tmp_path) as server:
        server.start("app", "--project", "shop", "--json")
        assert status(server, f"localhost:{server.port}") == 200
        assert status(server, "elsewhere.invalid") == 400
        assert json.loads(server.log()) == {"url": f"{server.url}/?project=shop"}


def test_the_app_stays_on_this_machine():
    options = server_options(Access(), 8501)
    assert options["server.address"] == "127.0.0.1"
    assert options["browser.gatherUsageStats"] is False


def test_a_taken_port_is_one_line_before_any_work(tracesift, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tracesift.run("demo", "--port", port)
    assert done.returncode == 1
    assert done.stderr == f"Error: Port {port} is in use. Stop what uses it, or choose another with --port.\n"
    assert not home.exists()
