"""The bot interface, shared by simulations, house seats and gRPC clients."""

from collections.abc import Callable

from diktat_engine import Accept, Action, Choices, Decline, Offer, OpenOffer, View

Bot = Callable[[View, Choices], Action]
"""A callable that takes a seat's view and choices and returns an action.

It may also return offers, and implement `accepts`, `explain` and `hear`: see docs/bots.md.
"""


def answer_offer(bot: Bot, view: View, offer: OpenOffer) -> Action:
    """Return `Accept` or `Decline` according to `bot.accepts`. A counter-offer is a decline."""
    accepts = getattr(bot, "accepts", None)
    if accepts is not None and (answer := accepts(view, offer)) and not isinstance(answer, Offer):
        return Accept(offer.maker, offer.offer_id)
    return Decline(offer.maker)
