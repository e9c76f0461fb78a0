"""Reads (`--config`) and writes (`--print-config`) the flags of `diktat serve` as TOML.

A key is a flag's name, and has the type of the flag's field in `Config`. It is a path if the flag's
metavar is in `_PATH_METAVARS`, and a secret if `Config` omits the field from its `repr`.
"""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Final, get_args, get_type_hints
from urllib.parse import unquote

import click
import tomli_w
from click.core import ParameterSource

from diktat_cli.flags import OptionalValue, format_duration
from diktat_engine import DiktatError
from diktat_engine.packs import built_in_packs
from diktat_server import Config, Limits, StartupError

MAX_BYTES: Final = 2**20

_LIMITS: Final = "limits"
_REQUIRED_SECRETS: Final = "required-secrets"
_SECRET_KEYS: Final = ("store", "api-key", "admin-token")
# In a file that 0.2.0 printed, this comment is the only record of omitted API keys.
_OMITTED_API_KEY_COMMENT: Final = "# api-key holds a secret, which is left out."

# A blank value usually comes from an unset template variable. It selects the default, except for
# these settings, whose default opens the server or loses data. Each maps to its default's effect.
_NEVER_BLANK: Final = {
    "config": "use no configuration file",
    "store": "use the SQLite file diktat.db",
    "tls-cert": "serve without TLS",
    "api-key": "let anyone create matches",
    "registration": "let anyone register",
    "lobby-expiry": "abort lobbies after the default time",
    "match-expiry": "abort idle matches after the default time",
    "keep-finished": "erase finished matches after the default time",
}
_PATH_METAVARS: Final = ("FILE", "DIR", "PATH_OR_URL")
_SECRET_FIELDS: Final = {
    config_field.name for config_field in fields(Config) if not config_field.repr
}
_SECRET_PARAMETER: Final = re.compile("password|secret|_key", re.IGNORECASE)
_TYPE_NAMES: Final = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "an array",
    dict: "a table",
}


@dataclass(frozen=True)
class ConfigFile:
    defaults: dict[str, Any] = field(default_factory=dict)
    """The flags' values, as click's `default_map`."""
    limits: dict[str, int] = field(default_factory=dict)
    required_secrets: Collection[str] = ()
    """The keys of the settings that must hold a secret for the server to start."""


def read_config(ctx: click.Context, file: Path) -> ConfigFile:
    """Read `file` and validate every value. Raise `DiktatError` for the first invalid one."""
    flags, directory = _get_setting_flags(ctx), file.absolute().parent
    try:
        if _is_blank(text := _read_text(file)):
            raise ValueError("The file must not be empty. Omit --config to use the defaults.")
        table = _normalize_keys(_parse_toml(text), [*flags, _LIMITS, _REQUIRED_SECRETS], "setting")
        limits = _parse_limits(table.pop(_LIMITS, {}))
        required_secrets = _parse_required_secrets(table.pop(_REQUIRED_SECRETS, []))
        if _OMITTED_API_KEY_COMMENT in text:
            required_secrets.add("api-key")
        defaults = {}
        for key, value in table.items():
            if key in _NEVER_BLANK and _is_blank(value):
                raise ValueError(_describe_blank(key, key))
            if not _is_blank(value):
                defaults[flags[key].name] = _to_flag_value(ctx, flags[key], value, directory)
        return ConfigFile(defaults, limits, required_secrets)
    except (ValueError, StartupError) as error:
        raise DiktatError(f"{file}: {error}") from None


def write_config(ctx: click.Context, limits: Limits, required_secrets: Collection[str]) -> str:
    """Return the command's settings as TOML, with each secret omitted and marked as required."""
    settings, comments, omitted = {}, [], []
    for key, flag in _get_setting_flags(ctx).items():
        public_values = [_redact_value(flag, value) for value in _get_toml_values(ctx, flag)]
        if shown := [value for value in public_values if value is not None]:
            settings[key] = shown if flag.multiple else shown[0]
        if key in required_secrets or _holds_secret(ctx, flag):
            omitted.append(key)
            comments.append(f"# The secret in {key} is omitted. Set {flag.envvar}.\n")
    if omitted:
        settings = {_REQUIRED_SECRETS: omitted, **settings}
    return "".join(comments) + tomli_w.dumps({**settings, _LIMITS: asdict(limits)})


