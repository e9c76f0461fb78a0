"""Renders game events, talk and seating changes."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from diktat_cli.terminal.elements import render_card_rows
from diktat_cli.terminal.layout import (
    DIM_STYLE,
    WARNING_STYLE,
    format_pieces,
    get_seat_style,
    render_heading,
    render_labelled,
    render_sentence,
    render_table,
    render_text,
)
from diktat_client import (
    AbortReason,
    Event,
    HandoverReason,
    MatchAborted,
    MatchInfo,
    SeatHandedToBot,
    SeatInfo,
    SeatReclaimed,
    Talked,
    TimedOut,
)
from diktat_engine import Gain, OpenOffer
from diktat_engine import events as ev
from diktat_engine.packs import Pack
from diktat_engine.text import counted, describe_event, describe_goods, listed


class Narrator:
    def __init__(self, pack: Pack, match: MatchInfo, own_seat: str | None) -> None:
        self._pack = pack
        self._match = match
        self._own_seat = own_seat
        self._seats = [info.seat for info in match.seats]

    def render_event(self, event: Event) -> RenderableType | None:
        """Render `event`, or return None if it is not worth displaying."""
        pack = self._pack
        match event:
            case ev.CycleBegan():
                return Group(
                    render_heading(f"Cycle {event.cycle} begins"),
                    render_card_rows(pack, event.track),
                )
            case ev.DevelopmentReceived():
                return render_text(
                    f"{event.seat} receives {_format_income(event.gain)}.", DIM_STYLE
                )
            case ev.ResolutionBegan():
                title = "Resolution begins, and the face-down card is turned up"
                return Group(render_heading(title), render_card_rows(pack, [event.card]))
            case ev.CardSpied() if event.card is not None:
                return Group(self._render_game_event(event), render_card_rows(pack, [event.card]))
            case ev.OfferMade():
                return self.render_offer(event.offer)
            case ev.RunBegan() | ev.RunStopped() if event.seat == self._own_seat:
                return None
            case ev.SectorDone() if event.winner is not None:
                return None
            case ev.GameEnded():
                return Group(render_heading("The game is over"), self._render_game_event(event))
            case ev.Event():
                return self._render_game_event(event)
            case Talked():
                return self._render_talk(event)
        return self._render_table_event(event)

    def render_offer(self, offer: OpenOffer) -> RenderableType:
        give, get = describe_goods(offer.give, self._pack), describe_goods(offer.get, self._pack)
        if offer.receiver != self._own_seat:
            return render_text(f"You offer {offer.receiver} {give} for {get}.")
        return Group(
            render_text(f"{offer.maker} offers you {give} for {get}.", WARNING_STYLE),
            render_card_rows(self._pack, offer.give.cards, show_sectors=False),
            render_sentence(f"  `accept {offer.maker}` or `decline {offer.maker}`"),
        )

    def render_abort(self, reason: AbortReason) -> RenderableType:
        return self._render_table_event(MatchAborted(reason))

    def render_seating(self) -> RenderableType:
        rows = []
        for info in self._match.seats:
            faction = self._pack.faction_by_id[info.seat]
            seat = render_text(info.seat, get_seat_style(info.seat, self._seats))
            rows.append(
                [
                    seat,
                    render_text(f"Rank {faction.rank}"),
                    render_text(self._get_player_name(info)),
                ]
            )
        return render_table(rows, indent=2)

    def render_lobby_changes(self, previous: MatchInfo) -> Iterator[RenderableType]:
        current = self._match
        taken = f"{len(current.seats)} of {counted(current.table_size, 'seat')} taken."
        for info in previous.seats:
            if info.seat not in self._seats:
                yield render_text(f"{info.seat} has left. {taken}")
        for info in current.seats:
            if all(info.seat != other.seat for other in previous.seats):
                yield render_labelled(
                    f"{info.seat} joins:", f"{self._get_player_name(info)}. {taken}"
                )

    def _get_player_name(self, info: SeatInfo) -> str:
        if info.house_bot is not None:
            return f"the {info.house_bot} bot" + (", standing in" if info.reclaimable else "")
        if info.seat == self._own_seat:
            return "you"
        unnamed = info.name == self._pack.faction_by_id[info.seat].name
        return "a player" if unnamed else f'"{info.name}"'

    def _render_game_event(self, event: ev.Event) -> RenderableType:
        line = render_text(describe_event(event, self._pack))
        for seat in self._seats:
            name = self._pack.faction_by_id[seat].name
            line.highlight_words([name], get_seat_style(seat, self._seats))
        return line

    def _render_talk(self, event: Talked) -> RenderableType:
        you = {self._own_seat: "you"}
        whisper = "" if event.to is None else f" whispering to {you.get(event.to, event.to)}"
        label = f"<{you.get(event.seat, event.seat)}{whisper}>"
        style = f"bold {get_seat_style(event.seat, self._seats)}"
        return render_labelled(
            render_text(label, style), render_text(event.text, "italic" if whisper else "")
        )

    def _render_table_event(self, event: Event) -> RenderableType:
        match event:
            case TimedOut() if event.seat == self._own_seat:
                return render_text("You ran out of time, so the default is played.", WARNING_STYLE)
            case SeatHandedToBot(reason=HandoverReason.TIMEOUTS) if event.seat == self._own_seat:
                message = (
                    "You timed out too often, so a bot plays for you. Type `reclaim` to return."
                )
                return render_sentence(message, WARNING_STYLE)
            case SeatReclaimed() if event.seat == self._own_seat:
                return render_text("You have your seat back.", WARNING_STYLE)
        return render_text(describe_event(event, self._pack), WARNING_STYLE)


def _format_income(gain: Gain) -> str:
    vp = [f"{gain.vp} VP"] if gain.vp else []
    return listed([format_pieces(gain.pieces), *vp, counted(gain.pawns, "pawn")])


def format_waiting_status(seats: tuple[str, ...], absent: set[str]) -> str:
    return "Waiting for " + listed(f"{seat} (away)" if seat in absent else seat for seat in seats)
