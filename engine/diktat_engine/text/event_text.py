"""Formats each event as an English sentence, using only the event's own fields."""

from collections.abc import Iterable
from typing import Final

from diktat_engine import events as ev
from diktat_engine.model import table_events as table
from diktat_engine.model.pieces import (
    EMISSARY,
    GUARD,
    UNKNOWN,
    ElementId,
    Gain,
    Goods,
    Piece,
    Pieces,
)
from diktat_engine.model.view import RunKind
from diktat_engine.packs import Pack, describe_gain, describe_pieces
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.text.grammar import counted, listed

_UNKNOWN_EVENT: Final = "Something happens that this version cannot describe."

_AGENTS: Final = {"C": "a Citizen", "G": "a Guard", "E": "an Emissary"}
_WON_BY: Final = {
    ev.WonBy.EMISSARIES: "with the most Emissaries",
    ev.WonBy.BID: "with the highest bid",
    ev.WonBy.RANK: "by Rank, the bids being equal",
}
_ENDINGS: Final = {
    ev.Ending.LAST_CYCLE: "The last cycle is over.",
    ev.Ending.VICTORY_POINTS: "The target of VP is reached.",
    ev.Ending.SUDDEN_DEATH: "Sudden death: the target of VP is reached.",
}
_FATES: Final = {
    ev.OfferFate.DECLINED: "is declined",
    ev.OfferFate.WITHDRAWN: "is withdrawn",
    ev.OfferFate.LAPSED: "lapses",
}
_HANDOVERS: Final = {
    table.HandoverReason.TIMEOUTS: "timed out too often",
    table.HandoverReason.RESIGNED: "resigned",
    table.HandoverReason.OPERATOR: "was removed by the operator",
}
_ABORTS: Final = {
    table.AbortReason.CANCELLED: "The match was cancelled.",
    table.AbortReason.ABANDONED: "The match was closed: nobody had played for too long.",
    table.AbortReason.OPERATOR: "The server's operator ended the match.",
}


def describe_event(event: object, pack: Pack) -> str:
    """Format a game or table event as one line.

    For talk, it names the sender and omits the text.
    """
    formatter = _EventFormatter(pack)
    sentence = (
        formatter.format_cycle_event(event)
        or formatter.format_manoeuvre_event(event)
        or formatter.format_effect_event(event)
    )
    sentence = sentence or formatter.format_resolution_event(event)
    return (
        sentence
        or formatter.format_trade_event(event)
        or formatter.format_table_event(event)
        or _UNKNOWN_EVENT
    )


def describe_goods(goods: Goods, pack: Pack) -> str:
    """Format one half of a trade, as in `2 PP and Night shift (card 1)`."""
    return _EventFormatter(pack).format_goods(goods)


