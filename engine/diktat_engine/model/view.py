"""The values that describe a match to one viewer. Access fields by name: more may be added."""

from enum import auto
from typing import Final, NamedTuple

from diktat_engine.model.choices import Question
from diktat_engine.model.effect import Effect, EffectStep
from diktat_engine.model.enums import IdentityHashEnum
from diktat_engine.model.options import Rules
from diktat_engine.model.pack import Pack
from diktat_engine.model.pieces import EMISSARY, ElementId, Goods, OwnedCard, Pieces, Slot

SPECTATOR: Final = "spectator"
"""The viewer who sees only public information."""

OMNISCIENT: Final = "*"
"""The viewer who sees all hidden information, for replays of a finished match."""


class Phase(IdentityHashEnum):
    """The phases of a cycle, and the end of the game."""

    OPPORTUNITIES = auto()
    """The cycle's cards are dealt."""
    DEVELOPMENT = auto()
    """Players receive their pieces, pawns and bonuses."""
    MANOEUVRES = auto()
    """Players take turns to spend their pawns."""
    RESOLUTION = auto()
    """The sectors are revealed, won and taken from."""
    END_OF_CYCLE = auto()
    """Unused agents and untaken cards are discarded."""
    OVER = auto()
    """The game has ended."""


class ManoeuvreKind(IdentityHashEnum):
    """What a pawn was spent on."""

    SEND = auto()
    """Sending a team."""
    SPY = auto()
    """Spying."""
    ASSASSINATE = auto()
    """Assassinating."""
    EXTEND = auto()
    """Extending influence."""
    DEVELOP = auto()
    """Developing the cabal."""
    SPECIAL = auto()
    """An element's special manoeuvre."""


class Manoeuvre(NamedTuple):
    """The public record of one pawn spent in this cycle."""

    kind: ManoeuvreKind
    """What the pawn was spent on."""
    tokens: int = 0
    """The Spy or Assassin tokens shown for it (R7)."""
    discarded: bool = False
    """Whether a piece was discarded to extend influence."""


class PlayerView(NamedTuple):
    """A player's cabal board, and what the viewer knows of their screen."""

    seat: str
    """The id of their faction."""
    vp: int
    """Their victory points."""
    pawns: int
    """The manoeuvres that they have left in this cycle."""
    cards: tuple[OwnedCard, ...]
    """Their Opportunity cards."""
    slots: tuple[Slot, ...]
    """Their markers, a slot for each sector."""
    manoeuvres: tuple[Manoeuvre, ...]
    """The manoeuvres that they have made in this cycle."""
    develop_cost: int
    """What developing the cabal costs them, after discounts."""
    bid_bonus: int
    """What their elements add to each bid."""
    tally: Pieces
    """Their public gains minus their public losses.

    It includes their agents on the board, hidden discards and a sealed bid. It excludes hidden
    goods that were traded, so after a trade a count may be negative.
    """
    past_discards: int
    """Unseen discards in earlier cycles. With `keep_tokens`, some may have been tokens."""
    screen: Pieces | None
    """The pieces behind their screen, or `None` if hidden from the viewer."""
    next_card_vp: int = 0
    """What their Opportunity track would pay for one more card."""
    faction_used: bool = False
    """Whether their faction's ability is Used."""


class Look(NamedTuple):
    """A record that a player has looked at an agent."""

    seat: str
    """The player who looked."""
    position: int
    """The agent's current position in the stack, from 1."""


class MarkKind(IdentityHashEnum):
    """The kinds of public mark that an effect puts on an agent."""

    REVEALED = auto()
    """The agent is visible to all viewers."""
    PROTECTED = auto()
    """A strike removes this mark and not the agent."""
    PROMOTED = auto()
    """It counts as an Emissary in Resolution."""


class AgentMark(NamedTuple):
    """A public mark on an agent."""

    kind: MarkKind
    """The kind of mark."""
    position: int
    """The agent's current position in the stack, from 1."""


class StackView(NamedTuple):
    """A stack on the board, as the viewer sees it."""

    sector: str
    """The id of its sector."""
    stack: int
    """Its number in the sector, oldest first, from 1."""
    owner: str
    """The seat that owns it."""
    team: str
    """Its agents, top first, with `?` for each that the viewer does not know."""
    looks: tuple[Look, ...] = ()
    """The looks taken at its agents, which are public."""
    marks: tuple[AgentMark, ...] = ()
    """The marks on its agents."""

    def positions(self, kind: MarkKind) -> list[int]:
        """Return the positions of the agents that have a mark of `kind`."""
        return [mark.position for mark in self.marks if mark.kind is kind]

    def counted_team(self) -> str:
        """Return `team` as Resolution counts it, with an `E` for each promoted agent."""
        return apply_promotions(self.team, self.marks)


