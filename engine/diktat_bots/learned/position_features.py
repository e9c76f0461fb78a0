"""Encodes a position as a feature row for each player. Features are scaled to about 1."""

from diktat_bots.evaluation.value_table import get_value_table
from diktat_bots.learned.network import pack_floats
from diktat_bots.learned.omniscient_projections import OmniscientProjection, project_resolution
from diktat_engine import EMISSARY, FACTION, GUARD, MarkKind, Phase, Question, RunKind, View


def encode_position(view: View) -> tuple[bytes, bytes]:
    """Return the shared features, and a row for each player. `view` must be omniscient.

    A row holds the player's lead, their own features and those of their strongest opponent.
    """
    projections = [
        OmniscientProjection(view, player, get_value_table(view, player.seat))
        for player in view.players
    ]
    project_resolution(view, projections)
    totals = [projection.project_total_vp() for projection in projections]
    first = totals.index(max(totals))
    second = totals.index(max(totals[:first] + totals[first + 1 :]))
    second = totals.index(totals[first], first + 1) if second == first else second
    parts, rows, mean = [], [], sum(totals) / len(totals)
    for index, projection in enumerate(projections):
        features = (
            _encode_holdings(view, projection)
            + _encode_stacks(view, projection)
            + _encode_turn(view, projection, index)
        )
        parts.append(pack_floats([*features, (totals[index] - mean) / 2]))
    for index, projection in enumerate(projections):
        opponent = second if index == first else first
        rows += [
            pack_floats(_encode_lead(projection, projections[opponent], projections)),
            parts[index],
            parts[opponent],
        ]
    return pack_floats(_encode_table(view, projections)), b"".join(rows)


def _encode_table(view: View, projections: list[OmniscientProjection]) -> list[float]:
    cycles, pawns, max_vp, cards = projections[0].values.cycles_left, 0, 0.0, 0.0
    for projection in projections:
        pawns += projection.pawns
        cards += projection.expected_cards
        max_vp = max(max_vp, projection.project_cycle_vp())
    return [
        0.0 if cycles else 1.0,
        cycles / 2,
        pawns / (len(projections) * view.rules.manoeuvre_pawns),
        0.0 if pawns else 1.0,
        len(projections) / 4,
        min(max(max_vp - view.rules.victory_vp + 2.0, 0.0), 2.0) / 2,
        1.0 if max_vp >= view.rules.victory_vp else 0.0,
        (len(view.track) + view.has_face_down_card - cards) / 2,
        len(view.stacks) / 6,
        1.0 if view.question is Question.FIRST else 0.0,
        view.pack.slot_vp(2) / 2,
    ]


def _encode_lead(
    own: OmniscientProjection,
    opponent: OmniscientProjection,
    projections: list[OmniscientProjection],
) -> list[float]:
    lead, max_pp, max_vp = own.project_total_vp() - opponent.project_total_vp(), 0, 0.0
    for projection in projections:
        if projection is not own:
            max_pp, max_vp = max(max_pp, projection.pp), max(max_vp, projection.project_cycle_vp())
    leftover_pp = (
        own.plan_develops(own.pp, own.pawns)[1]
        - opponent.plan_develops(opponent.pp, opponent.pawns)[1]
    )
    return [
        lead / 2,
        min(max(lead * 2, -1.0), 1.0),
        (own.project_cycle_vp() - max_vp) / 2,
        min(max(own.project_cycle_vp() - max_vp, -1.0), 1.0),
        (own.pp - max_pp) / 8,
        min(max(leftover_pp, -3), 3) / 3,
    ]


def _encode_turn(view: View, projection: OmniscientProjection, index: int) -> list[float]:
    """Encode how soon the player moves, and their pending run, effect or bid."""
    seat, run, contest = projection.player.seat, view.run, view.contest
    seats = [player.seat for player in view.players]
    moving = seat in view.waiting and view.question is not Question.FIRST
    turn_distance = (index - seats.index(view.waiting[0])) % len(seats) / len(seats)
    bid = 0
    for sealed in () if contest is None else contest.bids:
        bid += (sealed.pp or 0) if sealed.seat == seat else 0
    return [
        turn_distance if projection.pawns and view.question is not Question.FIRST else 0.0,
        1.0 if moving else 0.0,
        run.left / 2 if moving and run is not None and run.kind is RunKind.LOOKS else 0.0,
        run.left / 2 if moving and run is not None and run.kind is RunKind.STRIKES else 0.0,
        1.0 if view.pending is not None and view.pending.effects[0].id.seat == seat else 0.0,
        1.0 if seat in view.card_spies else 0.0,
        bid / 4,
    ]


