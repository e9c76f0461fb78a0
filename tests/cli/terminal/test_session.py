"""Input that arrives while received updates have not been displayed yet."""

import asyncio
import io

import pytest

from diktat_cli.terminal.commands import CommandInterpreter
from diktat_cli.terminal.console import TypedLine
from diktat_cli.terminal.saved_seats import SavedSeat
from diktat_cli.terminal.seat_finder import Participant
from diktat_cli.terminal.session import TerminalSession
from diktat_client import AsyncClient
from tests.sdk.helpers import start_match, wait_for_prompt
from tests.support.waiting import wait_until_async


@pytest.mark.parametrize("is_shown", [True, False])
async def test_move_is_accepted_only_for_shown_prompt_despite_pending_updates(
    server, capsys, monkeypatch, is_shown
):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    async with AsyncClient(server.address) as client:
        tickets = await start_match(client)
        tables = [await client.open(ticket) for ticket in tickets]
        own_table = await wait_for_prompt(tables)
        ticket, other = tickets[tables.index(own_table)], tables[1 - tables.index(own_table)]
        saved = SavedSeat("", False, None, ticket.match_id, ticket.seat, ticket.token, "", "")
        session = TerminalSession(own_table, Participant(await client.link(ticket), saved))
        if is_shown:
            follow_task = asyncio.create_task(session.follow_match())
            await wait_until_async(lambda: session.prompt)
            follow_task.cancel()
        cursor, answer = own_table.cursor, str(own_table.prompt.choices.default_action)
        await other.talk("This is received, and not yet shown.")
        await wait_until_async(lambda: own_table.cursor > cursor)

        await CommandInterpreter(session, client).execute(TypedLine(answer, 0))
        assert ("Sorry:" in capsys.readouterr().out) != is_shown
        assert (own_table.cursor > cursor + 1 or own_table.prompt is None) == is_shown
        for table in tables:
            await table.close()
