"""The complete state of a match, hidden information included. It contains no rules.

Only `GameState` and `Player` are mutable. Their attributes hold immutable values, so a clone is a
shallow copy.
"""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from diktat_engine.events import Event, Notice
from diktat_engine.model.actions import Choose
from diktat_engine.model.choices import Question, Target
from diktat_engine.model.errors import Reason, make_refusal
from diktat_engine.model.pack import Faction
from diktat_engine.model.pieces import NO_PIECES, OwnedCard, Pieces, Slot
from diktat_engine.model.setup import Setup
from diktat_engine.model.values import Value, make_named_tuple
from diktat_engine.model.view import (
    AgentMark,
    Dealing,
    EffectId,
    Look,
    Manoeuvre,
    OpenOffer,
    PendingEffect,
    Phase,
    RunKind,
    StackView,
    Supply,
)
from diktat_engine.state.effect_summary import PlayerSummary
from diktat_engine.state.view_cache import CachedPlayerView

NO_BID: Final = -1

_CACHE_FIELDS: Final = ("effect_summary", "public_view", "own_view")


@mypyc_attr(acyclic=True, free_list_len=1)
class Stack(Value):
    """A team on the board."""

    __match_args__: Final = ("sector", "number", "owner", "team", "looks", "marks")

    def __init__(
        self,
        sector: str,
        number: int,
        owner: str,
        team: str,
        looks: tuple[Look, ...] = (),
        marks: tuple[AgentMark, ...] = (),
        target: Target | None = None,
    ) -> None:
        self.sector: Final = sector
        self.number: Final = number
        self.owner: Final = owner
        self.team: Final = team
        self.looks: Final = looks
        self.marks: Final = marks
        self.target: Final[Target] = target or make_named_tuple(Target, (sector, number, len(team)))
        # Cached views: for those who see the whole team, and for those who have not looked.
        self.full_view: StackView | None = None
        self.public_view: StackView | None = None


@mypyc_attr(acyclic=True)
class Player:
    """One player's board and screen."""

    def __init__(self, faction: Faction) -> None:
        self.faction = faction
        self.seat = faction.id
        self.screen = NO_PIECES
        # The public estimate of `screen`. Only public changes update it.
        self.tally = NO_PIECES
        self.past_discards = 0
        self.vp = 0
        self.pawns = 0
        self.cards: tuple[OwnedCard, ...] = ()
        self.slots: tuple[Slot, ...] = ()
        self.faction_used = False
        self.manoeuvres: tuple[Manoeuvre, ...] = ()
        # In the sector being resolved:
        self.emissaries = 0
        self.bid = NO_BID
        # Caches of the above. Read `effect_summary` through `get_effect_summary`.
        self.effect_summary: PlayerSummary | None = None
        self.public_view: CachedPlayerView | None = None
        self.own_view: CachedPlayerView | None = None

    def clone(self) -> Player:
        copy = Player(self.faction)
        copy.screen = self.screen
        copy.tally = self.tally
        copy.past_discards = self.past_discards
        copy.vp = self.vp
        copy.pawns = self.pawns
        copy.cards = self.cards
        copy.slots = self.slots
        copy.faction_used = self.faction_used
        copy.manoeuvres = self.manoeuvres
        copy.emissaries = self.emissaries
        copy.bid = self.bid
        copy.effect_summary = self.effect_summary
        copy.public_view = self.public_view
        copy.own_view = self.own_view
        return copy

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Player)
            and self._get_persistent_fields() == other._get_persistent_fields()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Player, (self.faction,), self._get_persistent_fields()

    def _get_persistent_fields(self) -> dict[str, Any]:
        fields: Any = self.__getstate__()
        return {name: value for name, value in fields.items() if name not in _CACHE_FIELDS}

    def add_public_pieces(self, pieces: Pieces) -> None:
        self.screen = self.screen.plus(pieces)
        self.tally = self.tally.plus(pieces)

    def remove_public_pieces(self, pieces: Pieces) -> None:
        self.screen = self.screen.minus(pieces)
        self.tally = self.tally.minus(pieces)

    def add_public_pp(self, pp: int) -> None:
        if pp:
            self.screen = self.screen.plus_pp(pp)
            self.tally = self.tally.plus_pp(pp)

    def find_slot(self, sector: str) -> Slot | None:
        for slot in self.slots:
            if slot.sector == sector:
                return slot
        return None


