"""The events of a match. `Event.redact` defines which of their fields are hidden."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from diktat_engine.model.effect import Trigger
from diktat_engine.model.pieces import (
    NO_GAIN,
    NO_PIECES,
    UNKNOWN,
    ElementId,
    Gain,
    Goods,
    Piece,
    Pieces,
)
from diktat_engine.model.view import Claim, OpenOffer, RunKind, StackView
from diktat_engine.model.visibility import select_event


class Event:
    """The base class of all game events."""

    def redact(self) -> Event | None:
        """Return the event as a spectator receives it, or `None` if a spectator receives nothing.

        This is the only definition of which fields are secret. It is idempotent.
        """
        return self


class Notice(NamedTuple):
    """One event with its audience: `insiders` receive `private`, and other viewers `public`."""

    public: Event | None
    """The redacted event, or `None` if other viewers receive nothing."""
    private: Event | None = None
    """The complete event, or `None` if nothing is hidden."""
    insiders: tuple[str, ...] = ()
    """The seats that receive `private`."""

    def for_viewer(self, viewer: str) -> Event | None:
        """Return the event that `viewer` receives, or `None`."""
        return select_event(self, viewer)


# Opportunities and Development


@dataclass(frozen=True)
class CycleBegan(Event):
    """A cycle began, and its cards were dealt."""

    cycle: int
    """The cycle's number, from 1."""
    track: tuple[int, ...]
    """The numbers of the face-up cards."""
    face_down_card: int | None
    """The face-down card's number. `None` for all viewers but `OMNISCIENT`."""

    def redact(self) -> Event:
        """Return a copy without `face_down_card`."""
        return CycleBegan(self.cycle, self.track, None)


@dataclass(frozen=True)
class DevelopmentReceived(Event):
    """A player received their Development income."""

    seat: str
    """The recipient."""
    gain: Gain
    """The allowance, pawns and bonuses, summed."""


@dataclass(frozen=True)
class AdministratorReclaimed(Event):
    """A faction took the Administrator token from another player (R1)."""

    seat: str
    """The token's new holder."""


# Manoeuvres


@dataclass(frozen=True)
class FirstNamed(Event):
    """The Administrator named the first player."""

    seat: str
    """The Administrator."""
    first: str
    """The seat that manoeuvres first."""


@dataclass(frozen=True)
class TeamSent(Event):
    """A player placed a new stack."""

    seat: str
    """The stack's owner."""
    sector: str
    """The sector's id."""
    stack: int
    """The stack's number in the sector, from 1."""
    team: str
    """The agents, top first. Other viewers receive `?` for each."""

    def redact(self) -> Event:
        """Return a copy with `team` masked."""
        return TeamSent(self.seat, self.sector, self.stack, UNKNOWN * len(self.team))


@dataclass(frozen=True)
class RunBegan(Event):
    """A run of looks or strikes began."""

    seat: str
    """The player who makes the run."""
    kind: RunKind
    """Whether it is of looks or of strikes."""
    allowance: int
    """The maximum number of looks or strikes."""


@dataclass(frozen=True)
class AgentSpied(Event):
    """A player looked at an agent."""

    seat: str
    """The player who looked."""
    owner: str
    """The agent's owner."""
    sector: str
    """The sector's id."""
    stack: int
    """The stack's number in the sector, from 1."""
    position: int
    """The agent's position in the stack, from 1."""
    agent: str
    """The agent's letter. It is `?` except for `seat` and `owner`."""

    def redact(self) -> Event:
        """Return a copy with `agent` masked."""
        return AgentSpied(self.seat, self.owner, self.sector, self.stack, self.position, UNKNOWN)


@dataclass(frozen=True)
class CardSpied(Event):
    """A player looked at the face-down card."""

    seat: str
    """The player who looked."""
    card: int | None
    """The card's number. `None` for other viewers."""

    def redact(self) -> Event:
        """Return a copy without `card`."""
        return CardSpied(self.seat, None)


