"""The app's server in another process, on a free loopback port."""

import socket
import time

from tests.support.processes import start_command

PATIENCE_SECONDS = 600


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """Runs in `folder`, away from the checkout's .streamlit, as an installed Tracesift would."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._folder = folder
        self._log = folder / "server.log"
        self._process = None

    def start(self, *arguments):
        """Run `tracesift app`, or those arguments, unless it is running already."""
        if self._process:
            return
        self._log.write_text("")
        command = [*(arguments or ["app"]), "--port", self.port]
        self._process = start_command(command, self._folder, self._log, self._log)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_listening():
            assert self._process.is_alive() and time.monotonic() < deadline, self.log()
            time.sleep(0.05)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.join()
            self._process = None

    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
