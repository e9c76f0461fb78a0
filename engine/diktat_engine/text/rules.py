"""Summarizes the rules, with a match's option values, and a pack's contents."""

from collections.abc import Iterator

from diktat_engine.model.constants import (
    ALLOWANCE,
    BASE_LOOK_COUNT,
    BASE_STRIKE_COUNT,
    DISCARD_PP,
    EMISSARY_BOUNTY_PP,
    EXTEND_PP,
    GUARD_PENALTY_PP,
)
from diktat_engine.model.options import Rules
from diktat_engine.model.pieces import NO_GAIN
from diktat_engine.packs import Faction, Pack, describe_element, describe_gain, describe_pieces
from diktat_engine.text.grammar import counted, listed


def describe_rules(pack: Pack, rules: Rules | None = None) -> str:
    """Return a summary of the rules and of `pack`. `rules` defaults to the pack's options."""
    topics = rule_topics(pack.rules if rules is None else rules)
    lines = ["Diktat is a game of hidden agents, deals and betrayal, for 2 to 5 cabals.", ""]
    lines += [f"{title}: {text}" for title, text in topics.items()]
    return "\n".join([*lines, "", *_describe_pack(pack)])


def rule_topics(rules: Rules) -> dict[str, str]:
    """Return one paragraph of the rules per topic title. Move syntax is in backticks."""
    ends = "as soon as" if rules.sudden_death else "after the cycle in which"
    lost = "agents are" if rules.keep_tokens else "agents and tokens are"
    looks, strikes = counted(BASE_LOOK_COUNT, "look"), counted(BASE_STRIKE_COUNT, "strike")
    agents = counted(BASE_LOOK_COUNT, "hidden agent")
    return {
        "Aim": f"The most victory points (VP) win, then the most power points (PP). The game ends "
        f"{ends} someone has {rules.victory_vp} VP, or after cycle {rules.cycles}.",
        "Cycle": f"You get {describe_pieces(ALLOWANCE)}, any bonuses and "
        f"{counted(rules.manoeuvre_pawns, 'pawn')}. All spend their pawns on manoeuvres, then "
        f"Resolution follows. Unused {lost} then lost, and PP are kept.",
        "Emissary": "Wins a sector, and takes a trophy there.",
        "Guard": f"Stops an assassin who strikes it, and takes {GUARD_PENALTY_PP} PP from them.",
        "Citizen": "A decoy: it does nothing, but looks like any other agent.",
        "Manoeuvres": f"A turn costs a pawn: `send` a face-down team, `spy` on "
        f"{agents}, `assassinate` one to discard it (an Emissary earns "
        f"{EMISSARY_BOUNTY_PP} PP), `extend` for PP, `develop` for 1 VP at {rules.develop_cost} "
        "PP, or use a `special` ability.",
        "Resolution": "Sector by sector, the stacks are shown. The most Emissaries win, and tied "
        "players `bid`. Then, winner first and round and round, each Emissary lets its owner "
        "`take` a trophy: a card, which pays VP, or a marker.",
        "Turns": "They go clockwise until every pawn is spent. Nobody may pass.",
        "Administrator": "Whoever holds this token names who starts each cycle (`first SEAT`) and "
        "picks the order of Resolution (`resolve SECTOR`). The highest Rank has it at first.",
        "Send": "`send SECTOR TEAM` puts any of your agents face down as a new stack. TEAM is "
        "their letters, top first: GEE is a Guard on two Emissaries. A sector holds "
        f"{counted(rules.stacks_per_sector, 'stack')}, whoever owns them. Stacks are numbered "
        "from the oldest, and the agents in one from the top.",
        "Spy": f"You get {looks}, and one more for each Spy token. A look shows "
        "you alone one agent (`spy SECTOR/STACK/POSITION`) or the face-down card (`spy card`). "
        "All see where you looked. `stop` gives up the rest.",
        "Assassinate": f"You get {strikes}, and one more for each Assassin "
        "token. A strike (`assassinate SECTOR/STACK/POSITION`) shows an opponent's agent to all "
        f"and discards it. An Emissary earns you {EMISSARY_BOUNTY_PP} PP, and a Citizen nothing. "
        f"A Guard ends your strikes, and you pay its owner {GUARD_PENALTY_PP} PP, or all you have.",
        "Tokens": "Spy and Assassin tokens are shown when they count, and are not spent.",
        "Extend": f"`extend` gains {EXTEND_PP} PP. `extend PIECE` gains {DISCARD_PP}, for "
        "discarding a citizen, guard, emissary, "
        "spy or assassin from behind your screen. Nobody sees which.",
        "Develop": f"`develop` pays {rules.develop_cost} PP, less any discounts, for 1 VP.",
        "Abilities": "A card or marker may have a special manoeuvre, which takes your pawn "
        "(`special card:N`, `special marker:SECTOR`), or a Manifestation, which you may use on "
        "your turn before your manoeuvre (`manifest card:N`). Each works once a cycle.",
        "Bid": "Players tied for the most Emissaries each `bid N` PP in secret. The highest bid "
        "wins, then the higher Rank. Every bid is lost, the losing ones too.",
        "Take": "Takes go to the winner, then to the others by Emissaries and by Rank, until "
        "Emissaries or trophies run out. So even a loser's Emissary takes something, if anything "
        "is left. The sector's agents are then discarded.",
        "Cards": f"Each cycle deals {rules.face_up_cards} face up and one face down, which is "
        "turned up for Resolution. A card is taken in one of its sectors (`take card:N`). It pays "
        "VP at once, and its effect lasts. Cards that nobody takes go with the cycle.",
        "Markers": "Each sector has its own (`take marker`). Their effect depends on how many of "
        f"that sector's you hold. You may hold those of {counted(rules.influence_slots, 'sector')}"
        ": for one more, give a sector's up with `take marker clear SECTOR`.",
        "Development": "The start of a cycle, when you get your agents, PP and pawns, and the "
        "bonuses of your faction, cards and markers.",
        "Secrets": "Your agents, tokens and PP lie behind your screen. VP, pawns, cards, markers, "
        "the height of each stack, and all gains and payments outside trades are in the open.",
        "Trades": _describe_trades(rules),
        "Talk": "At any time, `say TEXT` to all, or `whisper SEAT TEXT` to one player, unknown to "
        "the rest. Promises bind nobody, and players may lie.",
    }


