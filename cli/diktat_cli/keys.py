"""The user's saved player keys, and the flags that select one."""

import json
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from diktat_cli.connection import ClientOptions
from diktat_cli.flags import flag
from diktat_cli.output import describe_error, print_error
from diktat_cli.state import get_state_path, write_private_file
from diktat_client import PlayerInfo, parse_address
from diktat_engine import DiktatError


@dataclass(frozen=True)
class SavedPlayer:
    server: str
    id: str
    name: str
    kind: str
    added: float
    key: str = field(repr=False)


class SavedKeys:
    """The keys saved for one server. A key received over TLS is never sent without TLS."""

    def __init__(self, options: ClientOptions) -> None:
        scheme = "diktats" if options["tls"] or options["ca"] else "diktat"
        addresses = sorted(parse_address(address) for address in options["server"].split(","))
        self.server = f"{scheme}://{','.join(addresses)}"

    def list_players(self) -> list[SavedPlayer]:
        """Return the saved players, most recently added first."""
        players = []
        for file in (get_state_path() / "players").glob("*.json"):
            with suppress(OSError, TypeError, ValueError):  # Deleted or malformed.
                players.append(SavedPlayer(**json.loads(file.read_bytes())))
        return sorted((p for p in players if p.server == self.server), key=lambda p: -p.added)

    def find_player(self, name: str) -> SavedPlayer | None:
        return next(
            (p for p in self.list_players() if p.id == name or is_same_name(p.name, name)), None
        )

    def save(self, player: PlayerInfo, key: str) -> bool:
        """Save `key` and return True.

        On failure, print the error and return False, so that the caller still prints the key.
        """
        try:
            earlier = self.find_player(player.id)
            added = earlier.added if earlier else time.time()
            saved = SavedPlayer(self.server, player.id, player.name, player.kind, added, key)
            write_private_file(self._get_path(player.id), json.dumps(asdict(saved)))
        except (DiktatError, OSError) as error:
            print_error(f"The key could not be saved, so keep it yourself. {describe_error(error)}")
            return False
        return True

    def delete(self, player_id: str) -> None:
        with suppress(DiktatError, FileNotFoundError, NotADirectoryError):  # No saved key.
            self._get_path(player_id).unlink()

    def _get_path(self, player_id: str) -> Path:
        name = sha256(f"{self.server} {player_id}".encode()).hexdigest()[:24]
        return get_state_path() / "players" / f"{name}.json"


class KeyChoice(NamedTuple):
    """The player key selected by `--key`, `--as` or `DIKTAT_PLAYER_KEY`, in that priority."""

    key: str
    saved_name: str
    is_explicit: bool
    """Whether `--key` or `--as` was given on the command line."""

    def find_key(self, options: ClientOptions, *kinds: str) -> str | None:
        """Return the selected key, else the newest saved key of the first of `kinds` with one."""
        if self.key:
            return self.key
        keys = SavedKeys(options)
        if not self.saved_name:
            return next(
                (p.key for kind in kinds for p in keys.list_players() if p.kind == kind), None
            )
        if (saved := keys.find_player(self.saved_name)) is None:
            known = ", ".join(p.name for p in keys.list_players()) or "none"
            raise DiktatError(
                f"No key of {self.saved_name[:64]!r} is saved for {keys.server} (saved: {known}). "
                "Give it with --key."
            )
        return saved.key

    def require_key(self, options: ClientOptions, *kinds: str) -> str:
        """Return the result of `find_key`, or raise `DiktatError` if there is none."""
        if (key := self.find_key(options, *kinds)) is None:
            noun, bot_flag = ("bot", " --bot") if kinds == ("bot",) else ("player", "")
            raise DiktatError(
                f"No {noun}'s key is saved for {SavedKeys(options).server}. Give --key or --as, or "
                f"take a name with `diktat player add NAME{bot_flag}`."
            )
        return key


def key_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--key` and `--as` to `command`, and pass them as `key_choice`."""

    @flag("--key", "KEY", "a player's key", envvar="DIKTAT_PLAYER_KEY")
    @flag("--as", "NAME", "use this player's saved key", "saved_name")
    @wraps(command)
    def call_with_key_choice(key: str | None, saved_name: str | None, **flags: Any) -> Any:
        source = click.get_current_context().get_parameter_source("key")
        has_key_flag = source is ParameterSource.COMMANDLINE
        if has_key_flag and not (key or "").strip():  # Typically an unset shell variable.
            raise click.UsageError("--key must not be empty.")
        key = "" if saved_name and not has_key_flag else key or ""
        key_choice = KeyChoice(key, saved_name or "", has_key_flag or bool(saved_name))
        return command(key_choice=key_choice, **flags)

    return call_with_key_choice


def is_same_name(first: str, second: str) -> bool:
    def normalize_name(name: str) -> str:
        return "".join(unicodedata.normalize("NFKC", name).casefold().split())

    return normalize_name(first) == normalize_name(second)
