"""Token parsers and errors shared by headers, actions and checks. All take lower-case text."""

import re
from typing import Final

from diktat_engine.model.text_input import format_suggestion, quote_input
from diktat_engine.records.errors import RecordError
from diktat_engine.records.limits import MAX_DIGITS

_ID: Final = re.compile(r"[a-z][a-z0-9-]*")


def parse_number(token: str) -> int:
    if not (token.isascii() and token.isdigit()):
        raise RecordError(f"Expected a non-negative integer, but found {quote_input(token)}.")
    if len(token) > MAX_DIGITS:
        raise RecordError(f"A number must have at most {MAX_DIGITS} digits, got {len(token)}.")
    return int(token)


def parse_id(token: str, kind: str) -> str:
    """Return `token` if it has the syntax of an id. Whether the id exists is not checked."""
    if not _ID.fullmatch(token):
        raise RecordError(f"Expected the id of a {kind}, but found {quote_input(token)}.")
    return token


def parse_list(tokens: list[str]) -> list[str]:
    """Return `tokens` as a list, in which a single `none` stands for the empty list."""
    if not tokens:
        raise RecordError("The list is missing. An empty one is written 'none'.")
    return [] if tokens == ["none"] else tokens


def make_syntax_error(form: str, tokens: list[str]) -> RecordError:
    return RecordError(f"Expected {form}, but found {quote_input(' '.join(tokens))}.")


def make_unknown_name_error(kind: str, token: str, known: list[str]) -> RecordError:
    return RecordError(
        f"There is no {kind} {quote_input(token)}. {format_suggestion(token, known)}"
    )
