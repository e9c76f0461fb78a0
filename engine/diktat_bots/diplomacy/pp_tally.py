"""Each seat's public PP, as in `PlayerView.tally`, computed from events alone.

A hint replays past events without the views that came with them, so it cannot read the tally.
"""

from diktat_engine import EMISSARY, GUARD, events


def get_pp_changes(event: object) -> list[tuple[str, int]]:
    """Return the `(seat, change)` pairs by which `event` changes the public PP tallies."""
    match event:
        case (
            events.DevelopmentReceived()
            | events.EffectFired()
            | events.CardTaken()
            | events.MarkerTaken()
        ):
            return [(event.seat, event.gain.pieces.pp)]
        case events.AbilityUsed():
            return [(event.seat, event.gain.pieces.pp - event.cost.pp)]
        case events.InfluenceExtended():
            return [(event.seat, event.pp)]
        case events.CabalDeveloped():
            return [(event.seat, -event.pp)]
        case events.AgentStruck() if event.agent == EMISSARY:
            return [(event.seat, event.pp)]
        case events.AgentStruck() if event.agent == GUARD:
            return [(event.seat, -event.pp), (event.owner, event.pp)]
        case events.LevyPaid():
            return [(event.seat, event.pp), (event.payer, -event.pp)]
        case events.BidsShown():
            return [(bid.seat, -bid.pp) for bid in event.bids]
        case events.StepDone() if event.kind == "gain":
            return [(event.other, event.gain.pieces.pp)]
        case events.StepDone() if event.kind == "lose":
            return [(event.other, -event.gain.pieces.pp)]
        case events.StepDone() if event.kind == "steal":
            return [(event.seat, event.gain.pieces.pp), (event.other, -event.gain.pieces.pp)]
    return []
