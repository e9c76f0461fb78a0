"""Describes the position from one view, naming seats and sectors by the ids that moves use."""

from collections.abc import Iterable, Iterator

from diktat_engine.model.actions import format_element_id
from diktat_engine.model.pack import Element
from diktat_engine.model.pieces import FACTION, ElementId
from diktat_engine.model.view import Contest, MarkKind, PlayerView, StackView, Supply, View
from diktat_engine.packs import Trigger, describe_element, describe_pieces
from diktat_engine.text.event_text import describe_goods
from diktat_engine.text.grammar import counted, listed


def describe_situation(view: View) -> str:
    lines = [*_describe_heading(view), "Players, clockwise:"]
    lines += [_describe_player(view, player) for player in view.players]
    if view.waiting:
        lines.append("Sectors, with their numbered stacks (top agent first, ? is unseen):")
        lines += [_describe_sector(view, supply) for supply in view.supply]
        lines += _describe_cards(view)
        lines += _describe_contest(view.contest) if view.contest else ()
        lines += _describe_own_holdings(view) if is_seated(view) else ()
        lines.append(f"Waiting for {listed(_format_seat(view, seat) for seat in view.waiting)}.")
    return "\n".join(lines)


def is_seated(view: View) -> bool:
    return any(player.seat == view.viewer for player in view.players)


def estimated_pp(view: View, seat: str) -> int:
    """Return the PP of `seat`: exact if visible, else its tally adjusted by the viewer's trades."""
    player = view.player(seat)
    if view.final_pp:
        return view.final_pp[view.players.index(player)]
    if player.screen is not None:
        return player.screen.pp
    pp = player.tally.pp
    for dealing in view.dealings:
        if dealing.balance is not None and seat in (dealing.first, dealing.second):
            pp += dealing.balance.pp if seat == dealing.second else -dealing.balance.pp
    return max(pp, 0)


def cards_in(view: View, sector: str) -> list[int]:
    """Return the numbers of the cards known to the viewer that can be taken in `sector`."""
    known = view.track if view.face_down_card is None else (*view.track, view.face_down_card)
    return [card for card in known if sector in view.pack.card_by_number[card].sectors]


def describe_stacks(stacks: Iterable[StackView]) -> str:
    return ", ".join(
        f"{stack.stack} {stack.owner} {stack.team}{_describe_marks(stack)}" for stack in stacks
    )


def _describe_marks(stack: StackView) -> str:
    notes = [f"agent {n} is protected" for n in stack.positions(MarkKind.PROTECTED)]
    notes += [f"agent {n} counts as E" for n in stack.positions(MarkKind.PROMOTED)]
    return f" ({'; '.join(notes)})" if notes else ""


def describe_own_element(view: View, element: ElementId, taking: bool = False) -> str:
    """Describe the viewer's `element`, or with `taking`, its effect after one more take."""
    if isinstance(element, int):
        card = view.pack.card_by_number[element]
        return f"{card.name}. {_describe_active_effects(card.element, taking)}"
    if not isinstance(element, str):
        return describe_element(view.pack.faction_by_id[view.viewer].element or Element())
    slots = view.me.slots if is_seated(view) else ()
    held = taking + sum(slot.markers for slot in slots if slot.sector == element)
    effect = _describe_active_effects(
        view.pack.face(element, held), taking and view.pack.turns_up(element, held)
    )
    return f"With {counted(held, 'marker')}: {effect}" if held > 1 else effect


def _describe_active_effects(element: Element, turns_up: bool) -> str:
    if not turns_up:
        lasting = tuple(effect for effect in element.effects if effect.trigger is not Trigger.TAKE)
        element = element._replace(on_take=None, effects=lasting)
    return describe_element(element)


def _describe_heading(view: View) -> Iterator[str]:
    role = f"You are {view.viewer}." if is_seated(view) else "You are watching."
    if view.winners:
        yield f"{role} The game is over, won by {listed(view.winners)}."
    elif not view.waiting:
        yield f"{role} The match has ended without a result."
    else:
        cycle = f"Cycle {view.cycle} of {view.rules.cycles}, {view.phase.name.capitalize()}"
        yield f"{role} {cycle}. Target: {view.rules.victory_vp} VP."


