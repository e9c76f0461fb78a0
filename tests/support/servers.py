"""A real `diktat serve` child process that a test can kill and restart."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from tempfile import NamedTemporaryFile

from prometheus_client.parser import text_string_to_metric_families

from tests.support.waiting import wait_until

ANY_PORT = "127.0.0.1:0"
DIKTAT = [sys.executable, "-m", "diktat_cli"]

_direct_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def http_get(address, path):
    """Return the status code and body of a GET request."""
    try:
        with _direct_opener.open(f"http://{address}{path}", timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def read_metric(address, name, **labels):
    """Return the sum of the samples with `name` and `labels` at the metrics `address`."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(http_get(address, "/metrics")[1])
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


class ServerProcess:
    """A server that binds free ports on its first start, and the same ports on each restart."""

    def __init__(self, store, *flags, env=None, command=DIKTAT):
        self.store = str(store)
        self.flags = [str(flag) for flag in flags]
        self.env = {**os.environ, "DIKTAT_TRUSTED_CALLER": "loopback", **(env or {})}
        self.command = list(command)
        self.address = self.web_address = self.metrics_address = ANY_PORT
        self.process = None
        self._log = NamedTemporaryFile(prefix="diktat-", suffix=".log")  # noqa: SIM115

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def pid(self):
        return self.process.pid

    def start(self):
        """Start the server.

        Retry while an outgoing connection occupies one of its previous ports.
        """
        deadline = time.monotonic() + 90
        while not self._try_to_start():
            assert "already in use" in self.output.splitlines()[-1], self.output
            assert self.address != ANY_PORT, self.output
            assert time.monotonic() < deadline, self.output
        return self

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def terminate(self):
        """Send SIGTERM, and return the exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def restart(self):
        """SIGKILL it if it is running, then start it."""
        self.kill()
        return self.start()

    @property
    def log_path(self):
        return Path(self._log.name)

    @property
    def output(self):
        """The combined stdout and stderr of all its runs."""
        return self.log_path.read_text(errors="replace")

    def get_logs(self, event=None):
        lines = self.output.split("\n")[:-1]
        parsed = [json.loads(line) for line in lines if line.startswith("{")]
        return [line for line in parsed if event in (None, line["event"])]

    def read_metric(self, name, **labels):
        return read_metric(self.metrics_address, name, **labels)

    def arguments(self):
        ports = ["--listen", self.address, "--web", self.web_address or "off"]
        ports += ["--metrics", self.metrics_address or "off"]
        return ["serve", "--store", self.store, *ports, *self.flags]

    def _try_to_start(self):
        start_count = len(self.get_logs("serving"))
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *self.arguments()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
            )
        wait_until(
            lambda: self.process.poll() is not None or len(self.get_logs("serving")) > start_count,
            "the server to start",
            120,
        )
        if self.process.poll() is not None:
            return False
        serving = self.get_logs("serving")[-1]
        self.address = serving["grpc"]
        self.web_address = serving["web"] and serving["web"].split("/")[2]
        self.metrics_address = serving["metrics"] and serving["metrics"].split("/")[2]
        return True
