"""Parses a PostgreSQL URL. No error message quotes it, because it may contain a password."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Final

import psycopg
from psycopg.conninfo import conninfo_to_dict

from diktat_server.errors import StartupError

_NOTIFY_PATTERN: Final = re.compile(r"(?<=[?&])notify=([^&@]*)(?:&|$)")

_MALFORMED_URL_MESSAGE: Final = (
    "The PostgreSQL URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
    "with %40, %2F and %25 for any @, / and % in its parts, and after a ? only libpq's "
    "parameters and notify=off."
)

# For each: libpq's name, its variable, and the value when neither is set.
_DEFAULTS: Final = (
    ("application_name", "PGAPPNAME", "diktat"),
    ("connect_timeout", "PGCONNECT_TIMEOUT", "3"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", "read-write"),
)


@dataclass(frozen=True)
class PostgresUrl:
    parameters: dict[str, Any] = field(repr=False)
    """The connection parameters for libpq."""
    notify: bool


def parse_url(url: str) -> PostgresUrl:
    """Parse `url` and apply the default parameters. Raises `StartupError` if it is malformed."""
    notify = _NOTIFY_PATTERN.search(url)
    if notify is not None:
        if notify[1] not in ("on", "off"):
            raise StartupError("In a PostgreSQL URL, notify must be on or off.")
        url = _NOTIFY_PATTERN.sub("", url).rstrip("?&")
    # libpq would take the rest of such a password for a host or a port, and print it.
    if re.search(r"[@/].*@", url.partition("://")[2]):
        raise StartupError(_MALFORMED_URL_MESSAGE)
    try:
        url_parameters = conninfo_to_dict(url)
    except psycopg.Error, UnicodeError:
        raise StartupError(_MALFORMED_URL_MESSAGE) from None
    if not re.fullmatch(r"[0-9,]*", str(url_parameters.get("port", ""))):
        raise StartupError(_MALFORMED_URL_MESSAGE)
    defaults = {name: value for name, variable, value in _DEFAULTS if variable not in os.environ}
    parameters = {**defaults, **url_parameters, "client_encoding": "UTF8"}
    return PostgresUrl(parameters, notify is None or notify[1] == "on")
