"""The server's configuration. Each field corresponds to a flag of `diktat serve`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from diktat_server.limits import Limits

DAY: Final = 86_400


@dataclass(frozen=True, kw_only=True)
class Config:
    """Server settings.

    Addresses are `HOST:PORT`, where port 0 selects a free port. Durations are in seconds.
    """

    listen: str = "127.0.0.1:50051"
    """The address of the gRPC port."""
    web: str | None = "127.0.0.1:8451"
    """The address of the browser table and the Connect services, or `None` to disable them."""
    metrics: str | None = "127.0.0.1:9451"
    """The address of `/metrics`, `/healthz` and `/readyz`, or `None` to disable them."""
    store: str = field(default="diktat.db", repr=False)
    """The path of a SQLite file, or a PostgreSQL URL."""
    packs: Sequence[str] = ()
    """Paths of additional packs. Each replaces a built-in pack with the same id."""
    default_pack: str = "velvet"
    """The id of the pack for requests that name none."""
    workers: int = 1
    """The number of worker processes. More than one requires PostgreSQL and Linux."""

    tls_cert: str | None = None
    """The path of the PEM certificate chain for the gRPC and web ports."""
    tls_key: str | None = None
    """The path of the unencrypted PEM key for `tls_cert`."""
    api_keys: Sequence[str] = field(default=(), repr=False)
    """If not empty, creating a match or joining a queue requires one of these keys."""
    admin_token: str | None = field(default=None, repr=False)
    """The token for the admin service, or `None` to disable it."""
    registration: bool = True
    """Whether anyone may register a player, or only the operator."""
    trusted_proxies: Sequence[str] = ()
    """Addresses and networks whose `x-forwarded-for` header is trusted."""
    trusted_callers: Sequence[str] = ()
    """Addresses and networks that are exempt from the limits on anonymous callers."""
    public_grpc_port: int | None = None
    """The gRPC port to advertise behind a proxy, or `None` for that of `listen`."""
    allowed_origins: Sequence[str] = ()
    """Other origins whose pages may call the web port."""

    heartbeat: float = 15
    """The interval between a stream's heartbeats."""
    lobby_expiry: float = DAY
    """How long after its creation a match that has not started is aborted."""
    match_expiry: float = 7 * DAY
    """How long a choice may be pending, in a match with no clock, before the match is aborted."""
    keep_finished: float | None = 90 * DAY
    """How long ended matches stay in the store, or `None` to keep them forever."""
    unload_after: float = 300
    """How long an unused match stays in memory."""
    limits: Limits = field(default_factory=Limits)
    """The limits on sizes, counts and rates."""
