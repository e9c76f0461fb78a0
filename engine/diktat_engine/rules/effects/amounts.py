"""Resolves the targets and the amount of a `gain`, `lose` or `steal` step."""

from typing import Final

from diktat_engine.model.effect import EffectStep, Who
from diktat_engine.model.pieces import Gain, Pieces
from diktat_engine.model.view import View
from diktat_engine.rules.effects.holdings import may_hold_any
from diktat_engine.rules.effects.step_kind import StepContext
from diktat_engine.rules.effects.valuators import BaselineValuator
from diktat_engine.state.game_state import GameState
from diktat_engine.views.conditions import get_multiplier, resolve_players
from diktat_engine.views.view_builder import build_public_view

COST_KEYS: Final = ("citizen", "guard", "emissary", "spy", "assassin", "pp", "vp")

_MAX_POINTS: Final = 1_000
_BASELINE_LEADER_FRACTION: Final = 0.4


def resolve_seats(view: View, context: StepContext) -> list[str]:
    return [player.seat for player in resolve_players(view, context, context.step.who)]


def resolve_amount(view: View, context: StepContext) -> Gain:
    """Return the step's amount times its `per` count. A step with `per` has only PP and VP."""
    gain = context.step.gain
    if context.step.per is None:
        return gain
    count = get_multiplier(view, context, context.step)
    pp, vp = min(gain.pieces.pp * count, _MAX_POINTS), min(gain.vp * count, _MAX_POINTS)
    return Gain(Pieces(pp=pp), vp)


def can_cause_loss(view: View, context: StepContext) -> bool:
    """Return false if public facts prove that no target of the step holds any of its amount."""
    amount = resolve_amount(view, context)
    return any(may_hold_any(view, seat, amount) for seat in resolve_seats(view, context))


def resolve_seats_and_amount(state: GameState, context: StepContext) -> tuple[list[str], Gain]:
    """Return the step's target seats and amount, building a view only if one is needed."""
    step = context.step
    if step.per is None and (step.who is Who.ME or step.who is Who.OPPONENT):
        return [context.seat if step.who is Who.ME else context.opponent], step.gain
    view = build_public_view(state)
    return resolve_seats(view, context), resolve_amount(view, context)


def estimate_opponent_count(step: EffectStep, valuator: BaselineValuator) -> float:
    """Return the expected number of opponents that `step` targets."""
    if step.who is Who.LEADERS:
        return valuator.opponent_count * _BASELINE_LEADER_FRACTION
    return {Who.ME: 0.0, Who.OPPONENT: 1.0}.get(step.who, valuator.opponent_count * 1.0)


def estimate_net_weight(step: EffectStep, valuator: BaselineValuator) -> float:
    """Return the value to the owner of each target of `step` gaining 1 PP."""
    own_weight = 1.0 if step.who in (Who.ME, Who.EVERYONE) else 0.0
    return own_weight - estimate_opponent_count(step, valuator) / valuator.opponent_count