class _EventFormatter:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def format_cycle_event(self, event: object) -> str | None:
        match event:
            case ev.CycleBegan(cycle, track, hidden):
                down = "" if hidden is None else f" Face down: {self._format_card(hidden)}."
                return (
                    f"Cycle {cycle} begins. Face up: "
                    f"{self._format_cards(track) or 'no card'}.{down}"
                )
            case ev.DevelopmentReceived(seat, gain):
                return f"{self._format_seat(seat)} receives {describe_gain(gain)}."
            case ev.AdministratorReclaimed(seat):
                return f"{self._format_seat(seat)} takes back the Administrator token."
            case ev.CycleEnded(cycle, cards):
                lost = f" Nobody took {self._format_cards(cards)}." if cards else ""
                return f"Cycle {cycle} ends.{lost}"
            case ev.GameEnded(ending, winners, scores, forfeits):
                verb = "wins" if len(winners) == 1 else "share the win"
                places = event.get_places()
                result = "; ".join(
                    f"{self._format_seat(seat)} {vp} VP, {pp} "
                    f"PP{' (forfeited)' * (seat in forfeits)}"
                    for seat, vp, pp in sorted(scores, key=lambda score: places[score.seat])
                )
                return (
                    f"{_ENDINGS[ending]} "
                    f"{listed(map(self._format_seat, winners))} {verb}. {result}."
                )
        return None

    def format_manoeuvre_event(self, event: object) -> str | None:
        match event:
            case ev.FirstNamed(seat, first):
                if first == seat:
                    return f"{self._format_seat(seat)} chooses to go first."
                return f"{self._format_seat(seat)} names {self._format_seat(first)} to go first."
            case ev.TeamSent(seat, sector, _, team):
                size = counted(len(team), "agent") + ("" if UNKNOWN in team else f" ({team})")
                return f"{self._format_seat(seat)} sends {size} to {self._format_sector(sector)}."
            case ev.RunBegan(seat, kind, allowance):
                step = "look" if kind is RunKind.LOOKS else "strike"
                return f"{self._format_seat(seat)} has {counted(allowance, step)}."
            case ev.AgentSpied():
                seen = "" if event.agent == UNKNOWN else f": {_AGENTS[event.agent]}"
                return (
                    f"{self._format_seat(event.seat)} looks at {self._format_agent(event)}{seen}."
                )
            case ev.CardSpied(seat, card):
                seen = "" if card is None else f": {self._format_card(card)}"
                return f"{self._format_seat(seat)} looks at the face-down card{seen}."
            case ev.AgentStruck():
                outcomes = {
                    EMISSARY: f", and gains {event.pp} PP",
                    GUARD: f", and pays {event.pp} PP",
                }
                struck = f"{self._format_agent(event)}, {_AGENTS[event.agent]}"
                return (
                    f"{self._format_seat(event.seat)} strikes "
                    f"{struck}{outcomes.get(event.agent, '')}."
                )
            case ev.RunStopped(seat):
                return f"{self._format_seat(seat)} stops."
            case ev.InfluenceExtended(seat, pp, discarded, piece):
                price = f", discarding {_format_piece(piece)}" if discarded else ""
                return f"{self._format_seat(seat)} extends influence for {pp} PP{price}."
            case ev.CabalDeveloped(seat, pp):
                return f"{self._format_seat(seat)} develops the cabal: {pp} PP for 1 VP."
            case ev.AbilityUsed(seat, element, manifestation, cost, gain, cost_vp):
                name = "Manifestation" if manifestation else "special manoeuvre"
                paid = Gain(cost, cost_vp)
                steps = [f"uses the {name} of {self._format_element(element)}"]
                steps += [] if paid == Gain() else [f"pays {describe_gain(paid)}"]
                steps += [] if gain == Gain() else [f"gains {describe_gain(gain)}"]
                return f"{self._format_seat(seat)} {listed(steps)}."
            case ev.LevyPaid(seat, payer, pp):
                return (
                    f"{self._format_seat(payer)} pays {self._format_seat(seat)} a levy of {pp} PP."
                )
        return None

    def format_effect_event(self, event: object) -> str | None:
        match event:
            case ev.EffectFired(seat, element, _, gain):
                if gain == Gain():
                    return (
                        f"For {self._format_seat(seat)}, "
                        f"{self._format_element(element)} takes effect."
                    )
                return (
                    f"{self._format_seat(seat)} gains {describe_gain(gain)} "
                    f"by {self._format_element(element)}."
                )
            case ev.StepDone():
                return self._format_step(event)
            case ev.StepPassed(seat):
                return f"{self._format_seat(seat)} passes."
            case ev.StepHadNoEffect(seat, element, _, other):
                if other:
                    return (
                        f"Nothing happens: {self._format_seat(other)} has none of that to give up."
                    )
                return (
                    f"For {self._format_seat(seat)}, a step of "
                    f"{self._format_element(element)} does nothing."
                )
            case ev.StrikeBlocked():
                return (
                    f"{self._format_seat(event.seat)} strikes "
                    f"{self._format_agent(event)}: it was protected."
                )
        return None

    def format_resolution_event(self, event: object) -> str | None:
        match event:
            case ev.ResolutionBegan(card):
                return f"Resolution begins. The face-down card is {self._format_card(card)}."
            case ev.SectorRevealed(seat, sector, stacks):
                teams = ", ".join(
                    f"{self._format_seat(stack.owner)} {stack.team}" for stack in stacks
                )
                return f"{self._format_seat(seat)} reveals {self._format_sector(sector)}: {teams}."
            case ev.StruggleBegan(sector, seats):
                return (
                    f"{listed(map(self._format_seat, seats))} "
                    f"struggle for {self._format_sector(sector)}."
                )
            case ev.BidPlaced(seat, pp):
                return (
                    f"{self._format_seat(seat)} bids{'' if pp is None else f' {pp} PP'} in secret."
                )
            case ev.BidsShown(_, bids):
                shown = [
                    f"{self._format_seat(bid.seat)} {bid.pp} "
                    f"PP{f' + {bid.bonus}' if bid.bonus else ''}"
                    for bid in bids
                ]
                return f"The bids: {', '.join(shown)}."
            case ev.SectorWon(seat, sector, won_by):
                return (
                    f"{self._format_seat(seat)} wins "
                    f"{self._format_sector(sector)} {_WON_BY[won_by]}."
                )
            case ev.CardTaken(seat, _, card, vp, gain):
                return (
                    f"{self._format_seat(seat)} takes "
                    f"{self._format_card(card)} for {vp} VP{_format_bonus(gain)}."
                )
            case ev.SlotCleared(seat, sector, markers):
                return (
                    f"{self._format_seat(seat)} clears a slot, "
                    f"returning {self._format_markers(sector, markers)}."
                )
            case ev.MarkerTaken(seat, sector, markers, gain):
                held = f" (now {markers})" if markers > 1 else ""
                return (
                    f"{self._format_seat(seat)} takes "
                    f"{self._format_markers(sector, 1)}{held}{_format_bonus(gain)}."
                )
            case ev.SectorDone(sector, None):
                return f"Nobody wins {self._format_sector(sector)}: no Emissary is there."
            case ev.SectorDone(sector):
                return f"The agents in {self._format_sector(sector)} are discarded."
        return None

    def format_trade_event(self, event: object) -> str | None:
        match event:
            case ev.OfferMade(offer):
                terms = f"{self.format_goods(offer.give)} for {self.format_goods(offer.get)}"
                return (
                    f"{self._format_seat(offer.maker)} offers "
                    f"{self._format_seat(offer.receiver)} {terms}."
                )
            case ev.OfferClosed(maker, receiver, _, fate):
                return (
                    f"The offer from {self._format_seat(maker)} to "
                    f"{self._format_seat(receiver)} {_FATES[fate]}."
                )
            case ev.Traded(maker, receiver, give, get, whole):
                gifts = [
                    f"{self._format_seat(seat)} gives {self.format_goods(goods)}"
                    for seat, goods in ((maker, give), (receiver, get))
                    if goods != Goods()
                ]
                trade = f"{self._format_seat(maker)} and {self._format_seat(receiver)} trade"
                if not gifts:
                    return f"{trade} behind their screens."
                return f"{trade}{': ' if whole else '. In the open, '}{'; '.join(gifts)}."
        return None

    def format_table_event(self, event: object) -> str | None:
        match event:
            case table.Talked(seat, to):
                verb = "speaks" if to is None else f"whispers to {self._format_seat(to)}"
                return f"{self._format_seat(seat)} {verb}."
            case table.TimedOut(seat):
                return f"{self._format_seat(seat)} ran out of time, so the default is played."
            case table.SeatHandedToBot(seat, _, reason):
                cause = _HANDOVERS.get(reason, "has left")
                return f"{self._format_seat(seat)} {cause}. A bot plays the seat."
            case table.SeatReclaimed(seat):
                return f"{self._format_seat(seat)} is back."
            case table.ClockRestarted():
                return "The server was away, so the clock starts afresh."
            case table.MatchAborted(reason):
                return _ABORTS.get(reason, "The match was aborted.")
        return None

    def format_goods(self, goods: Goods) -> str:
        parts = [describe_pieces(Pieces(**{key: n})) for key, n in goods.pieces.counts().items()]
        parts += map(self._format_card, goods.cards)
        parts += [
            self._format_markers(s, goods.markers.count(s)) for s in dict.fromkeys(goods.markers)
        ]
        parts += ["the Administrator token"] if goods.administrator else []
        return listed(parts) or "nothing"

    def _format_seat(self, seat: str) -> str:
        return self._pack.faction_by_id[seat].name

    def _format_sector(self, sector: str) -> str:
        return self._pack.sector_by_id[sector].name

    def _format_card(self, number: int) -> str:
        return f"{self._pack.card_by_number[number].name} (card {number})"

    def _format_cards(self, numbers: Iterable[int]) -> str:
        return listed(map(self._format_card, numbers))

    def _format_markers(self, sector: str, count: int) -> str:
        return counted(count, f"{self._format_sector(sector)} marker")

    def _format_element(self, element: ElementId) -> str:
        if isinstance(element, int):
            return self._format_card(element)
        return (
            f"the {self._format_sector(element)} marker"
            if isinstance(element, str)
            else "their faction"
        )

    def _format_step(self, event: ev.StepDone) -> str | None:
        if event.kind not in STEP_KINDS:
            return None
        element = event.element
        marker = self._format_markers(element, 1) if isinstance(element, str) else ""
        return STEP_KINDS[event.kind].event_template.en.format(
            seat=self._format_seat(event.seat),
            other=event.other and self._format_seat(event.other),
            sector=event.sector and self._format_sector(event.sector),
            destination=event.destination and self._format_sector(event.destination),
            stack=event.stack,
            position=event.position,
            team=event.team,
            gain=describe_gain(event.gain),
            element="" if element is None else marker or self._format_element(element),
            option=event.option,
        )

    def _format_agent(self, event: ev.AgentSpied | ev.AgentStruck | ev.StrikeBlocked) -> str:
        stack = (
            f"{self._format_seat(event.owner)}'s stack "
            f"{event.stack} in {self._format_sector(event.sector)}"
        )
        return f"agent {event.position} of {stack}"


def _format_piece(piece: Piece | None) -> str:
    return "a piece" if piece is None else describe_pieces(Pieces(**{piece.value: 1}))


def _format_bonus(gain: Gain) -> str:
    return "" if gain == Gain() else f", and gains {describe_gain(gain)}"
