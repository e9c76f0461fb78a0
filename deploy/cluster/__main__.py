"""Runs PostgreSQL, replicas and nginx on this machine until Ctrl-C, then deletes their data."""

import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, NamedTuple

import click

from deploy.cluster.nginx import find_nginx, run_nginx
from deploy.cluster.postgres import Postgres
from deploy.cluster.programs import HOST, ClusterError, find_free_port
from deploy.cluster.replica import run_replica
from diktat_cli.flags import flag, make_int_parser
from diktat_cli.parsing import CliCommand

_STOP_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PORT: Final = make_int_parser(0, 65_500)


class _Flags(NamedTuple):
    replicas: int
    grpc_port: int
    web_port: int
    metrics_port: int
    idle_limit: int


@click.command(
    cls=CliCommand,
    help=__doc__,
    epilog="Port 0 is any free one. DIKTAT_* variables reach the replicas.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@flag("--replicas", "N", "how many to run", type=make_int_parser(1, 16), default=2)
@flag("--grpc-port", "N", "nginx's, for gRPC", type=_PORT, default=50051)
@flag("--web-port", "N", "nginx's, for browsers", type=_PORT, default=8451)
@flag("--metrics-port", "N", "the first replica's; the others' follow it", type=_PORT, default=9451)
@flag(
    "--idle-limit",
    "S",
    "until nginx cuts a silent stream",
    type=make_int_parser(1, 86_400),
    default=8,
)
def main(**flags: int) -> None:
    # Signals are handled between steps, so that no process is left half started or half stopped.
    received_signals: list[int] = []
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, lambda signal_number, _: received_signals.append(signal_number))
    try:
        with ExitStack() as stack:
            _run_cluster(_Flags(**flags), stack, received_signals)
    except ClusterError as error:
        sys.exit(f"cluster: {error}")


def _run_cluster(args: _Flags, stack: ExitStack, received_signals: list[int]) -> None:
    find_nginx()
    grpc_port, web_port = find_free_port(args.grpc_port), find_free_port(args.web_port)
    logs = Path(stack.enter_context(TemporaryDirectory(prefix="diktat-cluster-")))
    postgres = stack.enter_context(Postgres())
    print(f"PostgreSQL  {postgres.get_url()}", flush=True)
    replicas = []
    for number in range(1, args.replicas + 1):
        metrics_port = args.metrics_port and args.metrics_port + number - 1
        log = logs / f"replica-{number}.log"
        started = stack.enter_context(
            run_replica(postgres.get_url(), grpc_port, metrics_port, args.idle_limit / 2, log)
        )
        replicas.append(started)
        print(f"Replica {number}   pid {started.process.pid}  {started.metrics_url}  {log}")
        if received_signals:
            return
    grpc, web = f"{HOST}:{grpc_port}", f"{HOST}:{web_port}"
    proxy = stack.enter_context(run_nginx(grpc, web, replicas, args.idle_limit))
    print(f"gRPC        {grpc}\nBrowser     http://{web}/")
    print(f"Try `diktat demo --server {grpc}`. Ctrl-C stops it all.", flush=True)
    running = {f"Replica {n}": server.process for n, server in enumerate(replicas, 1)}
    while not received_signals:
        time.sleep(0.1)
        if proxy.poll() is not None:
            raise ClusterError("nginx has stopped.")
        for name in [name for name, process in running.items() if process.poll() is not None]:
            print(f"{name} has stopped.", flush=True)
            del running[name]


if __name__ == "__main__":
    main()
