"""A seat's legal actions, with membership tests, sampling and lazy iteration."""

from collections.abc import Iterator
from enum import auto
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from diktat_engine.model.actions import Action, Assassinate, AtAgent, Bid, Send, Spy, SpyCard
from diktat_engine.model.dice import Chance
from diktat_engine.model.enums import IdentityHashEnum
from diktat_engine.model.pieces import CITIZEN, EMISSARY, GUARD, Pieces, count_agents
from diktat_engine.model.values import Value

_SPY_CARD: Final = SpyCard()


class Question(IdentityHashEnum):
    """The kinds of choice that the game asks for."""

    FIRST = auto()
    """The Administrator names the first player."""
    MANOEUVRE = auto()
    """The player makes a manoeuvre, or uses a Manifestation."""
    LOOK = auto()
    """The player takes the next look of a run, or stops."""
    STRIKE = auto()
    """The player makes the next strike of a run, or stops."""
    RESOLVE = auto()
    """The Administrator picks the next sector to resolve."""
    BID = auto()
    """The tied players place sealed bids."""
    TAKE = auto()
    """The player takes a card or a marker."""
    CHOOSE = auto()
    """The player answers a step of an effect."""


# In pure Python, a module constant is five times as fast to read as an enum attribute.
FIRST: Final = Question.FIRST
MANOEUVRE: Final = Question.MANOEUVRE
LOOK: Final = Question.LOOK
STRIKE: Final = Question.STRIKE
RESOLVE: Final = Question.RESOLVE
BID: Final = Question.BID
TAKE: Final = Question.TAKE
CHOOSE: Final = Question.CHOOSE


class Target(NamedTuple):
    """A stack whose positions from 1 to `height` are legal targets."""

    sector: str
    """The id of the stack's sector."""
    stack: int
    """The stack's number in the sector, from 1."""
    height: int
    """The number of agents in the stack."""


@mypyc_attr(acyclic=True)
class ActionSpace(Value):
    """The legal actions of one verb, defined by parameters instead of a list."""

    __slots__ = ()

    def allows(self, action: Action) -> bool:
        raise NotImplementedError

    def draw(self, rng: Chance) -> Action:
        raise NotImplementedError

    def actions(self) -> Iterator[Action]:
        raise NotImplementedError


@mypyc_attr(acyclic=True, free_list_len=1)
class SendChoices(ActionSpace):
    """Any team of one or more agents from `hand`, in any order, to any of `sectors`."""

    __match_args__: Final = ("sectors", "hand")
    __slots__ = __match_args__

    def __init__(self, sectors: tuple[str, ...], hand: Pieces) -> None:
        """Define the space by `sectors` and `hand`."""
        self.sectors: Final = sectors
        """The ids of the sectors that can accept a stack."""
        self.hand: Final = hand
        """The pieces behind the player's screen."""

    def allows(self, action: Action) -> bool:
        """Return whether `action` is a legal `Send`."""
        if not isinstance(action, Send) or action.sector not in self.sectors:
            return False
        team = count_agents(action.team)
        return 0 < team.agents == len(action.team) and self.hand.covers(team)

    def draw(self, rng: Chance) -> Action:
        """Return a random `Send`, whose team size and sector are uniformly distributed."""
        citizens, guards = self.hand.citizen, self.hand.guard
        remaining_count = citizens + guards + self.hand.emissary
        team = ""
        for _ in range(1 + int(rng.random() * remaining_count)):
            agent = rng.random() * remaining_count
            remaining_count -= 1
            if agent < citizens:
                team += CITIZEN
                citizens -= 1
            elif agent < citizens + guards:
                team += GUARD
                guards -= 1
            else:
                team += EMISSARY
        return Send(self.sectors[int(rng.random() * len(self.sectors))], team)

    def actions(self) -> Iterator[Action]:
        """Yield every legal `Send`. An opening hand has 5,247 teams for each sector."""
        teams = [""]
        while teams:
            prefix = teams.pop()
            for agent in (CITIZEN, GUARD, EMISSARY):
                team = prefix + agent
                if self.hand.covers(count_agents(team)):
                    teams.append(team)
                    for sector in self.sectors:
                        yield Send(sector, team)


@mypyc_attr(acyclic=True, free_list_len=1)
class SpyChoices(ActionSpace):
    """Any agent of `targets`, or the face-down card."""

    __match_args__: Final = ("targets",)
    __slots__ = __match_args__

    def __init__(self, targets: tuple[Target, ...]) -> None:
        """Define the space by `targets`."""
        self.targets: Final = targets
        """The stacks on the board, including the player's own."""

    def allows(self, action: Action) -> bool:
        """Return whether `action` is a legal `Spy` or `SpyCard`."""
        if isinstance(action, SpyCard):
            return True
        return isinstance(action, Spy) and _is_within_targets(self.targets, action)

    def draw(self, rng: Chance) -> Action:
        """Return a random look. Each stack and the face-down card are equally likely."""
        index = int(rng.random() * (len(self.targets) + 1))
        if index == len(self.targets):
            return _SPY_CARD
        target = self.targets[index]
        return Spy(target.sector, target.stack, 1 + int(rng.random() * target.height))

    def actions(self) -> Iterator[Action]:
        """Yield `SpyCard`, then every legal `Spy`."""
        yield _SPY_CARD
        for target in self.targets:
            for position in range(1, target.height + 1):
                yield Spy(target.sector, target.stack, position)


