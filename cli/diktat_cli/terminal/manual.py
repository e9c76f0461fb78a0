"""The content and rendering of the `help` and `rules` commands."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Final, NamedTuple

from rich.console import Group, RenderableType

from diktat_cli.terminal.layout import (
    INPUT_STYLE,
    render_heading,
    render_sentence,
    render_table,
    render_text,
)
from diktat_engine import DiktatError, Rules
from diktat_engine.text import rule_topics


class HelpEntry(NamedTuple):
    syntax: str
    summary: str
    detail: str = ""


ACTIONS: Final = {
    "send": HelpEntry("send SECTOR TEAM", "put agents face down in a new stack, top first"),
    "spy": HelpEntry("spy SECTOR/S/P, spy card", "look at an agent, or at the face-down card"),
    "assassinate": HelpEntry("assassinate SECTOR/S/P", "strike an opponent's agent"),
    "stop": HelpEntry("stop", "end your looks or strikes early"),
    "extend": HelpEntry("extend [PIECE]", "gain 1 PP, or 2 by discarding a piece"),
    "develop": HelpEntry("develop", "pay PP for 1 VP"),
    "special": HelpEntry("special ELEMENT", "spend your turn on an ability"),
    "manifest": HelpEntry("manifest ELEMENT", "use a free ability, before your manoeuvre"),
    "first": HelpEntry("first SEAT", "as Administrator, name who starts"),
    "resolve": HelpEntry("resolve SECTOR", "as Administrator, pick the next sector"),
    "bid": HelpEntry("bid N", "bid PP in secret for a tied sector"),
    "take": HelpEntry("take card:N, take marker", "spend an Emissary on a trophy"),
    "choose": HelpEntry(
        "choose ANSWER",
        "answer what an effect asks",
        "The question lists the answers. `choose none` passes, where it is listed.",
    ),
}
POLITICS: Final = {
    "offer": HelpEntry("offer SEAT give GOODS get GOODS", "offer a trade, at any moment"),
    "accept": HelpEntry("accept SEAT", "accept that seat's offer"),
    "decline": HelpEntry("decline SEAT", "turn it down"),
    "withdraw": HelpEntry("withdraw SEAT", "take back your own"),
    "say": HelpEntry("say TEXT", "speak to the table"),
    "whisper": HelpEntry("whisper SEAT TEXT", "speak to one seat, unknown to the others"),
}
COMMANDS: Final = {
    "board": HelpEntry(
        "board",
        "show the table",
        "? is an agent that you have not seen. (7) is the face-down card, once you have seen it. "
        "~5 is the PP that you have seen a player gain and not spend. "
        "A closed sector takes no team this cycle. A protected agent survives one strike, a "
        "promoted one counts as an Emissary, and a revealed one is known to all. "
        "A spent element has an effect that applies once a cycle or a game, and has done so.",
    ),
    "cards": HelpEntry("cards", "show what the cards in play do"),
    "markers": HelpEntry("markers", "show what each sector's markers do"),
    "factions": HelpEntry("factions", "show what each seat's faction gives"),
    "offers": HelpEntry("offers", "show your open offers"),
    "who": HelpEntry("who", "show who plays each seat, and the invitation"),
    "log": HelpEntry("log [N]", "show the last N things that happened"),
    "hint": HelpEntry("hint", "suggest a move and say why, in an unrated game against bots"),
    "rules": HelpEntry("rules [all]", "explain the game, in brief or in full"),
    "help": HelpEntry("help [WORD]", "list these words, or explain one, such as guard"),
    "mute": HelpEntry("mute SEAT", "hide what a seat says from now on; it is not told"),
    "unmute": HelpEntry("unmute [SEAT]", "hear that seat again, or everyone"),
    "reclaim": HelpEntry("reclaim", "take your seat back after timeouts"),
    "resign": HelpEntry("resign", "give your seat to a bot for good"),
    "quit": HelpEntry("quit", "leave for now, and keep your seat; or leave the queue"),
}
LOBBY: Final = {
    "start": HelpEntry("start", "as host, begin with those who are here"),
    "bot": HelpEntry("bot [NAME]", "as host, seat a house bot"),
    "remove": HelpEntry("remove SEAT", "as host, free a seat"),
    "leave": HelpEntry("leave", "give up your seat or, as host, cancel the match"),
}
ENTRIES: Final = ACTIONS | POLITICS | COMMANDS | LOBBY

_SUMMARY_TOPICS: Final = (
    "Aim",
    "Cycle",
    "Emissary",
    "Guard",
    "Citizen",
    "Manoeuvres",
    "Resolution",
)
_BOARD_LABELS: Final = ("closed", "promoted", "protected", "revealed", "spent")
# Aliases of the rule topics' titles.
_TOPIC_ALIASES: Final = {
    "Aim": ("vp", "pp"),
    "Abilities": ("special", "manifest", "manifestation", "ability", "element"),
    "Administrator": ("first", "resolve", "rank"),
    "Assassinate": ("strike", "assassin"),
    "Emissary": ("emissaries",),
    "Manoeuvres": ("pawn",),
    "Secrets": ("screen",),
    "Send": ("team", "stack", "agent", "sector"),
    "Spy": ("look", "spying", "spies"),
    "Take": ("trophy", "trophies"),
    "Talk": ("say", "whisper"),
    "Trades": ("offer", "goods"),
}


def render_overview(in_lobby: bool) -> RenderableType:
    if in_lobby:
        return _render_entries(LOBBY | {word: COMMANDS[word] for word in ("who", "rules", "quit")})
    return Group(
        _render_entries(
            ACTIONS | {"offer": POLITICS["offer"]._replace(syntax="offer SEAT give .. get ..")}
        ),
        render_sentence(f"Politics: {_format_word_list(list(POLITICS)[1:])}."),
        render_sentence(f"Also: {_format_word_list(list(COMMANDS))}."),
        render_sentence("Type `help WORD` for more. Tab completes. Enter repeats the question."),
    )


def render_topic(word: str, rules: Rules) -> RenderableType:
    """Render the help entry and the rule topic for `word`, or raise `DiktatError`."""
    topics = rule_topics(rules)
    titles = {
        spelling: title
        for title in topics
        for name in (title.lower(), *_TOPIC_ALIASES.get(title, ()))
        for spelling in (name, name.removesuffix("s"), f"{name}s")
    }
    lines = []
    if entry := ENTRIES.get("board" if word in _BOARD_LABELS else word):
        lines += [f"`{entry.syntax}`: {entry.summary}.", entry.detail]
    if title := titles.get(word):
        lines.append(topics[title] if entry else f"{title}: {topics[title]}")
    if not lines:
        advice = format_spelling_suggestion(word, [*ENTRIES, *titles]) or get_unknown_word_advice(
            word
        )
        raise DiktatError(f"There is no help on {word[:64]!r}.{advice}")
    return Group(*map(render_sentence, filter(None, lines)))


def get_unknown_word_advice(unknown_word: str) -> str:
    return format_spelling_suggestion(unknown_word, ENTRIES) or " Type help for the list."


def format_spelling_suggestion(word: str, known: Iterable[str]) -> str:
    matches = get_close_matches(word[:64].lower(), known, 1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def render_rules(rules: Rules, in_full: bool = False) -> RenderableType:
    topics = rule_topics(rules)
    titles = topics if in_full else _SUMMARY_TOPICS
    table = render_table(
        [render_text(title, "bold"), render_sentence(topics[title])] for title in titles
    )
    if in_full:
        return Group(render_heading("The rules"), table)
    footer = f"Talk freely{', and `offer` trades' if rules.trading else ''}. Promises bind nobody."
    return Group(
        render_heading("How to play"), table, render_sentence(f"{footer} `rules all` says more.")
    )


def _render_entries(entries: dict[str, HelpEntry]) -> RenderableType:
    return render_table(
        [render_text(entry.syntax, INPUT_STYLE), entry.summary] for entry in entries.values()
    )


def _format_word_list(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)
