"""Describes a seat's legal moves as templates with examples, since there are too many to list."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from diktat_engine.model import actions
from diktat_engine.model.choices import Choices, Question, Target
from diktat_engine.model.pieces import CITIZEN, EMISSARY, GUARD
from diktat_engine.model.view import View
from diktat_engine.text.effects import describe_choice, describe_step
from diktat_engine.text.event_text import describe_goods
from diktat_engine.text.grammar import counted, listed
from diktat_engine.text.situation import cards_in, describe_own_element, describe_stacks, is_seated

_AT_AGENT: Final = "S is the stack, P the position from the top."


class MoveTemplate(NamedTuple):
    """The syntax of a group of legal moves."""

    form: str
    """The syntax, with placeholders in capitals."""
    example: str
    """A legal move of this form."""
    meaning: str
    """What the move does, and the valid values of its placeholders."""

    @property
    def verb(self) -> str:
        """The first token of `form`."""
        return self.form.partition(" ")[0]

    def __str__(self) -> str:
        example = "" if self.example == self.form else f" Example: `{self.example}`"
        return f"`{self.form}`: {self.meaning}{example}"


def move_templates(view: View, choices: Choices) -> list[MoveTemplate]:
    """Return templates that together cover every action in `choices`."""
    templates = list(_build_space_templates(view, choices))
    firsts = [action for action in choices.listed if isinstance(action, actions.First)]
    if firsts:
        seats = listed((action.seat for action in firsts), "or")
        templates.append(MoveTemplate("first SEAT", str(firsts[0]), f"SEAT is {seats}."))
    extends = [action for action in choices.listed if isinstance(action, actions.Extend)]
    if pieces := [action.discard.value for action in extends if action.discard]:
        meaning = f"Gain 1 PP, or 2 by discarding a PIECE: {listed(pieces, 'or')}."
        templates.append(MoveTemplate("extend [PIECE]", "extend", meaning))
    for action in choices.listed:
        if action not in firsts and not (pieces and action in extends):
            templates.append(MoveTemplate(str(action), str(action), describe_action(view, action)))
    return templates


def describe_question(view: View, choices: Choices) -> str:
    """Return the English prompt for `choices`, ending in a question mark or a colon."""
    left = view.run.left if view.run else 0
    sector = view.contest.sector if view.contest else ""
    match choices.question:
        case Question.FIRST:
            return "Who manoeuvres first?"
        case Question.MANOEUVRE:
            return "Your turn:"
        case Question.LOOK:
            return f"{counted(left, 'look')} left:"
        case Question.STRIKE:
            return f"{counted(left, 'strike')} left:"
        case Question.RESOLVE:
            return "Which sector is resolved next?"
        case Question.BID:
            bonus = f"; yours counts +{view.me.bid_bonus}" if view.me.bid_bonus else ""
            return f"Bid in secret for {sector}. Every bid is lost{bonus}:"
        case Question.TAKE:
            return f"Take a trophy from {sector}:"
        case Question.CHOOSE:
            return describe_step(view)


def describe_action(view: View, action: actions.Action) -> str:
    """Describe the result of a listed `action`. Empty if its notation needs no explanation."""
    match action:
        case actions.Special() | actions.Manifest():
            return describe_own_element(view, action.element)
        case actions.TakeCard():
            vp = view.pack.slot_vp(len(view.me.cards))
            return f"{vp} VP. {describe_own_element(view, action.card, taking=True)}"
        case actions.TakeMarker() if view.contest is not None:
            lost = f" You lose your {action.clear} markers." if action.clear else ""
            return describe_own_element(view, view.contest.sector, taking=True) + lost
        case actions.Resolve():
            cards = [f"card:{card}" for card in cards_in(view, action.sector)]
            return "; ".join([describe_stacks(view.stacks_in(action.sector)), *cards])
        case actions.Extend():
            return "Gain 1 PP." if action.discard is None else "Discard it, and gain 2 PP."
        case actions.Develop():
            return f"Pay {view.me.develop_cost} PP for 1 VP."
        case actions.Choose():
            return describe_choice(view, action)
        case actions.Stop():
            return "Give up the rest."
    return ""


def describe_options(view: View, choices: Choices | None) -> str:
    if not (view.waiting and is_seated(view)):
        return ""
    lines = ["It is not your move."]
    if choices is not None:
        lines = [describe_question(view, choices)]
        lines += [f"- {template}" for template in move_templates(view, choices)]
        lines.append(f"If in doubt: `{choices.default_action}`")
    lines.append("At any time, and without using up a move:")
    return "\n".join(lines + [f"- {template}" for template in _build_politics_templates(view)])


def advice(move: str, view: View, choices: Choices | None) -> str:
    """Suggest what to type instead of the refused `move`, given in record notation or as a verb."""
    if not (view.waiting and is_seated(view)):
        return ""
    verb = move.partition(" ")[0]
    answers = [] if choices is None else move_templates(view, choices)
    if same_verb := [
        template
        for template in (*answers, *_build_politics_templates(view))
        if template.verb == verb
    ]:
        if all(template.form == template.example for template in same_verb) and verb != "accept":
            return (
                f"You may write {listed((f'`{template.form}`' for template in same_verb), 'or')}."
            )
        return "Write " + " Or ".join(map(str, same_verb))
    if verb in ("accept", "decline", "withdraw", "offer"):
        return "You have no such offer open." if view.rules.trading else ""
    if choices is None:
        return "Until it is your move, you may only trade and talk."
    forms = listed((f"`{template.form}`" for template in answers), "or")
    return f"Now you may write {forms}. Example: `{answers[0].example}`"


def _build_space_templates(view: View, choices: Choices) -> Iterator[MoveTemplate]:
    if send := choices.send:
        hand = {GUARD: send.hand.guard, EMISSARY: send.hand.emissary, CITIZEN: send.hand.citizen}
        team = "".join([agent for agent, count in hand.items() if count][:2])
        held = listed(f"{count} {agent}" for agent, count in hand.items() if count)
        meaning = (
            f"SECTOR is {listed(send.sectors, 'or')}. TEAM is a letter for each agent, top first: "
            f"G Guard, E Emissary, C Citizen. You have {held}."
        )
        yield MoveTemplate("send SECTOR TEAM", f"send {send.sectors[0]} {team}", meaning)
    looks = strikes = ""
    if choices.question is Question.MANOEUVRE:
        looks = f" You get {counted(view.forecast.looks, 'look')}."
        strikes = f" You get {counted(view.forecast.strikes, 'strike')}."
    if choices.spy:
        if choices.spy.targets:
            yield _build_target_template(
                view, "spy", f"Look at an agent.{looks}", choices.spy.targets
            )
        yield MoveTemplate("spy card", "spy card", "Look at the face-down card.")
    if choices.assassinate:
        yield _build_target_template(
            view, "assassinate", f"Strike an agent.{strikes}", choices.assassinate.targets
        )
    if choices.bid:
        max_pp = choices.bid.max_pp
        yield MoveTemplate("bid N", f"bid {min(max_pp, 1)}", f"N is 0 to {max_pp} PP.")


def _build_target_template(
    view: View, verb: str, meaning: str, targets: tuple[Target, ...]
) -> MoveTemplate:
    def is_own(target: Target) -> bool:
        return view.stacks_in(target.sector)[target.stack - 1].owner == view.viewer

    target_ranges = [f"{t.sector}/{t.stack}/1" + f"-{t.height}" * (t.height > 1) for t in targets]
    first = min(targets, key=is_own)
    return MoveTemplate(
        f"{verb} SECTOR/S/P",
        f"{verb} {first.sector}/{first.stack}/1",
        f"{meaning} {_AT_AGENT} Targets: {', '.join(target_ranges)}.",
    )


def _build_politics_templates(view: View) -> Iterator[MoveTemplate]:
    others = [player.seat for player in view.players if player.seat != view.viewer]
    for offer in view.offers:
        give, get = describe_goods(offer.give, view.pack), describe_goods(offer.get, view.pack)
        if offer.maker == view.viewer:
            yield _make_literal_template(f"withdraw {offer.receiver}", "Take back your offer.")
        else:
            yield _make_literal_template(
                f"accept {offer.maker} {offer.offer_id}", f"Get {give} for {get}."
            )
            yield _make_literal_template(f"decline {offer.maker}", "Turn it down.")
    if view.rules.trading:
        yield MoveTemplate(
            "offer SEAT give GOODS get GOODS",
            f"offer {others[0]} give {'pp:1' if view.screen.pp else 'nothing'} get guard:1",
            "GOODS is nothing, or any of pp:N citizen:N guard:N emissary:N spy:N assassin:N "
            "card:N marker:SECTOR administrator.",
        )
    yield MoveTemplate("say TEXT", "say Who wants a deal?", "Speak to all.")
    yield MoveTemplate(
        "whisper SEAT TEXT", f"whisper {others[0]} Truce?", f"SEAT is {listed(others, 'or')}."
    )


def _make_literal_template(move: str, meaning: str) -> MoveTemplate:
    return MoveTemplate(move, move, meaning)
