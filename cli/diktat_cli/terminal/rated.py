"""Rated play in the terminal: registration, pairing and the rating change."""

import asyncio
import sys
from contextlib import aclosing, suppress
from typing import Final

from diktat_cli import ratings
from diktat_cli.connection import ClientOptions, connect
from diktat_cli.keys import SavedKeys
from diktat_cli.output import print_lines
from diktat_client import AsyncClient, ClientError, ErrorReason, MatchInfo, Refused, Ticket
from diktat_engine import DiktatError

_LEAVE_TIMEOUT_SECONDS: Final = 3.0
_INVALID_NAME_REASONS: Final = (ErrorReason.NAME_TAKEN, ErrorReason.INVALID_REQUEST)


def register_name(options: ClientOptions, name: str) -> str:
    """Register `name`, prompting for one if necessary, and return the player key."""
    is_interactive = sys.stdin.isatty()
    if not name and not is_interactive:
        raise DiktatError("A rated game needs a name. Give --name for a new one, or --key.")
    with connect(options) as client:
        if not name:
            print_lines(
                "A rated game needs a name, which everyone will see. No e-mail, no password."
            )
        while True:
            try:
                registration = client.register(name or _ask_name())
                break
            except Refused as error:
                if not is_interactive or error.reason not in _INVALID_NAME_REASONS:
                    raise
                print_lines(str(error))
                name = ""
    saved = SavedKeys(options).save(registration.player, registration.key)
    saved_notice = " is saved here, and" if saved else ""
    print_lines(
        f"You are {registration.player.name}. Your key{saved_notice} proves it on any machine:"
    )
    print_lines(f"  {registration.key}")
    return registration.key


def _ask_name() -> str:
    with suppress(EOFError):
        if name := input("Pick a name, or press Enter to leave: ").strip():
            return name
    raise DiktatError("No name was picked. `diktat play --queue` needs none.")


def is_seat_forfeited(match: MatchInfo, ticket: Ticket) -> bool:
    seat = match.seat(ticket.seat)
    return seat.house_bot is not None and not seat.reclaimable


async def wait_for_match(
    client: AsyncClient, ladder: str, max_wait: float | None, invitation: str
) -> Ticket:
    info = await client.get_ladder(ladder)
    while True:
        print_lines(
            f"Waiting for players on the ladder {info.id}. {ratings.describe_wait(info, max_wait)}"
        )
        ticket = await _wait_for_ticket(client, info.id, max_wait, invitation)
        if not is_seat_forfeited(await client.get_match(ticket), ticket):
            return ticket
        print_lines("You can be paired again once the match that you resigned is over.")
        async with await client.open(ticket, every_view=False, batch=True) as table:
            await table.wait()


async def _wait_for_ticket(
    client: AsyncClient, ladder: str, max_wait: float | None, invitation: str
) -> Ticket:
    async def get_first_ticket() -> Ticket | None:
        entry = client.enter_ladder(ladder, games=1, max_wait=max_wait, invitation=invitation)
        async with aclosing(entry):
            return await anext(entry, None)

    sys.stdout.flush()
    pairing_task = asyncio.create_task(get_first_ticket())
    try:
        await asyncio.wait([pairing_task])  # Cancellation leaves the task running.
        ticket = pairing_task.result()
    except asyncio.CancelledError:
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(_LEAVE_TIMEOUT_SECONDS):
                await client.leave_ladder(ladder)
                if await pairing_task:
                    print_lines(
                        "A match began just now, and its clock runs. Run this again to play it."
                    )
        raise
    finally:
        pairing_task.cancel()
    if ticket is None:
        raise DiktatError("You were not paired: the ladder has ended, or you left it elsewhere.")
    return ticket


async def print_rating_change(client: AsyncClient, ticket: Ticket) -> None:
    match = await client.get_match(ticket)
    if not match.over:
        if is_seat_forfeited(match, ticket):
            print_lines("You come last. Your rating changes when the match ends.")
        return
    result = await client.get_result(ticket)
    seat = result.seat(ticket.seat)
    change = ratings.describe_rating_change(result, seat)
    print_lines(f"Result: {ratings.format_place(result, seat)}, {change}.")
    if seat.after is not None:
        house_bots = (await client.standings(result.ladder_id, limit=1)).house_bots
        if level := ratings.compare_with_house_bots(seat.after.value, house_bots):
            print_lines(f"That is {level}.")
        print_lines(ratings.LEGEND)
