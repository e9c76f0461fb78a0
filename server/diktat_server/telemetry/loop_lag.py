"""Measures event loop lag, the delay with which timers fire, as an indicator of load."""

import asyncio
from time import monotonic
from typing import Final

from diktat_server.telemetry.metrics import Metrics

_SAMPLE_SECONDS: Final = 0.1


class LoopLag:
    def __init__(self, metrics: Metrics) -> None:
        self._histogram = metrics.loop_lag_seconds
        self.average_ms = 0.0

    async def sample(self) -> None:
        start_time = monotonic()
        await asyncio.sleep(_SAMPLE_SECONDS)
        lag = max(monotonic() - start_time - _SAMPLE_SECONDS, 0)
        self._histogram.observe(lag)
        self.average_ms += (lag * 1000 - self.average_ms) / 4