def check_required_secrets(ctx: click.Context, required_secrets: Collection[str]) -> None:
    """Raise `DiktatError` unless each setting in `required_secrets` holds a secret."""
    for key, flag in _get_setting_flags(ctx).items():
        if key in required_secrets and not _holds_secret(ctx, flag):
            raise DiktatError(
                f"The configuration file omits the secret in {key}, which must be given again. "
                f"Set {flag.envvar}. To run without it, delete the file's comment about {key} "
                f"and remove {key} from {_REQUIRED_SECRETS}."
            )


def reject_blank_settings(ctx: click.Context) -> None:
    """Raise `DiktatError` for a blank flag or variable of a setting in `_NEVER_BLANK`."""
    for flag in ctx.command.params:
        if (key := flag.opts[0].removeprefix("--")) not in _NEVER_BLANK:
            continue
        if ctx.get_parameter_source(flag.name) is ParameterSource.COMMANDLINE:
            if _is_blank(ctx.params[flag.name]):
                raise DiktatError(_describe_blank(flag.opts[0], key))
        elif (text := os.environ.get(str(flag.envvar))) is not None and _is_blank(text.split(",")):
            raise DiktatError(_describe_blank(str(flag.envvar), key))


def _is_blank(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, str) and not item.strip() for item in value)
    return isinstance(value, str) and not value.strip()


def _describe_blank(source: str, key: str) -> str:
    return f"{source} must not be blank. Give it a value, or omit it to {_NEVER_BLANK[key]}."


def _parse_required_secrets(keys: Any) -> set[str]:
    _check_type(_REQUIRED_SECRETS, keys, list)
    if any(key not in _SECRET_KEYS for key in keys):
        raise ValueError(f"{_REQUIRED_SECRETS} must list only {', '.join(_SECRET_KEYS)}.")
    return set(keys)


def _get_toml_values(ctx: click.Context, flag: click.Parameter) -> list[Any]:
    value = ctx.params[flag.name]
    return [_to_toml_value(flag, item) for item in (value if flag.multiple else [value])]


def _holds_secret(ctx: click.Context, flag: click.Parameter) -> bool:
    return any(_redact_value(flag, value) != value for value in _get_toml_values(ctx, flag))


def _get_setting_flags(ctx: click.Context) -> dict[str, click.Parameter]:
    not_settings = ("config_file", "print_config", _LIMITS)
    return {
        p.opts[0].removeprefix("--"): p for p in ctx.command.params if p.name not in not_settings
    }


def _read_text(file: Path) -> str:
    with file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"The file must be at most {MAX_BYTES:,} bytes.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("The file must be encoded in UTF-8.") from None


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("The file's values are nested too deeply.") from None
    except ValueError as error:
        raise ValueError(f"The file is not valid TOML: {error}.") from None


def _normalize_keys(table: Mapping[str, Any], known: Collection[str], noun: str) -> dict[str, Any]:
    """Return `table` with its keys spelled as in `known`, ignoring case and `-` versus `_`."""
    spellings = {name.replace("_", "-"): name for name in known}
    normalized = {}
    for key, value in table.items():
        name = spellings.get(key.lower().replace("_", "-"))
        if name is None:
            raise ValueError(f"There is no {noun} {key[:64]!r}. {_suggest_key(key, known)}")
        if name in normalized:
            raise ValueError(f"{name} is given twice.")
        normalized[name] = value
    return normalized