def apply_promotions(team: str, marks: tuple[AgentMark, ...]) -> str:
    for mark in marks:
        if mark.kind is MarkKind.PROMOTED:
            team = team[: mark.position - 1] + EMISSARY + team[mark.position :]
    return team


class Supply(NamedTuple):
    """The markers left on an open sector."""

    sector: str
    """The sector's id."""
    markers: int
    """The number of markers that remain."""


class RunKind(IdentityHashEnum):
    """The kind of step that a run consists of."""

    LOOKS = auto()
    """A run of looks."""
    STRIKES = auto()
    """A run of strikes."""


class Run(NamedTuple):
    """A run of looks or strikes that is in progress."""

    kind: RunKind
    """Whether it is of looks or of strikes."""
    left: int
    """The number of looks or strikes that remain."""
    turn_goes_on: bool
    """Whether a Manifestation started it, so that the player's manoeuvre follows."""


class Claim(NamedTuple):
    """A player's Emissaries in the sector being resolved, less those spent on takes."""

    seat: str
    """The claimant."""
    emissaries: int
    """The number of Emissaries that remain."""


class SealedBid(NamedTuple):
    """A bid that is placed and not yet revealed."""

    seat: str
    """The bidder."""
    pp: int | None
    """The amount, or `None` if hidden from the viewer."""


class Contest(NamedTuple):
    """The state of the sector being resolved."""

    sector: str
    """The sector's id."""
    claims: tuple[Claim, ...]
    """The players with Emissaries there. Once there is a winner, they are in take order."""
    bids: tuple[SealedBid, ...]
    """The bids placed so far in a power struggle."""
    winner: str | None
    """The seat that won the sector, or `None` during a power struggle."""


class OpenOffer(NamedTuple):
    """An offer that awaits an answer."""

    maker: str
    """The seat that made it."""
    receiver: str
    """The seat that may accept it."""
    offer_id: int
    """Its sequence number among the offers from `maker` to `receiver`, from 1."""
    give: Goods
    """The goods that `maker` would give."""
    get: Goods
    """The goods that `maker` would receive."""


class Dealing(NamedTuple):
    """The cumulative record of the trades between two players."""

    first: str
    """The seat whose id sorts first."""
    second: str
    """The other seat."""
    cycle: int
    """The cycle of their most recent trade."""
    balance: Pieces | None
    """The net hidden pieces from `first` to `second`, or `None` for other viewers.

    At the end of a cycle it keeps only the kinds of piece that a screen keeps.
    """


class Forecast(NamedTuple):
    """The outcomes of the viewer's possible moves. A spectator's assumes no token or marker."""

    looks: int
    """The looks of a Spy manoeuvre, tokens included."""
    strikes: int
    """The strikes of an Assassinate manoeuvre, tokens included."""
    extend_pp: int
    """The PP for extending influence without a discard."""
    discard_pp: int
    """The PP for extending influence with a discard."""
    bounty_pp: int
    """The PP for striking an Emissary."""
    penalty_pp: int
    """The maximum PP lost for striking a Guard."""
    next_faces: tuple[int, ...]
    """In the order of `supply`: the face that one more marker would turn up, or 0 for none."""


class EffectId(NamedTuple):
    """Identifies one effect of one element."""

    seat: str
    """The owner. Empty in `View.spent` for a card, which stays spent when its owner changes."""
    element: ElementId
    """The element that has the effect."""
    face: int
    """The number of a marker's face, from 1. It is 0 for a card or a faction."""
    effect: int
    """The index in `Pack.effects(seat, element, face)`."""

    def within(self, pack: Pack) -> Effect:
        """Return the effect in `pack` that this id refers to."""
        return pack.effects(self.seat, self.element, self.face)[self.effect]

    def as_spent(self) -> EffectId:
        """Return this id in the form that `View.spent` holds."""
        return self._replace(seat="") if isinstance(self.element, int) else self


