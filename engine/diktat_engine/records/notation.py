"""Parses action notation, the inverse of `str(action)`, independently of any match."""

from functools import lru_cache
from typing import Any, Final

from diktat_engine.model.actions import (
    Accept,
    Action,
    Assassinate,
    Bid,
    Choose,
    Decline,
    Develop,
    Extend,
    First,
    Manifest,
    Offer,
    Resolve,
    Send,
    Special,
    Spy,
    SpyCard,
    Stop,
    TakeCard,
    TakeMarker,
    Withdraw,
)
from diktat_engine.model.pieces import FACTION, NO_GOODS, Goods, Piece, Pieces
from diktat_engine.model.text_input import quote_input
from diktat_engine.records.errors import RecordError
from diktat_engine.records.limits import MAX_LINE_CHARACTERS
from diktat_engine.records.tokens import (
    make_syntax_error,
    make_unknown_name_error,
    parse_id,
    parse_number,
)

_FORMS: Final = {
    "first": "'first SEAT'",
    "send": "'send SECTOR TEAM'",
    "spy": "'spy SECTOR/STACK/POSITION' or 'spy card'",
    "assassinate": "'assassinate SECTOR/STACK/POSITION'",
    "stop": "'stop' alone",
    "extend": "'extend' or 'extend PIECE'",
    "develop": "'develop' alone",
    "special": "'special card:N', 'special marker:SECTOR' or 'special faction'",
    "manifest": "'manifest card:N', 'manifest marker:SECTOR' or 'manifest faction'",
    "resolve": "'resolve SECTOR'",
    "bid": "'bid N'",
    "take": "'take card:N', 'take marker' or 'take marker clear SECTOR'",
    "choose": "'choose none', or 'choose' and words such as option:N seat:SEAT sector:SECTOR "
    "stack:SECTOR/STACK agent:SECTOR/STACK/POSITION piece:PIECE card:N marker:SECTOR faction",
    "offer": "'offer SEAT give GOODS get GOODS'",
    "accept": "'accept SEAT'",
    "decline": "'decline SEAT'",
    "withdraw": "'withdraw SEAT'",
}
_PIECES: Final = {piece.value: piece for piece in Piece}
_COUNTED: Final = (*_PIECES, "pp")
_MAX_CACHED_CHARACTERS: Final = 80


def parse_action(text: str) -> Action:
    """Parse notation such as `"send harbour GEC"` into an action. Raises `RecordError`."""
    if len(text) <= _MAX_CACHED_CHARACTERS:
        return _parse_cached(text)
    if len(text) > MAX_LINE_CHARACTERS:
        raise RecordError(f"An action must have at most {MAX_LINE_CHARACTERS:,} characters.")
    return _parse_uncached(text)


def _parse_uncached(text: str) -> Action:
    tokens = text.lower().split()
    if not tokens:
        raise RecordError(f"The action is missing. Expected one of: {', '.join(_FORMS)}.")
    verb, arguments = tokens[0], tokens[1:]
    if verb not in _FORMS:
        raise make_unknown_name_error("action", verb, list(_FORMS))
    if not arguments:
        action = _parse_no_arguments(verb)
    elif verb == "choose":
        action = _parse_choice(arguments)
    elif len(arguments) == 1:
        action = _parse_one_argument(verb, arguments[0])
    else:
        action = _parse_arguments(verb, arguments)
    if action is None:
        raise make_syntax_error(_FORMS[verb], tokens)
    return action


# Actions are immutable, and logs repeat a small set of them.
_parse_cached: Final = lru_cache(maxsize=8192)(_parse_uncached)


def _parse_no_arguments(verb: str) -> Action | None:
    if verb == "extend":
        return Extend()
    if verb == "develop":
        return Develop()
    return Stop() if verb == "stop" else None


