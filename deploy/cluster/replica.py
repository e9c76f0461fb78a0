"""Runs `diktat serve` on free ports, behind a proxy on the same machine."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from deploy.cluster.programs import HOST, ClusterError, stop_process, wait_until_ready


class Replica(NamedTuple):
    process: subprocess.Popen[bytes]
    grpc: str
    web: str
    metrics_url: str


@contextmanager
def run_replica(
    url: str, proxy_port: int, metrics_port: int, heartbeat: float, log: Path
) -> Iterator[Replica]:
    """Run a replica until the context exits.

    It inherits `DIKTAT_*` variables, which set any flag.
    """
    ports = ["--listen", f"{HOST}:0", "--web", f"{HOST}:0", "--metrics", f"{HOST}:{metrics_port}"]
    flags = ["--trusted-proxy", HOST, "--public-grpc-port", str(proxy_port)]
    flags += ["--log-format", "json", "--log-level", "info"]
    defaults = {"DIKTAT_HEARTBEAT": str(heartbeat), "DIKTAT_TRUSTED_CALLER": "loopback"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "diktat_cli", "serve", *ports, *flags],
            # On a command line, other users could read the URL's password.
            env={**defaults, **os.environ, "DIKTAT_STORE": url},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        if not wait_until_ready(process, lambda: _read_serving_entry(log)):
            raise ClusterError(f"A replica would not start:\n{log.read_text()[-2000:]}")
        entry = _read_serving_entry(log)
        yield Replica(process, entry["grpc"], urlsplit(entry["web"]).netloc, entry["metrics"])
    finally:
        stop_process(process)


def _read_serving_entry(log: Path) -> dict[str, str]:
    for line in log.read_text(errors="replace").splitlines():
        with suppress(ValueError):
            fields: dict[str, str] = json.loads(line)
            if fields["event"] == "serving":
                return fields
    return {}
