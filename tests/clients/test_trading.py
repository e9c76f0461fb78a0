"""Each client's bots offer, answer, hear and talk by the rules of docs/bots.md.

The probe `haggle` greets each cycle, and whispers back what it hears, twice over. It accepts any
offer of PP, and counters the rest. In place of every move it asks for 1 PP.
"""

import time

import pytest
from grpc import StatusCode

from diktat_bots import MAX_TRADES_IN_A_ROW
from diktat_bots.driver import OFFER_WAIT_SECONDS
from diktat_client import Talked, TimedOut, Update
from diktat_engine import Decline, Goods, Offer, Pieces
from diktat_engine.events import OfferClosed, OfferFate, OfferMade, Traded
from tests.clients.programs import iter_events, iter_items
from tests.clients.projects import LANGUAGES
from tests.clients.relay import fail_unavailable

pytestmark = pytest.mark.tools

ADMINISTRATOR = "coordination"
"""The faction that receives the first prompt."""
ONE_PP = Goods(Pieces(pp=1))


def create_two_seat_match(client, **settings):
    """Create a two-seat match and return its tickets, the first prompted seat's first."""
    lobby = client.create_match(seats=2, **settings)
    return client.join(lobby, faction=ADMINISTRATOR), client.join(lobby)


def find_first_move(relay, ticket):
    moves = [act for act in relay.requests("Act") if not act.action.HasField("offer")]
    return next((act for act in moves if act.match_id == ticket.match_id), None)


def test_bot_answers_offers_and_talk_out_of_turn(start_program, language, client, server):
    own_ticket, bot_ticket = create_two_seat_match(client)
    probe_arguments = (
        language,
        "probe",
        "haggle",
        server.address,
        bot_ticket.match_id,
        bot_ticket.token,
    )
    probe = start_program(*probe_arguments)
    with client.open(own_ticket) as table:
        messages = (event for event in iter_events(table, Talked) if event.seat == bot_ticket.seat)
        assert next(messages) == Talked(bot_ticket.seat, None, "hello")
        table.talk("x" * 300)  # Its answer is too long, and is dropped.
        table.talk("né", bot_ticket.seat)
        assert next(messages) == Talked(bot_ticket.seat, own_ticket.seat, "néné")

        probe.kill()
        start_program(*probe_arguments)
        table.talk("on")
        assert next(messages) == Talked(bot_ticket.seat, own_ticket.seat, "onon")

        table.act(Offer(bot_ticket.seat, get=ONE_PP))
        trade_events = iter_events(table, OfferMade | OfferClosed | Traded)
        _, counter, closed = next(trade_events), next(trade_events).offer, next(trade_events)
        assert (counter.maker, counter.get) == (bot_ticket.seat, ONE_PP)
        assert (closed.maker, closed.fate) == (own_ticket.seat, OfferFate.DECLINED)
        table.act(Offer(bot_ticket.seat, give=ONE_PP))
        assert next(iter_events(table, Traded)).give == ONE_PP

        table.act(Offer(bot_ticket.seat, give=ONE_PP, get=Goods(Pieces(pp=99))))  # It cannot pay.
        closed = next(e for e in iter_events(table, OfferClosed) if e.maker == own_ticket.seat)
        assert closed.fate is OfferFate.DECLINED


def test_move_only_bot_declines_offers_and_illegal_move_raises(
    start_program, language, client, server
):
    own_ticket, bot_ticket = create_two_seat_match(client)
    probe = start_program(
        language, "probe", "cheat", server.address, bot_ticket.match_id, bot_ticket.token
    )
    with client.open(own_ticket) as table:
        next(iter_items(table, Update))
        table.act(Offer(bot_ticket.seat, give=ONE_PP))
        assert next(iter_events(table, OfferClosed)).fate is OfferFate.DECLINED
        table.resign()
    assert probe.finish().startswith(
        f"{StatusCode.FAILED_PRECONDITION.value[0]} WRONG_ACTION false"
    )


def test_bot_waits_for_offer_responses_and_stops_at_trade_limit(
    start_program, language, client, relay
):
    bot_ticket, own_ticket = create_two_seat_match(client)
    times = []

    def record_time(forward, context):
        times.append(time.monotonic())
        return forward()

    relay.faults["Act"] = [record_time] * 2
    probe = start_program(
        language, "probe", "haggle", relay.address, bot_ticket.match_id, bot_ticket.token
    )
    with client.open(own_ticket) as table:
        offers = iter_events(table, OfferMade)
        next(offers)  # Unanswered, so the bot is asked again after its wait.
        for _ in range(MAX_TRADES_IN_A_ROW - 1):
            next(offers)
            table.act(Decline(bot_ticket.seat))
    probe.wait_until(lambda: find_first_move(relay, bot_ticket))
    assert times[1] - times[0] >= OFFER_WAIT_SECONDS - 0.01
    acts = list({act.request_id: act for act in relay.requests("Act")}.values())
    assert acts.index(find_first_move(relay, bot_ticket)) == MAX_TRADES_IN_A_ROW


def test_talk_and_offers_do_not_cause_turn_timeout(start_program, client, relay):
    relay.faults["Talk"] = [fail_unavailable] * 1000
    lobbies = [client.create_match(seats=2, time_limit=12) for _ in LANGUAGES]
    tickets = [client.join(lobby, faction=ADMINISTRATOR) for lobby in lobbies]
    probes = [
        start_program(language, "probe", "haggle", relay.address, ticket.match_id, ticket.token)
        for language, ticket in zip(LANGUAGES, tickets, strict=True)
    ]
    probes[0].wait_until(lambda: len(relay.requests("Watch")) == len(probes))
    for lobby in lobbies:
        client.join(lobby)
    for probe, ticket in zip(probes, tickets, strict=True):
        probe.wait_until(lambda ticket=ticket: find_first_move(relay, ticket))
        with client.open(ticket) as table:
            answered = next(u for u in iter_items(table, Update) if not u.prompt or u.prompt.id > 1)
        assert not any(isinstance(event, TimedOut) for event in answered.events)
        assert ticket.match_id in {talk.match_id for talk in relay.requests("Talk")}
