"""Runs nginx on loopback, with the `nginx.conf` template in this directory."""

import re
import resource
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from deploy.cluster.programs import ClusterError, find_program, stop_process, wait_until_ready
from deploy.cluster.replica import Replica

_MAX_OPEN_FILES: Final = 16_384


def find_nginx() -> Path:
    return find_program("nginx", "nginx-light", [Path("/usr/sbin")])


@contextmanager
def run_nginx(
    grpc: str, web: str, replicas: Sequence[Replica], idle_timeout: int
) -> Iterator[subprocess.Popen[bytes]]:
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    placeholders = {
        "grpc": grpc,
        "web": web,
        "grpc_replicas": " ".join(_format_upstream_server(replica.grpc) for replica in replicas),
        "web_replicas": " ".join(_format_upstream_server(replica.web) for replica in replicas),
        "idle_limit": idle_timeout,
        "open_files": hard_limit if 0 < hard_limit < _MAX_OPEN_FILES else _MAX_OPEN_FILES,
    }
    template = Path(__file__).with_name("nginx.conf").read_text()
    with TemporaryDirectory(prefix="diktat-nginx-") as name:
        directory = Path(name)
        configuration = re.sub(r"\{\{(\w+)}}", lambda match: str(placeholders[match[1]]), template)
        (directory / "nginx.conf").write_text(configuration)
        process = subprocess.Popen(
            [find_nginx(), "-p", directory, "-c", "nginx.conf", "-e", "stderr"],
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            if not wait_until_ready(process, (directory / "nginx.pid").exists):
                raise ClusterError("nginx would not start.")
            yield process
        finally:
            stop_process(process)


def _format_upstream_server(address: str) -> str:
    """Return the `server` directive for `address`.

    `fail_timeout` exceeds a client's retry delay.
    """
    return f"server {address} fail_timeout=3s;"
