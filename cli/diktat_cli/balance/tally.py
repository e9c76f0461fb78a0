"""Plays the games of the balance report and counts their events."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from diktat_bots import make_bot
from diktat_bots.simulation import play_game
from diktat_cli.balance.scores import ScoreSheet
from diktat_cli.series import UNITS_PER_WIN, Series
from diktat_engine import (
    SPECTATOR,
    Action,
    Bid,
    Develop,
    ElementId,
    Manifest,
    Match,
    PlayerView,
    Question,
    Special,
    View,
    events,
)
from diktat_engine.packs import ABILITIES, Effect, Element, Once, Pack, Trigger

Tally = Counter[tuple[str | int, ...]]
"""Counts keyed by a metric name and its subject, such as `("taken", CARD, 7)`."""

Trophy = tuple[str, int]
"""`(CARD, number)` or `(sector_id, face)`. Sector ids are lower case, so none equals `CARD`."""

CARD: Final = "Card"


def get_usage_effects(element: Element) -> list[Effect]:
    """Return the effects that count as uses of `element`: abilities, else recurring effects."""
    lasting = [e for e in element.all_effects() if e.trigger not in (Trigger.TAKE, Trigger.END)]
    return [effect for effect in lasting if effect.trigger in ABILITIES] or lasting


def tally_games(bot: str, series: Series, games: range) -> tuple[int, Tally]:
    """Play `games` of `series`, and return the player count and their tally."""
    tally: Tally = Counter()
    for number in games:
        setup, _, seeds = series.get_seating(number)
        bots = [make_bot(bot, seed) for seed in seeds]
        game = _GameCounter(Match.begin(setup, narrated=True), tally)
        for seat, action in play_game(setup, bots).actions:
            game.apply_action(seat, action)
        game.count_result()
    return series.players, tally


class _GameCounter:
    def __init__(self, match: Match, tally: Tally) -> None:
        self._match = match
        self._pack = match.setup.pack
        self._tally = tally
        self._first_administrator = match.setup.seat_index[match.waiting[0]]
        self._taken: list[tuple[str, Trophy]] = []
        # Held since the cycle began and still unused. True if usable only once per game.
        self._unused: dict[tuple[str, Trophy], bool] = {}
        self._spent: set[tuple[str, Trophy]] = set()  # Once-per-game elements already used.
        self._fired: set[tuple[str, ElementId]] = set()  # Reset each cycle.
        self._scores = ScoreSheet(match.setup.seats)
        self._count_events()

    def apply_action(self, seat: str, action: Action) -> None:
        view = self._match.view(seat)
        if view.question is Question.FIRST:
            self._begin_cycle(view)
        elif view.question is Question.MANOEUVRE and not isinstance(action, Manifest):
            self._tally["manoeuvre", action.verb] += 1
        if isinstance(action, Special | Manifest | Develop | Bid):
            for trophy, element in _iter_owned_elements(self._pack, view.me):
                if _is_use_of(action, trophy, element):
                    self._count_use(view.viewer, trophy)
        self._match.apply(view.viewer, action)
        self._count_events()

    def count_result(self) -> None:
        tally, view = self._tally, self._match.view(SPECTATOR)
        wins = dict.fromkeys(view.winners, UNITS_PER_WIN // len(view.winners))
        max_vp = max(player.vp for player in view.players)
        tally["games",] += 1
        tally["ended", view.cycle] += 1
        tally["reached",] += max_vp >= view.rules.victory_vp
        tally["level",] += sum(player.vp == max_vp for player in view.players) > 1
        tally["winning vp",] += max_vp
        if len(self._scores.first_leaders) == 1:
            tally["led",] += 1
            tally["leader won",] += wins.get(self._scores.first_leaders[0], 0)
        for index, player in enumerate(view.players):
            seat = (index - self._first_administrator) % len(view.players) + 1
            tally.update({("vp", key): vp for key, vp in self._scores.vp[player.seat].items()})
            tally["played", player.seat] += 1
            tally["won", player.seat] += wins.get(player.seat, 0)
            tally["won", seat] += wins.get(player.seat, 0)
        for taker, trophy in self._taken:
            tally["taken", *trophy] += 1
            tally["won", *trophy] += wins.get(taker, 0)

    def _begin_cycle(self, view: View) -> None:
        """Count the elements held at the start of a cycle, and their uses in Development."""
        for player in view.players:
            for trophy, element in _iter_owned_elements(self._pack, player):
                effects, held = get_usage_effects(element), (player.seat, trophy)
                if held in self._spent:
                    continue
                self._tally["held", *trophy] += 1
                self._unused[held] = all(effect.once is Once.GAME for effect in effects)
                is_automatic = any(
                    e.trigger is Trigger.DEVELOPMENT and e.is_plain_gain for e in effects
                )
                if is_automatic or (player.seat, _get_element_id(trophy)) in self._fired:
                    self._count_use(*held)

    def _count_use(self, seat: str, trophy: Trophy) -> None:
        if (seat, trophy) in self._unused:
            self._tally["used", *trophy] += 1
            if self._unused.pop((seat, trophy)):
                self._spent.add((seat, trophy))

    def _count_events(self) -> None:
        for event in self._match.events(SPECTATOR):
            self._count_trophies(event)
            self._scores.record_event(event)

    def _count_trophies(self, event: events.Event) -> None:
        if isinstance(event, events.CycleBegan):
            self._tally.update(("dealt", card) for card in event.track)
            self._unused.clear()
            self._fired.clear()
        elif isinstance(event, events.ResolutionBegan):
            self._tally["dealt", event.card] += 1
        elif isinstance(event, events.CardTaken):
            self._taken.append((event.seat, (CARD, event.card)))
        elif isinstance(event, events.MarkerTaken):
            if self._pack.turns_up(event.sector, event.markers):
                self._taken.append((event.seat, (event.sector, event.markers)))
        elif isinstance(event, events.EffectFired):
            player = self._match.view(SPECTATOR).player(event.seat)
            for trophy, element in _iter_owned_elements(self._pack, player):
                triggers = [effect.trigger for effect in get_usage_effects(element)]
                if _get_element_id(trophy) == event.element and event.trigger in triggers:
                    self._fired.add((event.seat, event.element))
                    self._count_use(event.seat, trophy)


def _get_element_id(trophy: Trophy) -> ElementId:
    return trophy[1] if trophy[0] == CARD else trophy[0]


def _iter_owned_elements(pack: Pack, player: PlayerView) -> Iterator[tuple[Trophy, Element]]:
    for card in player.cards:
        yield (CARD, card.number), pack.card_by_number[card.number].element
    for slot in player.slots:
        face = min(slot.markers, len(pack.sector_by_id[slot.sector].faces))
        yield (slot.sector, face), pack.face(slot.sector, slot.markers)


def _is_use_of(action: Action, trophy: Trophy, element: Element) -> bool:
    if isinstance(action, Special | Manifest):
        return action.element == _get_element_id(trophy)
    kind = "bid_bonus" if isinstance(action, Bid) else "develop_discount"
    return any(step.kind == kind for effect in get_usage_effects(element) for step in effect.steps)
