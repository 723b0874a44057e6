"""Starting the web server: its options, a clear refusal where the port is taken, and the browser."""

import errno
import socket
import sys
import threading
import tomllib
import webbrowser
from pathlib import Path
from typing import Any

from engine.live.access import Access
from store.errors import TracesiftError

OPTIONS_FILE = Path(__file__).with_name("streamlit.toml")


def server_options(access: Access, port: int) -> dict[str, Any]:
    """Passed as flags, which outrank any config file in the current folder or the user's home."""
    return _flatten(tomllib.loads(OPTIONS_FILE.read_text(encoding="utf-8"))) | {
        "server.address": access.host,
        "server.port": port,
        "server.allowedHosts": access.hostnames,
        "logger.hideWelcomeMessage": True,
    }


def check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TracesiftError(
                f"Port {port} is in use. Stop what uses it, or choose another with --port."
            ) from error
        raise TracesiftError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def app_origin(access: Access, port: int) -> str:
    if access.login:
        return access.login.origin
    return f"http://[{access.host}]:{port}" if ":" in access.host else f"http://{access.host}:{port}"


def open_browser(url: str) -> None:
    """Only for a person at a terminal: not in a script, a service or a test."""
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, value in table.items():
        options |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return options
