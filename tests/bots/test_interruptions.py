"""SIGINT can arrive at any instruction. These tests can fail only with the compiled wheel."""

import signal
import subprocess
import sys

import pytest

SCRIPT = """
import signal

from diktat_bots.evaluation.opponent_model import _compute_subset_distribution
from diktat_bots.simulation import seating
from diktat_engine import Dice
from diktat_engine.packs import load_pack

pack = load_pack("prague")
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(500):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0002)
        while True:
            {work}
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no interval timer")
@pytest.mark.parametrize(
    "work",
    [
        "Dice(7)",
        "seating(pack, 4, 2**40, 0)",
        "_compute_subset_distribution.__wrapped__(40, 40, 60, 30)",
    ],
)
def test_an_interrupt_within_a_large_product_does_not_abort_the_process(work):
    run = subprocess.run([sys.executable, "-c", SCRIPT.format(work=work)], capture_output=True)
    assert (run.returncode, run.stderr[:200]) == (0, b"")
