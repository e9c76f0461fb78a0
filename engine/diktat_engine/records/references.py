"""Checks that the seats, sectors and cards that a line references exist in the set-up."""

from diktat_engine.model import actions
from diktat_engine.model.pieces import ElementId
from diktat_engine.model.setup import Setup
from diktat_engine.records.errors import RecordError
from diktat_engine.records.tokens import make_unknown_name_error


def require_seat(setup: Setup, token: str) -> str:
    if token not in setup.seat_index:
        if token in setup.pack.faction_by_id:
            raise RecordError(f"Nobody plays {token}. The seats are: {', '.join(setup.seats)}.")
        raise make_unknown_name_error("seat", token, list(setup.seats))
    return token


def require_sector(setup: Setup, token: str) -> str:
    if token not in setup.pack.sector_by_id:
        raise make_unknown_name_error("sector", token, list(setup.pack.sector_by_id))
    return token


def require_card(setup: Setup, card: int) -> int:
    if card not in setup.pack.card_by_number:
        raise RecordError(f"The pack {setup.pack.id} has no card {card}.")
    return card


def check_references(setup: Setup, action: actions.Action) -> None:
    if isinstance(action, actions.First | actions.TradeAction):
        require_seat(setup, action.seat)
    if isinstance(action, actions.Choose) and action.seat:
        require_seat(setup, action.seat)
    for name in _list_references(action):
        if isinstance(name, int):
            require_card(setup, name)
        elif isinstance(name, str):
            require_sector(setup, name)


def _list_references(action: actions.Action) -> list[ElementId]:
    if isinstance(action, actions.Send | actions.AtAgent | actions.Resolve):
        return [action.sector]
    if isinstance(action, actions.UseAbility):
        return [action.element]
    if isinstance(action, actions.Choose):
        return [name for name in (action.sector or None, action.element) if name is not None]
    if isinstance(action, actions.TakeCard):
        return [action.card]
    if isinstance(action, actions.TakeMarker) and action.clear is not None:
        return [action.clear]
    if isinstance(action, actions.Offer):
        return [*action.give.cards, *action.give.markers, *action.get.cards, *action.get.markers]
    return []
