"""An effect's prompt is timed, counted, stored and recorded like any other prompt."""

from diktat_bots import RandomBot
from diktat_client import Client, TimedOut, Update
from diktat_engine import Choose
from diktat_engine.records import load_record
from tests.support.packs import CHOICE_EFFECT_PACK
from tests.support.servers import ServerProcess


def test_effect_prompt_times_out_and_survives_restart(tmp_path):
    (file := tmp_path / "asking.toml").write_text(CHOICE_EFFECT_PACK.toml, "utf-8")
    with (
        ServerProcess(tmp_path / "diktat.db", "--pack", str(file)) as server,
        Client(server.address) as client,
    ):
        lobby = client.create_match(
            seats=2, bots=["random"], pack=CHOICE_EFFECT_PACK.id, time_limit=1
        )
        ticket = client.join(lobby)
        with client.open(ticket) as table:
            events = (e for item in table if isinstance(item, Update) for e in item.events)
            next(event for event in events if isinstance(event, TimedOut))
        assert server.read_metric("diktat_actions_total", kind="choose") >= 1
        server.restart()
        client.play(ticket, RandomBot(1))
        client.get_record(ticket).save(tmp_path / "match.diktat")
    record = load_record(tmp_path / "match.diktat")
    assert record.match.over
    assert next(action for seat, action in record.actions if seat == ticket.seat) == Choose(2)
