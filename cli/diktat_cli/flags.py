"""Flag decorators, value parsers, and the flags that several subcommands share."""

import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Final

import click

from diktat_cli.parsing import CliOption
from diktat_cli.workers import get_cpu_count
from diktat_engine import MAX_PLAYERS, MIN_PLAYERS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_SECONDS_PER_UNIT: Final = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_MAX_DURATION_SECONDS: Final = 3_650 * 86_400


def flag(name: str, metavar: str, help: str, *dest: str, **option_kwargs: Any) -> Decorator:
    """Declare a flag. `dest` overrides its parameter name; `option_kwargs` go to `click.option`."""
    help_options = {"show_envvar": True, "show_default": bool(option_kwargs.get("default"))}
    return click.option(
        name, *dest, cls=CliOption, metavar=metavar, help=help, **help_options | option_kwargs
    )


def switch(name: str, help: str, *dest: str, **option_kwargs: Any) -> Decorator:
    """Declare a boolean flag."""
    return flag(name, "", help, *dest, is_flag=True, **option_kwargs)


def make_int_parser(minimum: int, maximum: int) -> Callable[[str], int]:
    return _make_range_parser(
        int, minimum, maximum, f"a whole number from {minimum:,} to {maximum:,}"
    )


def make_seconds_parser(minimum: float, maximum: float) -> Callable[[str], float]:
    return _make_range_parser(float, minimum, maximum, f"from {minimum:,} to {maximum:,} seconds")


def _make_range_parser[Number: (int, float)](
    number_type: Callable[[str], Number], minimum: Number, maximum: Number, expected: str
) -> Callable[[str], Number]:
    """Return a parser of numbers from `minimum` to `maximum`. Click's ranges would accept `nan`."""

    def parse(text: str) -> Number:
        with suppress(ValueError):
            if minimum <= (value := number_type(text)) <= maximum:
                return value
        raise ValueError(f"expected {expected}, not {text[:64]!r}")

    return parse


def parse_duration(text: str) -> float:
    """Parse a duration such as `30s`, `5m`, `2h` or `7d`, and return it in seconds."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)?) *([smhd]?)", text.strip().lower())
    duration = float(parts[1]) * _SECONDS_PER_UNIT[parts[2] or "s"] if parts else 0
    if not 0.05 <= duration <= _MAX_DURATION_SECONDS:
        raise ValueError(
            f"expected a time from 0.05s to 3650d, such as 30s, 5m, 2h or 7d, not {text[:64]!r}"
        )
    return duration


def format_duration(duration: float) -> str:
    """Format `duration`, in seconds, as text that `parse_duration` accepts."""
    unit = next((unit for unit, size in _SECONDS_PER_UNIT.items() if duration % size == 0), None)
    return f"{duration}s" if unit is None else f"{duration // _SECONDS_PER_UNIT[unit]:.0f}{unit}"


class OptionalValue(click.types.FuncParamType[str, object]):
    """A parameter type that converts the keyword `word`, such as `off`, to `None`."""

    def __init__(self, word: str, parse: Callable[[str], object] = str) -> None:
        super().__init__(lambda text: None if text.strip().lower() == word else parse(text))
        self.word = word


def make_choice_type(choices: Iterable[str]) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


def parse_bot_names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")] if text else []


def _parse_rule(text: str) -> tuple[str, object]:
    """Parse text such as `cycles=2` or `trading=false`. The engine validates the name and value."""
    name, _, value = "".join(text.lower().split()).partition("=")
    if value.isascii() and value.isdigit():
        return name, int(value[:30])
    return name, {"true": True, "false": False}.get(value)


PLAYERS: Final = make_int_parser(MIN_PLAYERS, MAX_PLAYERS)
GAMES: Final = make_int_parser(1, 1_000_000_000)
SECONDS: Final = make_seconds_parser(0.001, 86_400)
_SEEDS: Final = make_int_parser(-(2**64), 2**64)
_JOBS: Final = make_int_parser(1, 1024)

json_flag: Final = switch("--json", "print the result as JSON", "as_json")
admin_token_flag: Final = flag(
    "--admin-token", "TOKEN", "the server's admin token", envvar="DIKTAT_ADMIN_TOKEN", default=""
)
max_wait_flag: Final = flag(
    "--max-wait",
    "SECONDS",
    "before house bots fill the table, and never under a league's own  [default: the ladder's]",
    type=make_seconds_parser(0, 600),
)
pack_flag: Final = flag("--pack", "FILE", "a pack's file or id", default="velvet")
rule_flag: Final = flag(
    "--rule", "OPTION=VALUE", "change a rule option", "rules", type=_parse_rule, multiple=True
)


def series_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--seed`, `--jobs` and `--json` to `command`."""
    generate_seed = partial(secrets.randbelow, 2**32)
    seed = flag(
        "--seed", "N", "decides all games", type=_SEEDS, default=generate_seed, show_default="any"
    )
    jobs = flag("--jobs", "N", "processes to use", type=_JOBS, default=get_cpu_count())
    return seed(jobs(json_flag(command)))
