"""The end of the game, and the winner (R16, R17)."""

from diktat_engine.events import Ending, GameEnded, Score
from diktat_engine.model.effect import Counted, Effect, Trigger, Who
from diktat_engine.model.view import Phase
from diktat_engine.rules.effects.interpreter import continue_effects, get_effect
from diktat_engine.rules.effects.triggers import queue_effects
from diktat_engine.rules.trades.offers import lapse_all_offers
from diktat_engine.state.game_state import GameState


def is_target_reached(state: GameState) -> bool:
    target = state.rules.victory_vp
    return any(player.vp >= target for player in state.players)


def end_game(state: GameState, ending: Ending) -> None:
    """Run the end effects, and set the winners: most VP, then most PP. Ties share the win."""
    lapse_all_offers(state)
    state.run_remaining = 0
    state.pending = ()
    queue_effects(state, state.players, Trigger.END)
    if state.setup.revision > 1:
        _sort_end_effects(state)
    continue_effects(state)  # End effects never prompt.
    max_vp = max([player.vp for player in state.players])
    tied_players = [player for player in state.players if player.vp == max_vp]
    max_pp = max([player.screen.pp for player in tied_players])
    state.winners = tuple([player.seat for player in tied_players if player.screen.pp == max_pp])
    state.phase = Phase.OVER
    state.question = None
    state.waiting = ()
    if state.narrated:
        scores = [Score(player.seat, player.vp, player.screen.pp) for player in state.players]
        state.emit_public_event(GameEnded(ending, state.winners, tuple(scores)))


def _sort_end_effects(state: GameState) -> None:
    """Move effects that read VP to the front, so that no seat's end scoring affects them (R29)."""
    first = [pending for pending in state.pending if _reads_vp(get_effect(state, pending.id))]
    state.pending = (*first, *[pending for pending in state.pending if pending not in first])


def _reads_vp(effect: Effect) -> bool:
    """Return whether a condition, a multiplier or a target of `effect` depends on VP."""
    conditions = [effect.condition, *[step.condition for step in effect.steps]]
    counts = [condition.counting for condition in conditions if condition is not None]
    counts += [step.per for step in effect.steps]
    for count in counts:
        if count is not None and (count.what is Counted.VP or count.who is Who.LEADERS):
            return True
    return any(step.who is Who.LEADERS for step in effect.steps)
