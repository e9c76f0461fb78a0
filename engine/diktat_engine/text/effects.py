"""Describes the prompt of an effect's step, and each of its choices."""

from diktat_engine.model.actions import PASS, Choose, format_element_id
from diktat_engine.model.pack import Element
from diktat_engine.model.view import View
from diktat_engine.packs import describe_element
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.text.situation import describe_stacks


def describe_step(view: View) -> str:
    assert view.pending is not None
    pending = view.pending.effects[0]
    id = pending.id
    name = format_element_id(id.element)
    if isinstance(id.element, int):
        name += f" {view.pack.card_by_number[id.element].name}"
    owner = "Your" if id.seat == view.viewer else f"{id.seat}'s"
    sentence = id.within(view.pack).sentence[0].text
    parts = [f"{owner} {name}.", sentence]
    if id.seat != view.viewer:
        parts.append(f"There, 'you' is {id.seat}, and you are that opponent.")
    elif pending.opponent and "that opponent" in sentence:
        parts.append(f"That opponent is {pending.opponent}.")
    parts += (
        [f"That sector is {pending.sector}."]
        if pending.sector and "that sector" in sentence
        else []
    )
    question = STEP_KINDS[pending.current(view.pack).kind].question.en
    return " ".join([*parts, question if question.endswith("?") else f"{question[:-1]}:"])


def describe_choice(view: View, choice: Choose) -> str:
    assert view.pending is not None
    if choice == PASS:
        return "Pass."
    if choice.option:
        option = view.pending.effects[0].current(view.pack).options[choice.option - 1]
        sentence: str = option.sentence[0].text
        return f"{sentence[0].upper()}{sentence[1:]}."
    if isinstance(choice.element, int):
        card = view.pack.card_by_number[choice.element]
        return f"{card.name}. {describe_element(card.element)}"
    if isinstance(choice.element, str):
        return describe_element(view.pack.face(choice.element, 1))
    if choice.element is not None:
        return describe_element(view.pack.faction_by_id[choice.seat].element or Element())
    if choice.seat:
        return f"{view.player(choice.seat).vp} VP."
    stacks = [stack for stack in view.stacks_in(choice.sector) if choice.stack in (0, stack.stack)]
    return f"Stack{'s' * (len(stacks) > 1)} {describe_stacks(stacks)}." if stacks else "No stack."
