"""Tab completion, limited to the actions and commands that are currently valid."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from diktat_cli.terminal.manual import COMMANDS, ENTRIES, LOBBY
from diktat_engine import UNKNOWN, Choices, Piece, Pieces, SendChoices, Target, View
from diktat_engine.text import describe_action, rule_topics

_AGENT_NAMES: Final = {"C": "Citizen", "G": "Guard", "E": "Emissary", UNKNOWN: "unknown"}
_MAX_BIDS: Final = 50


class Suggestion(NamedTuple):
    text: str
    description: str = ""


def get_suggestions(line: str, view: View | None, choices: Choices | None) -> list[Suggestion]:
    """Return the completions of the last word of `line`."""
    start, _, partial = line.lower().rpartition(" ")
    previous_words = start.split()
    if choices and choices.send and len(previous_words) == 2 and previous_words[0] == "send":
        return _suggest_teams(partial.upper(), choices.send)
    if view and len(previous_words) >= 2 and previous_words[0] == "offer":
        options = list(_suggest_offer_terms(view, previous_words[1], previous_words[2:]))
    else:
        options = _suggest_next_words(previous_words, _iter_phrases(view, choices))
    return [option for option in options if option.text.startswith(partial)]


def _suggest_next_words(
    previous_words: list[str], phrases: Iterator[Suggestion]
) -> list[Suggestion]:
    notes: dict[str, str] = {}
    for phrase in phrases:
        words = phrase.text.split()
        if words[: len(previous_words)] == previous_words and len(words) > len(previous_words):
            word = words[len(previous_words)]
            if not previous_words:
                notes[word] = ENTRIES[word].summary if word in ENTRIES else ""
            else:
                notes.setdefault(
                    word, phrase.description if len(words) == len(previous_words) + 1 else ""
                )
    return [Suggestion(word, note) for word, note in notes.items()]


def _iter_phrases(view: View | None, choices: Choices | None) -> Iterator[Suggestion]:
    if view is None:
        yield from map(Suggestion, [*LOBBY, "who", "rules", "help", "quit"])
        return
    if choices is not None:
        yield from _suggest_answers(view, choices)
    others = [player.seat for player in view.players if player.seat != view.viewer]
    if len(others) < len(view.players):
        for offer in view.offers:
            if offer.maker == view.viewer:
                yield Suggestion(f"withdraw {offer.receiver}")
            else:
                yield Suggestion(f"accept {offer.maker}")
                yield Suggestion(f"decline {offer.maker}")
        verbs = ("offer", "whisper", "mute") if view.rules.trading else ("whisper", "mute")
        yield from (Suggestion(f"{verb} {seat}") for verb in verbs for seat in others)
        yield Suggestion("say")
    yield from map(Suggestion, COMMANDS)
    yield from (Suggestion(f"help {word}", entry.summary) for word, entry in ENTRIES.items())
    yield from (Suggestion(f"help {title.lower()}") for title in rule_topics(view.rules))
    yield Suggestion("rules all", "every rule")


def _suggest_answers(view: View, choices: Choices) -> Iterator[Suggestion]:
    if choices.send:
        for sector in choices.send.sectors:
            yield Suggestion(f"send {sector}", view.pack.sector_by_id[sector].name)
    if choices.spy:
        yield from _suggest_agents("spy", view, choices.spy.targets)
        yield Suggestion("spy card", "the face-down card")
    if choices.assassinate:
        yield from _suggest_agents("assassinate", view, choices.assassinate.targets)
    if choices.bid:
        yield from (Suggestion(f"bid {pp}") for pp in range(min(choices.bid.max_pp, _MAX_BIDS) + 1))
    for action in choices.listed:
        yield Suggestion(str(action), describe_action(view, action))


def _suggest_agents(verb: str, view: View, targets: tuple[Target, ...]) -> Iterator[Suggestion]:
    for target in targets:
        stack = view.stacks_in(target.sector)[target.stack - 1]
        for position, agent in enumerate(stack.team, 1):
            words = f"{verb} {target.sector}/{target.stack}/{position}"
            yield Suggestion(words, f"{stack.owner}: {_AGENT_NAMES[agent]}")


def _suggest_teams(team: str, send: SendChoices) -> list[Suggestion]:
    """Return `team` extended by each agent that is still available."""
    hand = {"C": send.hand.citizen, "G": send.hand.guard, "E": send.hand.emissary}
    remaining = {agent: count - team.count(agent) for agent, count in hand.items()}
    if team.strip("CGE") or min(remaining.values()) < 0:
        return []
    return [Suggestion(team + a, f"{_AGENT_NAMES[a]}: {n} left") for a, n in remaining.items() if n]


def _suggest_offer_terms(view: View, receiver: str, words: list[str]) -> Iterator[Suggestion]:
    """Yield the terms that may follow `words` in `offer SEAT ...`."""
    if not words:
        yield Suggestion("give")
        return
    giver = receiver if "get" in words else view.viewer
    if words[-1] in ("give", "get"):
        yield Suggestion("nothing")
    elif "get" not in words:
        yield Suggestion("get")
    player = next((player for player in view.players if player.seat == giver), None)
    if player is None or words[-1] == "nothing":
        return
    held = (player.screen or Pieces()).counts()
    for name in held if player.screen else ["pp", *(piece.value for piece in Piece)]:
        yield Suggestion(f"{name}:", f"you have {held[name]}" if held else "")
    for card in player.cards:
        yield Suggestion(f"card:{card.number}", view.pack.card_by_number[card.number].name)
    yield from (Suggestion(f"marker:{slot.sector}") for slot in player.slots)
    if view.administrator == giver:
        yield Suggestion("administrator")