@mypyc_attr(acyclic=True)
class GameState:
    """The players, the board and the pending question."""

    # Without slots, attribute access on an object of this size is slow in pure Python.
    __slots__ = (
        *("setup", "pack", "rules", "players", "cycle", "phase", "question", "waiting"),
        *("administrator", "winners", "drawn_count", "track", "face_down_card", "card_spies"),
        *("discarded_cards", "stacks", "available_sectors", "supply", "turn", "pawn_spent"),
        *("run_kind", "run_remaining", "sector", "takers", "bidders", "next_take", "offers"),
        *("last_offers", "dealings", "pending", "spent", "closed_sectors", "narrated", "notices"),
        "step_options",
    )

    def __init__(self, setup: Setup, players: list[Player]) -> None:
        self.setup = setup
        self.pack = setup.pack
        self.rules = setup.rules
        self.players = players
        self.cycle = 0
        self.phase = Phase.OPPORTUNITIES
        self.question: Question | None = None
        self.waiting: tuple[str, ...] = ()
        self.administrator = ""
        self.winners: tuple[str, ...] = ()

        # The cards. `drawn_count` is the number dealt from the set-up's deck.
        self.drawn_count = 0
        self.track: tuple[int, ...] = ()
        self.face_down_card: int | None = None
        self.card_spies: tuple[str, ...] = ()
        self.discarded_cards: tuple[int, ...] = ()

        # The sectors. `supply` follows the order of the pack's open sectors.
        self.stacks: tuple[Stack, ...] = ()
        self.available_sectors: tuple[str, ...] = ()
        self.supply: tuple[Supply, ...] = ()

        # Manoeuvres. `turn` indexes `players`, once the first of them is named.
        self.turn = -1
        self.pawn_spent = False
        self.run_kind = RunKind.LOOKS
        self.run_remaining = 0

        # Resolution. `takers` is the order of takes, and `next_take` indexes it.
        self.sector: str | None = None
        self.takers: tuple[str, ...] = ()
        self.bidders: tuple[str, ...] = ()
        self.next_take = 0

        # Politics. `last_offers` keeps each pair's latest offer, to number the next.
        self.offers: tuple[OpenOffer, ...] = ()
        self.last_offers: tuple[OpenOffer, ...] = ()
        self.dealings: tuple[Dealing, ...] = ()

        # Effects. The first of `pending` runs next. `closed_sectors` lasts for the cycle.
        self.pending: tuple[PendingEffect, ...] = ()
        self.spent: tuple[EffectId, ...] = ()
        self.closed_sectors: tuple[str, ...] = ()
        self.step_options: list[Choose] | None = None
        """A cache of the current step's options. A clone starts without it."""

        # Rollouts are not narrated, and allocate no events.
        self.narrated = False
        self.notices: tuple[Notice, ...] = ()

    def clone(self) -> GameState:
        copy = GameState(self.setup, [player.clone() for player in self.players])
        copy.cycle = self.cycle
        copy.phase = self.phase
        copy.question = self.question
        copy.waiting = self.waiting
        copy.administrator = self.administrator
        copy.winners = self.winners
        copy.drawn_count = self.drawn_count
        copy.track = self.track
        copy.face_down_card = self.face_down_card
        copy.card_spies = self.card_spies
        copy.discarded_cards = self.discarded_cards
        copy.stacks = self.stacks
        copy.available_sectors = self.available_sectors
        copy.supply = self.supply
        copy.turn = self.turn
        copy.pawn_spent = self.pawn_spent
        copy.run_kind = self.run_kind
        copy.run_remaining = self.run_remaining
        copy.sector = self.sector
        copy.takers = self.takers
        copy.bidders = self.bidders
        copy.next_take = self.next_take
        copy.offers = self.offers
        copy.last_offers = self.last_offers
        copy.dealings = self.dealings
        copy.pending = self.pending
        copy.spent = self.spent
        copy.closed_sectors = self.closed_sectors
        copy.narrated = self.narrated
        copy.notices = self.notices
        return copy

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, GameState)
            and self.clone().__getstate__() == other.clone().__getstate__()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return GameState, (self.setup, []), self.__getstate__()

    def get_player(self, seat: str) -> Player:
        for player in self.players:
            if player.seat == seat:
                return player
        raise make_refusal(Reason.UNKNOWN_SEAT, "Nobody plays {seat} in this match.", seat=seat)

    def is_waiting_for(self, seat: str) -> bool:
        waiting = self.waiting
        return waiting[0] == seat if len(waiting) == 1 else seat in waiting

    def request_choice(self, question: Question, seat: str) -> None:
        self.question = question
        if len(self.waiting) != 1 or self.waiting[0] != seat:
            self.waiting = (seat,)

    def emit_public_event(self, event: Event) -> None:
        """Emit `event` to all viewers."""
        self.notices += (Notice(event),)

    def emit_private_event(self, recipients: tuple[str, ...], event: Event) -> None:
        """Emit `event` to the seats in `recipients`, and its redacted form to all other viewers."""
        self.notices += (Notice(event.redact(), event, recipients),)
