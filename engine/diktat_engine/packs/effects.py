"""Parses a format 2 effect, and rejects one that is unplayable or might not terminate."""

from enum import Enum
from typing import Final

from diktat_engine.model.effect import (
    ABILITIES,
    THAT_SECTOR,
    Alternative,
    Condition,
    Count,
    Counted,
    Effect,
    EffectStep,
    Once,
    Trigger,
    Who,
)
from diktat_engine.model.pieces import NO_GAIN, Gain, Pieces
from diktat_engine.packs.gains import read_gain, read_gain_fields
from diktat_engine.packs.limits import MAX_LABEL, MAX_OPTIONS, MAX_PIECES, MAX_STEPS
from diktat_engine.packs.tables import TomlTable
from diktat_engine.rules.effects.amounts import COST_KEYS
from diktat_engine.rules.effects.phrases import SectorNames
from diktat_engine.rules.effects.registry import STEP_KINDS
from diktat_engine.rules.effects.sentences import format_effect, format_steps
from diktat_engine.rules.effects.step_kind import ALL_TARGETS, StepKind

# The bindings that each trigger provides without a pick step.
_TRIGGER_BINDINGS: Final = {
    Trigger.TAKE: {"sector"},
    Trigger.WIN: {"sector"},
    Trigger.LOSE: {"sector", "opponent"},
    Trigger.STRUCK: {"sector", "opponent"},
    Trigger.SEEN: {"sector", "opponent"},
}
_SECTOR_COUNTS: Final = (Counted.MARKERS, Counted.CARDS, Counted.STACKS, Counted.AGENTS)


def read_effect(table: TomlTable, owner: str, names: SectorNames) -> Effect:
    table.check_keys(("when", "if", "once", "cost", "gain", "steps"))
    triggers = [
        candidate for candidate in Trigger if owner != "faction" or candidate is not Trigger.TAKE
    ]
    trigger = _read_enum_member(table, "when", triggers)
    once = _read_enum_member(table, "once", list(Once)) if "once" in table.values else None
    cost, gain = read_gain(table.read_table("cost"), COST_KEYS), read_gain(table.read_table("gain"))
    reader = _EffectReader(trigger, owner, names)
    condition = reader.read_condition(table)
    effect = Effect(trigger, cost, gain, reader.read_steps(table), condition, once)
    _check_effect(table, effect)
    return effect._replace(sentence=format_effect(effect, names).to_translations())


def _check_effect(table: TomlTable, effect: Effect) -> None:
    if effect.cost != NO_GAIN and effect.trigger not in ABILITIES:
        problem = "Only a special or a manifestation has a cost. Offer one in a 'choose' step."
        raise table.make_error("cost", problem)
    if effect.gain == NO_GAIN and not effect.steps:
        raise table.make_error(None, "The effect does nothing: give it a gain or steps.")
    if effect.trigger is Trigger.STANDING and (effect.gain != NO_GAIN or effect.once):
        raise table.make_error(None, "A standing effect must not have a gain or once.")
    if effect.trigger in (Trigger.STRUCK, Trigger.SEEN) and effect.once is None:
        gains = [effect.gain, *[step.gain for step in effect.all_steps() if step.kind == "gain"]]
        if not all(map(_has_only_points, gains)):
            problem = 'A reaction that gives agents, tokens or pawns needs once = "cycle".'
            raise table.make_error(None, problem)