def _encode_holdings(view: View, projection: OmniscientProjection) -> list[float]:
    values, player, screen = projection.values, projection.player, projection.screen
    pawns = projection.pawns
    develop_count, leftover_pp = projection.plan_develops(projection.pp, pawns)
    unused_ability_value = 0.0
    if pawns:
        unused_ability_value = (
            0.0 if player.faction_used else values.estimate_ability_gain(player, FACTION)
        )
        for card in player.cards:
            unused_ability_value += (
                0.0 if card.used else values.estimate_ability_gain(player, card.number)
            )
        for slot in player.slots:
            unused_ability_value += (
                0.0 if slot.used else values.estimate_ability_gain(player, slot.sector)
            )
    can_act = 1.0 if pawns else 0.0
    outranked = [
        other
        for other in view.players
        if _get_rank(view, other.seat) < _get_rank(view, player.seat)
    ]
    return [
        (player.vp - view.rules.victory_vp) / 4,
        screen.pp / values.vp,
        develop_count * 1.0,
        leftover_pp / values.vp,
        1.0 if develop_count and leftover_pp < 2 else 0.0,
        1.0 if pawns > develop_count and leftover_pp >= player.develop_cost - 1 else 0.0,
        projection.final_vp / 2,
        sum([slot.markers for slot in player.slots]) / 6,
        len(player.slots) / 4,
        player.bid_bonus / 3,
        (player.develop_cost - view.rules.develop_cost) / 3,
        pawns / 4,
        values.sum_income(player) * values.cycles_left / values.vp,
        values.sum_one_time_values(player) / values.vp,
        unused_ability_value / 4,
        player.next_card_vp / 2,
        view.pack.slot_vp(len(player.cards) + 1) / 2,
        can_act * screen.emissary / 3,
        can_act * min(screen.emissary, 1),
        can_act * screen.citizen / 4,
        can_act * screen.guard / 4,
        min(screen.citizen + screen.guard + screen.spy + screen.assassin, pawns) / 3,
        can_act * screen.assassin,
        can_act * screen.spy,
        1.0 if view.administrator == player.seat else 0.0,
        1.0 if view.pack.faction_by_id[player.seat].administrator else 0.0,
        len(outranked) / len(view.players),
    ]


def _encode_stacks(view: View, projection: OmniscientProjection) -> list[float]:
    seat, vp, pawns = projection.player.seat, projection.values.vp, projection.pawns
    active_seats = [
        other.seat for other in view.players if other.pawns and view.phase is Phase.MANOEUVRES
    ]
    placed = density = guards = exposed = targets = 0.0
    for stack in view.stacks:
        team, is_own = stack.team, stack.owner == seat
        if is_own:
            placed += team.count(EMISSARY)
            density = max(density, team.count(EMISSARY) / len(team))
            guards = max(guards, team.count(GUARD) / len(team))
        if is_own or pawns:
            known = [
                look.position
                for look in stack.looks
                if look.seat in active_seats and (look.seat == seat) != is_own
            ]
            if stack.marks:
                known += stack.positions(MarkKind.REVEALED)
                known = [
                    known_position
                    for known_position in known
                    if known_position not in stack.positions(MarkKind.PROTECTED)
                ]
            found = len({position for position in known if team[position - 1] == EMISSARY})
            exposed += found if is_own else 0
            targets += 0 if is_own else found
    active_opponent_fraction = len([other for other in active_seats if other != seat]) / 3
    return [
        projection.expected_cards,
        projection.expected_cards * projection.player.next_card_vp,
        projection.card_value / vp,
        projection.marker_value / vp,
        projection.expected_wins / 2,
        projection.open_cards * active_opponent_fraction,
        projection.narrow_lead_cards * active_opponent_fraction,
        projection.tied_cards,
        projection.narrow_deficit_cards * min(pawns, 2) / 2,
        projection.reachable_cards,
        placed / 3,
        density * active_opponent_fraction,
        guards * active_opponent_fraction,
        exposed * active_opponent_fraction,
        min(targets, pawns) * 1.0,
    ]


def _get_rank(view: View, seat: str) -> int:
    return view.pack.faction_by_id[seat].rank
