"""Explains a hinted move in English and French, from its seat's view."""

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.resolution import get_unbeatable_bid
from diktat_engine import (
    EMISSARY,
    EMISSARY_BOUNTY_PP,
    Action,
    Assassinate,
    Bid,
    Choose,
    Develop,
    Extend,
    First,
    Resolve,
    Send,
    Spy,
    SpyCard,
    Stop,
    TakeCard,
    TakeMarker,
    View,
)
from diktat_engine.packs import Translation


def explain_action(view: View, action: Action) -> tuple[Translation, ...]:
    english, french = (
        _explain_board_action(view, action)
        or _explain_economy_action(view, action)
        or _explain_other_action(view, action)
    )
    return Translation("en", english), Translation("fr", french)


def _explain_board_action(view: View, action: Action) -> tuple[str, str] | None:
    if isinstance(action, Send):
        return _explain_send(BoardEvaluation(view), action)
    if isinstance(action, Assassinate):
        stack = view.stacks_in(action.sector)[action.stack - 1]
        if stack.team[action.position - 1] == EMISSARY:
            return (
                f"It is an Emissary: you gain {EMISSARY_BOUNTY_PP} PP, and they lose a take.",
                f"C\u2019est un Émissaire\u00a0: vous gagnez {EMISSARY_BOUNTY_PP} PP.",
            )
        percentage = round(100 * BoardEvaluation(view).opponents[stack.owner].emissary_probability)
        return (
            f"It is an Emissary about {percentage}% of the time.",
            f"C\u2019est un Émissaire dans environ {percentage}\u00a0% des cas.",
        )
    if isinstance(action, Spy):
        return (
            "It tells you how strong that stack is, and may find an Emissary to strike.",
            "Vous saurez ce que vaut cette pile, et trouverez peut-être un Émissaire à assassiner.",
        )
    if isinstance(action, SpyCard):
        return (
            "It tells you of a card that few others will fight for.",
            "Vous connaîtrez une carte que peu d\u2019autres disputeront.",
        )
    if isinstance(action, Stop):
        return (
            "No target that is left is worth it.",
            "Aucune cible restante n\u2019en vaut la peine.",
        )
    return None


def _explain_send(board: BoardEvaluation, send: Send) -> tuple[str, str]:
    evaluation, sent = board.sectors[send.sector], send.team.count(EMISSARY)
    if not sent:
        return (
            "With no Emissary, it takes up a place there and may draw strikes.",
            "Sans Émissaire, elle y occupe une place et peut attirer les assassins.",
        )
    if not evaluation.has_card:
        return (
            "Each Emissary there should take a marker, with little to fight over.",
            "Chaque Émissaire devrait y prendre un marqueur, sans grande opposition.",
        )
    if not evaluation.contenders:
        return (
            "A card can be won there, and no opponent has a stack there yet.",
            "Une carte peut s\u2019y gagner, et aucun adversaire n\u2019y a encore de pile.",
        )
    percentage = round(100 * evaluation.estimate_win_probability(evaluation.emissaries + sent))
    return (
        f"A card can be won there, and you would come first about {percentage}% of the time.",
        f"Une carte y est en jeu, et vous seriez en tête dans {percentage}\u00a0% des cas.",
    )


def _explain_economy_action(view: View, action: Action) -> tuple[str, str] | None:
    cost = view.me.develop_cost
    if isinstance(action, Develop):
        return (
            f"1 VP is the best use of {cost} PP now.",
            f"1 PV est le meilleur emploi de {cost} PP pour l\u2019instant.",
        )
    if isinstance(action, Extend):
        return (
            f"The board offers nothing better, and {cost} PP buy a VP.",
            f"Le plateau n\u2019offre rien de mieux, et {cost} PP achètent un PV.",
        )
    if isinstance(action, TakeCard):
        vp = view.me.next_card_vp
        return (
            f"It pays {vp} VP at once, and its effect is yours.",
            f"Elle rapporte aussitôt {vp} PV, et son effet est à vous.",
        )
    if isinstance(action, TakeMarker):
        return (
            "It is the best trophy left for you.",
            "C\u2019est le meilleur trophée qui vous reste.",
        )
    return None


def _explain_other_action(view: View, action: Action) -> tuple[str, str]:
    if isinstance(action, Bid):
        return _explain_bid(view, action.pp)
    if isinstance(action, First):
        if action.seat == view.viewer:
            return "You get first pick of the sectors.", "Vous aurez le premier choix des secteurs."
        return (
            "You will see where others go before you commit a team.",
            "Vous verrez où vont les autres avant d\u2019engager une équipe.",
        )
    if isinstance(action, Resolve):
        return (
            "This order leaves you best placed for shared cards and for bids.",
            "Cet ordre vous place au mieux pour les cartes partagées et les mises.",
        )
    if isinstance(action, Choose):
        return (
            "Of these choices, it leaves you the best odds.",
            "De ces choix, c\u2019est celui qui vous laisse le plus de chances.",
        )
    return (
        "On this board, the ability gives more than it costs.",
        "Sur ce plateau, cette capacité rapporte plus qu\u2019elle ne coûte.",
    )


def _explain_bid(view: View, pp: int) -> tuple[str, str]:
    if pp >= get_unbeatable_bid(view):
        return (
            "By the PP that you have seen them get, nobody can beat it.",
            "D\u2019après les PP que vous leur avez vu gagner, nul ne peut faire mieux.",
        )
    if not pp:
        return (
            "Every bid is lost, and taking first is not worth what it would cost.",
            "Toute mise est perdue, et prendre en premier ne vaut pas ce prix.",
        )
    return (
        "It beats a low bid, and loses little to a high one.",
        "Elle bat une mise basse, et perd peu contre une mise haute.",
    )