def _describe_player(view: View, player: PlayerView) -> str:
    about = "" if view.final_pp or player.screen is not None else "about "
    facts = [
        f"Rank {view.pack.faction_by_id[player.seat].rank}",
        f"{player.vp} VP",
        f"{about}{estimated_pp(view, player.seat)} PP",
        counted(player.pawns, "pawn"),
    ]
    owned = ["administrator"] if player.seat == view.administrator else []
    owned += [f"card:{card.number}" for card in player.cards]
    owned += [f"marker:{s.sector}" + f" x{s.markers}" * (s.markers > 1) for s in player.slots]
    you = " (you)" if player.seat == view.viewer else ""
    return f"- {player.seat}{you}: {', '.join(facts)}" + f"; owns {', '.join(owned)}" * bool(owned)


def _describe_sector(view: View, supply: Supply) -> str:
    stacks = describe_stacks(view.stacks_in(supply.sector))
    line = f"- {supply.sector}: {f'stacks {stacks}' if stacks else 'no stack'}."
    line += " Closed for this cycle." * (supply.sector in view.closed_sectors)
    if not supply.markers:
        return f"{line} No marker left."
    effect = describe_own_element(view, supply.sector, taking=True)
    return f"{line} {counted(supply.markers, 'marker')} left. {effect}"


def _describe_cards(view: View) -> Iterator[str]:
    known = view.track if view.face_down_card is None else (*view.track, view.face_down_card)
    if known or view.has_face_down_card:
        vp = view.pack.slot_vp(len(view.me.cards)) if is_seated(view) else None
        yield "Cards to be won" + (":" if vp is None else f" (your next pays {vp} VP):")
    for number in known:
        sectors = listed(view.pack.card_by_number[number].sectors, "or")
        down = ", face down" if number == view.face_down_card else ""
        yield (
            f"- card:{number} in {sectors}{down}: {describe_own_element(view, number, taking=True)}"
        )
    if view.has_face_down_card and view.face_down_card is None:
        yield "- one face down, which you have not seen"


def _describe_contest(contest: Contest) -> Iterator[str]:
    claims = ", ".join(f"{claim.seat} {claim.emissaries}" for claim in contest.claims)
    won = f", won by {contest.winner}" if contest.winner else ", tied"
    yield f"Resolving {contest.sector}{won}. Emissaries left: {claims}."
    for bid in contest.bids:
        yield f"{bid.seat} has bid{'' if bid.pp is None else f' {bid.pp} PP'}."


def _describe_own_holdings(view: View) -> Iterator[str]:
    yield f"Behind your screen: {describe_pieces(view.screen)}."
    if view.pack.faction_by_id[view.viewer].element is not None:
        yield (
            f"Your faction{' (used)' * view.me.faction_used}: {describe_own_element(view, FACTION)}"
        )
    for card in view.me.cards:
        yield (
            f"Your card:{card.number}{' (used)' * card.used}: "
            f"{describe_own_element(view, card.number)}"
        )
    for slot in view.me.slots:
        yield (
            f"Your marker:{slot.sector}{' (used)' * slot.used}: "
            f"{describe_own_element(view, slot.sector)}"
        )
    spent = [effect_id for effect_id in view.spent if effect_id.seat in ("", view.viewer)]
    if spent:
        yield (
            f"Cannot apply again yet: "
            f"{listed(format_element_id(effect_id.element) for effect_id in spent)}."
        )
    for offer in view.offers:
        give, get = describe_goods(offer.give, view.pack), describe_goods(offer.get, view.pack)
        if offer.maker == view.viewer:
            yield f"Open offer: you would give {offer.receiver} {give}, and get {get}."
        else:
            yield f"Open offer {offer.offer_id} from {offer.maker}: you get {give}, and give {get}."


def _format_seat(view: View, seat: str) -> str:
    return "you" if seat == view.viewer else seat
