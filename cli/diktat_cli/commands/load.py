"""`diktat load`: a load test that plays concurrent matches and audits their records."""

import asyncio
import gc
import sys
from pathlib import Path
from typing import Any, Final

import click

from diktat_cli.connection import check_server, connection_flags
from diktat_cli.flags import PLAYERS, SECONDS, flag, json_flag, make_int_parser, switch
from diktat_cli.load.report import LoadReport
from diktat_cli.load.run import LoadPlan, LoadRun
from diktat_cli.output import print_error, print_result
from diktat_cli.parsing import CliCommand
from diktat_client import DEFAULT_SERVER
from diktat_engine import DiktatError

_CONNECT_TIMEOUT_SECONDS: Final = 10.0
_RESERVED_FILE_DESCRIPTORS: Final = 256
_ALLOCATIONS_BETWEEN_COLLECTIONS: Final = 10_000


@click.command(
    cls=CliCommand,
    epilog="Latency runs from sending an action (with --pace, from when it was due) until the last "
    "seat has its update. The exit status is 1 if anything was lost, repeated or unfinished.",
)
@flag(
    "--matches", "N", "how many to play in all", type=make_int_parser(1, 100_000_000), default=100
)
@flag(
    "--concurrency", "N", "how many to play at once", type=make_int_parser(1, 100_000), default=50
)
@flag("--players", "N", "seats in each, with a connection for every one", type=PLAYERS, default=4)
@flag("--pack", "ID", "one of the server's packs, if not its default", default="")
@flag("--records", "DIR", "save each match's record here", type=Path)
@json_flag
@switch("--route-by-match", "keep a match's seats on one address, rather than spread them over all")
@switch(
    "--lockstep",
    "send a match's next action only once every seat has the last, with no batching  "
    "[default: each seat answers as soon as it is prompted, as the SDK's bots do]",
)
@flag("--pace", "SECONDS", "each match acts once in this time, on a fixed schedule", type=SECONDS)
@flag(
    "--seconds",
    "N",
    "with --pace: measure for this long once all matches are live, then finish them unmeasured "
    "and begin no more",
    type=SECONDS,
)
@switch("--abandon", "with --seconds: leave the matches unfinished, and their records unchecked")
@flag("--retry-for", "SECONDS", "how long to retry during an outage", type=SECONDS, default=60)
@connection_flags(f"the server, or its replicas  [default: {DEFAULT_SERVER}]", "HOST:PORT[,...]")
def command(as_json: bool, lockstep: bool, pace: float | None, **flags: Any) -> int:
    plan = LoadPlan(lockstep=lockstep or pace is not None, pace=pace, **flags)
    if plan.seconds is not None and pace is None:
        raise DiktatError("--seconds requires --pace.")
    if plan.abandon and plan.seconds is None:
        raise DiktatError("--abandon requires --seconds.")
    _raise_open_file_limit(plan.slots * plan.players)
    if plan.records is not None:
        plan.records.mkdir(parents=True, exist_ok=True)
    if check_server(plan.options, min(plan.retry_for, _CONNECT_TIMEOUT_SECONDS)).anonymous:
        print_error(
            "diktat: The server's limits on anonymous callers will slow or refuse this load. "
            "Start the server with --trusted-caller ADDRESS (`loopback` on the same machine), "
            "or give this command an --api-key."
        )
    load_report = _run_load(plan)
    print_result(as_json, load_report.to_json(), load_report.format_lines())
    for error, count in load_report.errors.most_common():
        print_error(f"diktat: {error}" + (f" ({count:,} times)" if count > 1 else ""))
    return 1 if load_report.fault_count else 0


def _run_load(plan: LoadPlan) -> LoadReport:
    if sys.platform == "win32":
        new_loop = asyncio.new_event_loop
    else:
        from uvloop import new_event_loop as new_loop
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        with asyncio.Runner(loop_factory=new_loop) as runner:
            return runner.run(LoadRun(plan).run())
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
        gc.enable()


def _raise_open_file_limit(connection_count: int) -> None:
    """Raise the soft limit on open files to the maximum: a failed connection may stay open."""
    if sys.platform == "win32":
        return
    import resource

    required = connection_count + _RESERVED_FILE_DESCRIPTORS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    new_limit = 2 * required if hard == resource.RLIM_INFINITY else hard
    if new_limit < required:
        raise DiktatError(
            f"{connection_count:,} connections need {required:,} open files, "
            f"and the limit is {hard:,}. Lower --concurrency, or raise `ulimit -Hn`."
        )
    if soft != resource.RLIM_INFINITY and soft < new_limit:
        resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard))
