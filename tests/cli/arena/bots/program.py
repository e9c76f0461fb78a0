"""A program that plays over gRPC, and fails once per game in the mode given by `argv[1]`."""

import os
import sys
import time
from pathlib import Path

from samples import wait_for_resume

from diktat_bots import make_bot
from diktat_client import Client, Ticket

failure_mode, address, match_id = sys.argv[1:]
ticket = Ticket(match_id, os.environ["DIKTAT_SEAT"], os.environ["DIKTAT_SEAT_TOKEN"])
heuristic = make_bot("heuristic", int(os.environ["DIKTAT_BOT_SEED"]))


def choose_action(view, choices):
    if failure_mode == "wait":
        return wait_for_resume(view, choices)
    if failure_mode != "none" and view.me.pawns == 3 and not Path(match_id).exists():
        Path(match_id).touch()
        if failure_mode == "crash":
            sys.exit("I give up")
        time.sleep(600)
    return heuristic(view, choices)


with Client(address) as client:
    if failure_mode == "resign":
        with client.open(ticket) as table:
            table.resign()
            table.wait()
    else:
        client.play(ticket, choose_action)
