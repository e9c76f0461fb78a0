/** Builds the props of the board and dock buttons that answer an effect's prompt. */

import { equals } from "@bufbuild/protobuf";
import { type Choose, type ElementId, ElementIdSchema, type StackView } from "@diktat/client";

import { useMessages } from "../messages";
import { type Answer, getAnswersByTarget, type getAnswerTarget, getPendingEffect } from "./effects";
import { useControls, useGame } from "./game";

/** The attributes of a button. */
export interface PickProps {
  "data-move"?: string;
  "data-begins"?: string;
  "aria-label"?: string;
  onClick: () => void;
}

/**
 * Returns a props builder per target type. Each returns undefined for a target that is not a legal
 * answer. Set `labelled` to false for buttons that have their own text.
 */
export function usePicks({ labelled = true } = {}) {
  const { effects, table } = useMessages();
  const { pack, view, names } = useGame();
  const controls = useControls();
  const pending = getPendingEffect(pack, view);
  const findAnswer = (
    target: ReturnType<typeof getAnswerTarget>,
    predicate: (choice: Choose) => boolean,
  ) => getAnswersByTarget(controls?.choices, target).find(({ kind }) => predicate(kind.value));

  /**
   * The label includes the question, so that the click guard holds the button when that changes.
   */
  function buildPickProps(answer: Answer | undefined, label: string): PickProps | undefined {
    if (!answer || !pending || !controls) return undefined;
    const source = names.element(pending.id, pending.owner);
    return {
      "data-move": "choose",
      "aria-label": labelled
        ? `${label} (${source}. ${names.step(pending.step.kind).question})`
        : undefined,
      onClick: () => controls.play(answer, label),
    };
  }
  const isSameStack = (stack: StackView, choice: Choose) =>
    choice.sector === stack.sector && choice.stack === stack.stack;

  return {
    seat: (seat: string) =>
      buildPickProps(
        findAnswer("seat", (choice) => choice.seat === seat),
        effects.choose(names.seat(seat)),
      ),
    sector: (sector: string) =>
      buildPickProps(
        findAnswer("sector", (choice) => choice.sector === sector),
        effects.choose(names.sector(sector)),
      ),
    element: (seat: string, id: ElementId, name: string) =>
      buildPickProps(
        findAnswer(
          "element",
          ({ seat: owner, element }) =>
            owner === seat && !!element && equals(ElementIdSchema, element, id),
        ),
        effects.choose(`${name}, ${names.seat(seat)}`),
      ),
    agent: (stack: StackView, position: number, description: string) =>
      buildPickProps(
        findAnswer("agent", (choice) => isSameStack(stack, choice) && choice.position === position),
        effects.choose(description),
      ),
    /** If the answer also needs a piece, clicking the stack only starts a draft. */
    stack(stack: StackView): PickProps | undefined {
      const answer = findAnswer("stack", (choice) => isSameStack(stack, choice));
      const label = effects.choose(
        table.stackAt(stack.stack, names.seat(stack.owner), names.sector(stack.sector)),
      );
      if (!answer?.kind.value.piece) return buildPickProps(answer, label);
      return {
        "data-begins": "choose",
        "aria-label": labelled ? label : undefined,
        onClick: () =>
          controls?.setIntent({ kind: "choose", sector: stack.sector, stack: stack.stack }),
      };
    },
  };
}