class PendingEffect(NamedTuple):
    """An effect that is in progress or queued."""

    id: EffectId
    """The effect's id."""
    opponent: str = ""
    """The seat bound to "that opponent", or empty."""
    sector: str = ""
    """The sector bound to "that sector", or empty."""
    step: int = 0
    """The step that it has reached, from 1. It is 0 until the effect begins."""
    option: int = 0
    """The option that was chosen at that step, from 1."""
    option_step: int = 0
    """The step of that option that it has reached, from 1."""

    def current(self, pack: Pack) -> EffectStep:
        """Return the step that the effect has reached. `step` must be at least 1."""
        step = self.id.within(pack).steps[self.step - 1]
        if self.option:
            step = step.options[self.option - 1].steps[self.option_step - 1]
        return step


class Pending(NamedTuple):
    """The pending effects, and the point at which play resumes after them."""

    effects: tuple[PendingEffect, ...]
    """The effects in execution order. A `CHOOSE` question belongs to the first."""
    turn: str
    """The seat whose turn it is in the Manoeuvres phase, or empty."""
    pawn_spent: bool
    """Whether that seat has spent this turn's pawn."""
    next_take: int
    """The index in `Contest.claims` at which takes resume."""


class View(NamedTuple):
    """An immutable snapshot of all that `viewer` sees and remembers."""

    pack: Pack
    """The match's content pack."""
    rules: Rules
    """The match's rule options."""
    viewer: str
    """A seat, `SPECTATOR` or `OMNISCIENT`."""
    cycle: int
    """The current cycle, from 1."""
    phase: Phase
    """The current phase."""
    question: Question | None
    """What the game waits for. `None` once it is over."""
    waiting: tuple[str, ...]
    """The seats that owe an answer to `question`."""
    administrator: str
    """The seat that holds the Administrator token."""
    players: tuple[PlayerView, ...]
    """The players, clockwise."""
    stacks: tuple[StackView, ...]
    """The stacks on the board, oldest first."""
    supply: tuple[Supply, ...]
    """The markers left on each open sector."""
    track: tuple[int, ...]
    """The face-up cards."""
    has_face_down_card: bool
    """Whether this cycle's last card is still face down."""
    face_down_card: int | None
    """The face-down card's number, if the viewer has seen it."""
    card_spies: tuple[str, ...]
    """The seats that have looked at the face-down card."""
    deck_size: int
    """How many cards are still to be drawn."""
    discarded_cards: tuple[int, ...]
    """The numbers of the cards that have left the game."""
    run: Run | None
    """The run of looks or strikes in progress, or `None`."""
    contest: Contest | None
    """The sector that is being resolved."""
    offers: tuple[OpenOffer, ...]
    """The open offers that the viewer made or received."""
    dealings: tuple[Dealing, ...]
    """The pairs of players who have traded."""
    final_pp: tuple[int, ...]
    """Once the game is over, everyone's PP in the order of `players` (R17)."""
    winners: tuple[str, ...]
    """The winning seats, once the game is over. Tied players share the win."""
    forecast: Forecast
    """The outcomes of the viewer's possible moves."""
    revision: int
    """The revision of the rules that the match uses."""
    pending: Pending | None = None
    """The effects that are in progress or queued, or `None`."""
    closed_sectors: tuple[str, ...] = ()
    """The sectors that effects have closed until the end of the cycle."""
    spent: tuple[EffectId, ...] = ()
    """The effects with a `once` that cannot apply again yet."""

    def player(self, seat: str) -> PlayerView:
        """Return the `PlayerView` of `seat`. Raise `KeyError` if the match has no such seat."""
        for player in self.players:
            if player.seat == seat:
                return player
        raise KeyError(seat)

    @property
    def me(self) -> PlayerView:
        """The viewer's own `PlayerView`. Raises `KeyError` for a viewer without a seat."""
        return self.player(self.viewer)

    @property
    def screen(self) -> Pieces:
        """The pieces behind the viewer's screen. Raises `KeyError` for a viewer without a seat."""
        screen = self.me.screen
        assert screen is not None
        return screen

    def effects_of(self, seat: str, element: ElementId) -> tuple[Effect, ...]:
        """Return the effects of a card, of the faction of `seat`, or of the face that its slot
        shows.
        """
        for slot in self.player(seat).slots:
            if slot.sector == element:
                face = self.pack.face_number(slot.sector, slot.markers)
                return self.pack.effects(seat, element, face)
        return () if isinstance(element, str) else self.pack.effects(seat, element)

    def stacks_in(self, sector: str) -> list[StackView]:
        """Return the stacks in `sector`, oldest first."""
        return [stack for stack in self.stacks if stack.sector == sector]
