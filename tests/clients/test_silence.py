import time

import pytest

from tests.clients.silence import PING_INTERVAL_SECONDS

pytestmark = pytest.mark.tools

PINGS_TO_TRIGGER_GOAWAY = 4


def test_idle_watch_stays_open_with_keepalive_pings(silent_watches):
    probes, initial_outputs, opened_at, cancel = silent_watches
    # The idle period is under test. The proxy disconnects a client that sends no pings.
    time.sleep(
        max(0, opened_at + PINGS_TO_TRIGGER_GOAWAY * PING_INTERVAL_SECONDS + 3 - time.monotonic())
    )
    assert [probe.output for probe in probes] == initial_outputs
    cancel()
    assert [probe.finish() for probe in probes] == ["done"] * len(probes)
