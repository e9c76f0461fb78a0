"""A bot that trades and talks, at several tables at once: python trader.py [HOST:PORT]"""

import asyncio
import sys

from diktat_bots import make_bot
from diktat_client import DEFAULT_SERVER, AsyncClient, Event, Talk
from diktat_engine import Action, Choices, Goods, Offer, OpenOffer, Pieces, Question, View
from diktat_engine.events import Traded

CITIZEN = Goods(Pieces(citizen=1))
ONE_PP = Goods(Pieces(pp=1))


class Trader:
    """Tries to sell a Citizen once a cycle, buys any, and leaves the rest to `heuristic`."""

    def __init__(self) -> None:
        self.move = make_bot("heuristic")
        self.last_offer_cycle = 0

    def __call__(self, view: View, choices: Choices) -> Action:
        may_sell = view.screen.citizen and view.cycle > self.last_offer_cycle
        if may_sell and choices.question is Question.MANOEUVRE:
            self.last_offer_cycle = view.cycle
            others = [player for player in view.players if player.seat != view.viewer]
            return Offer(min(others, key=lambda player: player.vp).seat, CITIZEN, ONE_PP)
        return self.move(view, choices)

    def accepts(self, view: View, offer: OpenOffer) -> bool:
        return (offer.give, offer.get) == (CITIZEN, ONE_PP) and view.screen.pp > 0

    def hear(self, view: View, event: Event) -> Talk | None:
        if isinstance(event, Traded) and event.whole and event.maker == view.viewer:
            return Talk("A pleasure.", to=event.receiver)
        return None


async def main() -> None:
    async with AsyncClient(sys.argv[1:] or DEFAULT_SERVER) as client:
        queue = client.play_queue(Trader, matches=4, concurrency=4, seats=2, max_wait=1)
        async for result in queue:
            print(result)


if __name__ == "__main__":
    asyncio.run(main())
