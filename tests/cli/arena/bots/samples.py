"""Python entrants for the arena tests, correct and faulty."""

import ctypes
import os
import random
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

from diktat_engine import Bid, Goods, Offer, Pieces, Question
from diktat_engine.events import CycleBegan, GameEnded

NOT_A_BOT = 3
OFFERED_SEATS = set()
SIZES = cycle([(10**6, 0), (2**31, 0), (2**32, 0), (1, 300), (-1, 0), (10**30, 0), (1, 30_000)])


def play_default(view, choices):
    return choices.default_action


def play_random(view, choices):
    return choices.draw(random)


async def play_default_async(view, choices):
    return choices.default_action


def raise_value_error(view, choices):
    raise ValueError("no idea\x1b[2J")


def call_exit(view, choices):
    sys.exit(3)


def kill_process(view, choices):
    os.kill(os.getpid(), 9)


def loop_forever(view, choices):
    while True:
        pass


def block_in_c(view, choices):
    """Start a child process, then block in C while holding the GIL."""
    child = subprocess.Popen(["sleep", "600"])
    with Path("pids").open("a") as pids:
        pids.write(f"{os.getpid()} {child.pid}\n")
    ctypes.PyDLL(None).sleep(600)


def play_illegal_bid(view, choices):
    return Bid(999)


def return_string(view, choices):
    return "extend"


def offer_forever(view, choices):
    return Offer(view.viewer)


def offer_invalid_sizes(view, choices):
    """Make offers whose sizes exceed the limits of a record, a message or the rules."""
    other = next(player.seat for player in view.players if player is not view.me)
    pp, cards = next(SIZES)
    return Offer(other, give=Goods(Pieces(pp=pp), tuple(range(1, cards))))


def offer_to_each_seat(view, choices):
    """Ask each other seat for 1 PP, once."""
    for player in view.players:
        if player is not view.me and player.seat not in OFFERED_SEATS:
            OFFERED_SEATS.add(player.seat)
            return Offer(player.seat, get=Goods(Pieces(pp=1)))
    return choices.default_action


def print_output(view, choices):
    print("thinking")
    os.write(2, b"x" * 100_000)
    return choices.default_action


class CrashOnceBot:
    """Exits once per game, and asserts that after a restart it receives every event again."""

    def __init__(self, seed):
        self.marker_file = Path(f"died-{seed}")
        self.heard = []

    def __call__(self, view, choices):
        assert self.heard.count(self.heard[0]) == 1
        assert isinstance(self.heard[0], CycleBegan)
        if view.me.pawns == 2 and not self.marker_file.exists():
            self.marker_file.touch()
            os._exit(7)
        return choices.default_action

    def hear(self, view, event):
        assert view.pack.cards
        assert all(player.screen is None for player in view.players if player is not view.me)
        self.heard.append(event)
        if isinstance(event, GameEnded):
            print("heard the end")


class TradingBot:
    offered = False

    def __call__(self, view, choices):
        if choices.question is Question.MANOEUVRE and not self.offered:
            self.offered = True
            other = next(player.seat for player in view.players if player is not view.me)
            return Offer(other, give=Goods(Pieces(pp=1)))
        return choices.default_action

    def accepts(self, view, offer):
        return True


def wait_for_resume(view, choices):
    """Block on one choice until the test creates the file `resumed`."""
    if view.me.pawns == 3 and not Path("resumed").exists():
        Path("bot.pid").write_text(str(os.getpid()))
        while not Path("resumed").exists():
            time.sleep(0.01)
        time.sleep(0.2)
    return choices.default_action


def raise_stop_iteration(view, choices):
    return next(action for action in choices.listed if action.verb == "dance")


def raise_interrupt(view, choices):
    raise KeyboardInterrupt


async def raise_interrupt_async(view, choices):
    raise KeyboardInterrupt


def return_none(view, choices):
    pass


def _build_failing_bots(error):
    def fail(*_):
        raise error

    class FailingConstructorBot:
        __init__ = fail
        __call__ = staticmethod(play_default)

    class FailingHearBot:
        hear = fail
        __call__ = staticmethod(play_default)

    class FailingAcceptsBot:
        accepts = fail
        __call__ = staticmethod(play_default)

    return SimpleNamespace(
        constructor=FailingConstructorBot, hear=FailingHearBot, accepts=FailingAcceptsBot
    )


failing = SimpleNamespace(
    **{
        error.__name__: _build_failing_bots(error)
        for error in (StopIteration, SystemExit, KeyboardInterrupt)
    }
)