def _parse_one_argument(verb: str, token: str) -> Action | None:
    if verb == "spy" and token == "card":
        return SpyCard()
    if verb in ("spy", "assassinate"):
        return _parse_agent_action(verb, token.split("/"))
    if verb == "take":
        if token.startswith("card:"):
            return TakeCard(parse_number(token.removeprefix("card:")))
        return TakeMarker() if token == "marker" else None
    if verb in ("special", "manifest"):
        element = FACTION if token == "faction" else _parse_element(token)
        if element is None:
            return None
        return Special(element) if verb == "special" else Manifest(element)
    if verb == "extend":
        if token not in _PIECES:
            raise make_unknown_name_error("piece", token, list(_PIECES))
        return Extend(_PIECES[token])
    if verb == "resolve":
        return Resolve(parse_id(token, "sector"))
    if verb == "bid":
        return Bid(parse_number(token))
    if verb == "first":
        return First(parse_id(token, "seat"))
    if verb == "accept":
        return Accept(parse_id(token, "seat"))
    if verb == "decline":
        return Decline(parse_id(token, "seat"))
    return Withdraw(parse_id(token, "seat")) if verb == "withdraw" else None


def _parse_arguments(verb: str, tokens: list[str]) -> Action | None:
    if verb == "send" and len(tokens) == 2:
        return Send(parse_id(tokens[0], "sector"), _parse_team(tokens[1]))
    if verb == "take" and tokens[:-1] == ["marker", "clear"]:
        return TakeMarker(parse_id(tokens[-1], "sector"))
    if verb == "offer" and tokens[1] == "give" and "get" in tokens[2:]:
        get_index = tokens.index("get", 2)
        return Offer(
            parse_id(tokens[0], "seat"),
            _parse_goods(tokens[2:get_index]),
            _parse_goods(tokens[get_index + 1 :]),
        )
    return None


def _parse_choice(tokens: list[str]) -> Choose | None:
    if tokens == ["none"]:
        return Choose()
    fields: dict[str, Any] = {}
    for token in tokens:
        found = _parse_choice_fields(token)
        if not found or found.keys() & fields.keys():
            return None
        fields |= found
    return Choose(**fields)


def _parse_choice_fields(token: str) -> dict[str, object]:
    if (element := FACTION if token == "faction" else _parse_element(token)) is not None:
        return {"element": element}
    label, _, value = token.partition(":")
    sector, *numbers = value.split("/")
    if (label, len(numbers)) in (("sector", 0), ("stack", 1), ("agent", 2)):
        counts = dict(zip(("stack", "position"), map(parse_number, numbers), strict=False))
        return {"sector": parse_id(sector, "sector"), **counts} if all(counts.values()) else {}
    if label == "option":
        return {"option": parse_number(value)} if parse_number(value) else {}
    if label == "piece" and value in _PIECES:
        return {"piece": _PIECES[value]}
    return {"seat": parse_id(value, "seat")} if label == "seat" else {}


def _parse_agent_action(verb: str, parts: list[str]) -> Action | None:
    if len(parts) != 3:
        return None
    sector, stack, position = (
        parse_id(parts[0], "sector"),
        parse_number(parts[1]),
        parse_number(parts[2]),
    )
    return Spy(sector, stack, position) if verb == "spy" else Assassinate(sector, stack, position)


def _parse_team(token: str) -> str:
    if token == "none":
        return ""
    if token.strip("cge"):
        raise RecordError(
            f"Expected a team of the letters C, G and E, top first, but found {quote_input(token)}."
        )
    return token.upper()


def _parse_element(token: str) -> int | str | None:
    kind, colon, value = token.partition(":")
    if colon and kind == "card":
        return parse_number(value)
    return parse_id(value, "sector") if colon and kind == "marker" else None


def _parse_goods(tokens: list[str]) -> Goods:
    if tokens in (["nothing"], ["none"]):
        return NO_GOODS
    if not tokens:
        raise RecordError("Half of the offer is missing. An empty one is written 'nothing'.")
    counts: dict[str, int] = {}
    cards: list[int] = []
    markers: list[str] = []
    for token in tokens:
        kind, colon, count = token.partition(":")
        element = _parse_element(token)
        if isinstance(element, int):
            cards.append(element)
        elif element is not None:
            markers.append(element)
        elif colon and kind in _COUNTED:
            counts[kind] = counts.get(kind, 0) + parse_number(count)
        elif token != "administrator":
            raise make_syntax_error(
                "'nothing' alone, or goods such as pp:2 guard:1 card:7 marker:SECTOR administrator",
                [token],
            )
    return Goods(Pieces(**counts), tuple(cards), tuple(markers), "administrator" in tokens)
