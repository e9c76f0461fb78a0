"""Evaluates a record's `expect` lines, by comparing expected and actual token lists."""

from typing import Final

from diktat_engine.match import Match
from diktat_engine.model.pieces import UNKNOWN
from diktat_engine.model.setup import Setup
from diktat_engine.model.view import OMNISCIENT, SPECTATOR, View
from diktat_engine.records.errors import RecordError
from diktat_engine.records.references import require_card, require_seat, require_sector
from diktat_engine.records.tokens import (
    make_syntax_error,
    make_unknown_name_error,
    parse_list,
    parse_number,
)

_TABLE_FORMS: Final = {
    "stacks": "'expect stacks SECTOR SEAT ...'",
    "supply": "'expect supply SECTOR N'",
    "track": "'expect track CARD ...'",
    "cycle": "'expect cycle N'",
    "administrator": "'expect administrator SEAT'",
    "waiting": "'expect waiting SEAT ...'",
    "winners": "'expect winners SEAT ...'",
}
_SEAT_FORMS: Final = {
    "has": "'expect SEAT has KEY N [KEY N ...]'",
    "cards": "'expect SEAT cards CARD ...'",
    "markers": "'expect SEAT markers SECTOR:N ...'",
    "sees": "'expect SEAT sees SECTOR/STACK TEAM' or 'expect SEAT sees card N'",
}

_Comparison = tuple[str, list[str], list[str]]
"""The subject of a check, its expected tokens and its actual tokens."""


def check_expectation(match: Match, tokens: list[str]) -> None:
    """Evaluate the `tokens` after `expect`. Raise `RecordError` if they are invalid or false."""
    if not tokens:
        raise make_syntax_error("a check after 'expect'", ["expect"])
    if tokens[0] in _TABLE_FORMS:
        form = _TABLE_FORMS[tokens[0]]
        comparison = _compare_table_state(
            match.setup, match.view(OMNISCIENT), tokens[0], tokens[1:]
        )
    else:
        if tokens[0] not in match.setup.pack.faction_by_id and tokens[:2] != [SPECTATOR, "sees"]:
            raise make_unknown_name_error(
                "seat or check", tokens[0], [*match.setup.seats, *_TABLE_FORMS]
            )
        viewer = SPECTATOR if tokens[0] == SPECTATOR else require_seat(match.setup, tokens[0])
        if len(tokens) == 1 or tokens[1] not in _SEAT_FORMS:
            raise make_unknown_name_error(
                "check of a seat", " ".join(tokens[1:2]), list(_SEAT_FORMS)
            )
        form = _SEAT_FORMS[tokens[1]]
        comparison = _compare_seat_state(match.setup, match.view(viewer), tokens[1], tokens[2:])
    if comparison is None:
        raise make_syntax_error(form, ["expect", *tokens])
    subject, expected, actual = comparison
    if expected != actual:
        raise RecordError(
            f"Expected {subject} {_format_list(expected)}, but found {_format_list(actual)}."
        )


def _compare_table_state(
    setup: Setup, view: View, check: str, tokens: list[str]
) -> _Comparison | None:
    if check == "waiting":
        return check, sorted(_parse_seats(setup, tokens)), sorted(view.waiting)
    if check == "winners":
        return check, sorted(_parse_seats(setup, tokens)), sorted(view.winners)
    if check == "track":
        return (
            check,
            _format_numbers(sorted(_parse_cards(setup, tokens))),
            _format_numbers(sorted(view.track)),
        )
    if check == "cycle" and len(tokens) == 1:
        return check, [str(parse_number(tokens[0]))], [str(view.cycle)]
    if check == "administrator" and len(tokens) == 1:
        return check, [require_seat(setup, tokens[0])], [view.administrator]
    if check == "stacks" and tokens:
        owners = [stack.owner for stack in view.stacks_in(require_sector(setup, tokens[0]))]
        return f"stacks {tokens[0]}", _parse_seats(setup, tokens[1:]), owners
    if check == "supply" and len(tokens) == 2:
        sector = setup.pack.sector_by_id[require_sector(setup, tokens[0])]
        markers = {supply.sector: supply.markers for supply in view.supply}.get(
            sector.id, sector.markers
        )
        return f"supply {sector.id}", [str(parse_number(tokens[1]))], [str(markers)]
    return None


def _compare_seat_state(
    setup: Setup, view: View, check: str, tokens: list[str]
) -> _Comparison | None:
    subject = f"{view.viewer} {check}"
    if check == "cards":
        return (
            subject,
            _format_numbers(_parse_cards(setup, tokens)),
            [str(card.number) for card in view.me.cards],
        )
    if check == "markers":
        expected = [_parse_slot(setup, token) for token in parse_list(tokens)]
        return subject, sorted(expected), sorted([f"{s.sector}:{s.markers}" for s in view.me.slots])
    if check == "has" and tokens and len(tokens) % 2 == 0:
        return _compare_counts(view, tokens[::2], [parse_number(token) for token in tokens[1::2]])
    if check == "sees" and len(tokens) == 2:
        return _compare_visibility(setup, view, tokens[0], tokens[1])
    return None


def _compare_counts(view: View, keys: list[str], counts: list[int]) -> _Comparison:
    """Return a comparison of only the counts that differ."""
    screen = view.screen
    held = {key: getattr(screen, key) for key in screen.__match_args__}
    held |= {"vp": view.me.vp, "manoeuvre": view.me.pawns}
    expected, actual = [], []
    for key, count in zip(keys, counts, strict=True):
        if key not in held:
            raise make_unknown_name_error("count", key, list(held))
        if count != held[key]:
            expected.append(f"{key} {count}")
            actual.append(f"{key} {held[key]}")
    return f"{view.viewer} has", expected, actual


def _compare_visibility(setup: Setup, view: View, target: str, seen: str) -> _Comparison | None:
    subject = f"{view.viewer} sees {target}"
    if target == "card":
        expected = [seen] if seen == UNKNOWN else _format_numbers(_parse_cards(setup, [seen]))
        card = UNKNOWN if view.face_down_card is None else str(view.face_down_card)
        return subject, expected, [card] if view.has_face_down_card else []
    sector, slash, stack_token = target.partition("/")
    if not slash or (seen != "none" and seen.strip("cge?")):
        return None
    stack = parse_number(stack_token)
    teams = [s.team for s in view.stacks_in(require_sector(setup, sector)) if s.stack == stack]
    return subject, [team.upper() for team in parse_list([seen])], teams


def _parse_slot(setup: Setup, token: str) -> str:
    sector, colon, markers = token.partition(":")
    if not colon:
        raise make_syntax_error("'SECTOR:N'", [token])
    return f"{require_sector(setup, sector)}:{parse_number(markers)}"


def _parse_seats(setup: Setup, tokens: list[str]) -> list[str]:
    return [require_seat(setup, token) for token in parse_list(tokens)]


def _parse_cards(setup: Setup, tokens: list[str]) -> list[int]:
    return [require_card(setup, parse_number(token)) for token in parse_list(tokens)]


def _format_numbers(numbers: list[int]) -> list[str]:
    return [str(value) for value in numbers]


def _format_list(tokens: list[str]) -> str:
    text = " ".join(tokens) or "none"
    return text if len(text) <= 400 else f"{text[:400]}..."
