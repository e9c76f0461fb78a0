"""Parses a typed move: record notation, and informal variants of it.

It tolerates differences of case, accents and punctuation, and rejects any unrecognized token.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Final
from unicodedata import normalize

from diktat_engine.model import actions
from diktat_engine.model.choices import Choices
from diktat_engine.model.errors import DiktatError, Reason, Refusal
from diktat_engine.model.pieces import FACTION, ElementId, Goods, Piece, Pieces
from diktat_engine.model.talk import Talk
from diktat_engine.model.text_input import find_closest_match, format_suggestion, quote_input
from diktat_engine.model.view import View
from diktat_engine.records import RecordError, parse_action
from diktat_engine.text.moves import advice
from diktat_engine.text.tokenizer import match_leading_name, tokenize_text

_VERBS: Final = (
    *("send", "spy", "assassinate", "stop", "extend", "develop", "special", "manifest", "first"),
    *("resolve", "bid", "take", "choose", "offer", "accept", "decline", "withdraw"),
    *("say", "whisper"),
)
_SYNONYMS: Final = {"strike": "assassinate", "look": "spy"}
_AGENTS: Final = {"c": "citizen", "g": "guard", "e": "emissary"}
_PIECES: Final = {
    **{piece.value: piece.value for piece in Piece},
    "citizens": "citizen",
    "guards": "guard",
    "emissaries": "emissary",
    "spies": "spy",
    "assassins": "assassin",
    **_AGENTS,
}
_COUNTABLE_NOUNS: Final = {**_PIECES, "pp": "pp"}
_NUMBER: Final = re.compile(r"[0-9]{1,9}")
_COUNT_AND_NOUN: Final = re.compile(r"([0-9]{1,9})([a-z]+)")
_MAX_CHARACTERS: Final = 2_000
_MAX_REPEATS: Final = 2_000


def read_move(text: str, view: View, choices: Choices | None = None) -> actions.Action | Talk:
    """Parse `text` into an action or a `Talk`, without checking that it is legal.

    Raises `Refusal` with a suggested correction, which is the only use of `choices`. `accept SEAT
    N` sets `offer_id`, and `accept SEAT` leaves it `None`.
    """
    # One ligature may stand for 18 letters.
    if len(normalize("NFKD", text[: _MAX_CHARACTERS + 1])) > _MAX_CHARACTERS:
        raise _make_malformed_refusal(f"A move must have at most {_MAX_CHARACTERS:,} characters.")
    line = text.lstrip("\ufeff").strip()
    if len(line) > 1 and line[0] == line[-1] and line[0] in "`\"'":
        line = line.strip(line[0]).strip()
    first, rest, *_ = [*line.split(maxsplit=1), "", ""]
    verb = "".join(tokenize_text(first))
    verb = _SYNONYMS.get(verb, verb)
    try:
        if verb not in _VERBS:
            raise _make_unknown_verb_refusal(first)
        if verb in ("say", "whisper"):
            return _parse_talk(verb, rest, view)
        with suppress(RecordError):  # First, so that no pack's names can shadow the notation.
            if _are_references_known(action := parse_action(line), view):
                return action
        return _MoveParser(tokenize_text(rest), view).parse_move(verb)
    except Refusal as refusal:
        message = f"{refusal} {advice(verb, view, choices)}".rstrip()
        raise Refusal(refusal.reason, message, refusal.facts) from None


def read_seat(text: str, names: Mapping[str, str]) -> str:
    """Return the seat that all of `text` spells. `names` maps each seat to its faction's name.

    Accepts `garde-noire`, `Garde Noire`, `seat:garde-noire` and `garde-noire (Garde Noire)`.
    Raises `Refusal` for any other text.
    """
    tokens = tokenize_text(text[:_MAX_CHARACTERS])
    if tokens:
        tokens[0] = tokens[0].removeprefix("seat:")
    seat, count = _match_name(tokens or [text], names, "seat")
    suffix = tokens[count:]
    if suffix and match_leading_name(suffix, names) != (seat, len(suffix)):
        raise _make_malformed_refusal(f"Expected one seat, but found {quote_input(text)}.")
    return seat


def _parse_talk(verb: str, text: str, view: View) -> Talk:
    to = None
    if verb == "whisper":
        text = text.removeprefix("seat:")
        tokens = text.split()
        to, count = _match_name(tokens, _get_seat_names(view), "seat")
        text = "".join(text.split(maxsplit=count)[count:])
    try:
        return Talk(text, to).checked(
            [seat for seat in _get_seat_names(view) if seat != view.viewer]
        )
    except DiktatError as error:
        raise _make_malformed_refusal(re.sub("^text", "The text", str(error))) from None


def _are_references_known(action: actions.Action, view: View) -> bool:
    sectors: list[object] = [getattr(action, key, None) for key in ("sector", "element", "clear")]
    if isinstance(action, actions.Choose):
        sectors = [action.sector or None, action.element]
        if action.seat and action.seat not in _get_seat_names(view):
            return False
    if isinstance(action, actions.Offer):
        sectors += [*action.give.markers, *action.get.markers]
    if isinstance(
        action, actions.First | actions.TradeAction
    ) and action.seat not in _get_seat_names(view):
        return False
    return all(name in view.pack.sector_by_id for name in sectors if isinstance(name, str))


class _MoveParser:
    """A recursive-descent parser of the tokens after the verb."""

    def __init__(self, tokens: list[str], view: View) -> None:
        self._tokens = tokens
        self._seats = _get_seat_names(view)
        self._sectors = {sector.id: sector.name for sector in view.pack.sectors}

    def parse_move(self, verb: str) -> actions.Action:
        action = self._parse_trade(verb) or self._parse_manoeuvre(verb) or self._parse_answer(verb)
        if self._tokens:
            raise self._make_syntax_refusal("nothing more")
        return action

    def _parse_manoeuvre(self, verb: str) -> actions.Action | None:
        match verb:
            case "send":
                return self._parse_send()
            case "spy":
                self._accept_token("at", "on")
                if self._tokens in (["card"], ["the", "card"]):
                    self._tokens = []
                    return actions.SpyCard()
                return actions.Spy(*self._parse_agent())
            case "assassinate":
                return actions.Assassinate(*self._parse_agent())
            case "extend":
                self._accept_token("influence")
                return actions.Extend(
                    Piece(self._parse_noun(_PIECES, "a piece")) if self._tokens else None
                )
            case "develop":
                return actions.Develop()
            case "special":
                return actions.Special(self._parse_element())
            case "manifest":
                return actions.Manifest(self._parse_element())
        return None

    def _parse_answer(self, verb: str) -> actions.Action:
        match verb:
            case "first":
                return actions.First(self._parse_seat())
            case "resolve":
                return actions.Resolve(self._parse_sector())
            case "bid":
                self._split_count_prefix()
                pp = self._parse_number("a number of PP, 0 or more")
                self._accept_token("pp")
                return actions.Bid(pp)
            case "take":
                if self._accept_token("marker"):
                    return actions.TakeMarker(
                        self._parse_sector() if self._accept_token("clear") else None
                    )
                if not self._accept_label("card"):
                    raise self._make_syntax_refusal("card:N or marker")
                return actions.TakeCard(self._parse_number("a card's number"))
            case "choose":
                return self._parse_choice()
        return actions.Stop()

    def _parse_choice(self) -> actions.Choose:
        """Parse the arguments of `choose`. A label is optional where its value is unambiguous."""
        if self._accept_token("none", "nothing", "pass"):
            return actions.Choose()
        if self._accept_label("option") or (self._tokens and _NUMBER.fullmatch(self._tokens[0])):
            if not (option := self._parse_number("the option's number")):
                raise _make_malformed_refusal("Options count from 1.")
            return actions.Choose(option)
        seat, sector = (
            match_leading_name(self._tokens, names) for names in (self._seats, self._sectors)
        )
        if self._accept_label("seat") or (seat and not sector):
            chosen = self._parse_seat()
            return actions.Choose(
                seat=chosen, element=self._parse_element() if self._tokens else None
            )
        if self._accept_label("agent"):
            return actions.Choose(0, "", *self._parse_agent())
        if self._accept_label("stack"):
            location = self._parse_sector(), self._parse_number("the stack's number")
            has_piece = self._accept_label("piece") or self._tokens
            piece = Piece(self._parse_noun(_PIECES, "a piece")) if has_piece else None
            return actions.Choose(0, "", *location, piece=piece)
        if self._accept_label("sector") or (sector and not seat):
            return actions.Choose(sector=self._parse_sector())
        raise self._make_syntax_refusal("one of the choices")

    def _parse_trade(self, verb: str) -> actions.Action | None:
        match verb:
            case "offer":
                seat = self._parse_seat()
                self._accept_token("give")
                give = self._parse_goods()
                if not self._accept_token("get", "for"):
                    raise self._make_syntax_refusal("'get', then what you ask for")
                return actions.Offer(seat, give, self._parse_goods())
            case "accept":
                seat = self._parse_seat()
                number = self._parse_number("the offer's number") if self._tokens else None
                return actions.Accept(seat, number)
            case "decline":
                return actions.Decline(self._parse_seat())
            case "withdraw":
                return actions.Withdraw(self._parse_seat())
        return None

    def _parse_send(self) -> actions.Send:
        """Parse `[to] SECTOR TEAM` or `TEAM to SECTOR [TEAM]`, with the agents in typed order."""
        tokens, team = self._tokens, ""
        if "to" in tokens and match_leading_name(tokens, self._sectors) is None:
            index = tokens.index("to")
            self._tokens = tokens[:index]
            while self._tokens:
                team += self._parse_agents(len(team))
            self._tokens = tokens[index + 1 :]
        sector = self._parse_sector()
        while self._tokens or not team:
            team += self._parse_agents(len(team))
        return actions.Send(sector, team)

    def _parse_agents(self, team_size: int) -> str:
        """Consume one term of a team, such as `GE` or `then 2 guards`, and return its letters."""
        self._accept_token("and")
        self._accept_token("then")
        if self._tokens and not self._tokens[0].strip("cge"):
            return self._tokens.pop(0).upper()
        count = self._parse_count()
        agents = {token: piece for token, piece in _PIECES.items() if piece in _AGENTS.values()}
        agent = self._parse_noun(
            agents, "a team of the letters C, G and E, or of the agents' names"
        )
        return agent[0].upper() * _check_repeat_count(1 if count is None else count, team_size)

    def _parse_agent(self) -> tuple[str, int, int]:
        sector = self._parse_sector()
        self._accept_token("stack")
        stack = self._parse_number("the stack's number")
        self._accept_token("agent", "position")
        return sector, stack, self._parse_number("the agent's position")

    def _parse_element(self) -> ElementId:
        if self._accept_token("faction"):
            return FACTION
        if self._accept_label("card"):
            return self._parse_number("a card's number")
        if not self._accept_label("marker"):
            raise self._make_syntax_refusal("card:N or marker:SECTOR")
        return self._parse_sector()

    def _parse_goods(self) -> Goods:
        if self._accept_token("nothing", "none"):
            return Goods()
        counts: Counter[str] = Counter()
        cards: list[int] = []
        markers: list[str] = []
        administrator = False
        while True:
            if self._accept_token("administrator"):
                administrator = True
            elif self._accept_label("card"):
                cards.append(self._parse_number("a card's number"))
            elif self._accept_label("marker"):
                markers.append(self._parse_sector())
            else:
                piece, count = self._parse_pieces()
                counts[piece] += count
            self._accept_token("token", "tokens")
            if not self._accept_token("and") and self._tokens[:1] in ([], ["get"], ["for"]):
                return Goods(Pieces(**counts), tuple(cards), tuple(markers), administrator)

    def _parse_pieces(self) -> tuple[str, int]:
        """Parse `pp:2` or `2 pp`. `pp 2` is rejected, since the 2 could belong to the next noun."""
        expected = "goods such as pp:2, 1 guard, card:7 or nothing"
        noun, colon, number = (self._tokens or [""])[0].partition(":")
        if colon and noun in _COUNTABLE_NOUNS:
            self._tokens[0] = number
            return _COUNTABLE_NOUNS[noun], self._parse_number("a count")
        if (count := self._parse_count()) is None:
            raise self._make_syntax_refusal(expected)
        return self._parse_noun(_COUNTABLE_NOUNS, expected), count

    def _parse_count(self) -> int | None:
        if self._accept_token("a", "an", "one"):
            return 1
        self._split_count_prefix()
        return (
            self._parse_number("") if self._tokens and _NUMBER.fullmatch(self._tokens[0]) else None
        )

    def _split_count_prefix(self) -> None:
        if self._tokens and (found := _COUNT_AND_NOUN.fullmatch(self._tokens[0])):
            self._tokens[:1] = found.groups()

    def _accept_label(self, label: str) -> bool:
        """Consume `label`, as in `card 7` or `card:7`, and return whether it was present."""
        if self._tokens and self._tokens[0].startswith(f"{label}:"):
            self._tokens[0] = self._tokens[0].removeprefix(f"{label}:")
            return True
        return self._accept_token(label)

    def _accept_token(self, *tokens: str) -> bool:
        if found := bool(self._tokens) and self._tokens[0] in tokens:
            del self._tokens[0]
        return found

    def _parse_noun(self, nouns: Mapping[str, str], expected: str) -> str:
        if not self._tokens or self._tokens[0] not in nouns:
            raise self._make_syntax_refusal(expected)
        return nouns[self._tokens.pop(0)]

    def _parse_number(self, expected: str) -> int:
        if not self._tokens or not _NUMBER.fullmatch(self._tokens[0]):
            raise self._make_syntax_refusal(expected)
        return int(self._tokens.pop(0))

    def _parse_seat(self) -> str:
        if self._tokens:
            self._tokens[0] = self._tokens[0].removeprefix("seat:")
        return self._parse_name(self._seats, "seat")

    def _parse_sector(self) -> str:
        return self._parse_name(self._sectors, "sector")

    def _parse_name(self, names: Mapping[str, str], kind: str) -> str:
        found, count = _match_name(self._tokens, names, kind)
        del self._tokens[:count]
        return found

    def _make_syntax_refusal(self, expected: str) -> Refusal:
        if not self._tokens:
            return _make_malformed_refusal(f"The move ends too soon: expected {expected}.")
        return _make_malformed_refusal(
            f"Expected {expected}, but found {quote_input(self._tokens[0])}."
        )


def _get_seat_names(view: View) -> dict[str, str]:
    return {player.seat: view.pack.faction_by_id[player.seat].name for player in view.players}


def _match_name(tokens: list[str], names: Mapping[str, str], kind: str) -> tuple[str, int]:
    if not tokens:
        raise _make_malformed_refusal(f"The move ends too soon: expected a {kind}.")
    if found := match_leading_name(tokens, names):
        return found
    reason = Reason.UNKNOWN_SEAT if kind == "seat" else Reason.UNKNOWN_SECTOR
    message = (
        f"There is no {kind} {quote_input(tokens[0])}. {format_suggestion(tokens[0], list(names))}"
    )
    raise Refusal(reason, message, {kind: quote_input(tokens[0])[1:-1]})


def _check_repeat_count(count: int, team_size: int) -> int:
    if not 0 < count <= _MAX_REPEATS - team_size:
        raise _make_malformed_refusal(
            f"A team must have 1 to {_MAX_REPEATS:,} agents, and no count of 0."
        )
    return count


def _make_unknown_verb_refusal(token: str) -> Refusal:
    if not token:
        return _make_malformed_refusal("The move is empty.")
    suggestion = find_closest_match(token, _VERBS)
    return _make_malformed_refusal(
        f"There is no move {quote_input(token)}."
        + f" Did you mean {suggestion!r}?" * bool(suggestion)
    )


def _make_malformed_refusal(message: str) -> Refusal:
    return Refusal(Reason.MALFORMED_ACTION, message)
