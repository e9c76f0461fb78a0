from dataclasses import fields

import pytest

from diktat_server import Limits
from diktat_server.limits import RATE_WINDOWS
from diktat_server.rate_limits import token_buckets as module
from diktat_server.telemetry.metrics import Metrics

CALL_LIMIT = "anonymous_calls_per_second"


@pytest.fixture
def clock(monkeypatch):
    now = [1_000.0]
    monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return now


def create_buckets(**limits):
    return module.TokenBuckets(Limits(**limits), Metrics(()))


@pytest.mark.parametrize(("limit", "peak"), [(1, 300), (100, 300), (1_000, 3_000)])
def test_smooth_burst_spaces_requests_evenly_after_first_eight(clock, limit, peak):
    buckets = create_buckets(**{CALL_LIMIT: limit})
    delays = [buckets.smooth_burst(CALL_LIMIT, "a", max_delay=1) for _ in range(50)]
    assert delays == pytest.approx([0] * 8 + [index / peak for index in range(1, 43)])
    assert buckets.smooth_burst(CALL_LIMIT, "b", max_delay=1) == 0
    assert buckets.get_usage(CALL_LIMIT, "a") == 0


def test_smooth_burst_caps_delay_and_does_not_accumulate(clock):
    buckets = create_buckets()
    assert max(buckets.smooth_burst(CALL_LIMIT, "a", max_delay=1) for _ in range(5_000)) == 1
    clock[0] += 1.1
    assert buckets.smooth_burst(CALL_LIMIT, "a", max_delay=1) == 0


def test_bucket_refills_at_configured_rate(clock):
    name = "anonymous_search_seconds_per_minute"
    buckets = create_buckets(**{name: 15})
    buckets.debit(name, "a", 5)
    clock[0] += 8
    assert buckets.get_usage(name, "a") == pytest.approx(3)
    clock[0] += 60
    assert buckets.get_usage(name, "a") == 0


def test_each_rate_limit_has_the_period_in_its_name():
    seconds = {"second": 1, "minute": 60, "day": 86_400}
    units = {limit.name: limit.name.partition("_per_")[2] for limit in fields(Limits)}
    expected = {name: seconds[unit] for name, unit in units.items() if unit}
    assert {name: window.period_seconds for name, window in RATE_WINDOWS.items()} == expected