class _EffectReader:
    """Parses steps in order, tracking whether "that opponent" and "that sector" are bound."""

    def __init__(self, trigger: Trigger, owner: str, names: SectorNames) -> None:
        self._trigger = trigger
        self._owner = owner
        self._names = names
        self._bindings = set(_TRIGGER_BINDINGS.get(trigger, ()))
        self._picks: set[str] = set()
        self._in_option = False

    def read_steps(self, parent: TomlTable) -> tuple[EffectStep, ...]:
        if parent.values.get("steps", []) == []:
            return ()
        return tuple([self._read_step(table) for table in parent.read_tables("steps", MAX_STEPS)])

    def read_condition(self, parent: TomlTable) -> Condition | None:
        if "if" not in parent.values:
            return None
        table = parent.read_table("if")
        table.check_keys(("count", "who", "sector", "at_least", "at_most"))
        if list(table.values) == ["sector"]:
            self._require_binding(table, "sector", "sector")
            return Condition(that_sector=table.read_keyword("sector", list(self._names)))
        maximum = table.read_int("at_most", 0, MAX_LABEL) if "at_most" in table.values else None
        minimum = table.read_int(
            "at_least", 0, MAX_LABEL if maximum is None else maximum, int(maximum is None)
        )
        return Condition(self._read_count(table), minimum, maximum)

    def _read_step(self, table: TomlTable) -> EffectStep:
        kind = STEP_KINDS[table.read_keyword("do", list(STEP_KINDS))]
        table.check_keys(
            ("do", "if", *(["who"] if len(kind.allowed_targets) > 1 else []), *kind.keys)
        )
        self._check_step_allowed(table, kind)
        step = EffectStep(
            kind.name,
            self._read_who(table, kind.allowed_targets),
            self._read_sector(table, required="sector" in kind.required_keys),
            read_gain_fields(table),
            table.read_int("amount", 1, MAX_PIECES) if "amount" in kind.required_keys else 0,
            self._read_multiplier(table),
            self.read_condition(table),
        )
        if "options" in kind.required_keys:
            step = step._replace(options=self._read_options(table, step.who))
        if "pp" in kind.keys and step.gain == NO_GAIN:
            raise table.make_error(None, "The step must have an amount, such as pp = 2.")
        if step.per is not None and not _has_only_points(step.gain):
            raise table.make_error("per", "Only PP and VP can be multiplied: remove the rest.")
        if self._trigger is Trigger.END and kind.requires_choice(step):
            raise table.make_error(
                "do", f"An end effect must not prompt for a choice, and {kind.name} does."
            )
        if kind.is_pick:
            self._picks.add(kind.name)
            self._bindings.add(kind.name.removeprefix("pick_"))
        return step

    def _check_step_allowed(self, table: TomlTable, kind: StepKind) -> None:
        if self._trigger not in kind.triggers:
            allowed_triggers = ", ".join(trigger.name.lower() for trigger in kind.triggers)
            raise table.make_error(
                "do", f"{kind.name} is valid only for these triggers: {allowed_triggers}."
            )
        if self._owner not in kind.owners:
            raise table.make_error(
                "do", f"{kind.name} is valid only on a {' or a '.join(kind.owners)}."
            )
        if kind.name in self._picks:
            raise table.make_error(
                "do", f"An effect must have at most one {kind.name}: split it in two."
            )

    def _read_options(self, parent: TomlTable, chooser: Who) -> tuple[Alternative, ...]:
        if self._in_option:
            raise parent.make_error(
                "do", "An option cannot hold another choice: list its options here."
            )
        bindings, picks, options = self._bindings, self._picks, []
        self._in_option = True
        for table in parent.read_tables("options", MAX_OPTIONS):
            table.check_keys(("cost", "steps"))
            self._bindings, self._picks = set(bindings), set(picks)
            cost, steps = read_gain(table.read_table("cost"), COST_KEYS), self.read_steps(table)
            sentence = format_steps(cost, steps, chooser, self._names)
            options.append(Alternative(cost, steps, sentence.to_translations()))
        self._bindings, self._picks, self._in_option = bindings, picks, False
        if len(options) < 2 or options[-1].cost != NO_GAIN:
            problem = "Give two options or more. The last is the default, and has no cost."
            raise parent.make_error("options", problem)
        return tuple(options)

    def _read_multiplier(self, parent: TomlTable) -> Count | None:
        if "per" not in parent.values:
            return None
        table = parent.read_table("per")
        table.check_keys(("count", "who", "sector", "every"))
        return self._read_count(table)

    def _read_count(self, table: TomlTable) -> Count:
        what = _read_enum_member(table, "count", list(Counted))
        allowed_targets: tuple[Who, ...] = (Who.ME,) if what is Counted.CYCLE else ALL_TARGETS
        if what is Counted.PLAYERS:
            allowed_targets = (Who.EVERYONE, Who.OPPONENTS, Who.LEADERS)
        if "sector" in table.values and what not in _SECTOR_COUNTS:
            raise table.make_error(
                "sector", "sector is valid only for markers, cards, stacks and agents."
            )
        every = table.read_int("every", 1, MAX_PIECES, 1)
        return Count(what, self._read_who(table, allowed_targets), self._read_sector(table), every)

    def _read_who(self, table: TomlTable, allowed_targets: tuple[Who, ...]) -> Who:
        who = (
            _read_enum_member(table, "who", list(allowed_targets))
            if "who" in table.values
            else allowed_targets[0]
        )
        if who is Who.OPPONENT:
            self._require_binding(table, "who", "opponent")
        return who

    def _read_sector(self, table: TomlTable, required: bool = False) -> str:
        if not required and "sector" not in table.values:
            return ""
        sector = table.read_keyword("sector", [*self._names, THAT_SECTOR])
        if sector == THAT_SECTOR:
            self._require_binding(table, "sector", "sector")
        return sector

    def _require_binding(self, table: TomlTable, key: str, binding: str) -> None:
        if binding not in self._bindings:
            problem = f'No {binding} is selected: put {{ do = "pick_{binding}" }} before it.'
            raise table.make_error(key, problem)


def _read_enum_member[Member: Enum](table: TomlTable, key: str, members: list[Member]) -> Member:
    members_by_name = {member.name.lower(): member for member in members}
    return members_by_name[table.read_keyword(key, list(members_by_name))]


def _has_only_points(gain: Gain) -> bool:
    return gain == Gain(Pieces(pp=gain.pieces.pp), gain.vp)
