"""`make soak`: long-running crash and memory tests. Exits with status 1 if a check fails."""

import argparse
import asyncio
import shlex
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.support.servers import DIKTAT
from tools.soak import crashes, kills, memory, readers
from tools.soak.trial import SIZES, Trial

SCENARIOS = {
    "kills": kills.check_sigkills,
    "matches": memory.check_finished_matches,
    "readers": readers.check_unread_streams,
    "streams": memory.check_cancelled_streams,
    "resume": crashes.check_mass_resume,
    "sigterm": crashes.check_sigterm,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tools.soak", description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="full")
    parser.add_argument("--diktat", type=shlex.split, default=DIKTAT, help="the command to test")
    parser.add_argument("--seed", type=int, default=1, help="for the moments of the kills")
    parser.add_argument("--only", choices=SCENARIOS, action="append", help="run just this part")
    parser.add_argument("--kills", type=int, help="how many, if not the size's own number")
    args = parser.parse_args()
    size = SIZES[args.size]._replace(kills=args.kills or SIZES[args.size].kills)

    failure_count = 0
    for name in args.only or SCENARIOS:
        start_time = time.monotonic()
        with TemporaryDirectory(prefix="diktat-soak-") as directory:
            trial = Trial(size, args.diktat, Path(directory), Random(args.seed))
            print(SCENARIOS[name].__doc__.splitlines()[0], flush=True)
            asyncio.run(SCENARIOS[name](trial))
        print(f"  ({time.monotonic() - start_time:.0f} s)\n", flush=True)
        failure_count += trial.failure_count
    print(f"Misses: {failure_count}")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