def _suggest_key(key: str, known: Collection[str]) -> str:
    name = key[:64].lower().replace("-", "_")
    if name in asdict(Limits()):
        return f"It belongs under [{_LIMITS}]."
    if _LIMITS not in known and name.replace("_", "-") in _get_setting_flags(
        click.get_current_context()
    ):
        return f"It belongs above [{_LIMITS}]."
    return f"Did you mean {get_close_matches(name, known, 1, 0)[0]!r}?"


def _parse_limits(table: Any) -> dict[str, int]:
    _check_type(_LIMITS, table, dict)
    limits = _normalize_keys(table, asdict(Limits()), "limit")
    for name, value in limits.items():
        _check_type(f"{_LIMITS}.{name}", value, int)
    Limits(**limits)
    return limits


def _to_flag_value(
    ctx: click.Context, flag: click.Parameter, value: Any, directory: Path
) -> str | list[str]:
    """Validate the TOML `value`, and return it as the command-line text for `flag`."""
    key, arguments = flag.opts[0].removeprefix("--"), []
    for item in value if flag.multiple and isinstance(value, list) else [value]:
        _check_type(key, item, *_get_accepted_types(flag))
        if "\0" in (argument := str(item)):
            raise ValueError(f"{key} must not contain a null character.")
        arguments.append(_resolve_path(flag, argument, directory))
    flag_value = arguments if flag.multiple else arguments[0]
    try:
        flag.type_cast_value(ctx, flag_value)
    except click.BadParameter as error:
        raise ValueError(f"{key}: {error.message.removesuffix('.')}.") from None
    return flag_value


def _get_accepted_types(flag: click.Parameter) -> Iterator[type]:
    hint = get_type_hints(Config).get(flag.name, str)
    kinds = get_args(hint) or (hint,)
    if isinstance(flag.type, click.Choice):
        yield str
    elif float in kinds:
        yield from (str, float, int)
    else:
        yield next((kind for kind in (bool, int) if kind in kinds), str)
        if isinstance(flag.type, OptionalValue) and str not in kinds:
            yield str


def _check_type(key: str, value: object, *types: type) -> None:
    """Raise `ValueError` unless `value` has one of `types`.

    The message omits `value`, which may be a secret.
    """
    if type(value) not in types:
        actual = _TYPE_NAMES.get(type(value), "a date or time")
        raise ValueError(f"{key} must be {_TYPE_NAMES[types[0]]}, got {actual}.")


def _resolve_path(flag: click.Parameter, value: str, directory: Path) -> str:
    is_pack_id = flag.name == "packs" and value in built_in_packs()
    is_path = flag.metavar in _PATH_METAVARS and "://" not in value and not is_pack_id
    return str(directory / value) if is_path else value


def _to_toml_value(flag: click.Parameter, value: Any) -> Any:
    if value is None:
        return flag.type.word if isinstance(flag.type, OptionalValue) else None
    if flag.metavar == "TIME":
        return format_duration(value)
    return _resolve_path(flag, value, Path.cwd()) if isinstance(value, str) else value


def _redact_value(flag: click.Parameter, value: Any) -> Any:
    """Return `value` without its secrets, or `None` if no part of it may be printed."""
    if flag.name == "store":
        return _strip_passwords(value) if "://" in value or "password" not in value else None
    return None if flag.name in _SECRET_FIELDS else value


def _strip_passwords(store: str) -> str | None:
    """Return `store` without passwords, or `None` if the URL is too malformed to locate them."""
    scheme, separator, rest = store.partition("://")
    if not separator:
        return store
    if re.search("[@/?].*@", rest, re.DOTALL):
        return None
    location, _, query = re.sub("^([^:@]*):[^@]*@", r"\1@", rest).partition("?")
    names = {part: unquote(part.partition("=")[0]) for part in query.split("&") if part}
    public_query = "&".join(
        part for part, name in names.items() if not _SECRET_PARAMETER.search(name)
    )
    return f"{scheme}://{location}{'?' if public_query else ''}{public_query}"