@mypyc_attr(acyclic=True, free_list_len=1)
class AssassinateChoices(ActionSpace):
    """Any agent of `targets`."""

    __match_args__: Final = ("targets",)
    __slots__ = __match_args__

    def __init__(self, targets: tuple[Target, ...]) -> None:
        """Define the space by `targets`."""
        self.targets: Final = targets
        """The opponents' stacks."""

    def allows(self, action: Action) -> bool:
        """Return whether `action` is a legal `Assassinate`."""
        return isinstance(action, Assassinate) and _is_within_targets(self.targets, action)

    def draw(self, rng: Chance) -> Action:
        """Return a random strike. Each stack is equally likely."""
        target = self.targets[int(rng.random() * len(self.targets))]
        return Assassinate(target.sector, target.stack, 1 + int(rng.random() * target.height))

    def actions(self) -> Iterator[Action]:
        """Yield every legal `Assassinate`."""
        for target in self.targets:
            for position in range(1, target.height + 1):
                yield Assassinate(target.sector, target.stack, position)


@mypyc_attr(acyclic=True)
class BidChoices(ActionSpace):
    """Any bid from 0 to `max_pp`."""

    __match_args__: Final = ("max_pp",)
    __slots__ = __match_args__

    def __init__(self, max_pp: int) -> None:
        """Define the space by `max_pp`."""
        self.max_pp: Final = max_pp
        """The PP behind the player's screen."""

    def allows(self, action: Action) -> bool:
        """Return whether `action` is a legal `Bid`."""
        return isinstance(action, Bid) and 0 <= action.pp <= self.max_pp

    def draw(self, rng: Chance) -> Action:
        """Return a uniformly random legal `Bid`."""
        return Bid(int(rng.random() * (self.max_pp + 1)))

    def actions(self) -> Iterator[Action]:
        """Yield every legal `Bid`, lowest first."""
        for pp in range(self.max_pp + 1):
            yield Bid(pp)


@mypyc_attr(acyclic=True, free_list_len=1)
class Choices(Value):
    """The legal answers to one question: the `listed` actions, and up to four action spaces.

    `action in choices` does not enumerate. Iteration yields every answer, including thousands of
    teams. Trade actions are never included.
    """

    __match_args__: Final = (
        "question",
        "default_action",
        "listed",
        "send",
        "spy",
        "assassinate",
        "bid",
    )
    __slots__ = __match_args__

    def __init__(
        self,
        question: Question,
        default_action: Action,
        listed: tuple[Action, ...] = (),
        send: SendChoices | None = None,
        spy: SpyChoices | None = None,
        assassinate: AssassinateChoices | None = None,
        bid: BidChoices | None = None,
    ) -> None:
        """Store the fields. `Match.choices` is the usual source of an instance."""
        self.question: Final = question
        """The question that these actions answer."""
        self.default_action: Final = default_action
        """A legal action, which a server plays on a timeout."""
        self.listed: Final = listed
        """The legal actions that no action space contains."""
        self.send: Final = send
        """The legal `Send` actions, or `None`."""
        self.spy: Final = spy
        """The legal `Spy` and `SpyCard` actions, or `None`."""
        self.assassinate: Final = assassinate
        """The legal `Assassinate` actions, or `None`."""
        self.bid: Final = bid
        """The legal `Bid` actions, or `None`."""

    def __contains__(self, action: Action) -> bool:
        return action in self.listed or any(
            space.allows(action) for space in self._get_action_spaces()
        )

    def __iter__(self) -> Iterator[Action]:
        yield from self.listed
        for space in self._get_action_spaces():
            yield from space.actions()

    def draw(self, rng: Chance) -> Action:
        """Return a random legal action.

        Each action space, and `listed` as one, is equally likely.
        """
        listed, send, spy, strike, bid = (
            self.listed,
            self.send,
            self.spy,
            self.assassinate,
            self.bid,
        )
        send_end = 0 if send is None else 1
        spy_end = send_end if spy is None else send_end + 1
        strike_end = spy_end if strike is None else spy_end + 1
        space_count = strike_end if bid is None else strike_end + 1
        if space_count:
            index = int(rng.random() * (space_count + (1 if listed else 0)))
            if send is not None and index < send_end:
                return send.draw(rng)
            if spy is not None and index < spy_end:
                return spy.draw(rng)
            if strike is not None and index < strike_end:
                return strike.draw(rng)
            if bid is not None and index < space_count:
                return bid.draw(rng)
        return listed[0] if len(listed) == 1 else listed[int(rng.random() * len(listed))]

    def _get_action_spaces(self) -> list[ActionSpace]:
        spaces: list[ActionSpace] = []
        if self.send is not None:
            spaces.append(self.send)
        if self.spy is not None:
            spaces.append(self.spy)
        if self.assassinate is not None:
            spaces.append(self.assassinate)
        if self.bid is not None:
            spaces.append(self.bid)
        return spaces


def _is_within_targets(targets: tuple[Target, ...], action: AtAgent) -> bool:
    for target in targets:
        if target.sector == action.sector and target.stack == action.stack:
            return 1 <= action.position <= target.height
    return False
