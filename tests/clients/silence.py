"""An idle Watch stream for each client SDK, with no updates or heartbeats."""

import time
from contextlib import contextmanager

from diktat_client import Client
from tests.clients.programs import open_launcher
from tests.clients.projects import LANGUAGES
from tests.support.proxy import Proxy
from tests.support.servers import ServerProcess

PING_INTERVAL_SECONDS = 15


@contextmanager
def open_idle_streams(projects, directory):
    """Yield the probes, their initial outputs, the start time and a callback that cancels the
    match.
    """
    with (
        ServerProcess(directory / "diktat.db", "--heartbeat", "300") as server,
        Client(server.address) as client,
        Proxy(server.address, idle_timeout=2.5 * PING_INTERVAL_SECONDS) as proxy,
        open_launcher(projects, directory) as start,
    ):
        lobby = client.create_match()
        arguments = (proxy.address, lobby.match_id, 0)
        probes = [start(language, "probe", "watch", *arguments) for language in LANGUAGES]
        for probe in probes:
            probe.wait_for("opened")
        initial_outputs = [probe.output for probe in probes]
        yield probes, initial_outputs, time.monotonic(), lambda: client.cancel(lobby)
