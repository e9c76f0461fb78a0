"""Parses the entrants given on the command line."""

import shlex
import shutil
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from wcwidth import wcswidth

from diktat_bots import BUILT_IN_BOTS, Bot, SearchBot, make_bot
from diktat_cli.output import escape_control_characters
from diktat_engine import DiktatError

MAX_ENTRANTS: Final = 100

_MAX_NAME_CHARACTERS: Final = 40
_BUDGET_PARSERS: Final = {"playouts": int, "seconds": float}


class BuiltInBot(NamedTuple):
    name: str
    budget: dict[str, Any]

    def create_bot(self, seed: int) -> Bot:
        return SearchBot(seed, **self.budget) if self.budget else make_bot(self.name, seed)


class PythonBot(NamedTuple):
    source: str
    """A module's name, or the path of a `.py` file."""
    attribute: str


class ProgramBot(NamedTuple):
    argv: tuple[str, ...]


class Entrant(NamedTuple):
    name: str
    bot: BuiltInBot | PythonBot | ProgramBot


def parse_entrants(texts: Sequence[str]) -> tuple[Entrant, ...]:
    """Parse `texts` as entrants, adding a suffix such as `#2` to duplicate names."""
    if len(texts) > MAX_ENTRANTS:
        raise DiktatError(f"There must be at most {MAX_ENTRANTS} entrants, got {len(texts)}.")
    entrants: dict[str, Entrant] = {}
    for text in map(str.strip, texts):
        base, bot_spec = _split_name(text)
        name, suffix = base, 1
        while name in entrants:
            suffix += 1
            name = f"{base}#{suffix}"
        entrants[name] = Entrant(name, _parse_bot(bot_spec))
    return tuple(entrants.values())


def _split_name(text: str) -> tuple[str, str]:
    """Split `NAME=BOT` into its parts. An `=` after a colon or a slash belongs to the bot."""
    name, equals, bot_spec = map(str.strip, text.partition("="))
    if not equals or ":" in name or "/" in name:
        return text, text
    if (
        len(name) > _MAX_NAME_CHARACTERS
        or escape_control_characters(name) != name
        or wcswidth(name) < 1
    ):
        limit = f"1 to {_MAX_NAME_CHARACTERS} visible characters"
        raise DiktatError(f"An entrant's name must have {limit}, got {name[:64]!r}.")
    return name, bot_spec


def _parse_bot(text: str) -> BuiltInBot | PythonBot | ProgramBot:
    head, colon, rest = text.partition(":")
    if head == "exec":
        return _parse_command(rest)
    if head.lower() in BUILT_IN_BOTS and (not colon or "=" in rest):
        return _parse_built_in(head.lower(), rest)
    source, _, attribute = text.rpartition(":")
    if source and all(part.isidentifier() for part in attribute.split(".")):
        return PythonBot(source, attribute)
    raise DiktatError(
        f"There is no bot {text[:64]!r}. An entrant is one of {', '.join(BUILT_IN_BOTS)}; "
        "or MODULE:FUNCTION; or FILE.py:FUNCTION; or 'exec:COMMAND'."
    )


def _parse_built_in(name: str, options: str) -> BuiltInBot:
    if options and name != "search":
        raise DiktatError(f"The bot {name} has no options, got {options[:64]!r}.")
    budget = {}
    for option in options.split(",") if options else ():
        key, _, value = option.strip().partition("=")
        try:
            budget[key] = _BUDGET_PARSERS[key](value)
        except KeyError, ValueError:
            message = f"An option of search must be playouts=N or seconds=S, got {option[:64]!r}."
            raise DiktatError(message) from None
    bot = BuiltInBot(name, budget)
    bot.create_bot(0)  # Validates the budget.
    return bot


def _parse_command(line: str) -> ProgramBot:
    try:
        argv = shlex.split(line)
    except ValueError as error:
        raise DiktatError(f"The command {line[:64]!r} cannot be parsed: {error}.") from None
    if not argv:
        raise DiktatError("exec: requires a command, as in 'exec:node bot.js'.")
    if shutil.which(argv[0]) is None:
        raise DiktatError(f"The program {argv[0][:200]!r} is not found or not executable.")
    return ProgramBot(tuple(argv))
