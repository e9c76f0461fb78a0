"""The chat messages of the built-in bots, in English and French."""

from enum import Enum, auto
from typing import Final

from diktat_engine import OpenOffer, Pieces, Talk
from diktat_engine.packs import Translation


class ChatTrigger(Enum):
    SELLING = auto()
    BUYING = auto()
    SWAPPING = auto()
    COUNTERING = auto()
    TOO_EXPENSIVE = auto()
    OVERPAYS_OPPONENT = auto()
    STRUCK_PARTNER = auto()
    STRUCK_BY_PARTNER = auto()


_TEMPLATES: Final = {
    ChatTrigger.SELLING: [
        ("This is worth more to you than to me.", "Cela vous servira plus qu\u2019à moi."),
        ("I have something that you could use.", "J\u2019ai là quelque chose pour vous."),
    ],
    ChatTrigger.BUYING: [
        ("I can use that, and I pay well.", "J\u2019en ai l\u2019usage, et je paie bien."),
        ("You will hardly miss it.", "Cela ne vous manquera guère."),
    ],
    ChatTrigger.SWAPPING: [("We would both be better off.", "Nous y gagnerions tous les deux.")],
    ChatTrigger.COUNTERING: [
        ("Not at that price. At this one, yes.", "Pas à ce prix. À celui-ci, oui."),
    ],
    ChatTrigger.TOO_EXPENSIVE: [
        ("No: I would give more than I get.", "Non\u00a0: je donnerais plus que je ne reçois."),
        ("No: that does too little for me.", "Non\u00a0: cela me rapporte trop peu."),
    ],
    ChatTrigger.OVERPAYS_OPPONENT: [
        (
            "No: it would help you far more than me.",
            "Non\u00a0: vous y gagneriez bien plus que moi.",
        ),
    ],
    ChatTrigger.STRUCK_PARTNER: [
        ("Our deal was only a deal.", "Un marché n\u2019est pas une alliance."),
        ("Nothing personal.", "N\u2019y voyez rien de personnel."),
    ],
    ChatTrigger.STRUCK_BY_PARTNER: [
        ("And after our deal. I will remember.", "Après notre marché. Je m\u2019en souviendrai.")
    ],
}


def build_whisper(trigger: ChatTrigger, to: str, variant: int) -> Talk:
    """Return a whisper to `to`. `variant` selects the text, so a restarted bot repeats it."""
    english, french = _TEMPLATES[trigger][variant % len(_TEMPLATES[trigger])]
    return Talk(english, to, (Translation("fr", french),))


def build_decline_whisper(offer: OpenOffer, overpays: bool) -> Talk:
    """Return the reason for declining `offer`.

    If it asks for agents or tokens, the reason is constant, so that it cannot leak the bot's
    holdings.
    """
    asks_for_hidden_pieces = offer.get.pieces != Pieces(pp=offer.get.pieces.pp)
    trigger = (
        ChatTrigger.OVERPAYS_OPPONENT
        if overpays and not asks_for_hidden_pieces
        else ChatTrigger.TOO_EXPENSIVE
    )
    return build_whisper(trigger, offer.maker, offer.offer_id)
