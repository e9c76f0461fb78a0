import re
from pathlib import Path

from diktat.v1.errors_pb2 import ErrorReason
from diktat_engine import Reason
from diktat_server.errors import ServerReason
from diktat_server.rpc.status import get_status_code
from tests.server.games import A, Game
from tests.support.ports import assert_rpc_error

CONTRACT = Path(__file__).parents[3] / "proto" / "diktat" / "v1" / "errors.proto"


def parse_documented_reasons():
    """Map each reason to the status and the fact names in its comment in errors.proto."""
    text = CONTRACT.read_text(encoding="utf-8")
    reasons = {}
    for comment, name in re.findall(r"((?: +//.*\n)+) +ERROR_REASON_(\w+) = [1-9]", text):
        comment = " ".join(comment.replace("//", "").split())
        facts = comment.partition("Facts:")[2]
        reasons[name] = comment.partition(".")[0], set(re.findall(r"\w+", facts))
    return reasons


def test_each_reason_has_status_documented_in_contract():
    statuses = {reason.name: get_status_code(reason).name for reason in (*Reason, *ServerReason)}
    assert statuses == {name: status for name, (status, _) in parse_documented_reasons().items()}


async def test_error_has_status_error_info_and_refusal_details(start_server_per_transport):
    game = await Game.start((await start_server_per_transport()).port)
    await game.act(A, f"first {A}")
    failure = await assert_rpc_error(game.act(A, "send harbour EEEEEEEEE"), "NOT_ENOUGH_PIECES")
    assert (failure.status, failure.facts.keys()) == parse_documented_reasons()[failure.reason]
    assert (failure.info.domain, failure.facts["needed"]) == ("diktat", "9")
    assert ErrorReason.Name(failure.refusal.reason) == failure.info.reason
    assert (failure.refusal.message, failure.refusal.facts) == (failure.message, failure.facts)
    assert not failure.refusal.retryable