@dataclass(frozen=True)
class AgentStruck(Event):
    """A player struck an agent, which was revealed and discarded."""

    seat: str
    """The player who struck."""
    owner: str
    """The agent's owner."""
    sector: str
    """The sector's id."""
    stack: int
    """The stack's number in the sector, from 1."""
    position: int
    """The agent's position in the stack, from 1."""
    agent: str
    """The agent's letter."""
    pp: int
    """The PP that `seat` gained for an Emissary, or paid `owner` for a Guard."""


@dataclass(frozen=True)
class RunStopped(Event):
    """A player ended a run early."""

    seat: str
    """The player who stopped."""


@dataclass(frozen=True)
class InfluenceExtended(Event):
    """A player extended influence."""

    seat: str
    """The player who extended."""
    pp: int
    """The PP gained."""
    discarded: bool
    """Whether a piece was discarded."""
    piece: Piece | None
    """The discarded piece. `None` without a discard, and for other viewers."""

    def redact(self) -> Event:
        """Return a copy without `piece`."""
        return InfluenceExtended(self.seat, self.pp, self.discarded, None)


@dataclass(frozen=True)
class CabalDeveloped(Event):
    """A player developed their cabal, and gained 1 VP."""

    seat: str
    """The player who developed."""
    pp: int
    """The PP paid."""


@dataclass(frozen=True)
class AbilityUsed(Event):
    """A player used a special manoeuvre or a Manifestation."""

    seat: str
    """The element's owner."""
    element: ElementId
    """The element that has the ability."""
    manifestation: bool
    """True for a Manifestation, false for a special manoeuvre."""
    cost: Pieces
    """The pieces paid."""
    gain: Gain
    """What the player received before the ability's steps."""
    cost_vp: int = 0
    """The VP paid."""


@dataclass(frozen=True)
class LevyPaid(Event):
    """An opponent paid a levy."""

    seat: str
    """The recipient."""
    payer: str
    """The opponent who paid."""
    pp: int
    """The PP paid, capped at what `payer` had."""


# Effects


@dataclass(frozen=True)
class EffectFired(Event):
    """A triggered effect, other than an ability, began."""

    seat: str
    """The element's owner."""
    element: ElementId
    """The element that has the effect."""
    trigger: Trigger
    """The effect's trigger."""
    gain: Gain
    """What the owner received before the effect's steps."""


@dataclass(frozen=True)
class StepDone(Event):
    """A step of an effect was applied. `Pack.step_words` shows which fields each kind uses."""

    seat: str
    """The effect's owner. For a card that changed owner, its new owner."""
    kind: str
    """The step's kind, as in `EffectStep.kind`."""
    other: str = ""
    """The affected player, or empty."""
    sector: str = ""
    """The affected sector's id, or empty."""
    stack: int = 0
    """The affected stack's number in `sector`, or 0."""
    position: int = 0
    """The affected agent's position in `stack`, or 0."""
    destination: str = ""
    """The id of the sector that a stack moved to, or empty."""
    team: str = ""
    """The agents revealed, reordered or added, with `?` for each hidden one."""
    gain: Gain = NO_GAIN
    """The amount gained, lost or stolen."""
    element: ElementId | None = None
    """The affected element, or `None`."""
    option: int = 0
    """The number of the chosen option, from 1, or 0."""

    def redact(self) -> Event:
        """Return a copy with `team` masked, unless the step is a `reveal`."""
        return self if self.kind == "reveal" else replace(self, team=UNKNOWN * len(self.team))


@dataclass(frozen=True)
class StepPassed(Event):
    """A player passed on a step of an effect."""

    seat: str
    """The player who passed."""


@dataclass(frozen=True)
class StepHadNoEffect(Event):
    """A step of an effect changed nothing."""

    seat: str
    """The effect's owner."""
    element: ElementId
    """The element that has the effect."""
    kind: str
    """The step's kind, as in `EffectStep.kind`."""
    other: str = ""
    """The player who had nothing to lose. Empty if the step had no target."""


