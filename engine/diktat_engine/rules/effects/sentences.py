"""Generates an effect's description from its data, so that the two cannot disagree."""

from itertools import groupby
from typing import Final

from diktat_engine.model.effect import (
    ABILITIES,
    Condition,
    Counted,
    Effect,
    EffectStep,
    Once,
    StepWords,
    Trigger,
    Who,
)
from diktat_engine.model.pieces import NO_GAIN, Gain
from diktat_engine.rules.effects.phrases import (
    EMPTY_TEXT,
    LocalizedText,
    SectorNames,
    format_count_scope,
    format_count_subject,
    format_counted_noun,
    format_gain,
    join_texts,
)
from diktat_engine.rules.effects.registry import STEP_KINDS

_TRIGGERS: Final = {
    Trigger.TAKE: LocalizedText("When taken", "À la prise"),
    Trigger.DEVELOPMENT: LocalizedText("Each Development", "À chaque Cycle"),
    Trigger.SPECIAL: LocalizedText("Special manoeuvre", "Manœuvre spéciale"),
    Trigger.MANIFESTATION: LocalizedText("Manifestation", "Manifestation"),
    Trigger.STANDING: LocalizedText("While you own this", "Tant que vous l\u2019avez"),
    Trigger.WIN: LocalizedText("When you win a sector", "Quand vous remportez un secteur"),
    Trigger.LOSE: LocalizedText(
        "When an opponent beats you in a sector", "Quand un adversaire vous bat dans un secteur"
    ),
    Trigger.STRUCK: LocalizedText(
        "When an opponent strikes your agent", "Quand un adversaire assassine un de vos agents"
    ),
    Trigger.SEEN: LocalizedText(
        "When an opponent looks at your agent", "Quand un adversaire espionne un de vos agents"
    ),
    Trigger.END: LocalizedText("At the end of the game", "En fin de partie"),
}
_ONCE: Final = {
    Once.CYCLE: LocalizedText("once a cycle", "une fois par Cycle"),
    Once.GAME: LocalizedText("once a game", "une fois par partie"),
}
_COMMA: Final = LocalizedText(", ", ", ")
_AND: Final = LocalizedText(" and ", " et ")
_COMMA_AND: Final = LocalizedText(", and ", ", et ")
_THEN: Final = LocalizedText(", then ", ", puis ")


def format_effect(effect: Effect, names: SectorNames) -> LocalizedText:
    heading, condition = [_TRIGGERS[effect.trigger]], effect.condition
    if effect.trigger is Trigger.WIN and condition is not None and condition.counting is None:
        sector = names[condition.that_sector]
        heading = [
            LocalizedText("When you win {sector}", "Quand vous remportez {sector}").format(
                sector=sector
            )
        ]
        condition = None
    if effect.once is Once.GAME or (effect.once is not None and effect.trigger not in ABILITIES):
        heading.append(_ONCE[effect.once])
    if condition is not None:
        heading.append(_format_condition(condition, names))
    steps = effect.steps
    if effect.gain != NO_GAIN:
        steps = (EffectStep("gain", gain=effect.gain), *steps)
    body = format_steps(effect.cost, steps, Who.ME, names)
    text = LocalizedText("{heading}: {body}.", "{heading}\u00a0: {body}.")
    return text.format(heading=join_texts(heading, _COMMA), body=body)


def format_steps(
    cost: Gain, steps: tuple[EffectStep, ...], payer: Who, names: SectorNames
) -> LocalizedText:
    body, separator = EMPTY_TEXT, EMPTY_TEXT
    for step, repeats in groupby(steps):
        text = _format_step(step, names, is_owner_addressed=payer is Who.ME)
        if (count := len(list(repeats))) > 1:
            text = LocalizedText("{it}, {n} times", "{it}, {n} fois").format(it=text, n=count)
        if separator is _AND and (_has_subject(step) or STEP_KINDS[step.kind].is_pick):
            separator = _COMMA_AND if _has_subject(step) else _COMMA
        body = join_texts([body, text], separator)
        separator = _AND if STEP_KINDS[step.kind].is_pick else _THEN
    if cost == NO_GAIN:
        no_op_text = (
            LocalizedText("do nothing", "ne faites rien")
            if payer is Who.ME
            else LocalizedText("nothing", "rien")
        )
        return body if steps else no_op_text
    payment_text = LocalizedText("pay {cost}", "payez {cost}")
    if payer is not Who.ME:
        payment_text = LocalizedText("they pay you {cost}", "il vous paie {cost}")
    separator = (
        LocalizedText(" to ", " et ")
        if payer is Who.ME and steps and not _has_subject(steps[0])
        else _AND
    )
    return join_texts(
        [payment_text.format(cost=format_gain(cost)), body], separator if steps else EMPTY_TEXT
    )