def _describe_trades(rules: Rules) -> str:
    if not rules.trading:
        return "Trading is off in this match."
    return (
        "At any time, `offer SEAT give GOODS get GOODS`. GOODS is `nothing`, or words such as "
        "`pp:2 guard:1 card:7 marker:SECTOR administrator`. VP and pawns cannot be traded, and a "
        "traded card moves no VP. The other may `accept` or `decline`, and you may `withdraw`. An "
        "offer lapses when its maker next moves or trades. Only the two of you know of it. Others "
        "learn that you traded, and which cards, markers or Administrator token moved."
    )


def _describe_pack(pack: Pack) -> Iterator[str]:
    yield f"The pack: {pack.name}."
    if pack.step_words:
        yield (
            "An effect may ask you to `choose`: the answers are listed, and `choose none` passes. "
            "An opponent is ahead of you if they have more VP. Nobody loses more than they have."
        )
    yield "Factions, with their bonus in each Development:"
    for faction in pack.factions:
        token = " Takes back the Administrator token each cycle." if faction.administrator else ""
        bonus = describe_gain(faction.development)
        own = token + _describe_faction_effects(faction)
        yield f"- {faction.id} ({faction.name}), Rank {faction.rank}: {bonus}.{own}"
    yield "Sectors, with the effect of holding 1, 2 or more of their markers:"
    for sector in map(pack.sector_by_id.__getitem__, pack.open_sectors):
        faces = [f"[{n}] {describe_element(face)}" for n, face in enumerate(sector.faces, 1)]
        supply = counted(sector.markers, "marker")
        yield " ".join([f"- {sector.id} ({sector.name}), {supply}.", *faces])
    track_vp = listed(map(str, pack.opportunity_track))
    yield f"Cards. A player's cards pay {track_vp} VP in the order taken, then the last figure:"
    for card in pack.card_by_number.values():
        sectors = listed(card.sectors, "or")
        yield f"- card:{card.number} {card.name} ({sectors}). {describe_element(card.element)}"


def _describe_faction_effects(faction: Faction) -> str:
    start = f" Starts with {describe_gain(faction.endowment)}." * (faction.endowment != NO_GAIN)
    return start + (f" {describe_element(faction.element)}" if faction.element else "")
