"""Client-side muting of a seat's talk. Neither the server nor that seat is notified."""

from difflib import get_close_matches

from diktat_cli.terminal.layout import render_text
from diktat_cli.terminal.session import TerminalSession
from diktat_engine import DiktatError


def mute_seat(session: TerminalSession, seat: str) -> None:
    if not seat:
        raise DiktatError("Expected 'mute SEAT'.")
    session.muted.add(_validate_other_seat(session, seat))
    _show_muted_seats(session)


def unmute_seat(session: TerminalSession, seat: str) -> None:
    session.muted -= {_validate_other_seat(session, seat)} if seat else set(session.muted)
    _show_muted_seats(session)


def _validate_other_seat(session: TerminalSession, seat: str) -> str:
    others = {info.seat for info in session.table.match.seats if info.seat != session.table.seat}
    if seat not in others | session.muted:
        advice = "".join(
            f" Did you mean {candidate!r}?" for candidate in get_close_matches(seat, others, 1)
        )
        raise DiktatError(f"Nobody else plays {seat[:64]!r}.{advice}")
    return seat


def _show_muted_seats(session: TerminalSession) -> None:
    muted = ", ".join(sorted(session.muted))
    session.console.show(render_text(f"Muted: {muted}." if muted else "Nobody is muted."))
