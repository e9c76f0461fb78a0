"""The `serving` log entry, from which scripts read the addresses of the server's ports."""

from diktat_server.config import Config
from diktat_server.telemetry.logs import Log
from diktat_server.telemetry.metrics import VERSION


def log_serving(
    log: Log,
    config: Config,
    grpc_address: str,
    web_address: str | None,
    metrics_address: str | None,
) -> None:
    log.info(
        "serving",
        version=VERSION,
        grpc=grpc_address,
        web=web_address and f"{'https' if config.tls_cert else 'http'}://{web_address}/",
        metrics=metrics_address and f"http://{metrics_address}/metrics",
    )