@dataclass(frozen=True)
class StrikeBlocked(Event):
    """A strike hit a protected agent, which stays hidden and loses its protection."""

    seat: str
    """The player who struck."""
    owner: str
    """The agent's owner."""
    sector: str
    """The sector's id."""
    stack: int
    """The stack's number in the sector, from 1."""
    position: int
    """The agent's position in the stack, from 1."""


# Resolution


@dataclass(frozen=True)
class ResolutionBegan(Event):
    """Resolution began, and the face-down card was turned up."""

    card: int
    """That card's number."""


@dataclass(frozen=True)
class SectorRevealed(Event):
    """The Administrator picked a sector, and its stacks were revealed."""

    seat: str
    """The Administrator."""
    sector: str
    """The sector's id."""
    stacks: tuple[StackView, ...]
    """The sector's stacks, with all agents visible."""


@dataclass(frozen=True)
class StruggleBegan(Event):
    """Players tied for the most Emissaries, and must bid."""

    sector: str
    """The sector's id."""
    seats: tuple[str, ...]
    """The tied players, highest Rank first."""


@dataclass(frozen=True)
class BidPlaced(Event):
    """A player placed a sealed bid."""

    seat: str
    """The bidder."""
    pp: int | None
    """The amount. `None` for other viewers."""

    def redact(self) -> Event:
        """Return a copy without `pp`."""
        return BidPlaced(self.seat, None)


class ShownBid(NamedTuple):
    """A revealed bid."""

    seat: str
    """The bidder."""
    pp: int
    """The PP paid."""
    bonus: int
    """The bid bonus added to `pp`."""


@dataclass(frozen=True)
class BidsShown(Event):
    """All bids of a power struggle were revealed."""

    sector: str
    """The sector's id."""
    bids: tuple[ShownBid, ...]
    """The bids, highest Rank first."""


class WonBy(Enum):
    """The criterion that decided a sector."""

    EMISSARIES = auto()
    """The most Emissaries."""
    BID = auto()
    """The highest bid."""
    RANK = auto()
    """The highest Rank among equal bids."""


@dataclass(frozen=True)
class SectorWon(Event):
    """A player won a sector."""

    seat: str
    """The winner."""
    sector: str
    """The sector's id."""
    won_by: WonBy
    """The criterion that decided it."""
    claims: tuple[Claim, ...]
    """The players with Emissaries there, in take order."""


@dataclass(frozen=True)
class CardTaken(Event):
    """A player took a card."""

    seat: str
    """The card's new owner."""
    sector: str
    """The sector's id."""
    card: int
    """The card's number."""
    vp: int
    """The VP from the Opportunity track."""
    gain: Gain
    """The card's own unconditional gain on being taken."""


@dataclass(frozen=True)
class SlotCleared(Event):
    """A player emptied an Influence slot, and its markers returned to the supply."""

    seat: str
    """The slot's owner."""
    sector: str
    """The sector's id."""
    markers: int
    """The number of markers returned."""


@dataclass(frozen=True)
class MarkerTaken(Event):
    """A player took a marker."""

    seat: str
    """The marker's new owner."""
    sector: str
    """The sector's id."""
    markers: int
    """The number of markers now in the slot."""
    gain: Gain
    """The unconditional gain of the face that turned up."""


@dataclass(frozen=True)
class SectorDone(Event):
    """A sector's resolution ended, and its agents were discarded."""

    sector: str
    """The sector's id."""
    winner: str | None
    """The winner, or `None` if the sector had no Emissary (R10)."""


# The end of the cycle and of the game


@dataclass(frozen=True)
class CycleEnded(Event):
    """A cycle ended."""

    cycle: int
    """The cycle's number, from 1."""
    discarded_cards: tuple[int, ...]
    """The numbers of the cards that nobody took."""


