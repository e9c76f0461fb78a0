/** Queries the pending effect and its legal answers, independently of the kind of step. */

import {
  type Action,
  type Choices,
  type Choose,
  type EffectStep,
  type Event,
  Trigger,
  type Pack,
  type View,
} from "@diktat/client";

import { isNonEmpty } from "../messages/grammar";
import { getListedActions } from "./choices";
import { findCard, findFaction, findSector } from "./elements";

/**
 * Returns whether a step refers to "that sector". Otherwise it may replace it, so it is not shown.
 */
const usesThatSector = ({ sector, per, condition, options }: EffectStep): boolean =>
  [sector, per?.sector, condition?.counting?.sector].includes("that") ||
  options.some(({ steps }) => steps.some(usesThatSector));

/** Returns the first pending effect and its current step. */
export function getPendingEffect(pack: Pack, view: View | undefined) {
  const pending = view?.pending?.effects[0];
  if (!pending?.id) return undefined;
  const { seat, element: id, face, effect: index } = pending.id;
  const element =
    id?.kind.case === "card"
      ? findCard(pack, id.kind.value)?.element
      : id?.kind.case === "marker"
        ? findSector(pack, id.kind.value)?.faces[face - 1]
        : findFaction(pack, seat)?.element;
  const effect = element?.effects[index];
  const outer = effect?.steps[pending.step - 1];
  const step = pending.option
    ? outer?.options[pending.option - 1]?.steps[pending.optionStep - 1]
    : outer;
  if (!effect || !step) return undefined;
  const sector = usesThatSector(step) ? pending.sector : "";
  return { owner: seat, id, effect, step, opponent: pending.opponent, sector };
}

export type ActiveEffect = NonNullable<ReturnType<typeof getPendingEffect>>;

export type Answer = Action & { kind: { case: "choose"; value: Choose } };

/** Returns the answer's target type: the most specific field that it sets. */
export function getAnswerTarget({ kind: { value } }: Answer) {
  if (value.option) return "option";
  if (value.element) return "element";
  if (value.position) return "agent";
  if (value.stack) return "stack";
  if (value.sector) return "sector";
  if (value.seat) return "seat";
  return value.piece ? "piece" : "pass";
}

export const getAnswersByTarget = (
  choices: Choices | undefined,
  target: ReturnType<typeof getAnswerTarget>,
) => getListedActions(choices, "choose").filter((answer) => getAnswerTarget(answer) === target);

/** Whether the player needs to see the stacks to answer. */
export const hasStackTargets = (choices: Choices | undefined) =>
  getListedActions(choices, "choose").some(({ kind }) => kind.value.stack > 0);

/** Returns whether the event adds no information to the take event before it. */
export const isRedundantTakeEvent = ({ kind }: Event) =>
  kind.case === "effectFired" &&
  kind.value.trigger === Trigger.TAKE &&
  !isNonEmpty(kind.value.gain);
