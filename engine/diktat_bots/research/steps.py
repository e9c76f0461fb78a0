"""The numbering of steps. A step is one action, except that a team takes a step per agent."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import Final

from diktat_engine import (
    CITIZEN,
    EMISSARY,
    FACTION,
    GUARD,
    Action,
    Assassinate,
    Bid,
    Choices,
    Choose,
    Develop,
    DiktatError,
    ElementId,
    Extend,
    First,
    Manifest,
    Piece,
    Resolve,
    Rules,
    Send,
    Special,
    Spy,
    SpyCard,
    Stop,
    TakeCard,
    TakeMarker,
    View,
)
from diktat_engine.packs import Pack

AGENTS: Final = CITIZEN + GUARD + EMISSARY
_SEAT_RELATIVE_ACTIONS: Final = (First, Choose)
"""Actions whose number may depend on the acting seat."""


@dataclass(frozen=True)
class AddAgent:
    """Adds an agent at the bottom of the unsent team."""

    agent: str

    def __str__(self) -> str:
        return f"add {self.agent}"


@dataclass(frozen=True)
class SendTeam:
    sector: str

    def __str__(self) -> str:
        return f"send {self.sector}"


@dataclass(frozen=True)
class ChooseFirst:
    seat_offset: int
    """The number of seats clockwise from the Administrator."""

    def __str__(self) -> str:
        return f"first +{self.seat_offset}"


type Step = AddAgent | SendTeam | ChooseFirst | Action


class StepTable:
    """Maps numbers to steps. In each method, `team` is the agents added so far, top first."""

    def __init__(self, pack: Pack, rules: Rules, players: int, height: int, max_bid: int) -> None:
        self._steps = list(_iter_steps(pack, rules, players, height, max_bid))
        self._numbers_by_step = {step: number for number, step in enumerate(self._steps)}
        self._height = height
        self._max_bid = max_bid
        self.names = tuple(map(str, self._steps))
        # Tuples of fields hash and compare in C, which is faster than the actions themselves.
        self._field_getters = {
            kind: attrgetter("__class__", *getattr(kind, "__match_args__", ()))
            for kind in set(map(type, self._steps))
        }
        self._numbers_by_fields = {
            self._field_getters[type(step)](step): number
            for number, step in enumerate(self._steps)
            if isinstance(step, Action)
        }
        self._add_numbers = [(agent, self._numbers_by_step[AddAgent(agent)]) for agent in AGENTS]
        self._send_numbers = {
            sector: self._numbers_by_step[SendTeam(sector)] for sector in pack.open_sectors
        }
        self._zero_bid_number, self._spy_card_number = (
            self._numbers_by_step[Bid(0)],
            self._numbers_by_step[SpyCard()],
        )
        self._look_numbers, self._strike_numbers = (
            {
                location: self._numbers_by_step[verb(*location, 1)]
                for location in _list_stack_locations(pack, rules)
            }
            for verb in (Spy, Assassinate)
        )

    def get_legal_steps(self, view: View, choices: Choices, team: str) -> list[int]:
        """Return the legal numbers, ascending. A non-empty `team` can only grow or be sent."""
        numbers: list[int] = []
        if send := choices.send:
            hand = (send.hand.citizen, send.hand.guard, send.hand.emissary)
            numbers += [
                number
                for (agent, number), held in zip(self._add_numbers, hand, strict=True)
                if team.count(agent) < held
            ]
            if team:
                return numbers + sorted([self._send_numbers[sector] for sector in send.sectors])
        for action in choices.listed:
            if not isinstance(action, _SEAT_RELATIVE_ACTIONS):
                numbers.append(self._numbers_by_fields[self._field_getters[type(action)](action)])
            elif not isinstance(action, Choose) or action.position <= self._height:
                numbers.append(self._numbers_by_step[_to_relative_step(view, action)])
        if choices.bid:
            numbers += range(
                self._zero_bid_number,
                self._zero_bid_number + min(choices.bid.max_pp, self._max_bid) + 1,
            )
        if choices.spy:
            numbers.append(self._spy_card_number)
        for top_numbers, action_space in (
            (self._look_numbers, choices.spy),
            (self._strike_numbers, choices.assassinate),
        ):
            for sector, stack, height in action_space.targets if action_space else ():
                top = top_numbers[sector, stack]
                numbers += range(top, top + min(height, self._height))
        return sorted(numbers)

    def apply_step(self, view: View, team: str, number: int) -> tuple[str, Action | None]:
        """Return the team after a legal step, and the action that it completes or `None`."""
        step = self._steps[number]
        if isinstance(step, AddAgent):
            return team + step.agent, None
        if isinstance(step, SendTeam):
            return "", Send(step.sector, team)
        if isinstance(step, ChooseFirst):
            return "", First(list_seats_from_viewer(view)[step.seat_offset])
        if isinstance(step, Choose) and step.seat:
            return "", Choose(
                seat=list_seats_from_viewer(view)[int(step.seat)], element=step.element
            )
        return "", step

    def encode_action(self, view: View, action: Action) -> list[int]:
        steps = [_to_relative_step(view, action)]
        if isinstance(action, Send):
            steps = [*map(AddAgent, action.team), SendTeam(action.sector)]
        elif isinstance(action, Bid):
            steps = [Bid(min(action.pp, self._max_bid))]
        if not all(step in self._numbers_by_step for step in steps):
            raise DiktatError(f"The action '{action}' has no step number.")
        return [self._numbers_by_step[step] for step in steps]


def list_seats_from_viewer(view: View) -> list[str]:
    """List the seats clockwise, starting with the viewer."""
    seats = [player.seat for player in view.players]
    start = seats.index(view.viewer)
    return seats[start:] + seats[:start]


def _to_relative_step(view: View, action: Action) -> Step:
    if isinstance(action, First):
        return ChooseFirst(list_seats_from_viewer(view).index(action.seat))
    if isinstance(action, Choose) and action.seat:
        return _build_opponent_choice(
            list_seats_from_viewer(view).index(action.seat), action.element
        )
    return action


def _build_opponent_choice(seat_offset: int, element: ElementId | None) -> Choose:
    """Return a `Choose` whose seat is `seat_offset` clockwise from the chooser."""
    return Choose(seat=f"+{seat_offset}", element=element)


def _list_stack_locations(pack: Pack, rules: Rules) -> list[tuple[str, int]]:
    return list(product(pack.open_sectors, range(1, rules.stacks_per_sector + 1)))


def _iter_steps(
    pack: Pack, rules: Rules, players: int, height: int, max_bid: int
) -> Iterator[Step]:
    sectors = pack.open_sectors
    elements: list[ElementId] = [*pack.card_by_number, *sectors]
    yield from map(ChooseFirst, range(players))
    yield from map(AddAgent, AGENTS)
    yield from map(SendTeam, sectors)
    yield SpyCard()
    for verb in (Spy, Assassinate):
        for sector, stack in _list_stack_locations(pack, rules):
            yield from [verb(sector, stack, position) for position in range(1, height + 1)]
    yield Stop()
    yield from map(Extend, [None, *Piece])
    yield Develop()
    yield from map(Special, elements)
    yield from map(Manifest, elements)
    yield from map(Resolve, sectors)
    yield from map(Bid, range(max_bid + 1))
    yield from map(TakeCard, pack.card_by_number)
    yield from map(TakeMarker, [None, *sectors])
    if pack.format > 1:
        yield from (Special(FACTION), Manifest(FACTION))
        yield from _iter_effect_choices(pack, rules, players, height)


def _iter_effect_choices(pack: Pack, rules: Rules, players: int, height: int) -> Iterator[Choose]:
    steps = [
        step for element in pack.elements() for effect in element.effects for step in effect.steps
    ]
    options = max([len(step.options) for step in steps], default=0)
    yield from map(Choose, range(options + 1))
    yield from (Choose(sector=sector) for sector in pack.open_sectors)
    for sector, stack in _list_stack_locations(pack, rules):
        yield from (Choose(0, "", sector, stack, position) for position in range(height + 1))
        for piece in (Piece.CITIZEN, Piece.GUARD, Piece.EMISSARY):
            yield Choose(sector=sector, stack=stack, piece=piece)
    elements: list[ElementId | None] = [None, FACTION, *pack.card_by_number, *pack.open_sectors]
    yield from (
        _build_opponent_choice(seat_offset, element)
        for seat_offset in range(1, players)
        for element in elements
    )
