"""The Diktat match server. Only the names exported here are public."""

from diktat_server.app.local import LocalServer
from diktat_server.app.process import serve
from diktat_server.app.store_tools import StoredMatch, export_matches, rebuild_ratings
from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.limits import Limits
from diktat_server.store import back_up_store, is_postgres, transfer_store
from diktat_server.telemetry.logs import LOG_LEVELS

__all__ = [
    "LOG_LEVELS",
    "Config",
    "Limits",
    "LocalServer",
    "StartupError",
    "StoredMatch",
    "back_up_store",
    "export_matches",
    "is_postgres",
    "rebuild_ratings",
    "serve",
    "transfer_store",
]