class Ending(Enum):
    """Why the game ended."""

    LAST_CYCLE = auto()
    """The last cycle ended."""
    VICTORY_POINTS = auto()
    """A player had `victory_vp` at the end of a cycle."""
    SUDDEN_DEATH = auto()
    """A player reached `victory_vp` with `sudden_death` on."""


class Score(NamedTuple):
    """A player's final score."""

    seat: str
    """The player."""
    vp: int
    """The final victory points."""
    pp: int
    """The final power points, which break ties."""


def rank_seats(scores: tuple[Score, ...], forfeits: tuple[str, ...] = ()) -> dict[str, int]:
    """Return each seat's place from 1, in finishing order.

    The order is by VP, then PP, and equal scores share a place. `forfeits`, earliest first, come
    last, each in its own place, a later forfeit above an earlier one.
    """
    keys = {seat: (0, -vp, -pp) for seat, vp, pp in scores}
    keys |= {seat: (1, -index, 0) for index, seat in enumerate(forfeits)}
    ranking = sorted(keys.values())
    return {seat: ranking.index(keys[seat]) + 1 for seat in sorted(keys, key=keys.__getitem__)}


@dataclass(frozen=True)
class GameEnded(Event):
    """The game ended."""

    ending: Ending
    """Why it ended."""
    winners: tuple[str, ...]
    """The seats in first place."""
    scores: tuple[Score, ...]
    """Each player's score, in seat order."""
    forfeits: tuple[str, ...] = ()
    """The seats that forfeited, earliest first. The engine never sets it; a match's host does."""

    def get_places(self) -> dict[str, int]:
        """Return each seat's place from 1, in finishing order: see `rank_seats`."""
        return rank_seats(self.scores, self.forfeits)

    def with_forfeits(self, forfeits: tuple[str, ...]) -> GameEnded:
        """Return a copy that has `forfeits`, and whose `winners` are then in first place."""
        result = replace(self, forfeits=forfeits)
        winners = tuple(seat for seat, place in result.get_places().items() if place == 1)
        return replace(result, winners=winners)


# Politics


@dataclass(frozen=True)
class OfferMade(Event):
    """A player made an offer, which replaces any open one between the same maker and receiver."""

    offer: OpenOffer
    """The new offer."""

    def redact(self) -> None:
        """Return `None`: only the two parties receive this event."""


class OfferFate(Enum):
    """How an offer closed without a trade."""

    DECLINED = auto()
    """The receiver declined it."""
    WITHDRAWN = auto()
    """The maker withdrew it."""
    LAPSED = auto()
    """The maker acted, traded or lost goods, or the cycle or game ended."""


@dataclass(frozen=True)
class OfferClosed(Event):
    """An offer closed without a trade."""

    maker: str
    """The seat that made it."""
    receiver: str
    """The seat that received it."""
    offer_id: int
    """Its `OpenOffer.offer_id`."""
    fate: OfferFate
    """How it closed."""

    def redact(self) -> None:
        """Return `None`: only the two parties receive this event."""


@dataclass(frozen=True)
class Traded(Event):
    """Two players completed a trade."""

    maker: str
    """The seat that made the offer. Unless `whole`, the seat whose id sorts first."""
    receiver: str
    """The other seat."""
    give: Goods
    """The goods that went from `maker` to `receiver`."""
    get: Goods
    """The goods that went from `receiver` to `maker`."""
    whole: bool
    """False in the redacted event, which omits hidden pieces and who made the offer."""

    def redact(self) -> Event:
        """Return a copy with only the public goods, and with the seats in alphabetical order."""
        give, get = _redact_goods(self.give), _redact_goods(self.get)
        if self.maker < self.receiver:
            return Traded(self.maker, self.receiver, give, get, False)
        return Traded(self.receiver, self.maker, get, give, False)


def _redact_goods(goods: Goods) -> Goods:
    """Drop the hidden pieces and sort the rest, since the order of an offer's terms is secret."""
    cards, markers = tuple(sorted(goods.cards)), tuple(sorted(goods.markers))
    return Goods(NO_PIECES, cards, markers, goods.administrator)
