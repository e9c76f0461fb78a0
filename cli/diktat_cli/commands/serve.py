"""`diktat serve`. Each flag has a variable: `--tls-cert` is `DIKTAT_TLS_CERT`."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Final

import click

from diktat_cli.config_file import (
    ConfigFile,
    check_required_secrets,
    read_config,
    reject_blank_settings,
    write_config,
)
from diktat_cli.flags import (
    Decorator,
    OptionalValue,
    flag,
    make_choice_type,
    make_int_parser,
    parse_duration,
    switch,
)
from diktat_cli.parsing import CliCommand
from diktat_server import LOG_LEVELS, Config, Limits, serve


def _parse_limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    name = name.strip().lower().replace("-", "_")
    known = [limit.name for limit in fields(Limits)]
    if name not in known:
        nearest = get_close_matches(name[:64], known, 1, 0)[0]
        raise ValueError(f"there is no limit {name[:64]!r}; did you mean {nearest}=N?")
    return name, make_int_parser(1, 1_000_000_000)(value)


def _setting_flag(
    name: str, metavar: str, help: str, repeats_as: str = "", **option_kwargs: Any
) -> Decorator:
    """Declare a flag and its variable. `repeats_as` is the parameter name of a repeatable flag."""
    variable = f"DIKTAT_{name.removeprefix('--').replace('-', '_').upper()}"
    if repeats_as:
        help = f"{help}; may be repeated"
        return flag(
            name, metavar, help, repeats_as, envvar=variable, multiple=True, **option_kwargs
        )
    return flag(name, metavar, help, envvar=variable, **option_kwargs)


def _load_config_file(ctx: click.Context, _: click.Parameter, file: Path | None) -> ConfigFile:
    """Read `file`, if given, and make its settings the other flags' defaults."""
    config_file = ConfigFile() if file is None else read_config(ctx, file)
    ctx.default_map = config_file.defaults
    return config_file


_DEFAULT: Final = Config()
_OR_OFF: Final = OptionalValue("off")


@click.command(
    cls=CliCommand,
    epilog="A flag overrides its variable, which overrides the file. For a flag that may be "
    "repeated, the variable takes a list with commas.",
)
@flag(
    "--config",
    "FILE",
    "read these flags from TOML",
    "config_file",
    envvar="DIKTAT_CONFIG",
    type=Path,
    callback=_load_config_file,
    is_eager=True,
)
@switch("--print-config", "print the settings in force as TOML, without secrets, and exit")
@_setting_flag("--listen", "HOST:PORT", "the gRPC port", default=_DEFAULT.listen)
@_setting_flag(
    "--web", "HOST:PORT", "the browser table, or off", type=_OR_OFF, default=_DEFAULT.web
)
@_setting_flag(
    "--metrics",
    "HOST:PORT",
    "/metrics, /healthz and /readyz, or off",
    type=_OR_OFF,
    default=_DEFAULT.metrics,
)
@_setting_flag(
    "--store", "PATH_OR_URL", "a SQLite file or postgresql://...", default=_DEFAULT.store
)
@_setting_flag("--pack", "FILE", "offer this pack too", "packs")
@_setting_flag(
    "--default-pack", "ID", "for a request that names none", default=_DEFAULT.default_pack
)
@_setting_flag(
    "--workers",
    "N",
    "processes, to use that many cores; more than one needs PostgreSQL",
    type=make_int_parser(1, 64),
    default=_DEFAULT.workers,
)
@_setting_flag(
    "--tls-cert", "FILE", "serve gRPC and the web over TLS, with this PEM certificate chain"
)
@_setting_flag("--tls-key", "FILE", "that certificate's private key")
@_setting_flag("--api-key", "KEY", "create matches only for callers with a key", "api_keys")
@_setting_flag("--admin-token", "TOKEN", "open the admin service to this token")
@_setting_flag(
    "--registration",
    "open|closed",
    "whether anyone may take a name, or only the operator gives them",
    type=make_choice_type(["open", "closed"]),
    default="open",
)
@_setting_flag(
    "--trusted-proxy",
    "ADDRESS",
    "accept x-forwarded-for from this address or network; or loopback",
    "trusted_proxies",
)
@_setting_flag(
    "--trusted-caller",
    "ADDRESS",
    "exempt this address or network from the limits on anonymous callers; or loopback, or none",
    "trusted_callers",
)
@_setting_flag(
    "--public-grpc-port",
    "PORT",
    "the gRPC port that invitations name, if a proxy's differs from --listen",
    type=make_int_parser(1, 65_535),
)
@_setting_flag("--allow-origin", "URL", "let this site's pages call the API", "allowed_origins")
@_setting_flag(
    "--heartbeat", "TIME", "between a stream's heartbeats", type=parse_duration, default="15s"
)
@_setting_flag(
    "--lobby-expiry", "TIME", "abort a match not started by then", type=parse_duration, default="1d"
)
@_setting_flag(
    "--match-expiry", "TIME", "abort a match idle for this long", type=parse_duration, default="7d"
)
@_setting_flag(
    "--keep-finished",
    "TIME",
    "erase a match this long after its end, or forever",
    type=OptionalValue("forever", parse_duration),
    default="90d",
)
@_setting_flag(
    "--unload-after", "TIME", "let an idle match leave memory", type=parse_duration, default="5m"
)
@_setting_flag("--limit", "NAME=N", "change a limit of docs/limits.md", "limits", type=_parse_limit)
@_setting_flag(
    "--log-level", "LEVEL", ", ".join(LOG_LEVELS), type=make_choice_type(LOG_LEVELS), default="info"
)
@_setting_flag(
    "--log-format",
    "FORMAT",
    "json or text  [default: text on a terminal, else json]",
    type=make_choice_type(["json", "text"]),
)
def command(
    config_file: ConfigFile,
    print_config: bool,
    limits: Iterable[tuple[str, int]],
    registration: str,
    log_level: str,
    log_format: str | None,
    **settings: Any,
) -> None:
    ctx = click.get_current_context()
    reject_blank_settings(ctx)
    settings["registration"] = registration == "open"
    config = Config(limits=Limits(**config_file.limits | dict(limits)), **settings)
    if print_config:
        text = write_config(ctx, config.limits, config_file.required_secrets)
        sys.stdout.buffer.write(text.encode())
    else:
        check_required_secrets(ctx, config_file.required_secrets)
        serve(config, log_level, None if log_format is None else log_format == "json")
