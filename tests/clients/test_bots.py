"""Each client's bot loop: which prompts it answers, and how it keeps its seat."""

import pytest

from diktat_bots import RandomBot
from diktat_client import Client, SeatReclaimed, Update
from tests.clients.programs import TIMEOUT_SECONDS, iter_events, iter_items
from tests.clients.projects import LANGUAGES
from tests.support.packs import CHOICE_EFFECT_PACK, serve_choice_effect_pack
from tests.support.waiting import wait_until

pytestmark = pytest.mark.tools

ADMINISTRATOR = "coordination"
"""The faction that receives the first prompt."""
NO_TRADING_RULES = {"cycles": 2, "trading": False}


def iter_prompts(table):
    return (update.prompt for update in iter_items(table, Update) if update.prompt)


def test_bot_started_mid_game_answers_each_new_prompt_once(start_program, language, client, relay):
    lobby = client.create_match(seats=2, bots=["random"], rules=NO_TRADING_RULES)
    ticket = client.join(lobby)
    with client.open(ticket) as table:
        for prompt in iter_prompts(table):
            if prompt.id == 4:
                break
            table.act(prompt.choices.default_action, prompt)
    bot = start_program(
        language, "bot", relay.address, lobby.match_id, DIKTAT_SEAT_TOKEN=ticket.token
    )

    assert bot.finish().startswith("winners: ")
    answered_prompt_ids = [
        act.prompt_id for act in relay.requests("Act") if not act.action.HasField("offer")
    ]
    assert answered_prompt_ids == list(range(4, 4 + len(answered_prompt_ids)))


def test_bot_continues_after_stale_prompt_error(start_program, language, client, relay):
    lobby = client.create_match(seats=2, bots=["random"], rules=NO_TRADING_RULES)
    ticket = client.join(lobby)

    def answer_first(forward, context):
        table.act(prompt.choices.default_action, prompt)
        return forward()

    with client.open(ticket) as table:
        prompt = next(iter_prompts(table))
        relay.faults["Act"] = [answer_first]
        bot = start_program(
            language, "bot", relay.address, lobby.match_id, DIKTAT_SEAT_TOKEN=ticket.token
        )
        assert bot.finish().startswith("winners: ")
    assert [act.prompt_id for act in relay.requests("Act")].count(prompt.id) == 1


def test_bot_continues_after_rejected_trade(start_program, language, client, server):
    lobby = client.create_match(seats=2, rules=NO_TRADING_RULES)
    ticket = client.join(lobby, faction=ADMINISTRATOR)
    bot = start_program(language, "bot", server.address, lobby.match_id)
    bot.wait_for("no deal")
    winners = client.play(ticket, RandomBot(1)).winners
    assert bot.finish() == f"winners: {' '.join(winners)}"


@pytest.mark.parametrize("pack", ["velvet", CHOICE_EFFECT_PACK.id])
def test_bots_finish_match_on_pack_with_effects(start_program, tmp_path, pack):
    with serve_choice_effect_pack(tmp_path) as server, Client(server.address) as client:
        lobby = client.create_match(seats=len(LANGUAGES) + 1, bots=["random"], pack=pack)
        bots = [
            start_program(language, "bot", server.address, lobby.match_id) for language in LANGUAGES
        ]
        last_lines = {bot.finish() for bot in bots}
        assert last_lines == {f"winners: {' '.join(client.get_match(lobby).winners)}"}


def test_bots_reclaim_seats_from_house_bots(start_program, client, server):
    # One match each, so that no other seat's timeouts slow it down.
    lobbies = [
        client.create_match(seats=2, bots=["random"], time_limit=1, bot_pace=1, rules={"cycles": 6})
        for _ in LANGUAGES
    ]
    tickets = [client.join(lobby) for lobby in lobbies]
    for language, ticket in zip(LANGUAGES, tickets, strict=True):
        wait_until(lambda t=ticket: client.get_match(t).seat(t.seat).reclaimable, "a stand-in")
        start_program(
            language, "bot", server.address, ticket.match_id, DIKTAT_SEAT_TOKEN=ticket.token
        )
    for ticket in tickets:
        with client.open(ticket) as table:
            assert next(iter_events(table, SeatReclaimed)).seat == ticket.seat


@pytest.mark.parametrize(
    ("mode", "expected_message"), [("fail", "caught on purpose"), ("nothing", "and not an action")]
)
def test_bot_failure_terminates_runner(
    start_program, language, client, server, mode, expected_message
):
    ticket = client.join(client.create_match(seats=2, bots=["random"]))
    probe = start_program(language, "probe", mode, server.address, ticket.match_id, ticket.token)
    assert probe.process.wait(TIMEOUT_SECONDS) != 0
    assert expected_message in probe.output