def build_step_words(kinds: set[str]) -> tuple[StepWords, ...]:
    """Return the `StepWords` of `kinds`.

    `choose` adds `lose` and `steal`, whose events report an option's cost.
    """
    step_words = []
    for name in sorted(kinds | {"lose", "steal"} if "choose" in kinds else kinds):
        kind = STEP_KINDS[name]
        if kind.event_template != EMPTY_TEXT:
            step_words.append(StepWords(name, "en", kind.question.en, kind.event_template.en))
            step_words.append(StepWords(name, "fr", kind.question.fr, kind.event_template.fr))
    return tuple(step_words)


def _has_subject(step: EffectStep) -> bool:
    return step.kind in ("gain", "lose", "choose") and step.who is not Who.ME


def _format_step(step: EffectStep, names: SectorNames, is_owner_addressed: bool) -> LocalizedText:
    """Format `step`.

    Unless `is_owner_addressed`, add "you": an imperative would address the opponent.
    """
    text = STEP_KINDS[step.kind].format_step(step, names)
    if not is_owner_addressed and not _has_subject(step):
        text = LocalizedText("you {do}", "vous {do}").format(do=text)
    if step.condition is None:
        return text
    return join_texts([text, _format_condition(step.condition, names)], LocalizedText(" ", " "))


def _format_condition(condition: Condition, names: SectorNames) -> LocalizedText:
    count, minimum, maximum = condition.counting, condition.at_least, condition.at_most
    if count is None:
        text = LocalizedText("if that sector is {name}", "si ce secteur est {name}")
        return text.format(name=names[condition.that_sector])
    if count.what is Counted.CYCLE:
        return _format_cycle_range(minimum, maximum)
    subject = format_count_subject(count)
    if count.what is Counted.ADMINISTRATOR and minimum == 1:
        return LocalizedText(
            "if {held} the Administrator token", "si {held} le jeton Administrateur"
        ).format(held=subject)
    number = minimum if maximum is None else maximum
    if subject == EMPTY_TEXT:
        subject = LocalizedText("there is" if number == 1 else "there are", "l\u2019on compte")
    if maximum is None:
        bounds = LocalizedText("at least {least}", "au moins {least}")
    elif maximum == minimum:
        bounds = LocalizedText(
            "exactly {most}" if maximum else "no", "exactement {most}" if maximum else "0"
        )
    elif minimum:
        bounds = LocalizedText("{least} to {most}", "{least} à {most}")
    else:
        bounds = LocalizedText("at most {most}", "au plus {most}")
    text = LocalizedText("if {held} {bounds} {things}", "si {held} {bounds} {things}").format(
        held=subject,
        bounds=bounds.format(least=minimum, most=number),
        things=format_counted_noun(count, number, names),
    )
    return join_texts([text, format_count_scope(count)], EMPTY_TEXT)


def _format_cycle_range(minimum: int, maximum: int | None) -> LocalizedText:
    if maximum is None:
        return LocalizedText("from cycle {n} on", "à partir du Cycle {n}").format(n=minimum)
    if max(minimum, 1) >= maximum:
        return LocalizedText("in cycle {n}", "au Cycle {n}").format(n=maximum)
    return LocalizedText("in cycles {a} to {b}", "du Cycle {a} au Cycle {b}").format(
        a=max(minimum, 1), b=maximum
    )
