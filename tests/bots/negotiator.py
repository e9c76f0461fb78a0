"""Bots that remember, offer and talk. The arena and the server's workers import this file."""

import os
import time

from diktat_engine import Goods, Offer, Pieces, Question, Talk, Talked
from diktat_engine.events import OfferMade, Traded

CITIZEN = Goods(Pieces(citizen=1))


def get_other_seat(view):
    return next(player.seat for player in view.players if player.seat != view.viewer)


def make_guard_goods(guards):
    return Goods(Pieces(guard=guards))


class Negotiator:
    """Asks once for a free Citizen. When asked, it whispers a price and counter-offers it.

    The price rises with each trade, and it pays only a price that was whispered to it.
    """

    def __init__(self, seed=None):
        self.has_requested = False
        self.trades = 0
        self.quoted_price = None

    def __call__(self, view, choices):
        if choices.question is Question.MANOEUVRE and not self.has_requested:
            return Offer(get_other_seat(view), get=CITIZEN)
        return choices.default_action

    def accepts(self, view, offer):
        if offer.give == Goods():
            return Offer(offer.maker, CITIZEN, make_guard_goods(self.trades + 1))
        return offer.get == self.quoted_price

    def hear(self, view, event):
        match event:
            case OfferMade(offer) if offer.give == Goods() and offer.maker == view.viewer:
                self.has_requested = True
            case OfferMade(offer) if offer.give == Goods():
                return Talk(f" {self.trades + 1} ", to=offer.maker)
            case Talked(_, view.viewer, text):
                self.quoted_price = make_guard_goods(int(text))
            case Traded():
                self.trades += 1
        return None


class DecliningBot:
    """Declines every offer, with an explanation in two languages."""

    def __init__(self, seed=None):
        self.explained = 0

    def __call__(self, view, choices):
        return choices.default_action

    def accepts(self, view, offer):
        return False

    def explain(self, view, offer):
        self.explained += 1
        return Talk("No.", offer.maker, (("fr", "Non."),))


class RetryingBuyer:
    """Asks for a free Citizen, and offers a Guard only after a decline explained in French."""

    def __init__(self, seed=None):
        self.offers = [(Goods(), CITIZEN)]
        self.made = 0

    def __call__(self, view, choices):
        if choices.question is Question.MANOEUVRE and self.made < len(self.offers):
            return Offer(get_other_seat(view), *self.offers[self.made])
        return choices.default_action

    def hear(self, view, event):
        match event:
            case OfferMade():
                self.made += 1
            case Talked(translations=[("fr", "Non.")]) if view.offers:
                self.offers[1:] = [(make_guard_goods(1), CITIZEN)]


class EchoBot:
    """Repeats whatever another seat says, and counters every offer."""

    def __init__(self, seed=None, opening="Hello."):
        self.opening = opening
        self.heard = []

    def __call__(self, view, choices):
        return Offer(get_other_seat(view), get=CITIZEN)

    def accepts(self, view, offer):
        return Offer(offer.maker, get=CITIZEN)

    def hear(self, view, event):
        if isinstance(event, Talked):
            self.heard.append(event)
            return Talk(event.text) if event.seat != view.viewer else None
        opening, self.opening = self.opening, None
        return opening and Talk(opening)


class CountingBot:
    """Replies to talk with its number of choices, in total and in the current process."""

    def __init__(self, seed=None):
        self.processes = []

    def __call__(self, view, choices):
        self.processes.append(os.getpid())
        return choices.default_action

    def hear(self, view, event):
        if isinstance(event, Talked) and event.seat != view.viewer:
            return Talk(f"{len(self.processes)} choices, {self.processes.count(os.getpid())} here")
        return None


class HangingBot:
    def __init__(self, seed=None):
        self.seconds = 600

    def __call__(self, view, choices):
        time.sleep(self.seconds)
