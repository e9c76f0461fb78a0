"""The set-up, which together with the actions determines a match."""

from collections.abc import Mapping, Sequence
from typing import Final

from diktat_engine.model.dice import Chance, shuffle
from diktat_engine.model.errors import SetupError
from diktat_engine.model.options import Rules, apply_options
from diktat_engine.model.pack import Pack
from diktat_engine.model.values import Value

MIN_PLAYERS: Final = 2
"""The minimum number of seats in a match."""
MAX_PLAYERS: Final = 5
"""The maximum number of seats in a match."""

REVISION: Final = 2
"""The latest revision of the rules.

Increment it when an action's behaviour changes, and keep the old behaviour for set-ups of older
revisions, so that stored matches and records replay unchanged.
"""


class Setup(Value):
    """The initial conditions of a match: pack, seats, deck, rule options and rules revision."""

    __match_args__: Final = ("pack", "seats", "deck", "rules", "revision")

    def __init__(
        self,
        pack: Pack,
        seats: Sequence[str],
        deck: Sequence[int] = (),
        rules: Rules | None = None,
        revision: int = REVISION,
    ) -> None:
        """Validate the arguments, or raise `SetupError`.

        Cards missing from `deck` follow in number order, and `rules` defaults to the pack's.
        """
        check_revision(revision)
        self.pack: Final = pack
        """The content pack."""
        self.seats: Final = checked_seats(pack, seats)
        """The faction ids, clockwise."""
        self.deck: Final = complete_deck(pack, deck)
        """All card numbers, top first."""
        self.rules: Final = pack.rules if rules is None else rules_for(pack, rules._asdict())
        """The rule options."""
        self.revision: Final = revision
        """The revision of the rules."""
        self.seat_index: Final = {seat: index for index, seat in enumerate(self.seats)}
        """The index of each seat in `seats`."""
        _check_deck_size(pack, self.rules)


def rules_for(pack: Pack, options: Mapping[str, object]) -> Rules:
    """Return the pack's rules with `options` applied.

    Raise `SetupError` if an option is invalid or the deck is too small.
    """
    rules = apply_options(pack.rules, options)
    _check_deck_size(pack, rules)
    return rules


def shuffled_deck(pack: Pack, rng: Chance) -> list[int]:
    """Return the pack's card numbers, shuffled with `rng`."""
    deck = list(pack.card_by_number)
    shuffle(deck, rng)
    return deck


def complete_deck(pack: Pack, top_cards: Sequence[int]) -> tuple[int, ...]:
    """Return `top_cards`, followed by the pack's other cards in number order."""
    listed = set(top_cards)
    if len(top_cards) == len(listed) == len(pack.cards) and pack.card_by_number.keys() >= listed:
        return tuple(top_cards)
    for index, card in enumerate(top_cards):
        if card not in pack.card_by_number:
            raise SetupError(f"The pack {pack.id} has no card {card}.")
        if card in top_cards[:index]:
            raise SetupError(f"Card {card} is in the deck twice.")
    return (*top_cards, *[card for card in pack.card_by_number if card not in listed])


def check_revision(revision: int) -> None:
    if not 1 <= revision <= REVISION:
        raise SetupError(f"revision must be from 1 to {REVISION} in this release, got {revision}.")


def check_player_count(pack: Pack, players: int) -> None:
    """Raise `SetupError` unless `pack` supports `players` seats."""
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise SetupError(
            f"A match must have {MIN_PLAYERS} to {MAX_PLAYERS} players, got {players}."
        )
    if players > len(pack.factions):
        raise SetupError(
            f"The pack {pack.id} has {len(pack.factions)} factions, too few for {players} players."
        )


def check_faction(pack: Pack, faction: str) -> None:
    if faction not in pack.faction_by_id:
        known = ", ".join(pack.faction_by_id)
        raise SetupError(f"The pack {pack.id} has no faction {faction[:64]!r}. It has {known}.")


def checked_seats(pack: Pack, seats: Sequence[str]) -> tuple[str, ...]:
    """Return `seats` as a tuple.

    Raise `SetupError` for an unknown or repeated faction, or an unsupported seat count.
    """
    for seat in seats:
        check_faction(pack, seat)
        if seats.count(seat) > 1:
            raise SetupError(f"The faction {seat} is seated twice.")
    check_player_count(pack, len(seats))
    return tuple(seats)


def _check_deck_size(pack: Pack, rules: Rules) -> None:
    needed = rules.cycles * (rules.face_up_cards + 1)
    if len(pack.cards) < needed:
        raise SetupError(
            f"{rules.cycles} cycles of {rules.face_up_cards + 1} cards need a deck of {needed}, "
            f"and the pack {pack.id} has {len(pack.cards)}. Lower cycles or face_up_cards."
        )
